package exporter

import (
	"github.com/taskcenter-go/taskcenter/tasks"
)

// What users read. Each text is in English, Spanish and Russian.
var (
	stageWriting = tasks.Text{"en": "Writing the file", "es": "Escribiendo el archivo", "ru": "Запись файла"}
)
