package table

import (
	"unicode/utf8"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// The codes of rejections and failures.
const (
	codeAmbiguousReference = "ambiguous_reference"
	codeCheckFailed        = "check_failed"
	codeCycle              = "cycle"
	codeDuplicate          = "duplicate"
	codeForbidden          = "forbidden"
	codeInvalidValue       = "invalid_value"
	codeMissingReference   = "missing_reference"
	codeNotFound           = "not_found"
	codeOutOfRange         = "out_of_range"
	codeReferenced         = "referenced"
	codeRequired           = "required"
	codeSkipped            = "skipped"
	codeStale              = "stale"
	codeTooLong            = "too_long"
	codeTooManyDecimals    = "too_many_decimals"

	codeNoScope        = "no_scope"
	codeTableChanged   = "table_changed"
	codeTooManyMissing = "too_many_missing"
)

// excerpt quotes a user's text for a message.
func excerpt(text string) string {
	const longest = 100
	if utf8.RuneCountInString(text) > longest {
		text = string([]rune(text)[:longest]) + "…"
	}
	return `"` + text + `"`
}

// Why a row is rejected.
var (
	duplicate = tasks.Text{"en": "Such a record already exists.", "es": "Ya existe un registro así.", "ru": "Такая запись уже существует."}
	notFound  = tasks.Text{
		"en": "There is no such record to update.",
		"es": "No existe un registro así que actualizar.",
		"ru": "Нет такой записи, чтобы её обновить.",
	}
	idNotFound = tasks.Text{
		"en": "No record has this number. To add the row, leave the cell empty: numbers are given automatically.",
		"es": "Ningún registro tiene este número. Para agregar la fila, deje la celda vacía: los números se asignan automáticamente.",
		"ru": "Записи с таким номером нет. Чтобы добавить строку, оставьте ячейку пустой: номера присваиваются автоматически.",
	}
	idTooHigh = tasks.Text{
		"en": "This number is too far beyond the highest one in use.",
		"es": "Este número supera por mucho al más alto en uso.",
		"ru": "Этот номер намного больше последнего использованного.",
	}
	repeatedKey = tasks.Text{
		"en": "Row %d stands for the same record.",
		"es": "La fila %d corresponde al mismo registro.",
		"ru": "Строка %d относится к той же записи.",
	}
	required = tasks.Text{
		"en": "A value is required.", "es": "El valor es obligatorio.", "ru": "Значение обязательно.",
	}
	requiredForNew = tasks.Text{
		"en": "The row is new, and a new row needs a value in this column.",
		"es": "La fila es nueva, y una fila nueva necesita un valor en esta columna.",
		"ru": "Строка новая, а для новой строки в этом столбце нужно значение.",
	}
	needsUndeclared = tasks.Text{
		"en": "The row is new, and this import cannot add rows: they need a value for %s, which is not among its columns.",
		"es": "La fila es nueva y esta importación no puede agregar filas: necesitan un valor para %s, que no está entre sus columnas.",
		"ru": "Строка новая, а этот импорт не может добавлять строки: для них нужно значение %s, которого нет среди его столбцов.",
	}
	stale = tasks.Text{
		"en": "Someone changed this record after the file was exported. Export it again, and repeat your change there.",
		"es": "Alguien cambió este registro después de exportar el archivo. Expórtelo de nuevo y repita allí su cambio.",
		"ru": "Эту запись изменили после выгрузки файла. Выгрузите её заново и повторите в ней своё изменение.",
	}
	checkFailed = tasks.Text{
		"en": "A value breaks a rule of the data (%s).",
		"es": "Un valor incumple una regla de los datos (%s).",
		"ru": "Значение нарушает правило для данных (%s).",
	}
	skipped = tasks.Text{
		"en": "A rule of the database kept this record from being changed.",
		"es": "Una regla de la base de datos impidió cambiar este registro.",
		"ru": "Правило базы данных не позволило изменить эту запись.",
	}
	forbiddenRow = tasks.Text{
		"en": "You are not allowed to save a record with these values.",
		"es": "No tiene permiso para guardar un registro con estos valores.",
		"ru": "У вас нет права сохранять запись с такими значениями.",
	}
	refusedByDatabase = tasks.Text{
		"en": "The database does not accept the change.",
		"es": "La base de datos no acepta el cambio.",
		"ru": "База данных не принимает это изменение.",
	}
	referenced = tasks.Text{
		"en": "Other records refer to it.", "es": "Otros registros hacen referencia a él.", "ru": "На неё ссылаются другие записи.",
	}
	changedSince = tasks.Text{
		"en": "It has been changed since the import.", "es": "Se modificó después de la importación.", "ru": "Её изменили после импорта.",
	}
	deletedSince = tasks.Text{
		"en": "It has been deleted since the import.", "es": "Se eliminó después de la importación.", "ru": "Её удалили после импорта.",
	}
	cycle = tasks.Text{
		"en": "The row would be under itself, directly or through other rows.",
		"es": "La fila quedaría debajo de sí misma, directamente o a través de otras filas.",
		"ru": "Строка оказалась бы подчинена самой себе, напрямую или через другие строки.",
	}
)

// Why a cell is rejected.
var (
	missingReference = tasks.Text{
		"en": "It refers to a record that does not exist.",
		"es": "Hace referencia a un registro que no existe.",
		"ru": "Ссылка на несуществующую запись.",
	}
	unknownName     = tasks.Text{"en": "%s was not found.", "es": "No se encontró %s.", "ru": "Не найдено: %s."}
	unknownNameNear = tasks.Text{
		"en": "%s was not found. The nearest: %s.",
		"es": "No se encontró %s. Lo más parecido: %s.",
		"ru": "Не найдено: %s. Ближе всего: %s.",
	}
	ambiguousName = tasks.Text{
		"en": "Several records are called %s, so it is not clear which is meant.",
		"es": "Varios registros se llaman %s, así que no está claro a cuál se refiere.",
		"ru": "Несколько записей называются %s, поэтому неясно, какая имеется в виду.",
	}
	nameNotCreated = tasks.Text{
		"en": "%s was not found, and cannot be added under that name.",
		"es": "No se encontró %s y no se puede agregar con ese nombre.",
		"ru": "Не найдено: %s. Добавить запись с таким названием нельзя.",
	}
	tooLong         = tasks.Text{"en": "The value is too long.", "es": "El valor es demasiado largo.", "ru": "Значение слишком длинное."}
	tooManyDecimals = tasks.Text{
		"en": "The value has more decimal places than this column holds.",
		"es": "El valor tiene más decimales de los que admite esta columna.",
		"ru": "В значении больше знаков после запятой, чем вмещает этот столбец.",
	}
	outOfRange = tasks.Text{
		"en": "The value is outside the range that this column holds.",
		"es": "El valor está fuera del rango que admite esta columna.",
		"ru": "Значение выходит за пределы, допустимые для этого столбца.",
	}
	notOfType = tasks.Text{
		"en": "Not a valid value for this column (%s). An export shows how they are written.",
		"es": "No es un valor válido para esta columna (%s). Una exportación muestra cómo se escriben.",
		"ru": "Недопустимое значение для этого столбца (%s). Как они записываются, видно в экспорте.",
	}
	notJSON = tasks.Text{"en": "Not valid JSON.", "es": "No es un JSON válido.", "ru": "Недопустимый JSON."}
	notUUID = tasks.Text{
		"en": "Not a UUID, such as 123e4567-e89b-12d3-a456-426614174000.",
		"es": "No es un UUID, como 123e4567-e89b-12d3-a456-426614174000.",
		"ru": "Это не UUID вида 123e4567-e89b-12d3-a456-426614174000.",
	}
)

// Why a task fails.
var (
	noScope = tasks.Text{
		"en": "Your account has no %s, which decides the rows that you work with. Ask an administrator to set it.",
		"es": "Su cuenta no tiene %s, que determina con qué filas trabaja. Pida a un administrador que lo configure.",
		"ru": "В вашей учётной записи не задано значение %s, от которого зависит, с какими строками вы работаете. Попросите администратора задать его.",
	}
	actorDoesNotFit = tasks.Text{
		"en": "The %s of your account does not fit the table's column %s. Tell the team that runs the service.",
		"es": "El valor %s de su cuenta no es válido para la columna %s de la tabla. Avise al equipo que mantiene el servicio.",
		"ru": "Значение %s вашей учётной записи не подходит для столбца %s таблицы. Сообщите команде, которая поддерживает сервис.",
	}
	tableChanged = tasks.Text{
		"en": "The table has been altered (%s), and no longer fits this task. What was saved is kept. Tell the team that runs the service.",
		"es": "La tabla se modificó (%s) y ya no corresponde a esta tarea. Lo ya guardado se conserva. Avise al equipo que mantiene el servicio.",
		"ru": "Таблица изменена (%s) и больше не соответствует этой задаче. Сохранённое не потеряно. Сообщите команде, которая поддерживает сервис.",
	}
	modeWithdrawn = tasks.Text{
		"en": "This way of importing is no longer offered. Start a new import.",
		"es": "Esta forma de importar ya no se ofrece. Inicie una importación nueva.",
		"ru": "Этот способ импорта больше недоступен. Начните новый импорт.",
	}
	tooManyMissing = tasks.Text{
		"en": "Nothing was changed, because the file lacks %[1]d of the %[2]d saved rows, which is over half. If it is the complete list, import it again with %[1]d in \"%[3]s\" (`allow_missing`).",
		"es": "No se cambió nada, porque al archivo le faltan %[1]d de las %[2]d filas guardadas, más de la mitad. Si es la lista completa, impórtelo de nuevo con %[1]d en «%[3]s» (`allow_missing`).",
		"ru": "Ничего не изменено: в файле нет %[1]d из %[2]d сохранённых строк, а это больше половины. Если это полный список, импортируйте его заново, указав %[1]d в поле «%[3]s» (`allow_missing`).",
	}
	badFilter = tasks.Text{"en": "The filter %s is not valid. %s", "es": "El filtro %s no es válido. %s", "ru": "Недопустимый фильтр %s. %s"}
)

// What a task's log says.
var (
	stageComparing = tasks.Text{"en": "Finding the rows that the file lacks", "es": "Buscando las filas que faltan en el archivo", "ru": "Поиск строк, которых нет в файле"}
	stageParents   = tasks.Text{"en": "Saving rows under their parents", "es": "Guardando las filas bajo sus superiores", "ru": "Сохранение подчинённых строк"}
	stageMissing   = tasks.Text{"en": "Removing the rows that the file lacks", "es": "Quitando las filas que faltan en el archivo", "ru": "Обработка строк, которых нет в файле"}

	partialSync = tasks.Text{
		"en": "This file repairs or corrects another, so rows that are missing from it stay as they are. To remove rows, start a new import of the complete list.",
		"es": "Este archivo repara o corrige otro, así que las filas que faltan en él no cambian. Para quitar filas, inicie una importación nueva con la lista completa.",
		"ru": "Этот файл исправляет другой, поэтому отсутствующие в нём строки не меняются. Чтобы убрать строки, начните новый импорт полного списка.",
	}
	missingNotApplied = tasks.Text{
		"en": "Rows that are missing from the file were left as they are, because it is not clear which record row %d stands for. Correct it, and import the whole file again.",
		"es": "Las filas que faltan en el archivo no se tocaron, porque no está claro a qué registro corresponde la fila %d. Corríjala e importe de nuevo el archivo entero.",
		"ru": "Строки, которых нет в файле, не тронуты: неясно, к какой записи относится строка %d. Исправьте её и импортируйте весь файл заново.",
	}
	someMissingKept = tasks.Text{
		"en": "Rows that are not in the file, but had to be kept: %d. The task's log names the first ones. One of the reasons: %s",
		"es": "Filas que no están en el archivo, pero hubo que conservar: %d. El registro de la tarea nombra las primeras. Uno de los motivos: %s",
		"ru": "Строк, которых нет в файле, но которые пришлось оставить: %d. Первые из них названы в журнале задачи. Одна из причин: %s",
	}
	missingKept = tasks.Text{
		"en": "%s is not in the file, but was kept. %s",
		"es": "%s no está en el archivo, pero se conservó. %s",
		"ru": "Записи %s нет в файле, но она оставлена. %s",
	}
)
