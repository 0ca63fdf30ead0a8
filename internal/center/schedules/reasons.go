package schedules

import "github.com/taskcenter-go/taskcenter/tasks"

func reason(code, english, spanish, russian string, args ...any) *tasks.Failure {
	return &tasks.Failure{Code: code, Message: tasks.Text{"en": english, "es": spanish, "ru": russian}.With(args...)}
}

// Why a due time has no task.
var (
	missed = reason("missed",
		"The system was unavailable from this time on. Only the latest of the missed times counts.",
		"El sistema no estuvo disponible desde esta hora. De las horas perdidas, solo cuenta la última.",
		"С этого момента система была недоступна. Из пропущенных запусков учитывается только последний.")
	stillRunning = reason("previous_unfinished",
		"The previous task had not finished.", "La tarea anterior no había terminado.", "Предыдущая задача ещё не завершилась.")
	tooManyTasks = reason("too_many_tasks",
		"Its user had too many unfinished tasks.", "Su usuario tenía demasiadas tareas sin terminar.",
		"У пользователя было слишком много незавершённых задач.")
)

// Why a schedule is paused.
var (
	UserAway = reason("user_away",
		"Its user had not used the Task Center for %d days.", "Su usuario llevaba %d días sin usar el Centro de tareas.",
		"Пользователь не заходил в Центр задач %d дней.", maxDaysAway)
	keepsFailing = reason("failures",
		"It failed %d times in a row. Fix the cause, and then resume it.", "Falló %d veces seguidas. Corrija la causa y después reanúdela.",
		"Оно завершилось ошибкой %d раз подряд. Устраните причину и возобновите его.", maxFailures)
	noMoreTimes = reason("no_more_times",
		"It has no due time in the next five years.", "No tiene ninguna hora prevista en los próximos cinco años.",
		"В ближайшие пять лет запусков нет.")
)

// PausedBy is the reason for a pause that somebody asked for.
func PausedBy(name string) *tasks.Failure {
	return reason("requested", "Paused by %s.", "Pausada por %s.", "Приостановлено пользователем %s.", name)
}
