package engine

import "github.com/taskcenter-go/taskcenter/tasks"

var statusNames = map[tasks.Status]tasks.Text{
	tasks.StatusPending:             {"en": "pending", "es": "pendiente", "ru": "в очереди"},
	tasks.StatusRunning:             {"en": "running", "es": "en ejecución", "ru": "выполняется"},
	tasks.StatusPaused:              {"en": "paused", "es": "pausada", "ru": "приостановлена"},
	tasks.StatusCompleted:           {"en": "completed", "es": "completada", "ru": "завершена"},
	tasks.StatusCompletedWithErrors: {"en": "completed with errors", "es": "completada con errores", "ru": "завершена с ошибками"},
	tasks.StatusFailed:              {"en": "failed", "es": "fallida", "ru": "завершена сбоем"},
	tasks.StatusCancelled:           {"en": "cancelled", "es": "cancelada", "ru": "отменена"},
}

// Why a task's state forbids a command. Each takes the state's name.
var (
	cannotPause = tasks.Text{
		"en": "The task is %s. Only a running task can be paused.",
		"es": "La tarea está %s. Solo se puede pausar una tarea en ejecución.",
		"ru": "Задача %s. Приостановить можно только выполняющуюся задачу.",
	}
	cannotResume = tasks.Text{
		"en": "The task is %s. Only a paused task can be resumed.",
		"es": "La tarea está %s. Solo se puede reanudar una tarea pausada.",
		"ru": "Задача %s. Возобновить можно только приостановленную задачу.",
	}
	cannotCancel = tasks.Text{
		"en": "The task is %s, so there is nothing left to cancel.",
		"es": "La tarea está %s, así que no queda nada que cancelar.",
		"ru": "Задача %s, отменять нечего.",
	}
	cannotRetry = tasks.Text{
		"en": "The task is %s. Only a failed task can be retried.",
		"es": "La tarea está %s. Solo se puede reintentar una tarea fallida.",
		"ru": "Задача %s. Повторить можно только задачу со сбоем.",
	}
	notPausable = tasks.Text{
		"en": "The task is %s, and is of a kind that cannot be paused.",
		"es": "La tarea está %s y es de un tipo que no se puede pausar.",
		"ru": "Задача %s, и задачи этого вида нельзя приостановить.",
	}
	beingPaused = tasks.Text{
		"en": "The task is %s, and is already being paused.",
		"es": "La tarea está %s y ya se está pausando.",
		"ru": "Задача %s и уже приостанавливается.",
	}
	beingCancelled = tasks.Text{
		"en": "The task is %s, and is already being cancelled.",
		"es": "La tarea está %s y ya se está cancelando.",
		"ru": "Задача %s и уже отменяется.",
	}
	pastNoReturn = tasks.Text{
		"en": "The task is %s, and is past the point where it can be cancelled.",
		"es": "La tarea está %s y ya pasó el punto en que se podía cancelar.",
		"ru": "Задача %s и прошла точку, до которой её можно было отменить.",
	}
	neverLaunched = tasks.Text{
		"en": "The task is %s because its launch was refused. Launch it again.",
		"es": "La tarea está %s porque se rechazó su inicio. Iníciela de nuevo.",
		"ru": "Задача %s: в запуске было отказано. Запустите её заново.",
	}
	expiredTask = tasks.Text{
		"en": "The task is %s and has expired. Launch it again.",
		"es": "La tarea está %s y ha caducado. Iníciela de nuevo.",
		"ru": "Задача %s, и срок её хранения истёк. Запустите её заново.",
	}
	unknownCommand = tasks.Text{
		"en": "The task is %s, and its service does not know this command.",
		"es": "La tarea está %s y su servicio no conoce esta orden.",
		"ru": "Задача %s, а её сервису эта команда неизвестна.",
	}
	tooLate = tasks.Text{
		"en": "The task ended before the command reached it. It is %s.",
		"es": "La tarea terminó antes de recibir la orden. Está %s.",
		"ru": "Задача закончилась раньше, чем получила команду. Она %s.",
	}
)

