package chaos

import (
	"cmp"
	"fmt"
	"maps"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// checkTask checks what holds for a task of any kind, and returns it as the API shows it.
func (c *checker) checkTask(run *store.Run) *rest.Task {
	c.work["tasks "+string(run.Status)]++
	if !run.Status.Ended() {
		c.add(endWrong, "%s is %s", run.ID, run.Status)
	}
	var view *rest.Task
	for _, center := range c.centers {
		view = must(clientOf(center, run.Actor).Task(c.t.Context(), run.ID))(c)
		if shown, owned := describeView(view), describeRun(run); shown != owned {
			c.add(projectionWrong, "%s:\ncenter %s\nowner  %s", run.ID, shown, owned)
		}
	}
	if seq := query(c, c.centerDB, pgx.RowTo[int64], `SELECT seq FROM center.tasks WHERE id = $1`, run.ID)[0]; seq != run.Seq {
		c.add(projectionWrong, "%s: the center is at event %d, and the owner at %d", run.ID, seq, run.Seq)
	}
	c.checkCommands(run, c.checkHistory(run))
	return view
}

func describeView(t *rest.Task) string {
	p, failure, fileSize := t.Progress, "", int64(-1)
	if t.Error != nil {
		failure = t.Error.Code
	}
	if t.ResultFile != nil {
		fileSize = t.ResultFile.Size
	}
	return fmt.Sprintln(t.Status, t.Waiting, *cmp.Or(t.PendingCommand, new(tasks.Command)), t.AllowedCommands, p.Total, p.Processed, p.Succeeded, p.Rejected,
		t.Counts, failure, jsonOrNull(t.Result), fileSize, cmp.Or(t.FinishedAt, new(time.Time)).UTC())
}

func describeRun(t *store.Run) string {
	p, failure, fileSize := t.Progress, "", int64(-1)
	if t.Error != nil {
		failure = t.Error.Code
	}
	if t.ResultFile != nil {
		fileSize = t.ResultFile.Size
	}
	return fmt.Sprintln(t.Status, t.Waiting, t.PendingCommand, t.AllowedCommands, p.Total, p.Processed(), p.Succeeded, p.Rejected,
		t.Counts, failure, jsonOrNull(t.Result), fileSize, t.FinishedAt.UTC())
}

func jsonOrNull(value []byte) string {
	if len(value) == 0 {
		return "null"
	}
	return string(value)
}

// checkHistory follows the states in the task's log, where a lost or doubled event
// would show, and counts how often the task entered each.
func (c *checker) checkHistory(run *store.Run) map[tasks.Status]int {
	entered, endings := map[tasks.Status]int{}, 0
	var last tasks.Status
	for _, line := range must(rest.Collect(clientOf(c.centers[0], run.Actor).Logs(c.t.Context(), run.ID), 0))(c) {
		if line.Status == "" {
			continue
		}
		if !last.CanBecome(line.Status) && (last != "" || line.Status != tasks.StatusPending) {
			c.add(historyWrong, "%s went from %q to %s", run.ID, last, line.Status)
		}
		entered[line.Status]++
		if last = line.Status; last.Ended() {
			endings++
		}
	}
	if last != run.Status {
		c.add(historyWrong, "%s is %s, and its log ends at %s", run.ID, run.Status, last)
	}
	if hooks := query(c, c.ownerDB, pgx.RowTo[int], `SELECT count(*) FROM ledger.endings WHERE task_id = $1`, run.ID)[0]; hooks != endings {
		c.add(historyWrong, "%s ended %d times, and OnEnd's write is there %d times", run.ID, endings, hooks)
	}
	c.checkDeliveries(run.ID, endings)
	const batches = `SELECT coalesce(string_agg(seq::text, ' ' ORDER BY seq), '') FROM `
	committed := query(c, c.ownerDB, pgx.RowTo[string], batches+`tasks.batches WHERE task_id = $1`, run.ID)[0]
	projected := query(c, c.centerDB, pgx.RowTo[string], batches+`center.details WHERE task_id = $1 AND kind = 'batch' AND seq >= $2`, run.ID, run.RowsSince)[0]
	if committed != projected {
		c.add(projectionWrong, "%s has batches %s, and the center lists %s", run.ID, committed, projected)
	}
	return entered
}

type answer struct {
	ID      string
	Command tasks.Command
	// Outcome is "applied", "pending" or the code of a refusal.
	Outcome string
}

// checkCommands compares both sides' answers with each other, and with the changes
// of state that they account for.
func (c *checker) checkCommands(run *store.Run, entered map[tasks.Status]int) {
	unmatched := map[string]answer{}
	for _, a := range query(c, c.ownerDB, pgx.RowToStructByPos[answer], `
		SELECT id::text, answer->>'command', coalesce(answer->'refusal'->>'code', 'applied') FROM tasks.commands WHERE task_id = $1`, run.ID) {
		unmatched[a.ID] = a
	}
	applied := map[tasks.Command]int{}
	for _, a := range query(c, c.centerDB, pgx.RowToStructByPos[answer], `
		SELECT id::text, command, CASE WHEN answered_at IS NULL THEN 'pending' ELSE coalesce(refusal->>'code', 'applied') END
		FROM center.commands WHERE task_id = $1`, run.ID) {
		owners, reached := unmatched[a.ID]
		delete(unmatched, a.ID)
		// The center refuses some commands by itself, and a launch's answer is the run.
		needsOwner := a.Outcome == "applied" && a.Command != tasks.CommandLaunch
		if a.Outcome == "pending" || (reached || needsOwner) && owners != a {
			c.add(commandWrong, "%s: the center has %v, and the owner %v", run.ID, a, owners)
		}
		if a.Outcome == "applied" {
			applied[a.Command]++
			c.work["commands applied: "+string(a.Command)]++
		} else {
			c.work["commands refused"]++
		}
	}
	for a := range maps.Values(unmatched) {
		c.add(commandWrong, "%s: only the owner has %v", run.ID, a)
	}
	if applied[tasks.CommandLaunch] != 1 || applied[tasks.CommandRetry] != entered[tasks.StatusPending]-1 ||
		applied[tasks.CommandPause] != entered[tasks.StatusPaused] || applied[tasks.CommandCancel] != entered[tasks.StatusCancelled] {
		c.add(commandWrong, "%s: the commands applied are %v, and the states entered %v", run.ID, applied, entered)
	}
}
