package engine

import "github.com/taskcenter-go/taskcenter/tasks"

// The lines of a task's log, and its stages.
var (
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
	fileChecked = tasks.Text{
		"en": "The file is readable. Rows to import: %d.",
		"es": "El archivo se puede leer. Filas por importar: %d.",
		"ru": "Файл прочитан. Строк для импорта: %d.",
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
	nowExpired = tasks.Text{
		"en": "The task has expired, and its files are deleted.",
		"es": "La tarea caducó y sus archivos se eliminaron.",
		"ru": "Срок хранения задачи истёк, её файлы удалены.",
	}
	restated = tasks.Text{
		"en": "The task's state was read again from its service, after a database was restored.",
		"es": "El estado de la tarea se volvió a leer de su servicio, tras restaurar una base de datos.",
		"ru": "Состояние задачи заново получено от сервиса после восстановления базы данных.",
	}
	stageChecking = tasks.Text{"en": "Checking the file", "es": "Revisando el archivo", "ru": "Проверка файла"}
	stageWriting  = tasks.Text{"en": "Writing the file", "es": "Escribiendo el archivo", "ru": "Запись файла"}
)
