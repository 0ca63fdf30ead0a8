package engine_test

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func text(content string) tasks.File {
	return tasks.File{Name: "f.csv", Body: strings.NewReader(content)}
}

func TestAReplayedRowIsAsTheFileHasIt(t *testing.T) {
	type optional struct {
		N *int `col:"n"`
	}
	def := tasks.Import[optional, tasks.None]{Name: "rows", Row: func(ctx context.Context, _ *run, tx *tasks.Tx, row optional) error {
		*row.N *= 100
		return see(ctx, tx, *row.N)
	}}
	r := newRig(t, tasks.Config{BatchTime: time.Minute}, tasks.Service{Definitions: []tasks.Definition{def}})
	r.exec(`ALTER TABLE seen ADD CHECK (n > 0)`)
	r.run(def.With(none, text("n\n1\n2\n-3\n4\n")))
	r.want("table", r.seen(), "100 200 400")
}

func TestABatchHandlerThatRejectsOneRowLosesItsWholeGroup(t *testing.T) {
	def := tasks.Import[grouped, tasks.None]{Name: "rows", GroupBy: []string{"group"}, Batch: func(ctx context.Context, _ *run, tx *tasks.Tx, batch *tasks.Batch[grouped]) (err error) {
		for i, row := range batch.Rows {
			if row.N == 3 {
				batch.Reject(i, tasks.Reject("three"))
			} else {
				err = errors.Join(err, see(ctx, tx, row.N))
			}
		}
		return err
	}}
	r := rigOf(t, def)
	task := r.run(def.With(none, text("group,n\n1,1\n2,2\n2,3\n3,4\n")))
	r.want("outcome", []string{r.seen(), r.rejected(task.ID)}, []string{"1 4", "3:group_rejected 4:rejected"})
}

func TestAForwardReferenceIsRejectedAtAnyBatchSize(t *testing.T) {
	def := numbers{Name: "rows", Row: func(ctx context.Context, _ *run, tx *tasks.Tx, row number) error {
		_, err := tx.Exec(ctx, `INSERT INTO seen VALUES ($1, nullif($1 + 1, 3))`, row.N)
		return err
	}}
	r := newRig(t, tasks.Config{BatchTime: time.Minute}, tasks.Service{Definitions: []tasks.Definition{def}})
	r.exec(`ALTER TABLE seen ADD UNIQUE (n), ADD next int REFERENCES seen (n) INITIALLY DEFERRED`)
	r.want("rejected", r.rejected(r.run(def.With(none, upTo(2))).ID), "2:missing_reference")
}

func TestAKeyTooLongForItsIndexRejectsItsRow(t *testing.T) {
	def := numbers{Name: "rows", Row: func(ctx context.Context, _ *run, tx *tasks.Tx, row number) error {
		var key strings.Builder
		for key.Len() < row.N {
			key.WriteString(rand.Text())
		}
		_, err := tx.Exec(ctx, `INSERT INTO keys VALUES ($1)`, key.String())
		return err
	}}
	r := rigOf(t, def)
	r.exec(`CREATE TABLE keys (key text PRIMARY KEY)`)
	r.want("rejected", r.rejected(r.run(def.With(none, text("n\n5000\n10\n50000\n"))).ID), "2:too_long 4:too_long")
}

func TestAnImportUnderAQuotaGetsThrough(t *testing.T) {
	var calls int
	def := numbers{Name: "rows", Row: func(ctx context.Context, _ *run, tx *tasks.Tx, row number) error {
		if calls++; calls%4 == 0 {
			return errors.Join(see(ctx, tx, -1), tasks.Snooze(0))
		}
		return see(ctx, tx, row.N)
	}}
	r := newRig(t, tasks.Config{BatchTime: time.Minute}, tasks.Service{Definitions: []tasks.Definition{def}})
	r.run(def.With(none, upTo(8)))
	r.want("table", r.seen(), "1 2 3 4 5 6 7 8")
}

func TestAHandlerThatKeepsCuttingItsConnectionFails(t *testing.T) {
	def := numbers{Name: "rows", Row: func(ctx context.Context, _ *run, tx *tasks.Tx, _ number) error {
		ctx, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
		defer cancel()
		_, _ = tx.Exec(ctx, `SELECT pg_sleep(60)`)
		return &tasks.Failure{Code: "too_slow"}
	}}
	r := rigOf(t, def)
	r.want("outcome", outcome(r.run(def.With(none, upTo(1)))), "FAILED:too_slow")
}

func TestACursorSharedAcrossPagesFailsTheExport(t *testing.T) {
	def := countTo
	def.Cursor = func(row number) int { return row.N + max(3-row.N, 0)*(row.N/2) }
	r := newRig(t, tasks.Config{BatchRows: 2}, tasks.Service{Definitions: []tasks.Definition{def}})
	r.want("outcome where rows 2 and 3 share one", outcome(r.run(def.With(number{5}))), "FAILED:cursor_not_unique")
}

func TestRepairingAgainTakesOnlyWhatIsStillRejected(t *testing.T) {
	limit := 1
	def := numbers{Name: "rows", Row: func(ctx context.Context, _ *run, tx *tasks.Tx, row number) error {
		if row.N > limit {
			return tasks.Reject("over the limit")
		}
		return see(ctx, tx, row.N)
	}}
	r := rigOf(t, def)
	first := r.run(def.With(none, upTo(3))).ID
	repair := func(by tasks.Actor) string {
		_, err := r.Launcher.LaunchIn(t.Context(), r.pool, by, def.Repair(first))
		return code(err)
	}
	r.want("from another company", repair(admin), "invalid_link")
	dropped := r.queue(def.Repair(first)).ID
	r.want("beside another", repair(ana), "repair_unfinished")
	_, err := r.command(tasks.CommandCancel, dropped)
	r.must(err)
	for limit = 1; limit <= 3; limit++ {
		r.run(def.Repair(first))
	}
	r.want("at the end", []string{r.seen(), repair(ana)}, []string{"1 2 3", "nothing_to_repair"})
}

func TestALaunchThatTheOwnersCodeFailsOnIsAnswered(t *testing.T) {
	work := process{Name: "work", Run: func(context.Context, *run) (any, error) { return nil, nil }}
	buggy := work
	buggy.Name, buggy.UniqueKey = "buggy", func(tasks.Actor, tasks.None) string { panic("a bug") }
	r := newRig(t, tasks.Config{}, tasks.Service{Definitions: []tasks.Definition{work, buggy}, Authorize: func(_ context.Context, request tasks.AuthorizeRequest) error {
		if request.Command == tasks.CommandLaunch {
			return errors.New("the policy server is down")
		}
		return nil
	}})
	for _, name := range []string{"buggy", "work"} {
		launch := newCommand(tasks.CommandLaunch, "", ana)
		launch.Launch = &wire.Launch{Definition: name}
		r.want("left for another try", r.Accept(t.Context(), []wire.Command{launch}) != nil, name == "work")
		r.must(r.Accept(t.Context(), []wire.Command{launch, newCommand(tasks.CommandCancel, launch.TaskID, ana)}))
		r.want("outcome", outcome(r.get(launch.TaskID)), "FAILED:internal_error")
	}
}
