// Package store holds the queries of schema center.
//
// Replicas share it with no leader. To stay free of deadlocks, a transaction
// locks tasks first and in the order of their ids, and background passes skip
// what is locked.
package store

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"net"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const usualConnections = 12

// ErrNotFound says that there is no such row.
var ErrNotFound = errors.New("not found")

// Store is the center's database.
type Store struct {
	pool *pgxpool.Pool
	// MainParameter, where set, gives further words to find a task by.
	MainParameter func(*tasks.Task) tasks.Text
}

// Connect makes a pool, lazily, with the defaults that suit these queries. The
// URL's own pool_max_conns and default_query_exec_mode prevail.
func Connect(ctx context.Context, url string) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = max(config.MaxConns, usualConnections)
	}
	// A prepared statement keeps the plan that it got while its table was small,
	// and scans all of it until the next ANALYZE, up to a minute into a burst.
	if !strings.Contains(url, "default_query_exec_mode") {
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	return postgres.NewPool(ctx, config)
}

// New returns a Store on a pool that the caller closes.
func New(pool *pgxpool.Pool) *Store { return &Store{pool: pool} }

// IsBadData reports whether Postgres refused the data itself, so that the same
// statement would fail again.
func IsBadData(err error) bool { return hasClass(err, "22", "23", "54", "P0") }

// IsOutage reports whether Postgres could not be reached, or could not serve.
func IsOutage(err error) bool {
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[net.Error](err)
	return connecting || network || pgconn.SafeToRetry(err) || hasClass(err, "08", "25", "53", "57", "58")
}

func hasClass(err error, classes ...string) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.ContainsFunc(classes, func(class string) bool { return strings.HasPrefix(refusal.Code, class) })
}

// Key is a digest of some texts, in the form of a UUID.
type Key = string

// KeyOf digests parts so that no other list gives the same Key.
func KeyOf(parts ...string) Key {
	var text []byte
	for _, part := range parts {
		text = append(binary.AppendUvarint(text, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(text)
	return uuid.UUID(sum[:16]).String()
}

// UserKey identifies a user within a tenant and a company.
func UserKey(actor tasks.Actor) Key { return KeyOf(actor.Tenant, actor.Company, actor.ID) }

// TenantKey identifies a user's tenant.
func TenantKey(actor tasks.Actor) Key { return KeyOf(actor.Tenant) }

// IsID reports whether text is a UUID in its canonical form.
func IsID(text string) bool {
	id, err := uuid.Parse(text)
	return err == nil && id.String() == text
}

// storable replaces what a text column cannot hold.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// toJSON encodes a value for a json column. A json.RawMessage inside it may
// hold bytes that are not UTF-8.
func toJSON(value any) (string, error) {
	encoded, err := json.Marshal(value)
	return storable(string(encoded)), err
}

func orNotFound(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return ErrNotFound
	}
	return err
}

type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// collect runs a query and scans each of its rows.
func collect[T any](ctx context.Context, db querier, scan pgx.RowToFunc[T], sql string, args ...any) ([]T, error) {
	rows, err := db.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, scan)
}

// one is collect for a query that must find a row.
func one[T any](ctx context.Context, db querier, scan pgx.RowToFunc[T], sql string, args ...any) (T, error) {
	found, err := collect(ctx, db, scan, sql, args...)
	if err == nil && len(found) == 0 {
		err = ErrNotFound
	}
	if err != nil {
		var none T
		return none, err
	}
	return found[0], nil
}

// lockUser serializes a user's transactions, so that a limit is exact.
func lockUser(ctx context.Context, tx pgx.Tx, user Key) error {
	_, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, "center.user:"+user)
	return err
}
