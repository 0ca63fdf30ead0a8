package exporter

import (
	"github.com/taskcenter-go/taskcenter/tasks"
)

// What users read. Each text is in English, Spanish and Russian.
var (
	stageWriting = tasks.Text{"en": "Writing the file", "es": "Escribiendo el archivo", "ru": "Запись файла"}
	pageTooLarge = tasks.Text{
		"en": "A row is too large to export: reading it takes more than %d MB. Leave it out, or ask your administrator to raise TASKS_MEMORY_BYTES.",
		"es": "Una fila es demasiado grande para exportarla: leerla ocupa más de %d MB. Exclúyala o pida a su administrador que aumente TASKS_MEMORY_BYTES.",
		"ru": "Строка слишком велика для экспорта: её чтение занимает больше %d МБ. Исключите её или попросите администратора увеличить TASKS_MEMORY_BYTES.",
	}
)
