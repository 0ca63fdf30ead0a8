package api

import (
	"net/http"

	"github.com/taskcenter-go/taskcenter/tasks"
)

var (
	errNoSchedule = problem(http.StatusNotFound, "schedule_not_found",
		"There is no such schedule among yours. It may have been deleted.", "Esa programación no está entre las suyas. Puede que se haya eliminado.",
		"Среди ваших расписаний такого нет. Возможно, оно удалено.")
	errScheduleOnlyShared = problem(http.StatusForbidden, "only_shared",
		"This schedule is shared with you, so you can see it and its tasks. Only its user or an admin can do this.",
		"Esta programación está compartida con usted: puede verla, y también sus tareas. Esto solo puede hacerlo su usuario o un administrador.",
		"Вам открыт доступ к этому расписанию и его задачам для просмотра. Это действие доступно только его автору и администратору.")
	errNotOwnSchedule = problem(http.StatusForbidden, "not_own_schedule",
		"A schedule runs as its user, so only they can change it. You can pause, resume, run or delete it.",
		"Una programación se ejecuta como su usuario, así que solo él puede cambiarla. Usted puede pausarla, reanudarla, ejecutarla o eliminarla.",
		"Расписание работает от имени своего автора, поэтому изменить его может только он. Вы можете приостановить, возобновить, запустить или удалить его.")
	errScheduleDeclared = problem(http.StatusConflict, "schedule_declared",
		"This schedule is part of its service's code, so it cannot be changed or deleted here. You can pause it.",
		"Esta programación forma parte del código de su servicio, así que aquí no se puede cambiar ni eliminar. Puede pausarla.",
		"Это расписание задано в коде сервиса, поэтому здесь его нельзя изменить или удалить. Его можно приостановить.")
	errImportScheduled = problem(http.StatusUnprocessableEntity, "import_not_schedulable",
		"An import has no file to repeat. Schedule a process that fetches the file and launches the import as its child.",
		"Una importación no tiene un archivo que repetir. Programe un proceso que obtenga el archivo e inicie la importación como subtarea.",
		"У импорта нет файла, который можно повторить. Запланируйте процесс, который получает файл и запускает импорт как подзадачу.")
	errCron = problem(http.StatusUnprocessableEntity, "invalid_cron",
		`The cron expression %.100q is not valid: %.200s. Give five fields, as in "0 7 * * MON", or an interval, as in "@every 90m".`,
		`La expresión cron %.100q no es válida: %.200s. Indique cinco campos, como "0 7 * * MON", o un intervalo, como "@every 90m".`,
		`Недопустимое выражение cron %.100q: %.200s. Укажите пять полей, например "0 7 * * MON", или интервал, например "@every 90m".`)
	errNeverDue = problem(http.StatusUnprocessableEntity, "invalid_cron",
		"The cron expression %.100q names a time that never comes.", "La expresión cron %.100q indica un momento que nunca llega.",
		"Выражение cron %.100q задаёт время, которое никогда не наступит.")
	errTooOften = problem(http.StatusUnprocessableEntity, "too_often",
		"The times of a schedule must be at least %s apart. Choose a longer interval.",
		"Entre las horas de una programación debe haber al menos %s. Elija un intervalo mayor.",
		"Между запусками должно быть не меньше %s. Выберите больший интервал.")
	errTimeZone = problem(http.StatusUnprocessableEntity, "invalid_time_zone",
		"The time zone %.100q is unknown. Give a name such as America/Bogota.", "La zona horaria %.100q es desconocida. Indique un nombre como America/Bogota.",
		"Неизвестный часовой пояс %.100q. Укажите название, например Europe/Moscow.")
	errTooManySchedules = problem(http.StatusTooManyRequests, "too_many_schedules",
		"You have reached the limit of %d schedules. Delete one first.", "Alcanzó el límite de %d programaciones. Elimine una primero.",
		"Достигнут предел расписаний: %d. Сначала удалите одно из них.")
)

var taskGone = &tasks.Failure{Code: "task_gone", Message: tasks.Text{
	"en": "Its launch was refused, or its task is no longer kept.", "es": "Se rechazó su inicio, o su tarea ya no se conserva.",
	"ru": "Запуск был отклонён, или задача больше не хранится.",
}}
