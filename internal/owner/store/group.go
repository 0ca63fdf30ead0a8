package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Group is a RowQuerier whose concurrent statements share one round trip and one
// commit. Statements are batched with no added delay: a batch is whatever
// arrived while the one before it was under way.
type Group struct {
	pool    *pgxpool.Pool
	timeout time.Duration
	// turn is held by the caller that sends for all.
	turn chan struct{}
	// merged caches the merged form of statements, for the holder of the turn.
	merged map[writing]string

	mu      sync.Mutex
	waiting []*member
}

// NewGroup gives each round trip the timeout.
func NewGroup(pool *pgxpool.Pool, timeout time.Duration) *Group {
	return &Group{pool: pool, timeout: timeout, turn: make(chan struct{}, 1), merged: map[writing]string{}}
}

type member struct {
	sql        string
	args, dest []any
	err        error
	// writing is set if sql is its single form, and then written is its one destination.
	writing writing
	written bool
	// undone is set if the batch was rolled back, whichever statement failed.
	undone bool
	done   chan struct{}
}

type rowFunc func(dest ...any) error

func (scan rowFunc) Scan(dest ...any) error { return scan(dest...) }

// QueryRow runs the statement when its row is scanned.
func (g *Group) QueryRow(ctx context.Context, query string, args ...any) pgx.Row {
	return rowFunc(func(dest ...any) error { return g.run(ctx, &member{sql: query, args: args, dest: dest}) })
}

// write reports whether the statement wrote its row.
func (g *Group) write(ctx context.Context, w writing, args []any) (bool, error) {
	m := &member{sql: w.single(), args: args, writing: w}
	m.dest = []any{&m.written}
	err := g.run(ctx, m)
	return m.written, err
}

func (g *Group) run(ctx context.Context, m *member) error {
	m.done = make(chan struct{})
	if err := g.join(ctx, m); err != nil {
		return err
	}
	if m.undone {
		return g.pool.QueryRow(ctx, m.sql, m.args...).Scan(m.dest...)
	}
	return m.err
}

// join returns once m has been sent and answered, or ctx has ended before that.
func (g *Group) join(ctx context.Context, m *member) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	g.mu.Lock()
	g.waiting = append(g.waiting, m)
	g.mu.Unlock()
	select {
	case <-m.done:
	case g.turn <- struct{}{}:
		g.send(ctx, g.take(func(*member) bool { return true }))
		<-g.turn
	case <-ctx.Done():
		if len(g.take(func(other *member) bool { return other == m })) > 0 {
			return ctx.Err()
		}
	}
	<-m.done
	return nil
}

func (g *Group) take(wanted func(*member) bool) (taken []*member) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiting = slices.DeleteFunc(g.waiting, func(m *member) bool {
		if wanted(m) {
			taken = append(taken, m)
		}
		return wanted(m)
	})
	return taken
}

func (g *Group) send(ctx context.Context, members []*member) {
	if len(members) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), g.timeout)
	defer cancel()
	var batch pgx.Batch
	// A member that meets a locked row has to wait for it alone. And a plan made while
	// the table was small would scan it, where each row is to be found by its key.
	batch.Queue(`SELECT set_config('lock_timeout', '50ms', true), set_config('enable_seqscan', 'off', true),
		set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true)`)
	for _, alike := range g.sortAlike(members) {
		if len(alike) == 1 {
			queueSingle(&batch, alike[0])
		} else {
			queueMerged(&batch, g.merged[alike[0].writing], alike)
		}
	}
	err := g.pool.SendBatch(ctx, &batch).Close()
	for _, m := range members {
		if err != nil {
			m.err, m.undone = err, wroteNothing(err)
		}
		close(m.done)
	}
}

// sortAlike puts members that can share a statement together. Those never write the same row.
func (g *Group) sortAlike(members []*member) (sets [][]*member) {
	open, rows := map[writing]int{}, map[any]bool{}
	for _, m := range members {
		if m.writing != (writing{}) && !rows[m.args[0]] && g.canMerge(m) {
			rows[m.args[0]] = true
			if i, found := open[m.writing]; found {
				sets[i] = append(sets[i], m)
				continue
			}
			open[m.writing] = len(sets)
		}
		sets = append(sets, []*member{m})
	}
	return sets
}

func (g *Group) canMerge(m *member) bool {
	if _, known := g.merged[m.writing]; !known {
		g.merged[m.writing] = m.writing.merged(m.args)
	}
	return g.merged[m.writing] != ""
}

func queueSingle(batch *pgx.Batch, m *member) {
	batch.Queue(m.sql, m.args...).QueryRow(func(row pgx.Row) error {
		if m.err = row.Scan(m.dest...); errors.Is(m.err, sql.ErrNoRows) {
			return nil
		}
		return m.err
	})
}

func queueMerged(batch *pgx.Batch, query string, members []*member) {
	batch.Queue(query, transpose(members)...).QueryRow(func(row pgx.Row) error {
		var places []int64
		err := row.Scan(&places)
		for _, place := range places {
			members[place-1].written = true
		}
		return err
	})
}

// wroteNothing tells a batch that was refused from one whose outcome is in doubt.
func wroteNothing(err error) bool {
	_, unsent := errors.AsType[pgx.ErrPreprocessingBatch](err)
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	return unsent || (refused && refusal.SeverityUnlocalized == "ERROR")
}
