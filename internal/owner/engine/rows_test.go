package engine_test

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/taskcenter-go/taskcenter/tasks"
)

func see(ctx context.Context, tx *tasks.Tx, n int) error {
	_, err := tx.Exec(ctx, `INSERT INTO seen VALUES ($1)`, n)
	return err
}

func seeRow(ctx context.Context, _ *run, tx *tasks.Tx, row number) error { return see(ctx, tx, row.N) }

func seeBatch(ctx context.Context, _ *run, tx *tasks.Tx, batch *tasks.Batch[number]) error {
	_, err := tx.CopyFrom(ctx, pgx.Identifier{"seen"}, []string{"n"},
		pgx.CopyFromSlice(len(batch.Rows), func(i int) ([]any, error) { return []any{batch.Rows[i].N}, nil }))
	return err
}

func TestARejectedRowLeavesNothingBehind(t *testing.T) {
	var callbacks atomic.Int64
	child := process{Name: "child", Run: func(context.Context, *run) (any, error) { return nil, nil }}
	def := numbers{Name: "rows", Row: func(ctx context.Context, _ *run, tx *tasks.Tx, row number) error {
		tx.Count("rows", 1)
		tx.AfterCommit(func(context.Context) { callbacks.Add(int64(row.N)) })
		if row.N == 2 {
			return tasks.Reject("before any write")
		}
		if _, err := tx.Launch(ctx, child.With(none)); err != nil {
			return err
		}
		if err := see(ctx, tx, row.N); err != nil || row.N != 4 {
			return err
		}
		return &tasks.Rejection{Code: "late", Column: "n", Message: tasks.Text{"en": "after its writes"}}
	}}
	r := rigOf(t, def, child)
	task := r.run(def.With(none, upTo(5)))
	r.want("table", r.seen(), "1 3 5")
	r.want("rejected", r.rejected(task.ID), "3:rejected 5:late")
	r.want("counts", task.Counts, map[string]int64{"rows": 3})
	r.want("callbacks", callbacks.Load(), int64(1+3+5))
	r.want("children", r.list(`SELECT count(*) FROM tasks.runs WHERE definition = 'child'`), "3")
}

func TestConstraintsRejectOnlyTheirRows(t *testing.T) {
	for name, def := range map[string]numbers{"row": {Name: "rows", Row: seeRow}, "batch": {Name: "rows", Batch: seeBatch}} {
		t.Run(name, func(t *testing.T) {
			r := rigOf(t, def)
			r.exec(`CREATE TABLE known AS SELECT n FROM generate_series(1, 700) n WHERE n NOT IN (1, 350, 351);
				ALTER TABLE known ADD PRIMARY KEY (n);
				ALTER TABLE seen ADD CHECK (n <> 700), ADD UNIQUE (n), ADD FOREIGN KEY (n) REFERENCES known DEFERRABLE INITIALLY DEFERRED;
				INSERT INTO seen VALUES (99)`)
			task := r.run(def.With(none, upTo(700)))
			r.want("rejected", r.rejected(task.ID), "2:missing_reference 100:duplicate 351:missing_reference 352:missing_reference 701:check_failed")
			r.want("progress", task.Progress, tasks.Progress{Total: 700, Succeeded: 695, Rejected: 5})
			r.want("rows", r.list(`SELECT count(*) FROM seen`), "696")
		})
	}
}

func TestTheErrorsOwnWordsOnlyShortenTheSearch(t *testing.T) {
	var detail string
	var called int
	def := numbers{Name: "rows", Batch: func(ctx context.Context, run *run, tx *tasks.Tx, batch *tasks.Batch[number]) error {
		if called++; slices.Contains(batch.Rows, number{N: 77}) {
			return &pgconn.PgError{Code: "23514", Detail: detail}
		}
		return seeBatch(ctx, run, tx, batch)
	}}
	r := newRig(t, tasks.Config{BatchTime: time.Minute}, tasks.Service{Definitions: []tasks.Definition{def}})
	calls := map[string]int{}
	for name, words := range map[string]string{"true": "Failing row contains (77).", "false": "Failing row contains (12).", "late": "(99)", "none": ""} {
		detail, called = words, 0
		r.exec(`TRUNCATE seen`)
		r.want(name+": rejected", r.rejected(r.run(def.With(none, upTo(100))).ID), "78:check_failed")
		r.want(name+": rows", r.list(`SELECT count(*) || '/' || count(DISTINCT n) FROM seen`), "99/99")
		calls[name] = called
	}
	if calls["true"] != 4 || calls["none"] <= 4 || max(calls["false"], calls["late"]) > calls["none"]+4 {
		t.Errorf("the handler's calls: %v", calls)
	}
}

