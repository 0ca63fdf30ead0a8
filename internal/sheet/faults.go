package sheet

import (
	"github.com/taskcenter-go/taskcenter/tasks"
)

// fault is a reason to reject a row. Its message leaves out the cell's value where
// it can, so that rows rejected alike can be counted together.
type fault struct {
	code    string
	message tasks.Text
}

var (
	tooManyCells = fault{"too_many_cells", tasks.Text{
		"en": "The row has more cells than the header. Put quotes around a value that contains the delimiter, or delete the extra cells.",
		"es": "La fila tiene más celdas que el encabezado. Ponga entre comillas el valor que contenga el separador o elimine las celdas sobrantes.",
		"ru": "В строке больше ячеек, чем в заголовке. Возьмите в кавычки значение, содержащее разделитель, или удалите лишние ячейки.",
	}}
	totalsRow = fault{"totals_row", tasks.Text{
		"en": "This looks like a row of totals. Delete it or, if it is data, change its label.",
		"es": "Parece una fila de totales. Elimínela o, si son datos, cambie su texto.",
		"ru": "Строка похожа на итоговую. Удалите её или, если это данные, измените её подпись.",
	}}
	repeatedHeader = fault{"repeated_header", tasks.Text{
		"en": "The row repeats the header. Delete it.",
		"es": "La fila repite el encabezado. Elimínela.",
		"ru": "Строка повторяет заголовок. Удалите её.",
	}}
	valueRequired = fault{"required", tasks.Text{
		"en": "A value is required.",
		"es": "El valor es obligatorio.",
		"ru": "Значение обязательно.",
	}}
	nulInText = fault{"invalid_text", tasks.Text{
		"en": "The text has a NUL character inside it. Type it again.",
		"es": "El texto contiene un carácter NUL. Escríbalo de nuevo.",
		"ru": "Внутри текста есть символ NUL. Введите текст заново.",
	}}
	dateForNumber = fault{"invalid_number", tasks.Text{
		"en": "The cell holds a date, not a number. Format it as a number, and type the value again.",
		"es": "La celda contiene una fecha, no un número. Dele formato de número y escriba el valor de nuevo.",
		"ru": "В ячейке дата, а не число. Задайте ей числовой формат и введите значение заново.",
	}}
	numberWithUnit = fault{"invalid_number", tasks.Text{
		"en": "The number has a unit or a percent sign. Leave only the number.",
		"es": "El número lleva una unidad o un signo de porcentaje. Deje solo el número.",
		"ru": "Рядом с числом стоит единица измерения или знак процента. Оставьте только число.",
	}}
	notWhole = fault{"invalid_integer", tasks.Text{
		"en": "Not a whole number.",
		"es": "No es un número entero.",
		"ru": "Не целое число.",
	}}
	outOfRange = fault{"out_of_range", tasks.Text{
		"en": "The number is outside the range that this column holds.",
		"es": "El número está fuera del rango que admite esta columna.",
		"ru": "Число выходит за пределы, допустимые для этого столбца.",
	}}
	numberForDate = fault{"invalid_date", tasks.Text{
		"en": "A plain number, not a date. If it is a spreadsheet's serial number, format the cell as a date.",
		"es": "Es un número, no una fecha. Si es un número de serie de la hoja de cálculo, dé a la celda formato de fecha.",
		"ru": "Это число, а не дата. Если это порядковый номер даты, задайте ячейке формат даты.",
	}}
	skippedTime = fault{"invalid_date", tasks.Text{
		"en": "This time does not exist in your time zone: the clocks went forward.",
		"es": "Esta hora no existe en su zona horaria: los relojes se adelantaron.",
		"ru": "Такого времени нет в вашем часовом поясе: часы были переведены вперёд.",
	}}
	notBoolean = fault{"invalid_boolean", tasks.Text{
		"en": "Not a yes or a no. Use true or false, yes or no, 1 or 0.",
		"es": "No es un sí ni un no. Use verdadero o falso, sí o no, 1 o 0.",
		"ru": "Не «да» и не «нет». Укажите да или нет, истина или ложь, 1 или 0.",
	}}
)

// unreadable is the fault of a cell that is not of its column's type at all.
func unreadable(column *Column, convention string) fault {
	switch {
	case isNumeric(column.Type):
		return fault{"invalid_number", tasks.Text{
			"en": "Not a number. This column is read with %s.",
			"es": "No es un número. Esta columna se lee con %s.",
			"ru": "Не число. Этот столбец читается так: %s.",
		}.With(conventions[convention].name)}
	case isTemporal(column.Type):
		return fault{"invalid_date", tasks.Text{
			"en": "Not a valid date. This column is read with %s.",
			"es": "No es una fecha válida. Esta columna se lee con %s.",
			"ru": "Недопустимая дата. Этот столбец читается так: %s.",
		}.With(conventions[convention].name)}
	case column.Type == TypeEnum:
		return fault{"invalid_choice", tasks.Text{
			"en": "Not one of the allowed values: %s.",
			"es": "No es uno de los valores permitidos: %s.",
			"ru": "Не входит в число допустимых значений: %s.",
		}.With(choiceList(column))}
	}
	return notBoolean
}

func invalidValue(cause string) *fault {
	return &fault{"invalid_value", tasks.Text{
		"en": "Not a valid value: %s",
		"es": "El valor no es válido: %s",
		"ru": "Недопустимое значение: %s",
	}.With(cause)}
}
