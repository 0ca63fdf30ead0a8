package engine_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const exportedRows = 20

// smallSegments makes each page a segment.
var smallSegments = tasks.Config{BatchRows: 2, BatchTime: 1}

// numbersExport exports the numbers up to exportedRows, and calls onPage before each page.
func numbersExport(onPage func(ctx context.Context, tx *tasks.Tx, after int) error) tasks.Export[number, tasks.None, int] {
	return tasks.Export[number, tasks.None, int]{
		Name: "numbers", Cursor: countTo.Cursor,
		Page: func(ctx context.Context, _ *run, tx *tasks.Tx, after *int, limit int) (rows []number, err error) {
			if after == nil {
				after = new(0)
			}
			for n := *after + 1; n <= exportedRows && len(rows) < limit; n++ {
				rows = append(rows, number{n})
			}
			return rows, onPage(ctx, tx, *after)
		},
	}
}

func anyPage(context.Context, *tasks.Tx, int) error { return nil }

func (r *rig) wantNumbers(task tasks.Task) {
	r.t.Helper()
	want, err := io.ReadAll(upTo(exportedRows).Body)
	r.must(err)
	r.want("the outcome", fmt.Sprint(outcome(task), " ", task.Progress.Succeeded), fmt.Sprint("COMPLETED ", exportedRows))
	r.want("the file", strings.ReplaceAll(r.result(task.ID), "\r", ""), string(want))
}

// slowNumber is written only once the next page has been fetched.
type slowNumber struct {
	n       int
	fetched <-chan struct{}
}

func (s slowNumber) MarshalText() ([]byte, error) {
	<-s.fetched
	return fmt.Append(nil, s.n), nil
}

func TestAPageMayReuseItsSlice(t *testing.T) {
	type row struct {
		N slowNumber `col:"n"`
	}
	page, fetched := make([]row, 2), make(chan struct{})
	def := tasks.Export[row, tasks.None, int]{
		Name: "reused", Cursor: func(r row) int { return r.N.n },
		Page: func(_ context.Context, _ *run, _ *tasks.Tx, after *int, _ int) ([]row, error) {
			switch {
			case after == nil:
				page[0].N, page[1].N = slowNumber{1, fetched}, slowNumber{2, fetched}
			case *after == 2:
				page[0].N, page[1].N = slowNumber{3, fetched}, slowNumber{4, fetched}
				close(fetched)
			default:
				return nil, nil
			}
			return page, nil
		},
	}
	r := newRig(t, tasks.Config{BatchTime: 1 << 50}, tasks.Service{Definitions: []tasks.Definition{def}})
	r.want("the file", r.result(r.run(def.With(none)).ID), "n\r\n1\r\n2\r\n3\r\n4\r\n")
}

func TestASegmentThatFailsToCommitTakesTheNextWithIt(t *testing.T) {
	// A deadlock repeats the transaction, and another error the attempt.
	for _, state := range []string{"40P01", "P0001"} {
		t.Run(state, func(t *testing.T) {
			def := numbersExport(anyPage)
			r := newRig(t, smallSegments, tasks.Service{Definitions: []tasks.Definition{def}})
			r.exec(`CREATE SEQUENCE commits;
				CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
					IF nextval('commits') IN (1, 4) THEN RAISE SQLSTATE '` + state + `'; END IF; RETURN NULL; END $$;
				CREATE CONSTRAINT TRIGGER refuse AFTER INSERT ON tasks.batches FOR EACH ROW EXECUTE FUNCTION refuse()`)
			r.wantNumbers(r.run(def.With(none)))
		})
	}
}

func TestAPageThatAsksForMoreThanRowsCommitsBeforeTheNext(t *testing.T) {
	var pages, committed int
	def := numbersExport(func(_ context.Context, tx *tasks.Tx, _ int) error {
		if pages++; pages != committed+1 {
			return tasks.Fail("A page ran beside the commit of the one before it.")
		}
		tx.AfterCommit(func(context.Context) { committed++ })
		return nil
	})
	r := newRig(t, smallSegments, tasks.Service{Definitions: []tasks.Definition{def}})
	r.wantNumbers(r.run(def.With(none)))
}

func TestAnUninterruptedExportDoesNotReadItsSegments(t *testing.T) {
	g := newGate()
	def := numbersExport(func(_ context.Context, _ *tasks.Tx, after int) error {
		if after == exportedRows {
			g.pass()
		}
		return nil
	})
	r := newRig(t, smallSegments, tasks.Service{Definitions: []tasks.Definition{def}})
	id := r.queue(def.With(none)).ID
	ended := r.start(id)
	receive(t, g.reached)
	r.until(id, func(task tasks.Task) bool { return task.Progress.Succeeded == exportedRows })
	// Should its worker be killed, the draft goes with the other working files.
	testenv.Eventually(t, "the draft", func() bool {
		return slices.ContainsFunc(r.files(), func(key string) bool { return strings.HasSuffix(key, "/work/1-draft") })
	})
	for _, key := range r.files() {
		if strings.Contains(path.Base(key), "segment") {
			r.must(r.blobs().Delete(t.Context(), key))
		}
	}
	close(g.open)
	r.wantNumbers(receive(t, ended))
}

func TestTotalRunsBesidePageOnlyWhereItMay(t *testing.T) {
	for _, concurrent := range []bool{false, true} {
		t.Run(fmt.Sprint(concurrent), func(t *testing.T) {
			var counted atomic.Bool
			paged := make(chan struct{})
			def := numbersExport(func(_ context.Context, _ *tasks.Tx, after int) error {
				if after > 0 {
					return tasks.Snooze(0)
				}
				if counted.Load() == concurrent {
					return tasks.Fail("Total and Page ran in the wrong order.")
				}
				close(paged)
				return nil
			})
			def.ConcurrentTotal = concurrent
			def.Total = func(ctx context.Context, _ *run, _ *tasks.Tx) (int64, error) {
				if concurrent {
					select {
					case <-paged:
					case <-ctx.Done():
					}
				}
				counted.Store(true)
				return exportedRows, nil
			}
			r := newRig(t, smallSegments, tasks.Service{Definitions: []tasks.Definition{def}})
			task := r.once(r.queue(def.With(none)).ID)
			r.want("after the first checkpoint", fmt.Sprintln(outcome(task), task.Progress.Succeeded, task.Progress.Total), "RUNNING 2 20\n")
		})
	}
}

func TestAConcurrentTotalThatFailsIsAskedAgainEvenWithOneConnection(t *testing.T) {
	var calls atomic.Int32
	def := numbersExport(anyPage)
	def.ConcurrentTotal = true
	def.Total = func(context.Context, *run, *tasks.Tx) (int64, error) {
		if calls.Add(1) == 1 {
			return 0, errors.New("not now")
		}
		return exportedRows, nil
	}
	config := smallSegments
	config.ConfigurePool = func(pool *pgxpool.Config) { pool.MaxConns = 1 }
	r := newRig(t, config, tasks.Service{Definitions: []tasks.Definition{def}})
	r.wantNumbers(r.once(r.queue(def.With(none)).ID))
	r.want("calls of Total", calls.Load(), int32(2))
}
