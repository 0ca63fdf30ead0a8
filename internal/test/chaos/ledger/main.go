// Command ledger is the owner service of the fault tests. It has a task of every
// shape, and its handlers' tables have no unique key, so a row written twice shows.
package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/tasks"
	"github.com/taskcenter-go/taskcenter/worker"
)

// The statements share one implicit transaction, and so the lock.
const schema = `
	SELECT pg_advisory_xact_lock(hashtext('ledger'));
	DO $$ BEGIN IF to_regnamespace('ledger') IS NULL THEN
		CREATE SCHEMA ledger;
		CREATE TABLE ledger.entries (task_id text NOT NULL, n bigint NOT NULL, amount bigint NOT NULL CHECK (amount >= 0), parent bigint);
		CREATE INDEX ON ledger.entries (task_id, n);
		CREATE TABLE ledger.tree (task_id text NOT NULL, n bigint NOT NULL);
		CREATE TABLE ledger.stock (
			company text, n bigint, amount bigint NOT NULL CHECK (amount >= 0), writes bigint NOT NULL DEFAULT 0, gone boolean NOT NULL DEFAULT false,
			PRIMARY KEY (company, n));
		-- Only an undo deletes. It has no handler to linger in, and should last long enough to be hit.
		CREATE FUNCTION ledger.linger() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.1); RETURN NULL; END';
		CREATE TRIGGER linger AFTER DELETE ON ledger.stock EXECUTE FUNCTION ledger.linger();
		CREATE TABLE ledger.ticks (schedule_id text NOT NULL, due timestamptz NOT NULL);
		CREATE TABLE ledger.endings (task_id text NOT NULL);
	END IF; END $$`

var clerks = []string{"ledger"}

var service = tasks.Service{
	Name: "ledger",
	Definitions: []tasks.Definition{
		importByRow, importByBatch, importInParallel, importGroups, importAtomically, importTree, importWithSQL, importWithGORM,
		exportEntries, postEntries, postLastEntry, postInParts, postPart, crashWorker, askCenter, tick, stock, undoableStock(),
	},
	Schedules: schedules(),
	OnEnd: func(ctx context.Context, tx *tasks.Tx, task tasks.Task) error {
		_, err := tx.Exec(ctx, `INSERT INTO ledger.endings VALUES ($1)`, task.ID)
		return err
	},
}

func main() {
	slog.SetDefault(slog.New(tasks.LogHandler(slog.NewJSONHandler(os.Stderr, nil))))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := createTables(ctx)
	if err == nil {
		err = worker.Run(ctx, tasks.Config{}, service)
	}
	stop()
	if err != nil {
		slog.Error("ledger stopped", "error", err)
		os.Exit(1)
	}
}

func createTables(ctx context.Context) error {
	conn, err := pgx.Connect(ctx, os.Getenv("TASKS_DATABASE_URL"))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	_, err = conn.Exec(ctx, schema)
	return err
}
