package sheet

import (
	"slices"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const maxOtherHeaders = 100

// namesColumns returns, by position, the column that each cell names or -1. It
// returns nil unless the row is a header: most of it, and two cells, are names.
func (s *scan) namesColumns(cells []grid.Cell) (owners []int) {
	named, filled := map[int]bool{}, 0
	for i, text := range s.headerTexts(cells) {
		owner := s.names.column(text)
		if owners = append(owners, owner); owner >= 0 {
			named[owner] = true
		}
		if text != "" && !s.plan.inReport(i+1) {
			filled++
		}
	}
	if len(named) < 2 || 2*len(named) <= filled {
		return nil
	}
	return owners
}

// checkTableAbove refuses a file with a whole table above the header that was found,
// since those rows would go unread.
func (s *scan) checkTableAbove(rows []grid.Row, header int) error {
	for _, row := range rows[:max(header-1, 0)] {
		if s.namesColumns(row.Cells) != nil {
			return twoTables(row.Number, rows[header].Number)
		}
	}
	return nil
}

// checkSecondHeader looks at a data row that may be another header. Where that puts the
// columns elsewhere, the rows under it would be misread.
func (s *scan) checkSecondHeader(row grid.Row) error {
	if *s.headerRow == 0 {
		return nil
	}
	p := &s.plan
	// Matching names is too slow for every row of a large file.
	startsTable := p.Rows == 0 || row.Number > s.previous+1 || s.isName(p.cell(row.Cells, 1).Text)
	if s.previous = row.Number; !startsTable {
		return nil
	}
	owners := s.namesColumns(row.Cells)
	for i, owner := range owners {
		if owner >= 0 && s.positions[owner] != i+1 && (i >= len(s.owners) || s.owners[i] != owner) {
			if p.Report != 0 {
				// A rejected-rows file has one table, whatever its rows say.
				return nil
			}
			return twoTables(int64(*s.headerRow), row.Number)
		}
	}
	if owners != nil && len(p.OtherHeaders) < maxOtherHeaders {
		p.OtherHeaders = append(p.OtherHeaders, row.Number)
	}
	return nil
}

// repeatsHeader finds the header again among the rows, as in files that were
// pasted together. cells are those of the plan's columns.
func (p *Plan) repeatsHeader(row grid.Row, cells []grid.Cell) bool {
	if slices.Contains(p.OtherHeaders, row.Number) ||
		(p.NumberedColumns || p.wasRejectedAs(row, &repeatedHeader)) && p.numbersColumns(row.Cells) {
		return true
	}
	// One column alone may equal its header by chance.
	several := false
	for i, cell := range cells {
		position := p.Columns[i].Position
		if cell.Text != p.Header[position-1] {
			return false
		}
		several = several || position != p.Columns[0].Position
	}
	return several
}

// isName is a quick test, which spares the many codes that end in a digit.
func (s *scan) isName(text string) bool {
	switch {
	case text == "":
		return false
	case slices.Contains(s.plan.Header, text):
		return true
	case value.AllDigits(text[len(text)-1:]):
		return false
	}
	_, known := s.names.exact[strings.ToLower(text)]
	return known
}

func twoTables(first, second int64) *tasks.Failure {
	return grid.Refuse("two_tables", tasks.Text{
		"en": "Rows %d and %d are both headers, with different columns. Put each table in a file of its own, or set the `header_row` option to read the lower one.",
		"es": "Las filas %d y %d son encabezados con columnas distintas. Ponga cada tabla en su propio archivo o indique la opción `header_row` para leer la de abajo.",
		"ru": "Строки %d и %d — заголовки с разными столбцами. Вынесите каждую таблицу в отдельный файл или задайте параметр `header_row`, чтобы прочитать нижнюю.",
	}, first, second)
}
