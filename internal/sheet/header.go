package sheet

import (
	"slices"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/sheet/delimited"
	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// The header is looked for among a file's first rows that are not blank.
const (
	maxPeekedRows  = 50
	maxPeekedBytes = 4 << 20
)

// peekedRows is the first rows of a file. As a [grid.Reader] it yields them again,
// and then the rest.
type peekedRows struct {
	rows []grid.Row
	rest grid.Reader
	// lastHeaderRow is set where several rows were joined into the header.
	lastHeaderRow int64
	// err is what ended the rows early, io.EOF included.
	err error
}

func (l *peekedRows) Next() (grid.Row, error) {
	switch {
	case len(l.rows) > 0:
		row := l.rows[0]
		l.rows = l.rows[1:]
		return row, nil
	case l.err != nil:
		return grid.Row{}, l.err
	}
	return l.rest.Next()
}

// peekRows starts at the header row where an option gives it. A rejected-rows
// file has its header first, whatever the upload that it came from had.
func (s *scan) peekRows(rows grid.Reader) *peekedRows {
	l := &peekedRows{rest: rows}
	var from, size int64
	if s.Options.HeaderRow != nil {
		from = int64(*s.Options.HeaderRow)
	}
	for len(l.rows) < maxPeekedRows && size < maxPeekedBytes {
		var row grid.Row
		if row, l.err = rows.Next(); l.err != nil {
			break
		}
		if row.Number == 1 && findReport(row.Cells) != 0 {
			from = 0
		}
		if row.Number >= from && !grid.Blank(row.Cells) {
			row.Cells = slices.Clone(row.Cells)
			l.rows, size = append(l.rows, row), size+row.End-row.Offset
		}
	}
	return l
}

// bestHeader returns the index of the first row that names most columns, and
// how many it names. Where none names any, it is the first of the fullest rows.
func (s *scan) bestHeader(rows []grid.Row) (best, matches int) {
	if s.Options.HeaderRow != nil || findReport(rows[0].Cells) != 0 {
		rows = rows[:1]
	}
	fullest, most := 0, 0
	for i, row := range rows {
		header := s.headerTexts(row.Cells)
		if n := s.countMatches(header); n > matches {
			best, matches = i, n
		}
		if matches == len(s.Columns) {
			break
		}
		if n := len(slices.DeleteFunc(header, func(h string) bool { return h == "" })); n > most {
			fullest, most = i, n
		}
	}
	if matches == 0 {
		return fullest, 0
	}
	return best, matches
}

func (s *scan) headerTexts(cells []grid.Cell) []string {
	texts := make([]string, len(cells))
	for i := range cells {
		texts[i] = storable(s.plan.cell(cells, i+1).Text, maxValue)
	}
	return texts
}

// usualWidth is the commonest number of cells in a row, the least among equals.
func usualWidth(rows []grid.Row) (width int) {
	counts := map[int]int{}
	for _, row := range rows {
		n := len(row.Cells)
		if counts[n]++; counts[n] > counts[width] || counts[n] == counts[width] && n < width {
			width = n
		}
	}
	return width
}

// findTable finds the header, maps the columns, and leaves s.rows at the first data row.
func (s *scan) findTable() error {
	l := s.peekRows(s.rows)
	s.rows = l
	err := s.placeTable(l)
	if err != nil && l.err != nil && !isEnd(l.err) {
		// The header may lie in the part that could not be read.
		return l.err
	}
	return err
}

func (s *scan) placeTable(l *peekedRows) error {
	option := s.Options.HeaderRow
	if len(l.rows) == 0 {
		if option != nil && *option > 1 {
			return emptyHeaderRow(*option)
		}
		return emptyFile()
	}
	if s.worksheet == nil && looksLikeUTF16(l.rows[0]) {
		return delimited.BadEncoding(1)
	}
	index, matches := s.bestHeader(l.rows)
	if option == nil || *option > 0 {
		if err := s.checkHeaderInOneCell(l.rows, matches); err != nil {
			return err
		}
	}
	header := l.rows[index]
	switch report := findReport(header.Cells); {
	case report != 0:
		return s.useHeader(l, index, report)
	case option != nil && *option == 0:
		return s.useNoHeader(l)
	case option != nil && header.Number != int64(*option):
		return emptyHeaderRow(*option)
	case option == nil && matches == 0 && s.mapsByPosition():
		return s.useUnknownHeader(l, index)
	}
	if err := s.checkTableAbove(l.rows, index); err != nil {
		return err
	}
	return s.useHeader(l, s.joinHeaderRows(l, index), 0)
}

// looksLikeUTF16 spots UTF-16 that was read as bytes, by the high bytes of Latin and
// Cyrillic. A Latin header would still match, since only its letters count.
func looksLikeUTF16(row grid.Row) bool {
	high, size := 0, 0
	for _, cell := range row.Cells {
		text := strings.Trim(cell.Text, "\x00")
		high, size = high+strings.Count(text, "\x00")+strings.Count(text, "\x04"), size+len(text)
	}
	return high > 0 && high*4 >= size
}

func (s *scan) useHeader(l *peekedRows, index, report int) error {
	p, header := &s.plan, l.rows[index]
	s.headerRow = new(int(header.Number))
	p.Start = Position{Offset: header.End, Row: max(header.Number, l.lastHeaderRow) + 1}
	p.Header, p.Width, p.Report = s.headerTexts(header.Cells), len(header.Cells), report
	// Past the last title of a rejected-rows file stand the extra cells of rows that were too long.
	for report != 0 && p.Header[len(p.Header)-1] == "" {
		p.Header = p.Header[:len(p.Header)-1]
	}
	if index > 0 || s.Options.HeaderRow != nil && header.Number > 1 {
		s.note(tasks.Text{
			"en": "The header is on row %d. The rows above it were not read.",
			"es": "El encabezado está en la fila %d. Las filas anteriores no se leyeron.",
			"ru": "Заголовок находится в строке %d. Строки выше него не прочитаны.",
		}, header.Number)
	}
	if l.rows = l.rows[index+1:]; s.worksheet != nil && report == 0 {
		p.widen(widest(l.rows))
	}
	if err := p.limitColumns(header); err != nil {
		return err
	}
	p.StripApostrophes = p.StripApostrophes || p.hasPin(apostrophesPin)
	if err := s.mapColumns(s.findByHeader); err != nil {
		return err
	}
	s.skipColumnNumbers(l)
	return nil
}

// limitColumns drops the blank columns past the limit, of which Excel may save thousands.
func (p *Plan) limitColumns(first grid.Row) error {
	if p.Report != 0 || len(p.Header) <= p.MaxColumns {
		return nil
	}
	if p.Header = p.Header[:p.MaxColumns]; p.overflows(first.Cells) {
		return grid.TooManyColumns(first.Number, p.MaxColumns)
	}
	return nil
}

func widest(rows []grid.Row) (width int) {
	for _, row := range rows {
		width = max(width, len(row.Cells))
	}
	return width
}

func emptyHeaderRow(row int) *tasks.Failure {
	return grid.Refuse("header_not_found", tasks.Text{
		"en": "Row %d is empty, so it cannot be the header. Correct the `header_row` option.",
		"es": "La fila %d está vacía y no puede ser el encabezado. Corrija la opción `header_row`.",
		"ru": "Строка %d пуста и не может быть заголовком. Исправьте параметр `header_row`.",
	}, row)
}
