package chaos

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// stockRow is a row of the declared table. Each job has a company of its own there.
type stockRow struct {
	N, Amount, Writes int64
	Gone              bool
}

// stockBefore has a third of the file's rows as they are, a third with another amount, and some that the file lacks.
func (j *job) stockBefore() map[int64]stockRow {
	rows := map[int64]stockRow{}
	for i := range len(j.rows) + len(j.rows)/4 {
		r := stockRow{N: int64(i + 1), Amount: 1}
		if i < len(j.rows) && i%3 == 0 && !j.rows[i].bad {
			r.Amount, _ = strconv.ParseInt(j.rows[i].amount, 10, 64)
		}
		if i >= len(j.rows) || i%3 != 2 {
			rows[r.N] = r
		}
	}
	return rows
}

// fillStock tries until Postgres is up.
func (w *workload) fillStock(ctx context.Context, j *job) bool {
	var numbers, amounts []int64
	for _, r := range j.stockBefore() {
		numbers, amounts = append(numbers, r.N), append(amounts, r.Amount)
	}
	for {
		attempt, cancel := context.WithTimeout(ctx, requestTimeout)
		_, err := w.ownerDB.Exec(attempt, `INSERT INTO ledger.stock (company, n, amount) SELECT $1, unnest($2::bigint[]), unnest($3::bigint[]) ON CONFLICT DO NOTHING`,
			j.clerk.Company, numbers, amounts)
		cancel()
		if err == nil || !loop.Sleep(ctx, 200*time.Millisecond, nil) {
			return err == nil
		}
	}
}

// checkStock holds the table and the counts to the rows that the import got to. Undo may be nil.
func (c *checker) checkStock(j *job, task, undo *rest.Task, finished bool) {
	want, counts := j.stockBefore(), map[string]int64{}
	var bad []int
	reached := int(task.Progress.Processed)
	for i, r := range j.rows[:min(reached, len(j.rows))] {
		n := int64(i + 1)
		amount, _ := strconv.ParseInt(r.amount, 10, 64)
		switch before, exists := want[n]; {
		case r.bad:
			bad = append(bad, i+1)
		case !exists:
			want[n] = stockRow{N: n, Amount: amount}
			counts["inserted"]++
		case before.Amount != amount:
			want[n] = stockRow{N: n, Amount: amount, Writes: 1}
			counts["updated"]++
		default:
			counts["unchanged"]++
		}
	}
	// A cancel can come after the last step's commit.
	if j.mode == tasks.ModeSync && (finished || reached == len(j.rows) && task.Counts["missing"] > 0) {
		for n, r := range want {
			if n > int64(len(j.rows)) {
				r.Gone, r.Writes = true, 1
				want[n] = r
				counts["missing"]++
			}
		}
	}
	if undo != nil {
		want = c.checkUndo(j, undo, want, counts)
	} else if j.definition == undoable && counts["inserted"]+counts["updated"]+counts["missing"] > 0 {
		c.add(rowsWrong, "%s (%s, %s) changed rows, and could not be undone", j.id, j.mode, task.Status)
	}
	got := map[int64]stockRow{}
	for _, r := range query(c, c.ownerDB, pgx.RowToStructByPos[stockRow], `SELECT n, amount, writes, gone FROM ledger.stock WHERE company = $1`, j.clerk.Company) {
		got[r.N] = r
	}
	c.work["rows written"] += int(counts["inserted"] + counts["updated"] + counts["missing"])
	if !maps.Equal(got, want) || !slices.Equal(c.rejected(j, task), bad) || finished && reached != len(j.rows) {
		c.add(rowsWrong, "%s (%s, %s): the table or the rejected rows are not those due after %d of %d rows", j.id, j.mode, task.Status, reached, len(j.rows))
	}
	if !maps.Equal(task.Counts, counts) {
		c.add(countersWrong, "%s (%s, %s) counts %v, not %v", j.id, j.mode, task.Status, task.Counts, counts)
	}
}

// checkUndo holds an undo to its import's counts. It returns the table as it must now be:
// as before, but for a second write to each row that the import had written.
func (c *checker) checkUndo(j *job, undo *rest.Task, imported map[int64]stockRow, counts map[string]int64) map[int64]stockRow {
	c.work["undos"]++
	restored, removed := counts["updated"]+counts["missing"], counts["inserted"]
	c.work["rows undone"] += int(restored + removed)
	if undo.Status != tasks.StatusCompleted {
		c.add(endWrong, "%s, the undo of %s, is %s (%v)", undo.ID, j.id, undo.Status, undo.Error)
	}
	if got := undo.Counts; got["restored"] != restored || got["removed"] != removed || got["kept"] != 0 || undo.Progress.Succeeded != restored+removed {
		c.add(countersWrong, "%s counts %v and %+v for an import that counted %v", undo.ID, got, undo.Progress, counts)
	}
	want := j.stockBefore()
	for n, r := range want {
		r.Writes = 2 * imported[n].Writes
		want[n] = r
	}
	return want
}
