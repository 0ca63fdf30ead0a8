package xlsx

import (
	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Damaged refuses a workbook that cannot be read whole.
func Damaged(cause error) *tasks.Failure {
	return &tasks.Failure{Code: "damaged_workbook", Cause: cause, Message: tasks.Text{
		"en": "The file is damaged, incomplete or not a workbook. Open it in a spreadsheet program, save it as .xlsx, and upload it again.",
		"es": "El archivo está dañado, incompleto o no es un libro. Ábralo en un programa de hojas de cálculo, guárdelo como .xlsx y vuelva a subirlo.",
		"ru": "Файл повреждён, неполон или не является книгой. Откройте его в табличном редакторе, сохраните как .xlsx и загрузите снова.",
	}}
}

// Unsupported refuses a file of another format, by name.
func Unsupported(format string) *tasks.Failure {
	return grid.Refuse("unsupported_format", tasks.Text{
		"en": "The file's format is %s, which cannot be imported. Open the table in a spreadsheet program and save it as .xlsx or CSV.",
		"es": "El formato del archivo es %s y no se puede importar. Abra la tabla en un programa de hojas de cálculo y guárdela como .xlsx o CSV.",
		"ru": "Формат файла — %s, его нельзя импортировать. Откройте таблицу в табличном редакторе и сохраните её как .xlsx или CSV.",
	}, format)
}

// Archive refuses a packed file.
func Archive(format string) *tasks.Failure {
	return grid.Refuse("unsupported_format", tasks.Text{
		"en": "The file is an archive: %s. Unpack it, and upload the table that is inside.",
		"es": "El archivo está comprimido: %s. Descomprímalo y suba la tabla que contiene.",
		"ru": "Это архив: %s. Распакуйте его и загрузите таблицу, которая в нём лежит.",
	}, format)
}

// Encrypted refuses a file that needs a password.
func Encrypted() *tasks.Failure {
	return grid.Refuse("encrypted_file", tasks.Text{
		"en": "The file is encrypted with a password. Save a copy as .xlsx without the password, and upload that.",
		"es": "El archivo está cifrado con contraseña. Guarde una copia como .xlsx sin contraseña y suba esa copia.",
		"ru": "Файл зашифрован паролем. Сохраните копию в формате .xlsx без пароля и загрузите её.",
	})
}

func tooLargeUnpacked(limit int64) *tasks.Failure {
	return grid.Refuse("workbook_too_large", tasks.Text{
		"en": "Unpacked, the workbook is larger than the limit of %d bytes. Split it, or save the sheet as CSV.",
		"es": "Descomprimido, el libro supera el límite de %d bytes. Divídalo o guarde la hoja como CSV.",
		"ru": "В распакованном виде книга превышает предел в %d байт. Разделите её или сохраните лист как CSV.",
	}, limit)
}

func tooMuchText() *tasks.Failure {
	return grid.Refuse("workbook_too_large", tasks.Text{
		"en": "The workbook has more than %d different texts, or 4 GiB of them. Split it, or save the sheet as CSV.",
		"es": "El libro tiene más de %d textos distintos, o más de 4 GiB de texto. Divídalo o guarde la hoja como CSV.",
		"ru": "В книге больше %d разных текстов или больше 4 ГиБ текста. Разделите её или сохраните лист как CSV.",
	}, maxSharedStrings)
}

func textTooLarge(limit int) *tasks.Failure {
	return grid.Refuse("record_too_large", tasks.Text{
		"en": "A cell of the workbook is larger than the limit of %d bytes for a row. Shorten it.",
		"es": "Una celda del libro supera el límite de %d bytes por fila. Acórtela.",
		"ru": "Ячейка книги превышает предел в %d байт на строку. Сократите её.",
	}, limit)
}
