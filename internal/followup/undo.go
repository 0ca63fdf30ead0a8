package followup

import (
	"cmp"

	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// IsUndo reports whether a task undoes an import.
func IsUndo(task *tasks.Task) bool { return task.Link != nil && task.Link.Kind == tasks.LinkUndo }

func (f Family) checkUndo(earlier *tasks.Task, definition *wire.Definition, by tasks.Actor) *tasks.Refusal {
	if !definition.Undoable || earlier.Options.DryRun || earlier.Expired {
		return cannotLink(tasks.LinkUndo)
	}
	for _, undo := range f.Followers(earlier) {
		// Another may finish what a cancelled one began. One that failed can be retried.
		neverRan := undo.Status.Ended() && undo.StartedAt.IsZero()
		if IsUndo(undo) && !undo.Options.DryRun && undo.Status != tasks.StatusCancelled && !neverRan {
			return Superseded(undo, by)
		}
	}
	if earlier.Changes == nil || definition.Atomic && !completed(earlier) {
		return conflict("nothing_to_undo", nothingToUndo)
	}
	return nil
}

func alreadyUndone(undo *tasks.Task, by tasks.Actor) *tasks.Refusal {
	return blockedBy(undo, by, conflict("already_undone", tasks.Text{
		"en": "%s has already started to undo this import. To import its file after all, start a new import.",
		"es": "%s ya empezó a deshacer esta importación. Para importar su archivo de todos modos, inicie una importación nueva.",
		"ru": "Откат этого импорта уже запущен (%s). Чтобы всё же импортировать его файл, начните новый импорт.",
	}.With(cmp.Or(undo.Actor.Name, undo.Actor.ID))))
}

var nothingToUndo = tasks.Text{
	"en": "This import has recorded no changes, so there is nothing to undo.",
	"es": "Esta importación no registró cambios, así que no hay nada que deshacer.",
	"ru": "Этот импорт не записал изменений, поэтому откатывать нечего.",
}

// UndoTitle is the title of the task that undoes an import with the given one.
func UndoTitle(title tasks.Text) tasks.Text {
	return tasks.Text{"en": "Undo: %s", "es": "Deshacer: %s", "ru": "Откат: %s"}.With(title)
}
