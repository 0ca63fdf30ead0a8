package chaos

import (
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// checkJob compares what a task did with what its job asked for.
func (c *checker) checkJob(j *job, task, undo *rest.Task) {
	c.work["launches of "+j.definition]++
	want := tasks.StatusCompleted
	if slices.ContainsFunc(j.rows, func(r row) bool { return r.bad }) {
		want = tasks.StatusCompletedWithErrors
		if j.definition == "atomic" {
			want = tasks.StatusFailed
		}
	}
	finished := task.Status == want && (task.Error == nil || task.Error.Code == "rows_rejected")
	if !finished && task.Status != tasks.StatusCancelled {
		c.add(endWrong, "%s (%s) is %s (%v), not %s", j.id, j.definition, task.Status, task.Error, want)
	}
	switch j.definition {
	case "export":
		c.checkExport(j, task, finished)
	case "parent":
		c.checkParent(j, task, finished)
	case "stock.import", undoable:
		c.checkStock(j, task, undo, finished)
	case "post":
		written := c.written(j)
		if n := len(written); finished && n != len(j.rows) || n > 0 && written[n-1] != n {
			c.add(rowsWrong, "%s (post) has %d of %d entries, or a gap", j.id, n, len(j.rows))
		}
	default:
		c.checkImport(j, task, finished)
	}
}

func (c *checker) resultTable(j *job, task *rest.Task) [][]string {
	if task.ResultFile == nil {
		return nil
	}
	file := must(clientOf(c.centers[0], j.clerk).Result(c.t.Context(), j.id))(c)
	defer file.Close()
	return must(j.readTable(file))(c)
}

func (c *checker) checkExport(j *job, task *rest.Task, finished bool) {
	var want [][]string
	for n := 1; finished && n <= len(j.rows); n++ {
		want = append(want, []string{strconv.Itoa(n), "entry " + strconv.Itoa(n)})
	}
	got := c.resultTable(j, task)
	c.work["rows exported"] += len(got)
	if !slices.EqualFunc(got, want, slices.Equal) || finished && task.Progress.Succeeded != int64(len(want)) {
		c.add(exportWrong, "%s has %d rows and counts %d, where %d in order were due", j.id, len(got), task.Progress.Succeeded, len(want))
	}
}

// written returns the numbers of the job's entries in the business table, in
// order, having checked that each is there once and has its amount.
func (c *checker) written(j *job) (numbers []int) {
	type stored struct{ N, Amount, Copies int }
	var twice []int
	for _, e := range query(c, c.ownerDB, pgx.RowToStructByPos[stored], `
		SELECT n, min(amount), count(*) FROM ledger.entries WHERE task_id = $1 GROUP BY n ORDER BY n`, j.id) {
		if e.N < 1 || e.N > len(j.rows) || strconv.Itoa(e.Amount) != j.rows[e.N-1].amount {
			c.add(rowsWrong, "%s (%s) wrote %+v, which is not in its input", j.id, j.definition, e)
			continue
		}
		if numbers = append(numbers, e.N); e.Copies > 1 {
			twice = append(twice, e.N)
		}
	}
	if twice != nil {
		c.add(rowDoubled, "%s (%s): %d rows, from n = %d", j.id, j.definition, len(twice), twice[0])
	}
	c.work["rows written"] += len(numbers)
	return numbers
}

// rejected returns the numbers in the rejected-rows file, having checked that the
// API lists the same.
func (c *checker) rejected(j *job, task *rest.Task) (numbers []int) {
	for _, cells := range c.resultTable(j, task) {
		numbers = append(numbers, must(strconv.Atoi(cells[0]))(c))
	}
	var listed []int
	for _, e := range must(rest.Collect(clientOf(c.centers[0], j.clerk).Errors(c.t.Context(), j.id), 0))(c) {
		// The header is row 1.
		listed = append(listed, int(e.Row)-1)
	}
	if !slices.Equal(numbers, listed) {
		c.add(rowsWrong, "%s (%s, %s): the file rejects %v, and the API %v", j.id, j.definition, task.Status, numbers, listed)
	}
	c.work["rows rejected"] += len(numbers)
	return numbers
}

// checkImport holds a finished import to all of its rows, and a cancelled one to
// those that it got to.
func (c *checker) checkImport(j *job, task *rest.Task, finished bool) {
	written, rejected := c.written(j), c.rejected(j, task)
	rolledBack := j.options.DryRun || j.isWhole() && task.Status != tasks.StatusCompleted
	type fate struct{ written, rejected int }
	fates := make([]fate, len(j.rows))
	for _, n := range written {
		fates[n-1].written++
	}
	for _, n := range rejected {
		fates[n-1].rejected++
	}
	for i, r := range j.rows {
		var want fate
		if r.bad {
			want.rejected = 1
		} else if !rolledBack {
			want.written = 1
		}
		got := fates[i]
		notReached := !finished && (got == fate{} || r.orphan && got == fate{written: 1})
		cutsGroup := j.definition == "grouped" && i > 0 && r.group == j.rows[i-1].group && got != fates[i-1]
		if got != want && !notReached || cutsGroup {
			c.add(rowsWrong, "%s (%s, %s): n = %d is %+v, not %+v", j.id, j.definition, task.Status, i+1, got, want)
			break
		}
	}

	succeeded := int64(len(written))
	if j.options.DryRun {
		if !finished {
			return
		}
		succeeded = int64(len(j.rows) - len(rejected))
	}
	if p := task.Progress; p.Succeeded != succeeded || p.Rejected != int64(len(rejected)) || task.Counts["written"] != succeeded {
		c.add(countersWrong, "%s (%s, %s) counts %+v and %v for %d rows in and %d rejected", j.id, j.definition, task.Status, p, task.Counts, succeeded, len(rejected))
	}
	if j.definition == "tree" {
		planted := query(c, c.ownerDB, pgx.RowTo[int], `SELECT n FROM ledger.tree WHERE task_id = $1 ORDER BY n`, j.id)
		if !finished {
			written = written[:min(len(planted), len(written))]
		}
		if !slices.Equal(planted, written) {
			c.add(rowsWrong, "%s: the After steps planted %d rows, which are not the %d due", j.id, len(planted), len(written))
		}
	}
}