func TestAKeyRepeatedThroughAnUpsertTakesAboutOneCallARow(t *testing.T) {
	const rows = 300
	var calls int
	def := numbers{Name: "rows", Batch: func(ctx context.Context, _ *run, tx *tasks.Tx, batch *tasks.Batch[number]) error {
		var values []int
		for i, row := range batch.Rows {
			if row.N == 90 {
				batch.Reject(i, tasks.Reject("by the handler"))
			} else {
				values = append(values, row.N)
			}
		}
		calls++
		_, err := tx.Exec(ctx, `INSERT INTO latest SELECT 'one', n, n FROM unnest($1::int[]) n
			ON CONFLICT (key) DO UPDATE SET n = excluded.n, total = latest.total + excluded.n`, values)
		return err
	}}
	r := newRig(t, tasks.Config{BatchTime: time.Minute}, tasks.Service{Definitions: []tasks.Definition{def}})
	r.exec(`CREATE TABLE latest (key text PRIMARY KEY, n int CHECK (n <> 100), total int)`)
	r.want("rejected", r.rejected(r.run(def.With(none, upTo(rows))).ID), "91:rejected 101:check_failed")
	r.want("the last row, and each good one once", r.list(`SELECT n || ' ' || total FROM latest`), "300 44960")
	if calls > rows*3/2 {
		t.Errorf("%d rows took %d calls", rows, calls)
	}
}

func TestManyBadRowsDoNotOverflowTheSubtransactionCache(t *testing.T) {
	def := numbers{Name: "rows", Batch: func(ctx context.Context, run *run, tx *tasks.Tx, batch *tasks.Batch[number]) error {
		if _, err := tx.Exec(ctx, `INSERT INTO chunks VALUES (txid_current())`); err != nil {
			return err
		}
		return seeBatch(ctx, run, tx, batch)
	}}
	r := newRig(t, tasks.Config{BatchTime: time.Minute}, tasks.Service{Definitions: []tasks.Definition{def}})
	r.exec(`CREATE TABLE chunks (tx bigint); ALTER TABLE seen ADD CHECK (n % 5 <> 0)`)
	r.want("progress", r.run(def.With(none, upTo(600))).Progress, tasks.Progress{Total: 600, Succeeded: 480, Rejected: 120})
	r.want("under 64 in each", r.list(`SELECT max(c) < 64 AND sum(c) > 64 FROM (SELECT count(*) c FROM chunks GROUP BY tx) per`), "true")
}

func TestMaxErrorsStopsAtItsRowAndARetryGoesOn(t *testing.T) {
	def := numbers{Name: "rows", Batch: func(ctx context.Context, _ *run, tx *tasks.Tx, batch *tasks.Batch[number]) (err error) {
		for i, row := range batch.Rows {
			if row.N%3 == 0 {
				batch.Reject(i, errors.New("a multiple of three"))
			} else {
				err = errors.Join(err, see(ctx, tx, row.N))
			}
		}
		return err
	}}
	r := rigOf(t, def)
	launch := def.With(none, upTo(10))
	launch.Options.MaxErrors = new(int64(1))
	task := r.run(launch)
	r.want("outcome", outcome(task), "FAILED:too_many_errors")
	r.want("table", r.seen(), "1 2 4 5")
	file, err := r.OpenResult(t.Context(), task.ID, ana)
	r.must(err)
	defer file.Close()
	rejected, _ := io.ReadAll(file)
	r.want("reasons in the file", strings.Count(string(rejected), "a multiple of three"), 2)

	_, err = r.command(tasks.CommandRetry, task.ID)
	r.must(err)
	r.want("outcome after the retry", outcome(r.finish(task.ID)), "COMPLETED_WITH_ERRORS")
	r.want("table", r.seen(), "1 2 4 5 7 8 10")
	r.want("rejected", r.rejected(task.ID), "4:rejected 7:rejected 10:rejected")
}

func TestMaxErrorsStopsBeforeTheNextFinalStep(t *testing.T) {
	def := numbers{
		Name: "rows", Row: func(context.Context, *run, *tasks.Tx, number) error { return nil },
		After: func(ctx context.Context, run *run) error {
			if _, err := tasks.Step(ctx, run, "check", func(_ context.Context, tx *tasks.Tx) (tasks.None, error) {
				tx.RejectRow(2, errors.New("an orphan"))
				return none, nil
			}); err != nil {
				return err
			}
			_, err := tasks.Step(ctx, run, "write", func(ctx context.Context, tx *tasks.Tx) (tasks.None, error) { return none, see(ctx, tx, 7) })
			return err
		},
	}
	r := rigOf(t, def)
	launch := def.With(none, upTo(3))
	launch.Options.MaxErrors = new(int64(0))
	task := r.run(launch)
	r.want("outcome", outcome(task), "FAILED:too_many_errors")
	r.want("table", r.seen(), "")

	_, err := r.command(tasks.CommandRetry, task.ID)
	r.must(err)
	r.want("outcome after the retry", outcome(r.finish(task.ID)), "COMPLETED_WITH_ERRORS")
	r.want("table", r.seen(), "7")
}

