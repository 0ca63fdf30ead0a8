package engine

import "github.com/taskcenter-go/taskcenter/tasks"

// Why a task failed.
var (
	internalError = tasks.Text{
		"en": "The task stopped because of an error in the service. What it had saved is kept: retry it, and if it fails again, give its trace id to support.",
		"es": "La tarea se detuvo por un error del servicio. Lo ya guardado se conserva: reinténtela y, si vuelve a fallar, dé su id de traza a soporte.",
		"ru": "Задача остановлена из-за ошибки сервиса. Сохранённое не потеряно: повторите её, а если ошибка повторится, сообщите в поддержку идентификатор трассировки.",
	}
	wrongSQL = tasks.Text{
		"en": "The task stopped because the service's code does not fit its database. What it had saved is kept. Give its trace id to support, and retry it once they have fixed that.",
		"es": "La tarea se detuvo porque el código del servicio no corresponde a su base de datos. Lo ya guardado se conserva. Dé su id de traza a soporte y reinténtela cuando lo hayan corregido.",
		"ru": "Задача остановлена: код сервиса не соответствует его базе данных. Сохранённое не потеряно. Сообщите в поддержку идентификатор трассировки и повторите задачу после исправления.",
	}
	interruptedOnce = tasks.Text{
		"en": "The task was interrupted, and it is not known whether it did its work. Check that before you retry it.",
		"es": "La tarea se interrumpió y no se sabe si hizo su trabajo. Compruébelo antes de reintentarla.",
		"ru": "Задача была прервана, и неизвестно, выполнила ли она работу. Проверьте это, прежде чем повторять.",
	}
	keepsCrashing = tasks.Text{
		"en": "The worker stopped %d times in a row while it ran this task. Give the task's trace id to support.",
		"es": "El servidor se detuvo %d veces seguidas mientras ejecutaba esta tarea. Dé su id de traza a soporte.",
		"ru": "Обработчик останавливался при выполнении этой задачи несколько раз подряд (%d). Сообщите в поддержку идентификатор трассировки.",
	}
	ranTooLong = tasks.Text{
		"en": "The task ran longer than its limit of %s. Retry it to go on from where it stopped.",
		"es": "La tarea superó su límite de %s. Reinténtela para continuar donde se detuvo.",
		"ru": "Задача выполнялась дольше предела (%s). Повторите её, чтобы продолжить с места остановки.",
	}
	fileIsGone = tasks.Text{
		"en": "A file that the task needs is no longer stored. Launch the task again.",
		"es": "Un archivo que la tarea necesita ya no está guardado. Inicie la tarea de nuevo.",
		"ru": "Файл, нужный задаче, больше не хранится. Запустите задачу заново.",
	}
	columnsChanged = tasks.Text{
		"en": "The task's columns have changed since it began. Launch it again.",
		"es": "Las columnas de la tarea cambiaron desde que empezó. Iníciela de nuevo.",
		"ru": "Столбцы задачи изменились после её начала. Запустите её заново.",
	}
	tooManyErrors = tasks.Text{
		"en": "The import stopped because more rows were rejected than `max_errors` allows (%d). Look at the rejected rows to see why, or retry to go on with the rest of the file.",
		"es": "La importación se detuvo porque se rechazaron más filas de las que permite `max_errors` (%d). Revise las filas rechazadas para ver por qué, o reintente para continuar con el resto del archivo.",
		"ru": "Импорт остановлен: отклонено больше строк, чем допускает `max_errors` (%d). Посмотрите отклонённые строки, чтобы узнать причину, или повторите, чтобы продолжить с оставшейся части файла.",
	}
	tooManyErrorsInWhole = tasks.Text{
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
)

// Why a row was rejected.
var (
	rowRejected   = tasks.Text{"en": "The row was rejected.", "es": "La fila fue rechazada.", "ru": "Строка отклонена."}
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
	duplicateRow = tasks.Text{
		"en": "Such a record already exists.",
		"es": "Ya existe un registro así.",
		"ru": "Такая запись уже существует.",
	}
	missingReference = tasks.Text{
		"en": "It refers to a record that does not exist.",
		"es": "Hace referencia a un registro que no existe.",
		"ru": "Ссылка на несуществующую запись.",
	}
	valueRequired = tasks.Text{
		"en": "A required value is missing.",
		"es": "Falta un valor obligatorio.",
		"ru": "Нет обязательного значения.",
	}
	checkFailed = tasks.Text{
		"en": "A value breaks a rule of the data (%s).",
		"es": "Un valor incumple una regla de los datos (%s).",
		"ru": "Значение нарушает правило для данных (%s).",
	}
	valueTooLong    = tasks.Text{"en": "A value is too long.", "es": "Un valor es demasiado largo.", "ru": "Значение слишком длинное."}
	valueOutOfRange = tasks.Text{
		"en": "A number or a date is out of range.",
		"es": "Un número o una fecha está fuera de rango.",
		"ru": "Число или дата вне допустимого диапазона.",
	}
	valueRefused = tasks.Text{
		"en": "The database does not accept a value of this row.",
		"es": "La base de datos no acepta un valor de esta fila.",
		"ru": "База данных не принимает одно из значений строки.",
	}
)
