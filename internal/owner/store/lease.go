package store

import (
	"context"
	"fmt"
	"hash/fnv"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Claim identifies one attempt at a task.
type Claim struct {
	TaskID string
	Epoch  int64
}

// lockKey is the advisory lock that marks the claim's open transactions. It
// includes the epoch, so that a late takeover cannot hit the next attempt.
func (c Claim) lockKey() (high, low int32) {
	hash := fnv.New64a()
	_, _ = fmt.Fprintf(hash, "%s/%d", c.TaskID, c.Epoch)
	sum := hash.Sum64()
	return int32(sum >> 33), int32(sum & math.MaxInt32)
}

// Begin opens a transaction for the claim, and reports whether that still
// holds. The check follows the lock: a takeover either sees the lock or is seen.
func (c Claim) Begin(ctx context.Context, conn *pgx.Conn) (holds bool, err error) {
	high, low := c.lockKey()
	var batch pgx.Batch
	batch.Queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
	batch.Queue(`SELECT pg_advisory_xact_lock_shared($1, $2)`, high, low)
	batch.Queue(`SELECT EXISTS (SELECT FROM tasks.runs WHERE id = $1 AND epoch = $2)`, c.TaskID, c.Epoch).
		QueryRow(func(row pgx.Row) error { return row.Scan(&holds) })
	err = conn.SendBatch(ctx, &batch).Close()
	return holds, err
}

// Evict ends the backends in which the claim has a transaction open, and with
// them the row locks that would block the next attempt.
func (c Claim) Evict(ctx context.Context, db postgres.DB) error {
	high, low := c.lockKey()
	_, err := db.Exec(ctx, `
		SELECT pg_terminate_backend(pid) FROM pg_locks
		WHERE locktype = 'advisory' AND classid = $1::int::oid AND objid = $2::int::oid AND objsubid = 2
			AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`, high, low)
	return err
}

// Renew extends the leases of the claims that still hold, and returns those. It
// skips a locked row, so that one task cannot hold up the others.
func Renew(ctx context.Context, db postgres.DB, claims []Claim, lease time.Duration) ([]Claim, error) {
	ids, epochs := make([]string, len(claims)), make([]int64, len(claims))
	for i, claim := range claims {
		ids[i], epochs[i] = claim.TaskID, claim.Epoch
	}
	return postgres.Collect(ctx, db, pgx.RowToStructByPos[Claim], `
		UPDATE tasks.runs SET lease_until = clock_timestamp() + make_interval(secs => $3)
		WHERE id = ANY (ARRAY(
			SELECT r.id FROM tasks.runs r JOIN unnest($1::uuid[], $2::bigint[]) AS c (id, epoch) USING (id, epoch)
			WHERE r.lease_until IS NOT NULL FOR UPDATE OF r SKIP LOCKED))
		RETURNING id::text, epoch`, ids, epochs, lease.Seconds())
}

// Orphan is a claim whose worker may be gone.
type Orphan struct {
	Claim
	// Lapsed says that its lease has run out. Otherwise its worker's lock is free.
	Lapsed bool
}

// Orphans returns the claims whose lease has run out, or whose worker's lock is free.
// A restart of Postgres frees every lock, so locks are ignored for a while after one.
// It locks no row.
func Orphans(ctx context.Context, db postgres.DB, service string, limit int) ([]Orphan, error) {
	return postgres.Collect(ctx, db, pgx.RowToStructByPos[Orphan], `
		SELECT id::text, epoch, lease_until < clock_timestamp() AS lapsed FROM tasks.runs
		WHERE service = $1 AND lease_until IS NOT NULL AND CASE
			WHEN lease_until < clock_timestamp() THEN true
			WHEN worker_lock_epoch = epoch AND pg_postmaster_start_time() < now() - interval '3 seconds'
				THEN pg_try_advisory_xact_lock_shared(worker_lock) END
		ORDER BY lapsed DESC, runs.id LIMIT $2`, service, limit)
}

// CurrentClaim is a task's current epoch, and the command that its worker must obey.
type CurrentClaim struct {
	Claim
	Pending tasks.Command
}

// CurrentClaims reads the current epoch and pending command of each task.
func CurrentClaims(ctx context.Context, db postgres.DB, ids []string) ([]CurrentClaim, error) {
	return postgres.Collect(ctx, db, pgx.RowToStructByPos[CurrentClaim], `
		SELECT id::text, epoch, pending_command FROM tasks.runs WHERE id = ANY ($1::uuid[])`, ids)
}
