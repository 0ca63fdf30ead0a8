package grid

import "github.com/taskcenter-go/taskcenter/tasks"

// SpareColumns is how far a reader goes past the limit on columns, so that a
// rejected-rows file still fits with the two that it adds.
const SpareColumns = 2

// Refuse makes the error for a file that cannot be read.
func Refuse(code string, message tasks.Text, args ...any) *tasks.Failure {
	return &tasks.Failure{Code: code, Message: message.With(args...)}
}

// RowTooLarge refuses a row of more than limit bytes.
func RowTooLarge(row int64, limit int) *tasks.Failure {
	return Refuse("record_too_large", tasks.Text{
		"en": "Row %d is larger than the limit of %d bytes. Shorten its cells.",
		"es": "La fila %d supera el límite de %d bytes. Acorte sus celdas.",
		"ru": "Строка %d превышает предел в %d байт. Сократите её ячейки.",
	}, row, limit)
}

// TooManyColumns refuses a row of more than limit cells.
func TooManyColumns(row int64, limit int) *tasks.Failure {
	return Refuse("too_many_columns", tasks.Text{
		"en": "Row %d has more than the limit of %d columns. Delete the columns that are not needed.",
		"es": "La fila %d supera el límite de %d columnas. Elimine las columnas que no hagan falta.",
		"ru": "В строке %d превышен предел числа столбцов (%d). Удалите ненужные столбцы.",
	}, row, limit)
}
