// Package store holds the queries of schema tasks.
package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"strconv"

	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

var (
	// ErrNotFound is the error of reading a run that does not exist.
	ErrNotFound = errors.New("no such task")
	// ErrStale is the error of saving a run that changed since it was read.
	ErrStale = errors.New("the task changed meanwhile")
	// ErrKeyTaken is the error of saving a run whose unique key another holds.
	ErrKeyTaken = errors.New("another unfinished task holds the unique key")
)

// PageSize is how many tasks one query of a background loop returns.
const PageSize = 200

// arguments numbers the parameters of a statement that is built in parts.
type arguments []any

func (a *arguments) add(value any) string {
	*a = append(*a, value)
	return "$" + strconv.Itoa(len(*a))
}

// HasDeferrable reports whether any constraint in the database can be deferred.
func HasDeferrable(ctx context.Context, db postgres.DB) (has bool, err error) {
	err = db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_trigger WHERE tgdeferrable)`).Scan(&has)
	return has, err
}

// AddEvent puts an event that belongs to no run in the outbox.
func AddEvent(ctx context.Context, db postgres.DB, service string, event *wire.Event) error {
	payload, err := wire.Encode(event)
	if err != nil {
		return err
	}
	_, err = db.Exec(ctx, `INSERT INTO tasks.outbox (service, payload) VALUES ($1, $2)`, service, payload)
	return err
}

// Digest hashes the JSON of its parts, so that a key of any length fits an index.
func Digest(parts ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(parts) //nolint:errchkjson // Callers pass only what has been JSON before.
	return hex.EncodeToString(hash.Sum(nil))
}

// SchemaIsCurrent reports whether this login can use schema tasks, and whether that
// has the newest column that the queries here need.
func SchemaIsCurrent(ctx context.Context, db postgres.DB) (bool, error) {
	_, err := db.Exec(ctx, `SELECT worker_lock FROM tasks.runs LIMIT 0`)
	if postgres.HasState(err, "42", "3F") {
		return false, nil
	}
	return err == nil, err
}
