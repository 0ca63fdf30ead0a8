package engine_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

type (
	word struct {
		Text string `col:"text,required"`
	}
	words = tasks.Import[word, tasks.None]
)

func fileOf(lines ...string) tasks.File {
	return tasks.File{Name: "file.csv", Body: strings.NewReader(strings.Join(lines, "\n"))}
}

// reasons gives each rejected row's column and message.
func (r *rig) reasons(id string) (described []string) {
	r.t.Helper()
	rows, err := r.RejectedRows(r.t.Context(), id, ana, 0, 100)
	r.must(err)
	for _, row := range rows {
		described = append(described, fmt.Sprint(row.Row, " ", row.Column, ": ", row.Message))
	}
	return described
}

// attemptsLost counts the log lines that report a failed attempt.
func (r *rig) attemptsLost(id string) int {
	lost := 0
	for _, event := range r.events(id) {
		for _, line := range event.Logs {
			if strings.HasPrefix(line.Message.String(), "Attempt") {
				lost++
			}
		}
	}
	return lost
}

func TestADatabaseThatIsNotUTF8(t *testing.T) {
	t.Parallel()
	title := tasks.Text{"en": "Words", "ru": "Список слов"}
	child := process{Name: "child", Title: title, Run: func(context.Context, *run) (any, error) { return nil, nil }}
	byRow := words{Name: "row", Title: title, Row: func(ctx context.Context, _ *run, tx *tasks.Tx, row word) error {
		if _, err := tx.Launch(ctx, child.With(none)); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `INSERT INTO words VALUES ($1)`, row.Text)
		return err
	}}
	byCopy := words{Name: "copy", Title: title, AllowDryRun: true, Batch: func(ctx context.Context, _ *run, tx *tasks.Tx, batch *tasks.Batch[word]) error {
		_, err := tx.CopyFrom(ctx, pgx.Identifier{"words"}, []string{"text"},
			pgx.CopyFromSlice(len(batch.Rows), func(i int) ([]any, error) { return []any{batch.Rows[i].Text}, nil }))
		return err
	}}
	for _, clientEncoding := range []string{"", "&client_encoding=UTF8"} {
		databaseURL := testenv.PostgresInWIN1252(t)
		r := &rig{t: t, pool: testenv.Connect(t, databaseURL+"&client_encoding=UTF8")}
		r.exec(`CREATE TABLE words (text text)`)
		r = r.with(tasks.Config{DatabaseURL: databaseURL + clientEncoding, BlobURL: testenv.Folder(t)},
			tasks.Service{Definitions: []tasks.Definition{byRow, byCopy, child}})

		for _, def := range []words{byRow, byCopy} {
			r.exec(`TRUNCATE words`)
			task, err := r.Launch(t.Context(), ana, def.With(none, fileOf("text", "Piña", "слон", "5 €")))
			r.must(err)
			task = r.finish(task.ID)
			r.want(def.Name, []any{outcome(task), task.Title, r.list(`TABLE words`)}, []any{"COMPLETED_WITH_ERRORS", title, "Piña 5 €"})
			r.want("reasons", r.reasons(task.ID), []string{"3 : A value has a character that the database cannot store."})
		}
		var queued tasks.Task
		r.must(pgx.BeginFunc(t.Context(), r.pool, func(tx pgx.Tx) (err error) {
			if queued, err = r.Launcher.LaunchIn(t.Context(), tx, ana, child.With(none)); err == nil {
				_, err = tx.Exec(t.Context(), `UPDATE words SET text = $1`, "ñ")
			}
			return err
		}))
		r.want("a launch in the service's own transaction", []any{r.finish(queued.ID).Title, r.list(`TABLE words`)}, []any{title, "ñ ñ"})

		r.exec(`UPDATE tasks.runs SET state = $2::text::json WHERE id = $1`, queued.ID,
			`{"v":1,"task":{"id":"`+queued.ID+`","subject":"Piña","actor":{"tenant":"acme","id":"ana"}}}`)
		r.want("text that the first release had Postgres convert", r.get(queued.ID).Subject, "Piña")
	}
}

func TestAValueThatPgxCannotEncodeRejectsItsRowHoweverItIsSent(t *testing.T) {
	type item struct {
		N  int64  `col:"n,required"`
		ID string `col:"id,required"`
	}
	type items = tasks.Import[item, tasks.None]
	const insert = `INSERT INTO items VALUES ($1, $2)`
	defs := []items{
		{Name: "sql", Row: func(ctx context.Context, _ *run, tx *tasks.Tx, row item) error {
			db, err := tx.SQL(ctx)
			if err == nil {
				_, err = db.ExecContext(ctx, insert, row.N, row.ID)
			}
			return err
		}},
		{Name: "pipeline", Batch: func(ctx context.Context, _ *run, tx *tasks.Tx, batch *tasks.Batch[item]) error {
			var pipeline pgx.Batch
			for _, row := range batch.Rows {
				pipeline.Queue(insert, row.N, row.ID)
			}
			return tx.SendBatch(ctx, &pipeline).Close()
		}},
		{Name: "arrays", Batch: func(ctx context.Context, _ *run, tx *tasks.Tx, batch *tasks.Batch[item]) error {
			var numbers []int64
			var ids []string
			for _, row := range batch.Rows {
				numbers, ids = append(numbers, row.N), append(ids, row.ID)
			}
			_, err := tx.Exec(ctx, `INSERT INTO items SELECT * FROM unnest($1::int[], $2::uuid[])`, numbers, ids)
			return err
		}},
	}
	r := rigOf(t, defs[0], defs[1], defs[2])
	r.exec(`CREATE TABLE items (n int, id uuid)`)
	const id = ",0194f2a0-0000-7000-8000-000000000001"
	file := []string{"n,id", "1" + id, "3000000000" + id, "3,nonsense", "-3000000000" + id, "5" + id}
	for _, def := range defs {
		r.exec(`TRUNCATE items`)
		task := r.run(def.With(none, fileOf(file...)))
		r.want(def.Name, []string{r.list(`SELECT n FROM items`), r.rejected(task.ID)}, []string{"1 5", "3:invalid_value 4:invalid_value 5:invalid_value"})
	}
}

