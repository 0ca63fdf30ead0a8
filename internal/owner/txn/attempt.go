package txn

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/files"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/registry"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// maxValueBytes bounds a result, a step's value and a cursor.
const maxValueBytes = 64 << 10

// Attempt is one worker's hold on a task, as an import or an export sees it.
type Attempt interface {
	// Run and Checkpoint return the task as last saved, which must not be changed.
	Run() *store.Run
	Checkpoint() store.Checkpoint

	// Transact runs work in a transaction, and commits it with the Advance that it returns.
	Transact(ctx context.Context, work Work) error
	// Read runs the owner's code in a transaction that is rolled back.
	Read(ctx context.Context, read func(*Tx) error) error
	// Save commits an Advance in a separate transaction, with none of the owner's code.
	Save(ctx context.Context, advance Advance) error
	// Atomically makes the Transact calls within work share one transaction. It then
	// commits that, or for a dry run rolls it back, and saves last.
	Atomically(ctx context.Context, work func() error, last Advance) error
	// WithSteps calls a handler that may use tasks.Step. Its steps may reject rows only
	// if checkRejected is set, which is then called before each of them.
	WithSteps(handler, checkRejected func() error) error

	// Stopping ends when the task should stop at its next checkpoint. StopSoon ends it.
	Stopping() context.Context
	StopSoon(cause error)
	// Yield returns the reason, if any, for the task to give up its slot at this checkpoint.
	Yield() error

	Log(level slog.Level, message seam.Text)
	// ShowStage sets one of the library's own stages, which stay out of the log.
	ShowStage(stage tasks.Text)
}

// Job is all that an import or an export needs in order to run.
type Job struct {
	Attempt
	Task     tasks.Task
	Epoch    int64
	Def      *registry.Definition
	Handlers *seam.Handlers
	Config   *tasks.Config
	Files    files.Store
	Memory   *Memory
	// DB is for reading schema tasks outside a transaction.
	DB postgres.DB
}

// UntilStopped runs work that a pause or a shutdown can cut short at no loss.
func (j Job) UntilStopped(work func(context.Context) error) error {
	err := work(j.Stopping())
	if stopped := context.Cause(j.Stopping()); err != nil && stopped != nil {
		return stopped
	}
	return err
}

// Work is the owner's part of one transaction.
type Work func(context.Context, *Tx) (Advance, error)

// Advance is what one transaction adds to its task.
type Advance struct {
	// Move updates the checkpoint, and whatever else of the run goes with it.
	Move func(*store.Checkpoint, *lifecycle.Edit)
	// Steps, in place of Move, stores the values of steps.
	Steps    map[string]store.Step
	Rejected []tasks.RowError
	Batch    *wire.Batch
	// DeleteRows drops the rejected rows and batches so far.
	DeleteRows bool
	// Provisional marks work that a crash would undo, which does not count as progress.
	Provisional bool
}

// NewBatch describes a batch that ends now.
func NewBatch(began time.Time, firstRow, lastRow, succeeded, rejected int64) *wire.Batch {
	return &wire.Batch{
		FirstRow: firstRow, LastRow: lastRow, Succeeded: succeeded, Rejected: rejected,
		Millis: time.Since(began).Milliseconds(), At: time.Now().UTC(),
	}
}

// CheckValueSize fails a task whose result, step value or cursor is too large to store.
func CheckValueSize(what string, value json.RawMessage) error {
	if len(value) > maxValueBytes {
		return errs.Misuse("value_too_large", fmt.Errorf("%s takes %d bytes of JSON, and the limit is %d", what, len(value), maxValueBytes))
	}
	return nil
}
