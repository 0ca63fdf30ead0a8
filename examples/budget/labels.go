package main

import "github.com/taskcenter-go/taskcenter/tasks"

// labels names the columns, parameters and counts of all definitions.
var labels = map[string]tasks.Text{
	"code":         {"en": "Code", "es": "Código", "ru": "Код"},
	"name":         {"en": "Name", "es": "Nombre", "ru": "Наименование"},
	"cost_center":  {"en": "Cost center", "es": "Centro de costo", "ru": "Центр затрат"},
	"amount":       {"en": "Amount", "es": "Valor", "ru": "Сумма"},
	"valid_from":   {"en": "Valid from", "es": "Vigente desde", "ru": "Действует с"},
	"active":       {"en": "Active", "es": "Activo", "ru": "Активна"},
	"parent_code":  {"en": "Parent code", "es": "Código padre", "ru": "Код родителя"},
	"number":       {"en": "Number", "es": "Número", "ru": "Номер"},
	"customer":     {"en": "Customer", "es": "Cliente", "ru": "Клиент"},
	"issued_on":    {"en": "Issued on", "es": "Fecha", "ru": "Дата"},
	"description":  {"en": "Description", "es": "Descripción", "ru": "Описание"},
	"quantity":     {"en": "Quantity", "es": "Cantidad", "ru": "Количество"},
	"unit_price":   {"en": "Unit price", "es": "Precio unitario", "ru": "Цена"},
	"trade":        {"en": "Trade", "es": "Ramo", "ru": "Отрасль"},
	"credit_limit": {"en": "Credit limit", "es": "Cupo de crédito", "ru": "Кредитный лимит"},

	"mode":        {"en": "When a code exists", "es": "Si el código ya existe", "ru": "Если код уже есть"},
	"mode.insert": {"en": "Reject the row", "es": "Rechazar la fila", "ru": "Отклонить строку"},
	"mode.upsert": {"en": "Update the line", "es": "Actualizar el rubro", "ru": "Обновить статью"},
	"parallel":    {"en": "Parts worked at once", "es": "Partes en paralelo", "ru": "Частей одновременно"},
	"undoable":    {"en": "Keep the changes, to see and undo them", "es": "Guardar los cambios, para verlos y deshacerlos", "ru": "Сохранить изменения для просмотра и отката"},
	"period":      {"en": "Period (YYYY-MM)", "es": "Periodo (AAAA-MM)", "ru": "Период (ГГГГ-ММ)"},

	"created":    {"en": "Created", "es": "Creados", "ru": "Создано"},
	"updated":    {"en": "Updated", "es": "Actualizados", "ru": "Обновлено"},
	"skipped":    {"en": "Unchanged", "es": "Sin cambios", "ru": "Без изменений"},
	"restored":   {"en": "Restored", "es": "Restaurados", "ru": "Восстановлено"},
	"removed":    {"en": "Removed", "es": "Eliminados", "ru": "Удалено"},
	"kept":       {"en": "Kept", "es": "Conservados", "ru": "Оставлено"},
	"invoices":   {"en": "Invoices", "es": "Facturas", "ru": "Счетов"},
	"closing_id": {"en": "Closing", "es": "Cierre", "ru": "Закрытие"},
}
