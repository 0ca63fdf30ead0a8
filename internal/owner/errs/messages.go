package errs

import (
	"github.com/taskcenter-go/taskcenter/tasks"
)

// What users read. Each text is in English, Spanish and Russian.
var (
	wrongSQL = tasks.Text{
		"en": "The task stopped because the service's code does not fit its database. What it had saved is kept. Give its trace id to support, and retry it once they have fixed that.",
		"es": "La tarea se detuvo porque el código del servicio no corresponde a su base de datos. Lo ya guardado se conserva. Dé su id de traza a soporte y reinténtela cuando lo hayan corregido.",
		"ru": "Задача остановлена: код сервиса не соответствует его базе данных. Сохранённое не потеряно. Сообщите в поддержку идентификатор трассировки и повторите задачу после исправления.",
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
	noSuchTask = tasks.Text{
		"en": "There is no such task, or it has expired.",
		"es": "La tarea no existe o ha caducado.",
		"ru": "Такой задачи нет, или срок её хранения истёк.",
	}
)
