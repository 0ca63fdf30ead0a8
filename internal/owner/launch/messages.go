package launch

import (
	"github.com/taskcenter-go/taskcenter/tasks"
)

// What users read. Each text is in English, Spanish and Russian.
var (
	noSuchDefinition = tasks.Text{
		"en": "Service %s has no definition named %q.",
		"es": "El servicio %s no tiene una definición llamada %q.",
		"ru": "В сервисе %s нет определения с именем %q.",
	}
	keyReused = tasks.Text{
		"en": "This idempotency key was used for a different launch. Use a new key.",
		"es": "Esta clave de idempotencia se usó para otro inicio. Use una clave nueva.",
		"ru": "Этот ключ идемпотентности использован для другого запуска. Возьмите новый ключ.",
	}
	repeatOfExpired = tasks.Text{
		"en": "This launch was made before, and its task has expired.",
		"es": "Este inicio ya se hizo y su tarea ha caducado.",
		"ru": "Этот запуск уже был, и срок хранения его задачи истёк.",
	}
	badActor = tasks.Text{
		"en": "The actor needs a user id, and a tenant that is text of at most 1000 bytes.",
		"es": "El actor necesita un id de usuario y un tenant que sea texto de 1000 bytes como máximo.",
		"ru": "У пользователя должны быть идентификатор и тенант: текст не длиннее 1000 байт.",
	}
	badTimeZone = tasks.Text{
		"en": "The user's time zone %q is not an IANA name such as America/Bogota.",
		"es": "La zona horaria del usuario, %q, no es un nombre IANA como America/Bogota.",
		"ru": "Часовой пояс пользователя %q не является именем IANA, таким как Europe/Moscow.",
	}
	longSubject = tasks.Text{
		"en": "The subject is longer than %d bytes.",
		"es": "El asunto supera los %d bytes.",
		"ru": "Тема длиннее %d байт.",
	}
	fileMissing = tasks.Text{
		"en": "An import needs a file.",
		"es": "Una importación necesita un archivo.",
		"ru": "Для импорта нужен файл.",
	}
	fileUnexpected = tasks.Text{
		"en": "Only an import takes a file or follows another task.",
		"es": "Solo una importación recibe un archivo o sigue a otra tarea.",
		"ru": "Только импорт принимает файл или продолжает другую задачу.",
	}
	fileTooLarge = tasks.Text{
		"en": "The file is larger than the limit of %d bytes. Split it into smaller files.",
		"es": "El archivo supera el límite de %d bytes. Divídalo en archivos más pequeños.",
		"ru": "Файл больше предела в %d байт. Разделите его на части.",
	}
	noDryRun = tasks.Text{
		"en": "This task does not offer a dry run.",
		"es": "Esta tarea no ofrece simulación.",
		"ru": "Для этой задачи пробный запуск недоступен.",
	}
	linkToOther = tasks.Text{
		"en": "The linked task is of another definition or company.",
		"es": "La tarea enlazada es de otra definición u otra empresa.",
		"ru": "Связанная задача относится к другому определению или другой компании.",
	}
	notADryRun = tasks.Text{
		"en": "Only a completed dry run can be imported for real.",
		"es": "Solo una simulación completada se puede importar de verdad.",
		"ru": "По-настоящему импортировать можно только после завершённого пробного запуска.",
	}
	repairUnfinished = tasks.Text{
		"en": "Another task is already trying these rows again. Wait for it or, if it failed, retry it.",
		"es": "Otra tarea ya está reintentando estas filas. Espere a que termine o, si falló, reinténtela.",
		"ru": "Эти строки уже повторяет другая задача. Дождитесь её или, если был сбой, повторите её.",
	}
	badRoles = tasks.Text{
		"en": "A task can be shared with at most %d roles, each a name of 1 to 255 bytes.",
		"es": "Una tarea se puede compartir con %d roles como máximo, cada uno con un nombre de 1 a 255 bytes.",
		"ru": "Задачей можно поделиться не более чем с %d ролями; имя роли занимает от 1 до 255 байт.",
	}
)