// Other reasons to refuse a launch or a command.
var (
	superseded = tasks.Text{
		"en": "A later command took its place.",
		"es": "Una orden posterior la reemplazó.",
		"ru": "Её заменила более поздняя команда.",
	}
	noSuchTask = tasks.Text{
		"en": "There is no such task, or it has expired.",
		"es": "La tarea no existe o ha caducado.",
		"ru": "Такой задачи нет, или срок её хранения истёк.",
	}
	noResultFile = tasks.Text{
		"en": "The task has no result file.",
		"es": "La tarea no tiene archivo de resultado.",
		"ru": "У задачи нет файла результата.",
	}
	noSuchDefinition = tasks.Text{
		"en": "Service %s has no definition named %q.",
		"es": "El servicio %s no tiene una definición llamada %q.",
		"ru": "В сервисе %s нет определения с именем %q.",
	}
	keyIsTaken = tasks.Text{
		"en": "Another task is doing the same work. Wait for it to end, or cancel it.",
		"es": "Otra tarea está haciendo el mismo trabajo. Espere a que termine o cancélela.",
		"ru": "Эту работу уже выполняет другая задача. Дождитесь её окончания или отмените её.",
	}
	keyReused = tasks.Text{
		"en": "This idempotency key was used for a different launch. Use a new key.",
		"es": "Esta clave de idempotencia se usó para otro inicio. Use una clave nueva.",
		"ru": "Этот ключ идемпотентности использован для другого запуска. Возьмите новый ключ.",
	}
	repeatOfExpired = tasks.Text{
		"en": "This launch was made before, and its task has expired.",
		"es": "Este inicio ya se hizo y su tarea ha caducado.",
		"ru": "Этот запуск уже был, и срок хранения его задачи истёк.",
	}
	badActor = tasks.Text{
		"en": "The actor needs a user id, and a tenant that is text of at most 1000 bytes.",
		"es": "El actor necesita un id de usuario y un tenant que sea texto de 1000 bytes como máximo.",
		"ru": "У пользователя должны быть идентификатор и тенант: текст не длиннее 1000 байт.",
	}
	badTimeZone = tasks.Text{
		"en": "The user's time zone %q is not an IANA name such as America/Bogota.",
		"es": "La zona horaria del usuario, %q, no es un nombre IANA como America/Bogota.",
		"ru": "Часовой пояс пользователя %q не является именем IANA, таким как Europe/Moscow.",
	}
	longSubject = tasks.Text{
		"en": "The subject is longer than %d bytes.",
		"es": "El asunto supera los %d bytes.",
		"ru": "Тема длиннее %d байт.",
	}
	fileMissing = tasks.Text{
		"en": "An import needs a file.",
		"es": "Una importación necesita un archivo.",
		"ru": "Для импорта нужен файл.",
	}
	fileUnexpected = tasks.Text{
		"en": "Only an import takes a file or follows another task.",
		"es": "Solo una importación recibe un archivo o sigue a otra tarea.",
		"ru": "Только импорт принимает файл или продолжает другую задачу.",
	}
	fileTooLarge = tasks.Text{
		"en": "The file is larger than the limit of %d bytes. Split it into smaller files.",
		"es": "El archivo supera el límite de %d bytes. Divídalo en archivos más pequeños.",
		"ru": "Файл больше предела в %d байт. Разделите его на части.",
	}
	noDryRun = tasks.Text{
		"en": "This task does not offer a dry run.",
		"es": "Esta tarea no ofrece simulación.",
		"ru": "Для этой задачи пробный запуск недоступен.",
	}
	linkToOther = tasks.Text{
		"en": "The linked task is of another definition or company.",
		"es": "La tarea enlazada es de otra definición u otra empresa.",
		"ru": "Связанная задача относится к другому определению или другой компании.",
	}
	notADryRun = tasks.Text{
		"en": "Only a completed dry run can be imported for real.",
		"es": "Solo una simulación completada se puede importar de verdad.",
		"ru": "По-настоящему импортировать можно только после завершённого пробного запуска.",
	}
	repairUnfinished = tasks.Text{
		"en": "Another task is already trying these rows again. Wait for it or, if it failed, retry it.",
		"es": "Otra tarea ya está reintentando estas filas. Espere a que termine o, si falló, reinténtela.",
		"ru": "Эти строки уже повторяет другая задача. Дождитесь её или, если был сбой, повторите её.",
	}
	nothingToRepair = tasks.Text{
		"en": "The earlier import has expired, or has no row left to try again.",
		"es": "La importación anterior caducó, o no le queda ninguna fila por reintentar.",
		"ru": "Срок хранения предыдущего импорта истёк, или в нём не осталось строк для повтора.",
	}
)
