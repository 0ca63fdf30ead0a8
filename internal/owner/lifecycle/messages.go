package lifecycle

import (
	"github.com/taskcenter-go/taskcenter/tasks"
)

// statusNames fill the %s of the texts that say why a state forbids a command.
var statusNames = map[tasks.Status]tasks.Text{
	tasks.StatusPending:             {"en": "pending", "es": "pendiente", "ru": "в очереди"},
	tasks.StatusRunning:             {"en": "running", "es": "en ejecución", "ru": "выполняется"},
	tasks.StatusPaused:              {"en": "paused", "es": "pausada", "ru": "приостановлена"},
	tasks.StatusCompleted:           {"en": "completed", "es": "completada", "ru": "завершена"},
	tasks.StatusCompletedWithErrors: {"en": "completed with errors", "es": "completada con errores", "ru": "завершена с ошибками"},
	tasks.StatusFailed:              {"en": "failed", "es": "fallida", "ru": "завершена сбоем"},
	tasks.StatusCancelled:           {"en": "cancelled", "es": "cancelada", "ru": "отменена"},
}

// What users read. Each text is in English, Spanish and Russian.
var (
	internalError = tasks.Text{
		"en": "The task stopped because of an error in the service. What it had saved is kept: retry it, and if it fails again, give its trace id to support.",
		"es": "La tarea se detuvo por un error del servicio. Lo ya guardado se conserva: reinténtela y, si vuelve a fallar, dé su id de traza a soporte.",
		"ru": "Задача остановлена из-за ошибки сервиса. Сохранённое не потеряно: повторите её, а если ошибка повторится, сообщите в поддержку идентификатор трассировки.",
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
	launchedBy        = tasks.Text{"en": "Launched by %s.", "es": "Iniciada por %s.", "ru": "Запуск: %s."}
	started           = tasks.Text{"en": "Started.", "es": "En ejecución.", "ru": "Выполнение началось."}
	pausedBy          = tasks.Text{"en": "Paused by %s.", "es": "Pausada por %s.", "ru": "Пауза: %s."}
	resumedBy         = tasks.Text{"en": "Resumed by %s.", "es": "Reanudada por %s.", "ru": "Возобновление: %s."}
	retriedBy         = tasks.Text{"en": "Retried by %s.", "es": "Reintentada por %s.", "ru": "Повтор: %s."}
	cancelledBy       = tasks.Text{"en": "Cancelled by %s.", "es": "Cancelada por %s.", "ru": "Отмена: %s."}
	cancelledImportBy = tasks.Text{
		"en": "Cancelled by %s. Rows imported before that stay: %d.",
		"es": "Cancelada por %s. Las filas ya importadas se conservan: %d.",
		"ru": "Отмена: %s. Уже импортированные строки сохранены: %d.",
	}
	cancelledUnfinishedBy = tasks.Text{
		"en": "Cancelled by %s before its final steps were done. The rows read by then (%d) may be missing from your data.",
		"es": "Cancelada por %s antes de terminar sus pasos finales. Las filas leídas hasta entonces (%d) pueden faltar en sus datos.",
		"ru": "Отмена: %s. Заключительные шаги не выполнены, поэтому прочитанных строк (%d) может не быть в ваших данных.",
	}
	completed           = tasks.Text{"en": "Completed.", "es": "Completada.", "ru": "Завершена."}
	completedWithErrors = tasks.Text{
		"en": "Completed. Rejected rows: %d.",
		"es": "Completada. Filas rechazadas: %d.",
		"ru": "Завершена. Отклонено строк: %d.",
	}
	dryRunCompleted = tasks.Text{
		"en": "The dry run changed nothing. Rows that would be imported: %d. Rows that would be rejected: %d.",
		"es": "La simulación no cambió nada. Filas que se importarían: %d. Filas que se rechazarían: %d.",
		"ru": "Пробный запуск ничего не изменил. Было бы импортировано строк: %d. Было бы отклонено: %d.",
	}
	willRetry = tasks.Text{
		"en": "Attempt %d of %d failed. The task goes on from its checkpoint in %s.",
		"es": "Falló el intento %d de %d. La tarea continuará desde su último avance en %s.",
		"ru": "Попытка %d из %d не удалась. Задача продолжится с сохранённого места через %s.",
	}
	workerLost = tasks.Text{
		"en": "The worker stopped answering. The task goes on from its checkpoint.",
		"es": "El servidor que la ejecutaba dejó de responder. La tarea continúa desde su último avance.",
		"ru": "Обработчик перестал отвечать. Задача продолжится с сохранённого места.",
	}
	waitsForLock = tasks.Text{
		"en": "Waiting for other work to release a lock on the same data. The task goes on by itself.",
		"es": "Esperando a que otro trabajo libere un bloqueo sobre los mismos datos. La tarea continuará sola.",
		"ru": "Ожидание: те же данные заблокированы другой операцией. Задача продолжится сама.",
	}
	waitsForSpace = tasks.Text{
		"en": "The server has no space left for files. Tell your administrator. The task goes on once there is space.",
		"es": "El servidor se quedó sin espacio para archivos. Avise a su administrador. La tarea continuará cuando haya espacio.",
		"ru": "На сервере закончилось место для файлов. Сообщите администратору. Задача продолжится, когда место появится.",
	}
	storeDenied = tasks.Text{
		"en": "The service is denied access to its file storage. What the task had saved is kept. Tell your administrator, and retry it once that is fixed.",
		"es": "El servicio no tiene acceso a su almacenamiento de archivos. Lo ya guardado se conserva. Avise a su administrador y reintente la tarea cuando esté corregido.",
		"ru": "Сервису отказано в доступе к хранилищу файлов. Сохранённое не потеряно. Сообщите администратору и повторите задачу после исправления.",
	}
	waitsForServer = tasks.Text{
		"en": "The database or the file store is out of reach. The task goes on when it is back.",
		"es": "La base de datos o el almacén de archivos no responde. La tarea continuará cuando vuelva.",
		"ru": "База данных или хранилище файлов недоступны. Задача продолжится, когда связь восстановится.",
	}
	logCut = tasks.Text{
		"en": "The log is cut after %d lines. Changes of state are still added.",
		"es": "El registro se corta tras %d líneas. Los cambios de estado se siguen añadiendo.",
		"ru": "Журнал обрезан после %d строк. Изменения состояния по-прежнему записываются.",
	}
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
	superseded = tasks.Text{
		"en": "A later command took its place.",
		"es": "Una orden posterior la reemplazó.",
		"ru": "Её заменила более поздняя команда.",
	}
	waitsForPausedParent = tasks.Text{
		"en": "It will not start while the task that it is part of is paused.",
		"es": "No empezará mientras esté pausada la tarea de la que forma parte.",
		"ru": "Задача не начнётся, пока приостановлена задача, частью которой она является.",
	}
	tooManyChildren = tasks.Text{
		"en": "A task can have at most %d subtasks. Launch it for a smaller part of the work.",
		"es": "Una tarea admite como máximo %d subtareas. Iníciela para una parte menor del trabajo.",
		"ru": "У задачи может быть не больше %d подзадач. Запустите её для меньшей части работы.",
	}
	tooManyLevels = tasks.Text{
		"en": "Subtasks can be nested at most %d levels deep. Tell the team that runs the service.",
		"es": "Las subtareas admiten como máximo %d niveles. Avise al equipo que mantiene el servicio.",
		"ru": "Уровней вложенности подзадач может быть не больше %d. Сообщите команде, которая поддерживает сервис.",
	}
)
