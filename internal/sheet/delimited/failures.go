package delimited

import (
	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// BadEncoding refuses a file whose bytes are not text in the encoding in force.
func BadEncoding(line int64) *tasks.Failure {
	return grid.Refuse("bad_encoding", tasks.Text{
		"en": "Line %d cannot be read in this encoding. Save the file as \"CSV UTF-8\", or set the `encoding` option, such as windows-1252 for Spanish, windows-1251 for Russian, or utf-16le for what Windows calls Unicode (UTF-16).",
		"es": "La línea %d no se puede leer con esta codificación. Guarde el archivo como \"CSV UTF-8\" o indique la opción `encoding`, por ejemplo windows-1252 para español, windows-1251 para ruso o utf-16le para lo que Windows llama Unicode (UTF-16).",
		"ru": "Строка %d не читается в этой кодировке. Сохраните файл как \"CSV UTF-8\" или задайте параметр `encoding`, например windows-1251 для русского, windows-1252 для испанского или utf-16le для «Юникода» Windows (UTF-16).",
	}, line)
}

// UnclosedQuote refuses a file in which a quote may have swallowed cells or rows.
func UnclosedQuote(line int64) *tasks.Failure {
	return grid.Refuse("unclosed_quote", tasks.Text{
		"en": `The quote that opens on line %d is not closed at the end of its cell. Close it, and double each quote inside the cell ("").`,
		"es": `La comilla que se abre en la línea %d no se cierra al final de su celda. Ciérrela y duplique cada comilla dentro de la celda ("").`,
		"ru": `Кавычка, открытая в строке %d, не закрыта в конце ячейки. Закройте её, а кавычки внутри ячейки удвойте ("").`,
	}, line)
}

func endlessQuote(line int64, limit int) *tasks.Failure {
	return grid.Refuse("record_too_large", tasks.Text{
		"en": "The quote that opens on line %d is not closed within the limit of %d bytes for a row. Close it, or shorten the cell.",
		"es": "La comilla que se abre en la línea %d no se cierra dentro del límite de %d bytes por fila. Ciérrela o acorte la celda.",
		"ru": "Кавычка, открытая в строке %d, не закрыта в пределах %d байт, отведённых на строку. Закройте её или сократите ячейку.",
	}, line, limit)
}
