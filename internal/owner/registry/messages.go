package registry

import (
	"github.com/taskcenter-go/taskcenter/tasks"
)

// What users read. Each text is in English, Spanish and Russian.
var (
	rowRejected  = tasks.Text{"en": "The row was rejected.", "es": "La fila fue rechazada.", "ru": "Строка отклонена."}
	duplicateRow = tasks.Text{
		"en": "Such a record already exists.",
		"es": "Ya existe un registro así.",
		"ru": "Такая запись уже существует.",
	}
	missingReference = tasks.Text{
		"en": "It refers to a record that does not exist.",
		"es": "Hace referencia a un registro que no existe.",
		"ru": "Ссылка на несуществующую запись.",
	}
	valueRequired = tasks.Text{
		"en": "A required value is missing.",
		"es": "Falta un valor obligatorio.",
		"ru": "Нет обязательного значения.",
	}
	checkFailed = tasks.Text{
		"en": "A value breaks a rule of the data (%s).",
		"es": "Un valor incumple una regla de los datos (%s).",
		"ru": "Значение нарушает правило для данных (%s).",
	}
	noPartition = tasks.Text{
		"en": "The table has no partition for this row. Check its date or other dividing value, or ask your administrator to add one.",
		"es": "La tabla no tiene una partición para esta fila. Revise su fecha u otro valor de división, o pida a su administrador que añada una.",
		"ru": "В таблице нет секции для этой строки. Проверьте дату или другое значение, по которому делится таблица, либо попросите администратора добавить секцию.",
	}
	unsupportedCharacter = tasks.Text{
		"en": "A value has a character that the database cannot store.",
		"es": "Un valor tiene un carácter que la base de datos no puede guardar.",
		"ru": "В значении есть символ, который база данных не может сохранить.",
	}
	valueTooLong    = tasks.Text{"en": "A value is too long.", "es": "Un valor es demasiado largo.", "ru": "Значение слишком длинное."}
	valueOutOfRange = tasks.Text{
		"en": "A number or a date is out of range.",
		"es": "Un número o una fecha está fuera de rango.",
		"ru": "Число или дата вне допустимого диапазона.",
	}
	valueRefused = tasks.Text{
		"en": "The database does not accept a value of this row.",
		"es": "La base de datos no acepta un valor de esta fila.",
		"ru": "База данных не принимает одно из значений строки.",
	}
)
