package main

import "github.com/taskcenter-go/taskcenter/tasks"

// suppliers needs no handler. It gives suppliers.import and suppliers.export.
var suppliers = tasks.Table{
	Name:  "suppliers",
	Table: "budget.suppliers",
	Title: tasks.Text{"en": "Suppliers", "es": "Proveedores", "ru": "Поставщики"},
	Roles: budgetRole,
	Scope: map[string]string{"tenant": "tenant", "company": "company"},
	Key:   []string{"code"},
	Columns: []tasks.TableColumn{
		{Name: "code", Title: labels["code"]},
		{Name: "name", Title: labels["name"]},
		{Name: "trade", Title: labels["trade"], Column: "trade_id", LookUp: []string{"name"}, Shared: true},
		{Name: "credit_limit", Title: labels["credit_limit"]},
		{Name: "active", Title: labels["active"]},
	},
	Missing:  tasks.Missing{Set: map[string]any{"active": false}},
	OnUpdate: map[string]any{"updated_at": "$now"},
	Filters:  []string{"active", "trade"},
	Undo:     true,
}
