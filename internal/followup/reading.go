package followup

import (
	"cmp"
	"time"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// Locale is the one in which an import read its file. It may be empty.
func Locale(task *tasks.Task) string {
	if task.Link != nil {
		return task.Options.Locale
	}
	return cmp.Or(task.Options.Locale, task.Actor.Locale)
}

// TimeZone is the one in which a follow-up that by launches reads its file. The cells
// are the earlier import's, and must mean what they did there, whoever follows it up.
func TimeZone(earlier *tasks.Task, by tasks.Actor) string {
	// The earlier import may have been refused for its zone.
	if _, err := time.LoadLocation(earlier.Actor.TimeZone); err != nil {
		return by.TimeZone
	}
	return earlier.Actor.TimeZone
}

// ReadAs gives a follow-up the earlier import's time zone and, unless its options name one, locale.
func ReadAs(task, earlier *tasks.Task) {
	task.Actor.TimeZone, task.Options.Locale = TimeZone(earlier, task.Actor), cmp.Or(task.Options.Locale, Locale(earlier))
}
