package sheet

import (
	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// checkDamage rejects a cell whose value a spreadsheet has lost.
func (p *parser) checkDamage(cell grid.Cell) *fault {
	switch cell.Kind {
	case grid.Error:
		return &errorCell
	case grid.Unsaved:
		return &unsavedFormula
	case grid.Scientific:
		if !isNumeric(p.Type) || value.ShortenedDigits(cell.Text) {
			return &shortenedNumber
		}
	case grid.Number:
		// An amount may be approximate, but a code or an identifier may not.
		if p.Type != TypeDecimal && value.RoundedDigits(cell.Text) {
			return &roundedNumber
		}
	}
	return nil
}

var (
	errorCell = fault{"cell_error", tasks.Text{
		"en": "The cell holds a spreadsheet's error in place of a value. Correct its formula in the spreadsheet, or type the value.",
		"es": "La celda contiene un error de la hoja de cálculo en lugar de un valor. Corrija su fórmula en la hoja o escriba el valor.",
		"ru": "В ячейке вместо значения ошибка табличного редактора. Исправьте формулу в таблице или введите значение.",
	}}
	unsavedFormula = fault{"formula_without_result", tasks.Text{
		"en": "The cell has a formula with no saved result. Open the file in a spreadsheet program and save it again, or type the value.",
		"es": "La celda tiene una fórmula sin resultado guardado. Abra el archivo en un programa de hojas de cálculo y guárdelo de nuevo, o escriba el valor.",
		"ru": "В ячейке формула без сохранённого результата. Откройте файл в табличном редакторе и сохраните заново или введите значение.",
	}}
	shortenedNumber = fault{"lost_digits", tasks.Text{
		"en": "A spreadsheet has shortened this value to scientific notation, and its digits are lost. Format the column as Text, copy the value from its source again, and save the file as .xlsx.",
		"es": "Una hoja de cálculo abrevió este valor en notación científica y se perdieron sus dígitos. Dé a la columna formato de Texto, copie de nuevo el valor desde su origen y guarde el archivo como .xlsx.",
		"ru": "Табличный редактор сократил значение до экспоненциальной записи, и его цифры потеряны. Задайте столбцу формат «Текстовый», заново скопируйте значение из источника и сохраните файл как .xlsx.",
	}}
	roundedNumber = fault{"lost_digits", tasks.Text{
		"en": "A spreadsheet keeps only 15 digits of a number, so the last digits of this one are lost. Format the column as Text, and copy the value from its source again.",
		"es": "Una hoja de cálculo solo conserva 15 dígitos de un número, así que se perdieron los últimos de este. Dé a la columna formato de Texto y copie de nuevo el valor desde su origen.",
		"ru": "Табличный редактор хранит только 15 цифр числа, поэтому последние цифры потеряны. Задайте столбцу формат «Текстовый» и заново скопируйте значение из источника.",
	}}
)

// checkColumnDamage refuses a column in which the wrong cells cannot be told from the right ones.
func (s *scan) checkColumnDamage(c *columnStats) error {
	if c.otherCurrency.found() {
		return grid.Refuse("mixed_currencies", tasks.Text{
			"en": "Column %s has amounts in two currencies: %s and %s. Convert them to one, or put the currency in a column of its own.",
			"es": "La columna %s tiene importes en dos monedas: %s y %s. Conviértalos a una sola o ponga la moneda en su propia columna.",
			"ru": "В столбце %s суммы в двух валютах: %s и %s. Пересчитайте их в одну или вынесите валюту в отдельный столбец.",
		}, label(c.column), c.cite(c.firstCurrency), c.cite(c.otherCurrency))
	}
	// A spreadsheet that opens text with the other date order swaps the day and month
	// where it can, and leaves the other dates as text. No option undoes that. The few
	// rows of a rejected-rows file may look so by chance.
	text := c.examples[c.commonest()]
	if c.swappableDate.found() && !c.hasLateDay && text.found() && s.plan.Report == 0 {
		return grid.Refuse("swapped_dates", tasks.Text{
			"en": "In column %s, the spreadsheet converted only some of the dates, and probably swapped their day and month: %s became a date, while %s stayed text. Open the source file again with Data > From Text/CSV, and choose there the order of its dates. If the converted dates are right, type the others again as dates.",
			"es": "En la columna %s, la hoja de cálculo convirtió solo algunas fechas y probablemente les intercambió el día y el mes: %s pasó a ser fecha, mientras que %s quedó como texto. Abra de nuevo el archivo de origen con Datos > Desde texto/CSV y elija allí el orden de sus fechas. Si las fechas convertidas están bien, escriba de nuevo las demás como fechas.",
			"ru": "В столбце %s табличный редактор преобразовал только часть дат и, вероятно, поменял в них день и месяц: %s стала датой, а %s осталась текстом. Откройте исходный файл заново через «Данные > Из текстового/CSV-файла» и выберите там порядок частей даты. Если преобразованные даты верны, введите остальные заново как даты.",
		}, label(c.column), c.cite(c.swappableDate), c.cite(text))
	}
	return nil
}