func TestARowThatFitsNoPartition(t *testing.T) {
	def := numbers{Name: "rows", Batch: seeBatch}
	r := rigOf(t, def)
	r.exec(`DROP TABLE seen; CREATE TABLE seen (n int) PARTITION BY LIST (n); CREATE TABLE one PARTITION OF seen FOR VALUES IN (1)`)
	r.want("reasons", r.reasons(r.run(def.With(none, upTo(2))).ID),
		[]string{"3 n: The table has no partition for this row. Check its date or other dividing value, or ask your administrator to add one."})
}

func TestReadOnlySessionsAreDropped(t *testing.T) {
	def := numbers{Name: "rows", Batch: seeBatch}
	r := rigOf(t, def)
	task := r.queue(def.With(none, upTo(3)))
	// As after a failover: new sessions can write, and those in the pool cannot.
	var sessions []*pgxpool.Conn
	for range 6 {
		conn, err := r.Control.Acquire(t.Context())
		r.must(err)
		_, err = conn.Exec(t.Context(), `SET default_transaction_read_only = on`)
		r.must(err)
		sessions = append(sessions, conn)
	}
	for _, conn := range sessions {
		conn.Release()
	}
	_, _ = r.RunNow(t.Context(), task.ID)
	_, _ = r.RunNow(t.Context(), task.ID)
	for _, conn := range r.Control.AcquireAllIdle(t.Context()) {
		var readOnly string
		r.must(conn.QueryRow(t.Context(), `SHOW transaction_read_only`).Scan(&readOnly))
		conn.Release()
		r.want("a pooled session is read-only", readOnly, "off")
	}
	r.want("rows", r.seen(), "1 2 3")

	t.Log("a handler's own session")
	connections := 0
	config := r.Config
	config.ConfigurePool = func(pool *pgxpool.Config) {
		pool.AfterConnect = func(ctx context.Context, conn *pgx.Conn) (err error) {
			if connections++; connections == 1 {
				_, err = conn.Exec(ctx, `SET default_transaction_read_only = on`)
			}
			return err
		}
	}
	step := process{Name: "step", Run: func(ctx context.Context, run *run) (any, error) {
		return tasks.Step(ctx, run, "write", func(ctx context.Context, tx *tasks.Tx) (int, error) { return 0, see(ctx, tx, 4) })
	}}
	r = r.with(config, tasks.Service{Definitions: []tasks.Definition{step}})
	task = r.queue(step.With(none))
	r.once(task.ID)
	r.want("the next attempt", []any{outcome(r.once(task.ID)), r.attemptsLost(task.ID)}, []any{"COMPLETED", 0})
}

func TestEachTenantsSchemaHasItsOwnEnum(t *testing.T) {
	def := words{Name: "rows", Row: func(ctx context.Context, _ *run, tx *tasks.Tx, row word) error {
		if _, err := tx.Exec(ctx, "prepared at connect"); err != nil {
			return err
		}
		return tx.QueryRow(ctx, `INSERT INTO moods VALUES ($1) RETURNING mood`, row.Text).Scan(new(string))
	}}
	r := newRig(t, tasks.Config{ConfigurePool: func(pool *pgxpool.Config) {
		pool.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
			_, err := conn.Prepare(ctx, "prepared at connect", `SELECT 1`)
			return err
		}
	}}, tasks.Service{
		Definitions: []tasks.Definition{def},
		BeginTx: func(ctx context.Context, tx *tasks.Tx, actor tasks.Actor) error {
			_, err := tx.Exec(ctx, `SELECT set_config('search_path', $1, true)`, actor.Tenant)
			return err
		},
	})
	tenants := []string{"east", "west"}
	for _, tenant := range tenants {
		r.exec(fmt.Sprintf(`CREATE SCHEMA %[1]s; CREATE TYPE %[1]s.mood AS ENUM ('calm'); CREATE TABLE %[1]s.moods (mood %[1]s.mood)`, tenant))
	}
	for _, tenant := range append(tenants, tenants...) {
		task, err := r.Launcher.LaunchIn(t.Context(), r.pool, tasks.Actor{Tenant: tenant, ID: "ana"}, def.With(none, fileOf("text", "calm")))
		r.must(err)
		r.want("the first attempt", outcome(r.once(task.ID)), "COMPLETED")
	}
	for _, tenant := range tenants {
		r.want("rows", r.list(`TABLE `+tenant+`.moods`), "calm calm")
	}
}
