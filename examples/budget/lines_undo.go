package main

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// storedLine has the values of recordedColumns, as text. Nil is NULL.
type storedLine [5]*string

var recordedColumns = [...]string{"name", "cost_center", "amount", "valid_from", "active"}

var changedSince = tasks.Text{
	"en": "The line has been changed or deleted since the import.",
	"es": "El rubro se modificó o se eliminó después de la importación.",
	"ru": "После импорта статью изменили или удалили.",
}

// lockLines returns the lines that exist, by code. Nobody else can change them until tx ends.
func lockLines(ctx context.Context, tx *tasks.Tx, actor tasks.Actor, codes []string) (map[string]storedLine, error) {
	rows, err := tx.Query(ctx, `
		SELECT code, ARRAY[name, cost_center, amount::text, to_char(valid_from, 'YYYY-MM-DD'), active::text]
		FROM unnest($3::text[]) wanted, LATERAL (SELECT * FROM budget.lines WHERE (tenant, company, code) = ($1, $2, wanted) FOR UPDATE) l`,
		actor.Tenant, actor.Company, codes)
	if err != nil {
		return nil, err
	}
	lines := make(map[string]storedLine, len(codes))
	var code string
	var values []*string
	_, err = pgx.ForEachRow(rows, []any{&code, &values}, func() error { lines[code] = storedLine(values); return nil })
	return lines, err
}

// writeAndRecordLines compares the lines before the write with those after it.
func writeAndRecordLines(ctx context.Context, run *tasks.Run[importParams], tx *tasks.Tx, source *lineSource, batch *tasks.Batch[line]) error {
	codes := column(source, func(l *line) string { return l.Code })
	before, err := lockLines(ctx, tx, run.Actor, codes)
	if err != nil {
		return err
	}
	created, err := writeLines(ctx, run, tx, source, batch)
	if err != nil {
		return err
	}
	// Such a line would be recorded as new, and an undo would delete it. The batch is tried again.
	if int(created) != len(codes)-len(before) {
		return errors.New("someone added one of these lines while the batch was being written")
	}
	after, err := lockLines(ctx, tx, run.Actor, codes)
	if err != nil {
		return err
	}
	for n, code := range codes {
		change := tasks.Change{
			Row: batch.RowNumber(source.picked[n]), Action: tasks.ActionInsert, Key: map[string]string{"code": code}, Fields: map[string]tasks.FieldChange{},
		}
		old, existed := before[code]
		if existed {
			change.Action = tasks.ActionUpdate
		}
		for i, value := range after[code] {
			if !sameValue(old[i], value) {
				change.Fields[recordedColumns[i]] = tasks.FieldChange{Before: old[i], After: value}
			}
		}
		if len(change.Fields) > 0 {
			tx.RecordChange(change)
		}
	}
	return nil
}

func undoLines(ctx context.Context, run *tasks.Run[importParams], tx *tasks.Tx, changes []tasks.Change) error {
	codes := make([]string, len(changes))
	for i, change := range changes {
		codes[i] = change.Key["code"]
	}
	current, err := lockLines(ctx, tx, run.Actor, codes)
	if err != nil {
		return err
	}
	var removed, restored []string
	var oldValues [len(recordedColumns)][]*string
	for i, change := range changes {
		now, exists := current[codes[i]]
		switch old, untouched := reversed(change, now); {
		case !exists || !untouched:
			tx.Count("kept", 1)
			tx.RecordChange(tasks.Change{Row: change.Row, Action: tasks.ActionKept, Key: change.Key, Reason: changedSince})
		case change.Action == tasks.ActionInsert:
			removed = append(removed, codes[i])
		default:
			restored = append(restored, codes[i])
			for place, value := range old {
				oldValues[place] = append(oldValues[place], value)
			}
		}
	}
	tx.Count("removed", int64(len(removed)))
	tx.Count("restored", int64(len(restored)))
	_, err = tx.Exec(ctx, `
		WITH removed AS (DELETE FROM budget.lines WHERE (tenant, company) = ($1, $2) AND code = ANY($3::text[]))
		UPDATE budget.lines l SET (name, cost_center, amount, valid_from, active) = (r.name, r.center, r.amount::numeric, r.day::date, r.active::boolean)
		FROM unnest($4::text[], $5::text[], $6::text[], $7::text[], $8::text[], $9::text[]) r (code, name, center, amount, day, active)
		WHERE (l.tenant, l.company, l.code) = ($1, $2, r.code)`,
		run.Actor.Tenant, run.Actor.Company, removed, restored, oldValues[0], oldValues[1], oldValues[2], oldValues[3], oldValues[4])
	return err
}

// reversed puts a change's old values into a line. It reports false if that would
// lose a later edit: of a changed column or, in a new line, of any.
func reversed(change tasks.Change, now storedLine) (old storedLine, untouched bool) {
	for i, name := range recordedColumns {
		if field, changed := change.Fields[name]; changed || change.Action == tasks.ActionInsert {
			if !sameValue(now[i], field.After) {
				return now, false
			}
			now[i] = field.Before
		}
	}
	return now, true
}

func sameValue(a, b *string) bool { return a == b || (a != nil && b != nil && *a == *b) }
