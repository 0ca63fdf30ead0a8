package workload

import "github.com/taskcenter-go/taskcenter/tasks"

// Tables is an owner with no handlers. Its tables take the file of the example's lines.
var Tables = tasks.Service{Name: "tables", Definitions: []tasks.Definition{
	linesTable("lines", tasks.TableColumn{Name: "name"}, tasks.TableColumn{Name: "cost_center"}),
	undoable(),
	linesTable("linked",
		tasks.TableColumn{Name: "name", Column: "topic_id", LookUp: []string{"name"}, Shared: true},
		tasks.TableColumn{Name: "cost_center", Column: "place_id", LookUp: []string{"name"}, Shared: true}),
}}

func undoable() tasks.Table {
	table := linesTable("lines", tasks.TableColumn{Name: "name"}, tasks.TableColumn{Name: "cost_center"})
	table.Name, table.Undo = "undoable", true
	return table
}

func linesTable(name string, topic, center tasks.TableColumn) tasks.Table {
	return tasks.Table{
		Name: name, Table: "budget." + name, Roles: []string{"budget"},
		Scope: map[string]string{"tenant": "tenant", "company": "company"}, Key: []string{"code"},
		Columns: []tasks.TableColumn{{Name: "code"}, topic, center, {Name: "amount"}, {Name: "valid_from"}, {Name: "active"}},
	}
}
