package sheet

import (
	"slices"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// trailingDelimiters tells a writer that ends every data row with a delimiter from rows
// that were shifted into an empty last column. Only the first is harmless.
type trailingDelimiters struct {
	rows int64
	// fewest is the least number of cells in a row.
	fewest int
	// whole says that some row shows no number cut at its decimal comma.
	whole bool
}

// observe takes a row that has nothing but blanks past the header.
func (s *trailingDelimiters) observe(p *Plan, cells []grid.Cell) {
	if s.rows++; s.rows == 1 || len(cells) < s.fewest {
		s.fewest = len(cells)
	}
	if s.whole || len(cells) <= len(p.Header) {
		return
	}
	s.whole = p.Delimiter != "," || !slices.ContainsFunc(p.Columns, func(c PlannedColumn) bool {
		head, tail := p.cell(cells, c.Position).Text, cells[c.Position].Text
		return isNumeric(c.Type) && head != "" && tail != "" && value.IsNumber(head+","+tail)
	})
}

// tolerated is the number of cells that every row has, where all of them end alike.
func (s *trailingDelimiters) tolerated(p *Plan) int {
	if s.rows < 2 || !s.whole || p.Report != 0 {
		return 0
	}
	return s.fewest
}

// shortRows counts the rows of delimited text that have fewer cells than the header.
type shortRows struct {
	// fullWidth reaches the last column that has a title.
	fullWidth   int
	short, full int64
	// numbers has those of the first few.
	numbers []int64
	// oneCell counts those that hold a whole row's text in a single cell.
	oneCell int64
}

func (r *shortRows) observe(p *Plan, row grid.Row) {
	switch {
	case len(row.Cells) >= r.fullWidth:
		r.full++
	case !p.isTotals(row):
		if r.short++; len(r.numbers) <= maxListed {
			r.numbers = append(r.numbers, row.Number)
		}
		if len(row.Cells) == 1 && strings.Count(row.Cells[0].Text, p.Delimiter) >= r.fullWidth-1 {
			r.oneCell++
		}
	}
}

func (s *scan) checkShortRows() error {
	r := &s.shortRows
	if r.oneCell > 0 && r.oneCell == s.plan.Rows {
		return linesInOneCell()
	}
	// A line break makes two short rows. Any more than that for each full one come
	// from a writer that leaves out a row's last empty cells.
	if r.short > 0 && r.short <= 2*max(r.full, 1) {
		s.warn("short_rows", "", tasks.Text{
			"en": "These rows have fewer cells than the header, and the missing ones were read as empty: %s. A line break inside a cell may have split a row in two, or the file may be cut short.",
			"es": "Estas filas tienen menos celdas que el encabezado, y las que faltan se leyeron como vacías: %s. Puede que un salto de línea dentro de una celda haya partido una fila en dos, o que el archivo esté incompleto.",
			"ru": "В этих строках меньше ячеек, чем в заголовке, и недостающие прочитаны как пустые: %s. Возможно, перенос внутри ячейки разбил строку надвое или файл обрезан.",
		}, rowList(r.numbers))
	}
	return nil
}

// checkHeaderInOneCell refuses a file with a lone cell that, once split, names more
// columns than its best header does.
func (s *scan) checkHeaderInOneCell(rows []grid.Row, matches int) error {
	for _, row := range rows {
		if !grid.Blank(row.Cells[1:]) {
			continue
		}
		for _, delimiter := range usualDelimiters {
			titles := strings.SplitN(row.Cells[0].Text, string(delimiter), s.Limits.MaxColumns)
			switch {
			case len(titles) < 2 || s.countMatches(titles) <= matches:
			case s.worksheet == nil && s.Options.Delimiter != "" && s.plan.Delimiter != string(delimiter):
				return wrongDelimiter(row.Number, delimiter)
			default:
				return linesInOneCell()
			}
		}
	}
	return nil
}

func linesInOneCell() *tasks.Failure {
	return grid.Refuse("lines_in_one_cell", tasks.Text{
		"en": "A spreadsheet has put each whole line in one cell. Select the first column, split it with Data > Text to Columns, and save the file again. Or upload the original file, without opening it.",
		"es": "Una hoja de cálculo puso cada línea entera en una sola celda. Seleccione la primera columna, divídala con Datos > Texto en columnas y guarde el archivo de nuevo. O suba el archivo original, sin abrirlo.",
		"ru": "Табличный редактор поместил каждую строку целиком в одну ячейку. Выделите первый столбец, разделите его командой «Данные > Текст по столбцам» и сохраните файл заново. Или загрузите исходный файл, не открывая его.",
	})
}

func wrongDelimiter(row int64, found byte) *tasks.Failure {
	return grid.Refuse("missing_column", tasks.Text{
		"en": "The columns were not found, because the titles in row %d are separated by %q. Correct the `delimiter` option.",
		"es": "No se encontraron las columnas porque los títulos de la fila %d se separan con %q. Corrija la opción `delimiter`.",
		"ru": "Столбцы не найдены, потому что названия в строке %d разделены знаком %q. Исправьте параметр `delimiter`.",
	}, row, string(found))
}
