package followup

import (
	"cmp"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// Superseded is the refusal to go on with rows that successor has taken over.
func Superseded(successor *tasks.Task, by tasks.Actor) *tasks.Refusal {
	if IsUndo(successor) {
		return alreadyUndone(successor, by)
	}
	message := takenOver.With(cmp.Or(successor.Actor.Name, successor.Actor.ID))
	return blockedBy(successor, by, conflict("already_followed", message))
}

// blockedBy names the other task in a refusal, if the requester may see it.
func blockedBy(other *tasks.Task, by tasks.Actor, refusal *tasks.Refusal) *tasks.Refusal {
	if by.CanSee(other.Actor) {
		refusal.OtherTaskID = other.ID
	}
	return refusal
}

func conflict(code string, message tasks.Text) *tasks.Refusal {
	return &tasks.Refusal{Reason: tasks.ErrConflict, Code: code, Message: message}
}

// CodeCannotLink is the refusal of a link that does not suit the earlier task at all.
const CodeCannotLink = "cannot_link"

func cannotLink(kind tasks.LinkKind) *tasks.Refusal {
	return conflict(CodeCannotLink, tasks.Text{
		"en": "That task cannot be followed in this way. It takes %s.",
		"es": "Esa tarea no puede continuarse así. Se necesita %s.",
		"ru": "Эту задачу нельзя так продолжить. Нужен %s.",
	}.With(linkNeeds[kind]))
}

var (
	linkNeeds = map[tasks.LinkKind]tasks.Text{
		tasks.LinkForReal: {
			"en": "a completed dry run in your company, whose file has not expired",
			"es": "una simulación terminada en su empresa, cuyo archivo no haya caducado",
			"ru": "завершённый пробный запуск в вашей компании, файл которого ещё хранится",
		},
		tasks.LinkRepair: {
			"en": "an import in your company that has ended and kept its good rows, and whose file has not expired",
			"es": "una importación terminada de su empresa que haya conservado sus filas válidas, y cuyo archivo no haya caducado",
			"ru": "завершённый импорт в вашей компании, который сохранил верные строки, а файл его ещё хранится",
		},
		tasks.LinkUndo: {
			"en": "an import in your company that has ended and has not expired, of a kind that can be undone",
			"es": "una importación terminada de su empresa que no haya caducado, de un tipo que se pueda deshacer",
			"ru": "завершённый импорт в вашей компании, который ещё хранится и допускает откат",
		},
		tasks.LinkCorrection: {
			"en": "an import in your company that has ended",
			"es": "una importación terminada de su empresa",
			"ru": "завершённый импорт в вашей компании",
		},
	}
	wholeFileNeeded = tasks.Text{
		"en": "This import takes a file as the complete list, so it cannot run on some of its rows. Correct the original file, and start a new import of all of it.",
		"es": "Esta importación toma el archivo como la lista completa, así que no puede ejecutarse con solo algunas filas. Corrija el archivo original e inicie una importación nueva con todo él.",
		"ru": "Этот импорт считает файл полным списком, поэтому его нельзя выполнить для части строк. Исправьте исходный файл и начните новый импорт всего файла.",
	}
	takenOver = tasks.Text{
		"en": "Another import, launched by %s, has already taken these rows. Going on here would import them twice.",
		"es": "Otra importación, iniciada por %s, ya tomó estas filas. Continuar aquí las importaría dos veces.",
		"ru": "Эти строки уже взял другой импорт (запуск: %s). Если продолжить здесь, они будут импортированы дважды.",
	}
	repairUnfinished = tasks.Text{
		"en": "Another task is already trying these rows again. Wait for it or, if it failed, retry it.",
		"es": "Otra tarea ya está reintentando estas filas. Espere a que termine o, si falló, reinténtela.",
		"ru": "Эти строки уже повторяет другая задача. Дождитесь её или, если был сбой, повторите её.",
	}
	nothingToRepair = tasks.Text{
		"en": "No row of this file is left to try again.",
		"es": "No queda ninguna fila de este archivo por reintentar.",
		"ru": "В этом файле не осталось строк, которые можно повторить.",
	}
	repairFirst = tasks.Text{
		"en": "The earlier import stopped before the end of its file. Rows that it never read: %d. First import its remaining rows, or retry it if it failed. Then upload the corrected rows.",
		"es": "La importación anterior se detuvo antes del final de su archivo. Filas que nunca leyó: %d. Primero importe sus filas restantes, o reinténtela si falló. Después suba las filas corregidas.",
		"ru": "Предыдущий импорт остановился, не дойдя до конца файла. Не прочитано строк: %d. Сначала импортируйте оставшиеся строки или, если был сбой, повторите задачу. Затем загрузите исправленные строки.",
	}
	unreadForGood = tasks.Text{
		"en": "The earlier import stopped before the end of its file. Rows that it never read: %d. Retry it if you can. Otherwise put those rows and the corrected ones in one file, and start a new import.",
		"es": "La importación anterior se detuvo antes del final de su archivo. Filas que nunca leyó: %d. Reinténtela si puede. Si no, ponga esas filas y las corregidas en un archivo e inicie una importación nueva.",
		"ru": "Предыдущий импорт остановился, не дойдя до конца файла. Не прочитано строк: %d. Повторите его, если это возможно. Иначе соберите эти строки и исправленные в один файл и начните новый импорт.",
	}
	retryFirst = tasks.Text{
		"en": "The earlier import failed before its final steps were done. Retry it first.",
		"es": "La importación anterior falló antes de terminar sus pasos finales. Primero reinténtela.",
		"ru": "Предыдущий импорт прервался до окончания заключительных шагов. Сначала повторите его.",
	}
	outcomeUnknown = tasks.Text{
		"en": "The earlier import stopped before its final steps were done, so it is not known which of its rows are in your data. Check that, and start a new import of the rows that are missing.",
		"es": "La importación anterior se detuvo antes de terminar sus pasos finales, así que no se sabe cuáles de sus filas están en sus datos. Compruébelo e inicie una importación nueva con las que falten.",
		"ru": "Предыдущий импорт остановился до окончания заключительных шагов, поэтому неизвестно, какие его строки попали в ваши данные. Проверьте это и начните новый импорт недостающих строк.",
	}
)
