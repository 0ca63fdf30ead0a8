package engine

import (
	"github.com/taskcenter-go/taskcenter/tasks"
)

// What users read. Each text is in English, Spanish and Russian.
var (
	ranTooLong = tasks.Text{
		"en": "The task ran longer than its limit of %s. Retry it to go on from where it stopped.",
		"es": "La tarea superó su límite de %s. Reinténtela para continuar donde se detuvo.",
		"ru": "Задача выполнялась дольше предела (%s). Повторите её, чтобы продолжить с места остановки.",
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
	noResultFile = tasks.Text{
		"en": "The task has no result file.",
		"es": "La tarea no tiene archivo de resultado.",
		"ru": "У задачи нет файла результата.",
	}
	cleanupFailed = tasks.Text{
		"en": "The task has ended, but the work that its service does afterwards failed. That is tried again by itself. If something is missing, give the task's trace id to support.",
		"es": "La tarea terminó, pero falló el trabajo que su servicio hace después. Se reintenta por sí solo. Si falta algo, dé el id de traza de la tarea a soporte.",
		"ru": "Задача закончилась, но работа, которую сервис выполняет после неё, не удалась. Она повторяется автоматически. Если чего-то не хватает, сообщите в поддержку идентификатор трассировки.",
	}
	childExpired = tasks.Text{
		"en": "A subtask has expired, so its outcome is no longer known. Launch the task again.",
		"es": "Una subtarea caducó y ya no se conoce su resultado. Inicie la tarea de nuevo.",
		"ru": "Срок хранения подзадачи истёк, и её результат больше не известен. Запустите задачу заново.",
	}
)
