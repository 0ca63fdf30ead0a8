package runs

import (
	"github.com/taskcenter-go/taskcenter/tasks"
)

// What users read. Each text is in English, Spanish and Russian.
var (
	keyIsTaken = tasks.Text{
		"en": "Another task is doing the same work. Wait for it to end, or cancel it.",
		"es": "Otra tarea está haciendo el mismo trabajo. Espere a que termine o cancélela.",
		"ru": "Эту работу уже выполняет другая задача. Дождитесь её окончания или отмените её.",
	}
)