func TestACancelBeforeFinalStepsDoesNotCallRowsImported(t *testing.T) {
	def := numbers{Name: "rows", Row: seeRow, After: func(context.Context, *run) error { return tasks.Snooze(time.Hour) }}
	r := rigOf(t, def)
	task := r.once(r.queue(def.With(none, upTo(3))).ID)
	_, err := r.command(tasks.CommandCancel, task.ID)
	r.must(err)
	events := r.events(task.ID)
	r.want("the log warns", strings.Contains(events[len(events)-1].Logs[0].Message.String(), "(3) may be missing"), true)
}

func TestAttemptsCountFromTheLastCheckpoint(t *testing.T) {
	calls := map[int]int{}
	def := numbers{Name: "rows", Policy: tasks.Policy{Attempts: 3}, Row: func(ctx context.Context, _ *run, tx *tasks.Tx, row number) error {
		switch calls[row.N]++; {
		case calls[row.N] == 1:
			panic("a bug")
		case calls[row.N] == 2 || (row.N == 4 && calls[4] < 7):
			return errors.New("secret detail")
		}
		return see(ctx, tx, row.N)
	}}
	r := newRig(t, tasks.Config{BatchRows: 1}, tasks.Service{Definitions: []tasks.Definition{def}})
	task := r.run(def.With(none, upTo(5)))
	r.want("outcome", outcome(task), "FAILED:internal_error")
	r.want("the cause shown", strings.Contains(task.Error.Error(), "secret"), false)
	for _, want := range []string{"FAILED:internal_error", "COMPLETED"} {
		r.want("table", r.seen(), "1 2 3")
		_, err := r.command(tasks.CommandRetry, task.ID)
		r.must(err)
		task = r.finish(task.ID)
		r.want("outcome", outcome(task), want)
	}
	r.want("table", r.seen(), "1 2 3 4 5")
	r.want("progress", task.Progress, tasks.Progress{Total: 5, Succeeded: 5})
}

func TestDeadlocksAndCutConnectionsCostNoAttempt(t *testing.T) {
	var calls int
	def := numbers{Name: "rows", Policy: tasks.Policy{Attempts: 1}, Row: func(ctx context.Context, _ *run, tx *tasks.Tx, row number) error {
		switch calls++; calls {
		case 1, 2:
			return &pgconn.PgError{Code: "40P01"}
		case 3, 4:
			_, _ = tx.Exec(ctx, `SELECT pg_terminate_backend(pg_backend_pid())`)
			return tasks.Reject("the lookup failed")
		}
		return see(ctx, tx, row.N)
	}}
	r := rigOf(t, def)
	r.want("outcome", outcome(r.run(def.With(none, upTo(2)))), "COMPLETED")
	r.want("table", r.seen(), "1 2")
}

func TestAHandlerCannotEndItsTransaction(t *testing.T) {
	def := numbers{Name: "rows", Row: func(ctx context.Context, _ *run, tx *tasks.Tx, row number) error {
		sqlTx, err := tx.SQL(ctx)
		if err != nil {
			return err
		}
		if _, err := sqlTx.ExecContext(ctx, `INSERT INTO seen VALUES ($1)`, row.N); err != nil {
			return err
		}
		if sqlTx.Commit() == nil {
			return tasks.Fail("Commit did not object")
		}
		if row.N == 3 {
			_, err = tx.Exec(ctx, `ROLLBACK`)
		}
		return err
	}}
	r := newRig(t, tasks.Config{BatchTime: time.Minute}, tasks.Service{Definitions: []tasks.Definition{def}})
	r.want("outcome", outcome(r.run(def.With(none, upTo(3)))), "FAILED:transaction_ended")
	r.want("table", r.seen(), "")
}

func TestADamagedFileChangesNothing(t *testing.T) {
	def := numbers{Name: "rows", Row: seeRow, Before: func(ctx context.Context, run *run) error {
		_, err := tasks.Step(ctx, run, "first", func(ctx context.Context, tx *tasks.Tx) (tasks.None, error) { return none, see(ctx, tx, 0) })
		return err
	}}
	r := rigOf(t, def)
	file := upTo(2000)
	file.Body = io.MultiReader(file.Body, strings.NewReader("\"2001\n2002\n"))
	task := r.run(def.With(none, file))
	if task.Status != tasks.StatusFailed || !strings.Contains(task.Error.Error(), "2002") {
		t.Errorf("ended as %s: %v", task.Status, task.Error)
	}
	r.want("table", r.seen(), "")
}

