package followup

import (
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// MaxEditedRows is the most rejected rows that can be corrected without a file.
// It is as many as a task lists.
const MaxEditedRows = 1000

// TakesWholeFile reports whether a task's rejected rows go in again only with its other rows.
func TakesWholeFile(task *tasks.Task, definition *wire.Definition) bool {
	return definition.WholeFile || !OthersSaved(task, definition)
}

// CheckEditing decides whether by may have a corrected file made from a task's
// own. That file holds all the rejected rows, so unlike an upload it is refused
// once another import has taken any of them.
func (f Family) CheckEditing(task *tasks.Task, definition *wire.Definition, by tasks.Actor) *tasks.Refusal {
	// The corrected copy of a complete list is a new import of the whole list.
	linkable := *definition
	linkable.WholeFile = false
	latest, refusal := f.Check(task, tasks.LinkCorrection, &linkable, by)
	if refusal != nil {
		return refusal
	}
	if successor := f.Successor(task); successor != nil {
		return Superseded(successor, by)
	}
	switch rejected := task.Progress.Rejected; {
	case latest.ID != task.ID:
		return Superseded(latest, by)
	// A repair's file also holds the rows that were saved before it.
	case rejected == 0 || task.Source == nil || task.Expired || (isRepair(task) && TakesWholeFile(task, definition)):
		return conflict("nothing_to_edit", nothingToEdit)
	case rejected > MaxEditedRows:
		return conflict("too_many_rows", tooManyToEdit.With(rejected, MaxEditedRows))
	}
	return nil
}

var (
	nothingToEdit = tasks.Text{
		"en": "This task has no rejected rows that can be corrected here, or its file has expired.",
		"es": "Esta tarea no tiene filas rechazadas que puedan corregirse aquí, o su archivo caducó.",
		"ru": "В этой задаче нет отклонённых строк, которые можно исправить здесь, или её файл уже удалён.",
	}
	tooManyToEdit = tasks.Text{
		"en": "Rejected rows: %d. Only up to %d can be corrected here. Download them from the task, and correct the file.",
		"es": "Filas rechazadas: %d. Aquí solo se pueden corregir hasta %d. Descárguelas de la tarea y corrija el archivo.",
		"ru": "Отклонено строк: %d. Здесь можно исправить не больше %d. Скачайте их из задачи и исправьте файл.",
	}
)
