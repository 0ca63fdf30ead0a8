package main

import (
	"context"

	"github.com/jackc/pgx/v5"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// entry is a row of every import. The table refuses a negative amount, and the
// handlers an unlucky one.
type entry struct {
	N      int64  `col:"n,required"`
	Amount int64  `col:"amount,required"`
	Group  string `col:"group"`
	Parent *int64 `col:"parent"`
}

const (
	unlucky     = 13
	insertEntry = `INSERT INTO ledger.entries VALUES ($1, $2, $3, $4)`
)

var errUnlucky = tasks.Reject("unlucky")

type entryImport = tasks.Import[entry, params]

var (
	importByBatch    = entryImport{Name: "batch", Roles: clerks, Batch: copyEntries, AllowDryRun: true}
	importInParallel = entryImport{Name: "parallel", Roles: clerks, Batch: copyEntries, Parallel: func(params) int { return 3 }}
	importAtomically = entryImport{Name: "atomic", Roles: clerks, Batch: copyEntries, Atomic: true}
	importGroups     = entryImport{Name: "grouped", Roles: clerks, Group: copyEntries, GroupBy: []string{"group"}}
	importTree       = entryImport{Name: "tree", Roles: clerks, Batch: copyEntries, After: plantTree}

	importByRow = entryImport{Name: "row", Roles: clerks, Row: func(ctx context.Context, r *run, tx *tasks.Tx, e entry) error {
		if _, err := tx.Exec(ctx, insertEntry, r.ID, e.N, e.Amount, e.Parent); err != nil {
			return err
		}
		return judge(ctx, r, tx, e)
	}}

	importWithSQL = entryImport{Name: "sql", Roles: clerks, Row: func(ctx context.Context, r *run, tx *tasks.Tx, e entry) error {
		sqlTx, err := tx.SQL(ctx)
		if err != nil {
			return err
		}
		if _, err := sqlTx.ExecContext(ctx, insertEntry, r.ID, e.N, e.Amount, e.Parent); err != nil {
			return err
		}
		return judge(ctx, r, tx, e)
	}}

	importWithGORM = entryImport{Name: "gorm", Roles: clerks, Batch: func(ctx context.Context, r *run, tx *tasks.Tx, batch *tasks.Batch[entry]) error {
		sqlTx, err := tx.SQL(ctx)
		if err != nil {
			return err
		}
		db, err := gorm.Open(postgres.New(postgres.Config{Conn: sqlTx}), &gorm.Config{Logger: logger.Discard})
		if err != nil {
			return err
		}
		models := lucky(r, tx, batch)
		if len(models) > 0 {
			if err := db.WithContext(ctx).Table("ledger.entries").Create(models).Error; err != nil {
				return err
			}
		}
		return linger(ctx, r, len(models))
	}}
)

// judge comes after a row's write, which its rejection has to undo.
func judge(ctx context.Context, r *run, tx *tasks.Tx, e entry) error {
	tx.Count("written", 1)
	if e.Amount == unlucky {
		return errUnlucky
	}
	return linger(ctx, r, 1)
}

type storedEntry struct {
	TaskID    string
	N, Amount int64
	Parent    *int64
}

// lucky rejects the unlucky rows, and counts and returns the others.
func lucky(r *run, tx *tasks.Tx, batch *tasks.Batch[entry]) []storedEntry {
	var kept []storedEntry
	for i, e := range batch.Rows {
		if e.Amount == unlucky {
			batch.Reject(i, errUnlucky)
		} else {
			kept = append(kept, storedEntry{r.ID, e.N, e.Amount, e.Parent})
		}
	}
	tx.Count("written", int64(len(kept)))
	return kept
}

func copyEntries(ctx context.Context, r *run, tx *tasks.Tx, batch *tasks.Batch[entry]) error {
	kept := lucky(r, tx, batch)
	_, err := tx.CopyFrom(ctx, pgx.Identifier{"ledger", "entries"}, []string{"task_id", "n", "amount", "parent"},
		pgx.CopyFromSlice(len(kept), func(i int) ([]any, error) {
			return []any{kept[i].TaskID, kept[i].N, kept[i].Amount, kept[i].Parent}, nil
		}))
	if err != nil {
		return err
	}
	return linger(ctx, r, len(kept))
}

// plantTree rejects the entries whose parent never came, and copies the rest to
// the tree.
func plantTree(ctx context.Context, r *run) error {
	_, err := tasks.Step(ctx, r, "orphans", func(ctx context.Context, tx *tasks.Tx) (none tasks.None, err error) {
		rows, _ := tx.Query(ctx, `
			DELETE FROM ledger.entries e WHERE task_id = $1
				AND parent IS NOT NULL AND NOT EXISTS (SELECT FROM ledger.entries WHERE task_id = $1 AND n = e.parent)
			RETURNING n`, r.ID)
		orphans, err := pgx.CollectRows(rows, pgx.RowTo[int64])
		if err != nil {
			return none, err
		}
		for _, n := range orphans {
			// The header is row 1.
			tx.RejectRow(n+1, tasks.Reject("orphan"))
			tx.Count("written", -1)
		}
		return none, linger(ctx, r, len(orphans))
	})
	if err != nil {
		return err
	}
	return tasks.Loop(ctx, r, "plant", func(ctx context.Context, tx *tasks.Tx, after *int64) (last *int64, err error) {
		err = tx.QueryRow(ctx, `
			WITH planted AS (
				INSERT INTO ledger.tree SELECT task_id, n FROM ledger.entries
				WHERE task_id = $1 AND n > coalesce($2, 0) ORDER BY n LIMIT $3 RETURNING n)
			SELECT max(n) FROM planted`, r.ID, after, rowsPerStep).Scan(&last)
		if err != nil {
			return nil, err
		}
		return last, linger(ctx, r, rowsPerStep)
	})
}
