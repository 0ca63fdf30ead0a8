package store

import (
	"context"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

// LockDispatch lets one transaction of a service dispatch at a time, which is
// what makes caps hold across workers.
func LockDispatch(ctx context.Context, tx pgx.Tx, service string) error {
	_, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('tasks.dispatch/' || $1, 0))`, service)
	return err
}

// Usage is how many of one tenant's tasks of one definition are running or queued.
type Usage struct {
	Tenant     string
	Definition string
	Held       int
	Queued     int
	// Waited is how long the first of the queued ones has been in the queue.
	Waited time.Duration
}

// TenantUsage counts the service's tasks that are held or in the queue.
func TenantUsage(ctx context.Context, db postgres.DB, service string) ([]Usage, error) {
	return postgres.Collect(ctx, db, pgx.RowToStructByPos[Usage], `
		SELECT tenant, definition, count(lease_until), count(dispatched_at),
			coalesce(clock_timestamp() - min(dispatched_at), '0')
		FROM tasks.runs WHERE service = $1 AND (lease_until IS NOT NULL OR dispatched_at IS NOT NULL)
		GROUP BY tenant, definition`, service)
}

// Ready is a task of the backlog whose time has come.
type Ready struct {
	TaskID     string
	Tenant     string
	Definition string
}

// Backlog returns, oldest first, as many tasks of each tenant and definition as
// the tenant has room for in the queue. The room shrinks when many tenants wait,
// which bounds the whole queue. It hops along the index, so a long backlog costs
// no more than a short one.
func Backlog(ctx context.Context, db postgres.DB, service string, room int, usage []Usage) ([]Ready, error) {
	tenants, queued := make([]string, len(usage)), make([]int, len(usage))
	for i, used := range usage {
		tenants[i], queued[i] = used.Tenant, used.Queued
	}
	return postgres.Collect(ctx, db, pgx.RowToStructByPos[Ready], `
		WITH RECURSIVE lines AS (
			(SELECT tenant, definition FROM tasks.runs
			WHERE service = $1 AND ready_at IS NOT NULL AND dispatched_at IS NULL
			ORDER BY tenant, definition LIMIT 1)
			UNION ALL
			SELECT next.* FROM lines, LATERAL (
				SELECT tenant, definition FROM tasks.runs
				WHERE service = $1 AND ready_at IS NOT NULL AND dispatched_at IS NULL
					AND (tenant, definition) > (lines.tenant, lines.definition)
				ORDER BY tenant, definition LIMIT 1) next),
		fair AS (SELECT least($2::int, greatest(2, 4 * $2::int / nullif(count(DISTINCT tenant), 0))) AS room FROM lines),
		taken AS (SELECT tenant, sum(queued) AS queued FROM unnest($3::text[], $4::int[]) AS share (tenant, queued) GROUP BY tenant)
		SELECT head.id::text, tenant, lines.definition FROM lines LEFT JOIN taken USING (tenant), fair, LATERAL (
			SELECT id, ready_at FROM tasks.runs
			WHERE service = $1 AND tenant = lines.tenant AND definition = lines.definition
				AND ready_at <= statement_timestamp() AND dispatched_at IS NULL
			ORDER BY ready_at LIMIT greatest(fair.room - coalesce(taken.queued, 0), 0)) head
		ORDER BY head.ready_at`, service, room, tenants, queued)
}

func scanDispatch(row pgx.CollectableRow) (dispatch wire.Dispatch, err error) {
	err = row.Scan(&dispatch.TaskID, &dispatch.Number)
	return dispatch, err
}

// Dispatched is a task's queue message.
type Dispatched struct {
	wire.Dispatch
	// Snapshot is nil for a task that is large, or has a checkpoint.
	Snapshot *Snapshot
}

// Snapshot is a run as it was dispatched. A claim can start from it with no further
// read, since a save applies only if nothing has changed.
type Snapshot struct {
	state, stateExtra        []byte
	version, epoch, dispatch int64
}

// Run decodes the snapshot.
func (s *Snapshot) Run() (*Run, error) {
	run := &Run{Version: s.version, Epoch: s.epoch, Dispatch: s.dispatch}
	return run, run.decodeState(s.state, s.stateExtra)
}

// MarkDispatched numbers a message for each task that is still ready, and
// returns them in the given order.
func MarkDispatched(ctx context.Context, db postgres.DB, ids []string) ([]Dispatched, error) {
	scan := func(row pgx.CollectableRow) (d Dispatched, err error) {
		var s Snapshot
		err = row.Scan(&d.TaskID, &d.Number, &s.version, &s.epoch, &s.state, &s.stateExtra)
		// Load knows what to do with a document in another encoding.
		if s.dispatch = d.Number; s.state != nil && utf8.Valid(s.state) {
			d.Snapshot = &s
		}
		return d, err
	}
	return postgres.Collect(ctx, db, scan, `
		WITH marked AS (
			UPDATE tasks.runs SET dispatched_at = clock_timestamp(), dispatch_no = dispatch_no + 1
			WHERE id = ANY (ARRAY(
				SELECT id FROM tasks.runs
				WHERE id = ANY ($1::text[]::uuid[]) AND coalesce(ready_at <= statement_timestamp() AND dispatched_at IS NULL, false)
				FOR UPDATE SKIP LOCKED))
			RETURNING id, dispatch_no, version, epoch, state_extra::text,
				CASE WHEN checkpoint IS NULL AND lease_until IS NULL AND octet_length(state::text) < 8192 THEN state::text END AS state)
		SELECT id::text, dispatch_no, version, epoch, state, state_extra FROM marked ORDER BY array_position($1::text[], id::text)`, ids)
}

// Queued returns the messages that were dispatched longer ago than age, oldest
// first, of one tenant or, for "", of all.
func Queued(ctx context.Context, db postgres.DB, service, tenant string, age time.Duration, limit int) ([]wire.Dispatch, error) {
	return postgres.Collect(ctx, db, scanDispatch, `
		SELECT id::text, dispatch_no FROM tasks.runs
		WHERE service = $1 AND $2 IN ('', tenant) AND dispatched_at < clock_timestamp() - make_interval(secs => $3)
		ORDER BY dispatched_at LIMIT $4`, service, tenant, age.Seconds(), limit)
}

// Withdraw makes queue messages stale, and so returns their tasks to the backlog, where
// they keep their place unless a delay is given.
func Withdraw(ctx context.Context, db postgres.DB, messages []wire.Dispatch, delay time.Duration) (int, error) {
	if len(messages) == 0 {
		return 0, nil
	}
	ids, numbers := make([]string, len(messages)), make([]int64, len(messages))
	for i, message := range messages {
		ids[i], numbers[i] = message.TaskID, message.Number
	}
	return postgres.Affected(ctx, db, `
		UPDATE tasks.runs SET dispatched_at = NULL, version = version + 1,
			ready_at = CASE WHEN $3::float8 > 0 THEN clock_timestamp() + make_interval(secs => $3) ELSE ready_at END
		WHERE id = ANY (ARRAY(
			SELECT r.id FROM tasks.runs r JOIN unnest($1::uuid[], $2::bigint[]) AS m (id, dispatch_no) USING (id, dispatch_no)
			WHERE r.dispatched_at IS NOT NULL FOR UPDATE OF r SKIP LOCKED))`, ids, numbers, delay.Seconds())
}

// Health measures the service's state.
func Health(ctx context.Context, db postgres.DB, service string, stalledAfter time.Duration) (*wire.Health, error) {
	var health wire.Health
	err := db.QueryRow(ctx, `
		SELECT active.stranded, active.stalled, active.queued + backlog.count, outbox.count, outbox.age,
			(SELECT count(*) FROM tasks.endings WHERE service = $1 AND failed),
			(SELECT count(*) FROM tasks.runs WHERE service = $1 AND `+isWaitingParent+`)
		FROM (SELECT count(*) FILTER (WHERE lease_until < now()) AS stranded,
				count(*) FILTER (WHERE lease_until >= now() AND progress_at < now() - make_interval(secs => $2)) AS stalled,
				count(dispatched_at) AS queued
			FROM tasks.runs WHERE service = $1 AND (lease_until IS NOT NULL OR dispatched_at IS NOT NULL)) active,
			(SELECT count(*) FROM tasks.runs WHERE service = $1 AND ready_at IS NOT NULL AND dispatched_at IS NULL) backlog,
			(SELECT count(*), coalesce(extract(epoch FROM clock_timestamp() - min(created_at)), 0)::float8 AS age
			FROM tasks.outbox WHERE service = $1) outbox`, service, stalledAfter.Seconds(),
	).Scan(&health.Stranded, &health.Stalled, &health.Backlog, &health.OutboxEvents, &health.OldestEventSeconds, &health.FailingCleanups, &health.WaitingParents)
	if err != nil {
		return nil, err
	}
	return &health, nil
}

// Interruptible is a running task that can give up its slot at a checkpoint.
type Interruptible struct {
	Claim
	Tenant  string
	HeldFor time.Duration
}

// ListInterruptible returns the service's tasks that can give up their slot.
func ListInterruptible(ctx context.Context, db postgres.DB, service string) ([]Interruptible, error) {
	return postgres.Collect(ctx, db, pgx.RowToStructByPos[Interruptible], `
		SELECT id::text, epoch, tenant, statement_timestamp() - interruptible_since FROM tasks.runs
		WHERE service = $1 AND lease_until IS NOT NULL AND interruptible_since IS NOT NULL`, service)
}
