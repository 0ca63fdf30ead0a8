package main

import (
	"context"
	"fmt"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// undoing times an import that records its changes, and then its undo.
type undoing struct {
	undos series
	// record is the size of the last import's changes, and table that of its rows without their index.
	record, table int64
}

func (u *undoing) after(s *site, i importing, file lineFile, undoneAs string) func(context.Context) (sample, error) {
	i.definition = "undoable.import"
	return func(ctx context.Context) (sample, error) {
		measured, err := s.timeImport(ctx, i)
		if err == nil {
			err = s.holds(ctx, file)
		}
		if err != nil {
			return measured, err
		}
		var id string
		err = s.db.QueryRow(ctx, `
			SELECT task_id, sum(length(data)), (SELECT sum(pg_column_size(lines)) FROM budget.lines)
			FROM tasks.records WHERE kind = 'change' GROUP BY task_id ORDER BY task_id DESC LIMIT 1`).Scan(&id, &u.record, &u.table)
		if err != nil {
			return measured, err
		}
		var undo sample
		undo.memory, err = s.withStack(ctx, s.owner, func(ctx context.Context, st *stack) (err error) {
			var task *rest.Task
			if task, undo.took, err = st.as(clerk).complete(ctx, rest.Launch{Link: &tasks.Link{TaskID: id, Kind: tasks.LinkUndo}}); err != nil {
				return err
			}
			return same(undoneAs, task.Counts[undoneAs], file.good.Rows)
		})
		u.undos = append(u.undos, undo)
		return measured, err
	}
}

func (u *undoing) findings(work, peerName string, peer, imports series, limit float64) []finding {
	smaller := judge(u.record < u.table, "record smaller than the rows (%s of %s)", megabytes(u.record), megabytes(u.table))
	return []finding{
		timeAgainst(work, peerName, peer, imports, limit, memoryUnder(imports.peak(), memoryLimit), smaller),
		timeAgainst("its undo", "that import", imports, u.undos, 2, memoryUnder(u.undos.peak(), memoryLimit)),
	}
}

func benchTableUndo(ctx context.Context, s *site) ([]finding, error) {
	rows := s.rows(million)
	file, err := s.declareTables(ctx, rows)
	if err != nil {
		return nil, err
	}
	var insert, upsert undoing
	inserts, err := inTurn(ctx, s.Reps, s.copyLines(file), s.filling("insert", insert.after(s, file.importing(inserting), file, "removed"), s.hasLines(0)))
	if err != nil {
		return nil, err
	}
	raised := file
	raised.good.Cents += 100 * file.good.Rows
	upserts, err := inTurn(ctx, s.Reps, s.loaded(file, file, "psql", s.merging(file), raiseAmounts),
		s.loaded(file, raised, "upsert", upsert.after(s, file.importing(upserting), file, "restored"), raiseAmounts))
	if err != nil {
		return nil, err
	}
	return append(
		insert.findings(fmt.Sprintf("declared table with undo: insert, %s rows", count(rows)), psql, inserts[0], inserts[1], 1.6),
		upsert.findings(fmt.Sprintf("upsert with undo, %s changed rows", count(rows)), copyAndMerge, upserts[0], upserts[1], 2)...), nil
}
