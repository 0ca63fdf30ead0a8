package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/shopspring/decimal"

	"github.com/taskcenter-go/taskcenter/tasks"
)

type importParams struct {
	Mode     string `json:"mode,omitempty" jsonschema:"enum=insert,enum=upsert,default=insert"`
	Parallel int    `json:"parallel,omitempty" jsonschema:"minimum=1,maximum=8,default=1"`
	// Undoable records the changes, which costs two more queries a batch.
	Undoable bool `json:"undoable,omitempty"`
}

var (
	unknownCenter = &tasks.Rejection{Code: "unknown_cost_center", Column: "cost_center", Message: tasks.Text{
		"en": "The cost centre must be empty, or CC01 to CC50.",
		"es": "El centro de costo debe estar vacío o ser de CC01 a CC50.",
		"ru": "Центр затрат должен быть пустым или от CC01 до CC50.",
	}}
	codeExists = &tasks.Rejection{Code: "duplicate", Column: "code", Message: tasks.Text{
		"en": "This code already exists.", "es": "Este código ya existe.", "ru": "Такой код уже есть.",
	}}
)

var importLines = tasks.Import[line, importParams]{
	Name:        "lines.import",
	Title:       tasks.Text{"en": "Import budget lines", "es": "Importar rubros", "ru": "Импорт статей бюджета"},
	Labels:      labels,
	Roles:       budgetRole,
	AllowDryRun: true,
	Parallel:    func(p importParams) int { return p.Parallel },
	Constraints: map[string]tasks.Rejection{"lines_amount_check": {Code: "negative_amount", Message: tasks.Text{
		"en": "The amount cannot be negative.", "es": "El valor no puede ser negativo.", "ru": "Сумма не может быть отрицательной.",
	}}},
	Batch: func(ctx context.Context, run *tasks.Run[importParams], tx *tasks.Tx, batch *tasks.Batch[line]) error {
		sound := make([]int, 0, len(batch.Rows))
		for i, l := range batch.Rows {
			if validCenter(l.CostCenter) {
				sound = append(sound, i)
			} else {
				batch.Reject(i, unknownCenter)
			}
		}
		source := &lineSource{actor: &run.Actor, rows: batch.Rows, picked: sound}
		if run.Params.Undoable {
			return writeAndRecordLines(ctx, run, tx, source, batch)
		}
		_, err := writeLines(ctx, run, tx, source, batch)
		return err
	},
	Undo: undoLines,
}

// COPY fails whole on one existing code, and the library then narrows the batch.
// Smaller batches go by an INSERT that skips such codes, which keeps a file that
// is uploaded twice from costing one attempt a row.
const fewestCopied = 1000

func writeLines(ctx context.Context, run *tasks.Run[importParams], tx *tasks.Tx, source *lineSource, batch *tasks.Batch[line]) (created int64, err error) {
	switch {
	case run.Params.Mode == "upsert":
		return upsertLines(ctx, run, tx, source)
	case len(source.picked) < fewestCopied:
		created, err = insertNewLines(ctx, tx, source, batch)
	default:
		created, err = tx.CopyFrom(ctx, pgx.Identifier{"budget", "lines"}, lineColumns, source)
	}
	tx.Count("created", created)
	return created, err
}

var lineColumns = []string{"tenant", "company", "code", "name", "cost_center", "amount", "valid_from", "active"}

func validCenter(code string) bool {
	return code == "" || (len(code) == 4 && code >= "CC01" && code <= "CC50" && code[3] >= '0' && code[3] <= '9')
}

// insertNewLines rejects the rows whose code exists.
func insertNewLines(ctx context.Context, tx *tasks.Tx, source *lineSource, batch *tasks.Batch[line]) (int64, error) {
	// Unprepared, since pgx would prepare it again after each row that the table refuses.
	rows, err := tx.Query(ctx, `
		INSERT INTO budget.lines
		SELECT $1, $2, * FROM unnest($3::text[], $4::text[], $5::text[], $6::numeric[], $7::date[], $8::boolean[])
		ON CONFLICT (tenant, company, code) DO NOTHING RETURNING code`,
		append([]any{pgx.QueryExecModeExec}, source.arrays()...)...)
	if err != nil {
		return 0, err
	}
	inserted := map[string]bool{}
	var code string
	tag, err := pgx.ForEachRow(rows, []any{&code}, func() error { inserted[code] = true; return nil })
	if err != nil {
		return 0, err
	}
	for _, i := range source.picked {
		if !inserted[batch.Rows[i].Code] {
			batch.Reject(i, codeExists)
		}
		delete(inserted, batch.Rows[i].Code)
	}
	return tag.RowsAffected(), nil
}

// upsertLines leaves alone each column that the file lacks.
func upsertLines(ctx context.Context, run *tasks.Run[importParams], tx *tasks.Tx, source *lineSource) (int64, error) {
	stored, given := []string{"old.name"}, []string{"excluded.name"}
	updates := []string{"name = excluded.name"}
	for _, name := range []string{"cost_center", "amount", "valid_from", "active"} {
		if run.HasColumn(name) {
			stored, given, updates = append(stored, "old."+name), append(given, "excluded."+name), append(updates, name+" = excluded."+name)
		}
	}
	var created, updated int64
	err := tx.QueryRow(ctx, fmt.Sprintf(`
		WITH written AS (
			INSERT INTO budget.lines AS old
			SELECT $1, $2, * FROM unnest($3::text[], $4::text[], $5::text[], $6::numeric[], $7::date[], $8::boolean[])
			ON CONFLICT (tenant, company, code) DO UPDATE SET %s WHERE (%s) IS DISTINCT FROM (%s)
			RETURNING xmax = 0 AS created)
		SELECT count(*) FILTER (WHERE created), count(*) FILTER (WHERE NOT created) FROM written`,
		strings.Join(updates, ", "), strings.Join(stored, ", "), strings.Join(given, ", ")),
		source.arrays()...).Scan(&created, &updated)
	tx.Count("created", created)
	tx.Count("updated", updated)
	tx.Count("skipped", int64(len(source.picked))-created-updated)
	return created, err
}

// lineSource feeds the picked rows of a batch to COPY, or to a statement as arrays.
type lineSource struct {
	actor  *tasks.Actor
	rows   []line
	picked []int

	next   int
	values [8]any
	center pgtype.Text
}

func (s *lineSource) Next() bool { s.next++; return s.next <= len(s.picked) }

func (s *lineSource) Err() error { return nil }

// Values hands out pointers, which go into an interface without an allocation.
func (s *lineSource) Values() ([]any, error) {
	l := &s.rows[s.picked[s.next-1]]
	s.center = nullIfEmpty(l.CostCenter)
	s.values = [8]any{&s.actor.Tenant, &s.actor.Company, &l.Code, &l.Name, &s.center, l.Amount, l.ValidFrom, l.Active}
	return s.values[:], nil
}

func (s *lineSource) arrays() []any {
	return []any{
		s.actor.Tenant, s.actor.Company,
		column(s, func(l *line) string { return l.Code }),
		column(s, func(l *line) string { return l.Name }),
		column(s, func(l *line) pgtype.Text { return nullIfEmpty(l.CostCenter) }),
		column(s, func(l *line) *decimal.Decimal { return l.Amount }),
		column(s, func(l *line) pgtype.Date { return date(l.ValidFrom) }),
		column(s, func(l *line) *bool { return l.Active }),
	}
}

func column[T any](s *lineSource, field func(*line) T) []T {
	values := make([]T, len(s.picked))
	for n, i := range s.picked {
		values[n] = field(&s.rows[i])
	}
	return values
}
