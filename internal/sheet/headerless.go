package sheet

import (
	"slices"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// useNoHeader reads the columns that are mapped or, with no positions given,
// all of them in the definition's order.
func (s *scan) useNoHeader(l *peekedRows) error {
	p := &s.plan
	s.headerRow, p.Header, p.Width = new(0), nil, 0
	if p.widen(usualWidth(l.rows)); s.worksheet != nil {
		p.widen(widest(l.rows))
	}
	for _, ref := range s.Options.Mapping {
		if ref.Position <= widest(l.rows) {
			p.widen(ref.Position)
		}
	}
	if err := p.limitColumns(l.rows[0]); err != nil {
		return err
	}
	inOrder := !s.mapsByPosition()
	err := s.mapColumns(func(column int) (int, error) {
		if inOrder && column < len(p.Header) {
			return column + 1, nil
		}
		return 0, nil
	})
	for _, column := range slices.Backward(p.Columns) {
		p.Header[column.Position-1] = column.Name
	}
	return err
}

// useUnknownHeader decides on a first row that names no column. It is data if a
// number, date or boolean in it can be read, and a header if there are such
// cells and none can.
func (s *scan) useUnknownHeader(l *peekedRows, index int) error {
	readable, unreadable := s.tryTypedCells(l.rows[0])
	switch {
	case readable > 0:
		s.warn("header_assumed", "header_row", tasks.Text{
			"en": "The file has no header: its first row was read as data. The `header_row` option changes that.",
			"es": "El archivo no tiene encabezado: su primera fila se leyó como datos. La opción `header_row` lo cambia.",
			"ru": "В файле нет заголовка: первая строка прочитана как данные. Это можно изменить параметром `header_row`.",
		})
		return s.useNoHeader(l)
	case index > 0:
		readable, unreadable = s.tryTypedCells(l.rows[index])
	}
	number := l.rows[index].Number
	if err := s.useHeader(l, index, 0); err != nil {
		return err
	}
	if readable > 0 || unreadable == 0 {
		return grid.Refuse("header_unknown", tasks.Text{
			"en": "It is not clear whether row %d is a header or data. Set the `header_row` option to the header's row, or to 0 if there is none.",
			"es": "No está claro si la fila %d es un encabezado o son datos. Indique en la opción `header_row` la fila del encabezado, o 0 si no hay.",
			"ru": "Непонятно, заголовок в строке %d или данные. Укажите в параметре `header_row` номер строки заголовка или 0, если его нет.",
		}, number)
	}
	s.warn("header_assumed", "header_row", tasks.Text{
		"en": "Row %d was taken for the header. If it is data, set the `header_row` option to 0.",
		"es": "La fila %d se tomó como encabezado. Si son datos, indique 0 en la opción `header_row`.",
		"ru": "Строка %d принята за заголовок. Если это данные, задайте параметру `header_row` значение 0.",
	}, number)
	return nil
}

// tryTypedCells counts a row's cells in mapped columns other than text. One
// with a digit in it may be a mistyped value, so it is not called unreadable.
func (s *scan) tryTypedCells(row grid.Row) (readable, unreadable int) {
	for _, column := range s.Columns {
		position := s.Options.Mapping[column.Name].Position
		if position == 0 || column.Type == TypeText {
			continue
		}
		switch cell := s.plan.cell(row.Cells, position); {
		case cell.Text == "":
		case fitsType(column, cell):
			readable++
		case !strings.ContainsAny(cell.Text, "0123456789"):
			unreadable++
		}
	}
	return readable, unreadable
}
