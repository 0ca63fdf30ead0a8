package sheet

import (
	"slices"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/sheet/delimited"
	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// checkQuotes refuses a row in which quotes may have joined or split cells.
func (s *scan) checkQuotes(row grid.Row) error {
	if row.LooseQuotes && (len(row.Cells) < s.shortRows.fullWidth || s.plan.overflows(row.Cells)) {
		return delimited.UnclosedQuote(row.Number)
	}
	if row.Multiline {
		return s.checkJoinedRows(row)
	}
	return nil
}

// checkJoinedRows finds rows that two stray quotes have joined into one cell. That
// is valid CSV, so the signs are that each line is as wide as the header, and
// that the quotes hold a value of a typed column in that column's place.
func (s *scan) checkJoinedRows(row grid.Row) error {
	p := &s.plan
	at := slices.IndexFunc(row.Cells, func(cell grid.Cell) bool { return strings.ContainsAny(cell.Text, "\r\n") })
	if at < 0 || len(p.Header) < 2 || p.inReport(at+1) {
		return nil
	}
	// The cells around the quoted one are left blank, so that they are no evidence.
	text := strings.Repeat(p.Delimiter, at) + row.Cells[at].Text + strings.Repeat(p.Delimiter, len(row.Cells)-at-1)
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\r' || r == '\n' })
	if len(lines) < 2 {
		return nil
	}
	typed := false
	for _, line := range lines {
		pieces := strings.Split(line, p.Delimiter)
		if len(pieces) != len(p.Header) {
			return nil
		}
		typed = typed || s.holdsTypedValue(pieces, at)
	}
	if typed {
		return grid.Refuse("unclosed_quote", tasks.Text{
			"en": `A quote opens in row %d and closes only in a later row, so those rows would be read as one cell. Delete the stray quotes, or double them inside a quoted cell ("").`,
			"es": `Una comilla se abre en la fila %d y solo se cierra en una fila posterior, así que esas filas se leerían como una sola celda. Elimine las comillas sueltas o duplíquelas dentro de una celda entrecomillada ("").`,
			"ru": `Кавычка открывается в строке %d, а закрывается только в одной из следующих, поэтому эти строки читались бы как одна ячейка. Удалите лишние кавычки или удвойте их внутри ячейки в кавычках ("").`,
		}, row.Number)
	}
	s.warn("joined_lines", "", tasks.Text{
		"en": "In row %d, lines that look like rows stand between two quotes, and were read as one cell.",
		"es": "En la fila %d hay líneas que parecen filas entre dos comillas, y se leyeron como una sola celda.",
		"ru": "В строке %d между двумя кавычками стоят строки, похожие на строки таблицы; они прочитаны как одна ячейка.",
	}, row.Number)
	return nil
}

// holdsTypedValue tells whether a line has a typed column's value in its
// place, at another index than that of the quoted cell.
func (s *scan) holdsTypedValue(pieces []string, quoted int) bool {
	return slices.ContainsFunc(s.plan.Columns, func(c PlannedColumn) bool {
		column := s.Columns[columnIndex(s.Columns, c.Name)]
		return c.Position-1 != quoted && fitsType(column, grid.Cell{Text: grid.Trim(pieces[c.Position-1])})
	})
}