func TestAnAtomicImportTakesAllOrNothing(t *testing.T) {
	var callbacks atomic.Int64
	def := numbers{Name: "rows", Atomic: true, AllowDryRun: true, Batch: func(ctx context.Context, run *run, tx *tasks.Tx, batch *tasks.Batch[number]) error {
		tx.Count("rows", int64(len(batch.Rows)))
		tx.AfterCommit(func(context.Context) { callbacks.Add(int64(len(batch.Rows))) })
		return seeBatch(ctx, run, tx, batch)
	}}
	r := newRig(t, tasks.Config{BatchRows: 4}, tasks.Service{Definitions: []tasks.Definition{def}})
	r.exec(`ALTER TABLE seen ADD CONSTRAINT picky CHECK (n NOT IN (2, 9))`)
	task := r.run(def.With(none, upTo(10)))
	r.want("outcome", outcome(task), "FAILED:rows_rejected")
	r.want("rejected", r.rejected(task.ID), "3:check_failed 10:check_failed")
	r.want("state", []any{task.Progress.Succeeded, len(task.Counts), task.ResultFile != nil}, []any{int64(0), 0, true})

	r.exec(`ALTER TABLE seen DROP CONSTRAINT picky`)
	dry := def.With(none, upTo(10))
	dry.Options.DryRun = true
	r.want("the dry run's counts", r.run(dry).Counts, map[string]int64{"rows": 10})
	r.want("table", r.seen(), "")
	r.want("callbacks", callbacks.Load(), int64(0))

	_, err := r.command(tasks.CommandRetry, task.ID)
	r.must(err)
	task = r.finish(task.ID)
	r.want("progress after the retry", task.Progress, tasks.Progress{Total: 10, Succeeded: 10})
	r.want("rejected", r.rejected(task.ID), "")
	r.want("transactions that wrote", r.list(`SELECT count(*) FROM seen`), "10")
	r.want("callbacks", callbacks.Load(), int64(10))
}

func TestAnAtomicImportShowsProgressAndCanOnlyBeCancelled(t *testing.T) {
	def := numbers{Name: "rows", Atomic: true, Row: func(ctx context.Context, _ *run, tx *tasks.Tx, row number) error {
		if row.N == 4 {
			<-ctx.Done()
			return ctx.Err()
		}
		return see(ctx, tx, row.N)
	}}
	r := newRig(t, tasks.Config{BatchRows: 1}, tasks.Service{Definitions: []tasks.Definition{def}})
	id := r.queue(def.With(none, upTo(5))).ID
	done := r.start(id)
	r.until(id, func(task tasks.Task) bool { return task.Progress.Succeeded == 3 })
	_, err := r.command(tasks.CommandPause, id)
	r.want("pause", code(err), "wrong_state")
	_, err = r.command(tasks.CommandCancel, id)
	r.must(err)
	task := receive(t, done)
	r.want("end", []any{task.Status, task.Progress.Succeeded, r.seen()}, []any{tasks.StatusCancelled, int64(0), ""})
}

func TestRangesRunAtOnce(t *testing.T) {
	var inside atomic.Int32
	together := make(chan struct{})
	def := numbers{Name: "rows", Parallel: func(tasks.None) int { return 3 }, Batch: func(ctx context.Context, run *run, tx *tasks.Tx, batch *tasks.Batch[number]) error {
		if inside.Add(1) == 3 {
			close(together)
		}
		select {
		case <-together:
		case <-time.After(time.Minute):
			return tasks.Fail("the other ranges never came")
		}
		return seeBatch(ctx, run, tx, batch)
	}}
	r := rigOf(t, def)
	r.want("outcome", outcome(r.run(def.With(none, upTo(30_000)))), "COMPLETED")
	r.want("rows", r.list(`SELECT (count(*), count(DISTINCT n)) FROM seen`), "(30000,30000)")
}

func TestASensitiveValueStaysOutOfPostgres(t *testing.T) {
	type person struct {
		Name string `col:"name"`
		PIN  string `col:"pin,sensitive"`
	}
	def := tasks.Import[person, tasks.None]{Name: "people", Row: func(_ context.Context, _ *run, _ *tasks.Tx, p person) error {
		return &tasks.Rejection{Column: "pin", Message: tasks.Text{"en": p.PIN + " is too weak"}}
	}}
	r := rigOf(t, def)
	task := r.run(def.With(none, tasks.File{Name: "p.csv", Body: strings.NewReader("name,pin\nAna,hunter-two\n")}))
	r.want("rejected", r.rejected(task.ID), "2:rejected")
	stored := r.list(`SELECT error::text FROM tasks.rejected_rows UNION ALL SELECT convert_from(payload, 'UTF8') FROM tasks.outbox`)
	r.want("stored", []bool{strings.Contains(stored, "too weak"), strings.Contains(stored, "hunter-two")}, []bool{true, false})
}
