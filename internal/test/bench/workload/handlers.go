package workload

import (
	"context"
	"time"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// Handlers is an owner of the hand-written imports that the example lacks. They take the file of its lines.
var Handlers = tasks.Service{Name: "handlers", Definitions: []tasks.Definition{upsertAnyKey, waiting}}

// Wait is how long the import "waiting" waits for each row, as if for another service.
const Wait = 2 * time.Millisecond

// UpsertLine is the statement of the import "upsert", for arrays of codes and names.
const UpsertLine = `INSERT INTO budget.lines (code, name) SELECT unnest($1::text[]), unnest($2::text[])
	ON CONFLICT (tenant, company, code) DO UPDATE SET name = excluded.name`

// namedLine declares no key, so a repeated code reaches the database.
type namedLine struct {
	Code string `col:"code"`
	Name string `col:"name"`
}

var upsertAnyKey = tasks.Import[namedLine, tasks.None]{
	Name:  "upsert",
	Roles: []string{"budget"},
	Batch: func(ctx context.Context, _ *tasks.Run[tasks.None], tx *tasks.Tx, batch *tasks.Batch[namedLine]) error {
		var codes, names []string
		for _, l := range batch.Rows {
			codes, names = append(codes, l.Code), append(names, l.Name)
		}
		_, err := tx.Exec(ctx, UpsertLine, codes, names)
		return err
	},
}

type ranges struct {
	Parallel int `json:"parallel"`
}

var waiting = tasks.Import[namedLine, ranges]{
	Name:     "waiting",
	Roles:    []string{"budget"},
	Parallel: func(p ranges) int { return p.Parallel },
	Row: func(ctx context.Context, _ *tasks.Run[ranges], tx *tasks.Tx, l namedLine) error {
		time.Sleep(Wait)
		_, err := tx.Exec(ctx, `INSERT INTO budget.lines (code, name) VALUES ($1, $2)`, l.Code, l.Name)
		return err
	},
}
