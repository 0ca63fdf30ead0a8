package importer

import (
	"github.com/taskcenter-go/taskcenter/tasks"
)

// What users read. Each text is in English, Spanish and Russian.
var (
	tooManyErrors = tasks.Text{
		"en": "The import stopped because more rows were rejected than `max_errors` allows (%d). Look at the rejected rows to see why, or retry to go on with the rest of the file.",
		"es": "La importación se detuvo porque se rechazaron más filas de las que permite `max_errors` (%d). Revise las filas rechazadas para ver por qué, o reintente para continuar con el resto del archivo.",
		"ru": "Импорт остановлен: отклонено больше строк, чем допускает `max_errors` (%d). Посмотрите отклонённые строки, чтобы узнать причину, или повторите, чтобы продолжить с оставшейся части файла.",
	}
	tooManyErrorsInAtomic = tasks.Text{
		"en": "More rows were rejected than `max_errors` allows (%d), and nothing was saved. Retry to check the whole file with no limit, or correct the original file and upload all of it again.",
		"es": "Se rechazaron más filas de las que permite `max_errors` (%d) y no se guardó nada. Reintente para comprobar todo el archivo sin límite, o corrija el archivo original y vuelva a subirlo entero.",
		"ru": "Отклонено больше строк, чем допускает `max_errors` (%d); ничего не сохранено. Повторите, чтобы проверить весь файл без ограничения, или исправьте исходный файл и загрузите его целиком.",
	}
	allOrNothing = tasks.Text{
		"en": "Nothing was imported, because this import takes all rows or none. Rejected rows: %d. Correct them in the original file and upload it again.",
		"es": "No se importó nada, porque esta importación acepta todas las filas o ninguna. Filas rechazadas: %d. Corríjalas en el archivo original y vuelva a subirlo.",
		"ru": "Ничего не импортировано: этот импорт принимает все строки или ни одной. Отклонено строк: %d. Исправьте их в исходном файле и загрузите его снова.",
	}
	groupTooLarge = tasks.Text{
		"en": "The group that starts in row %d is too large: a group can have %d rows and %d MiB. Check the columns that tell groups apart.",
		"es": "El grupo que empieza en la fila %d es demasiado grande: un grupo admite %d filas y %d MiB. Revise las columnas que distinguen los grupos.",
		"ru": "Группа, начинающаяся в строке %d, слишком велика: допускается %d строк и %d МиБ. Проверьте столбцы, по которым различаются группы.",
	}
	groupRejected = tasks.Text{
		"en": "Another row of its group was rejected.",
		"es": "Se rechazó otra fila de su grupo.",
		"ru": "Отклонена другая строка этой группы.",
	}
	wholeGroupRejected = tasks.Text{
		"en": "Its group was rejected, and the cause may be in any of the group's rows. %s",
		"es": "Se rechazó su grupo, y la causa puede estar en cualquiera de sus filas. %s",
		"ru": "Отклонена вся группа; причина может быть в любой из её строк. %s",
	}
	fileChecked = tasks.Text{
		"en": "The file is readable. Rows to import: %d.",
		"es": "El archivo se puede leer. Filas por importar: %d.",
		"ru": "Файл прочитан. Строк для импорта: %d.",
	}
	stageChecking   = tasks.Text{"en": "Checking the file", "es": "Revisando el archivo", "ru": "Проверка файла"}
	nothingToRepair = tasks.Text{
		"en": "The earlier import has expired, or has no row left to try again.",
		"es": "La importación anterior caducó, o no le queda ninguna fila por reintentar.",
		"ru": "Срок хранения предыдущего импорта истёк, или в нём не осталось строк для повтора.",
	}
)

// Why an undo fails.
var (
	undoWithdrawn = tasks.Text{
		"en": "This import can no longer be undone.",
		"es": "Esta importación ya no se puede deshacer.",
		"ru": "Этот импорт больше нельзя откатить.",
	}
	undoExpired = tasks.Text{
		"en": "The import has expired, and the rest of its changes can no longer be undone.",
		"es": "La importación caducó y el resto de sus cambios ya no se puede deshacer.",
		"ru": "Срок хранения импорта истёк, и оставшиеся изменения больше нельзя откатить.",
	}
)
