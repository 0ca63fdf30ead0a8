package main

import (
	"context"
	"strconv"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// stock is a declared table. Its version counts the writes to a row, so that a second one shows.
var stock = tasks.Table{
	Name: "stock", Table: "ledger.stock", Roles: clerks,
	Scope: map[string]string{"company": "company"}, Key: []string{"n"},
	Columns: []tasks.TableColumn{{Name: "n"}, {Name: "amount", Required: true}},
	Missing: tasks.Missing{Set: map[string]any{"gone": true}}, Version: "writes",
	Row: func(ctx context.Context, _ *tasks.Run[tasks.TableParams], row tasks.TableRow) error {
		if row.Get("amount") == strconv.Itoa(unlucky) {
			return errUnlucky
		}
		return linger(ctx, &run{Params: params{Micros: 1000}}, 1)
	},
}

// undoableStock is apart, since an import that records its changes writes in another way.
func undoableStock() tasks.Table {
	table := stock
	table.Name, table.Undo = "undoable", true
	return table
}
