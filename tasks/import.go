package tasks

import (
	"context"
	"errors"
	"reflect"

	"github.com/taskcenter-go/taskcenter/internal/changes"
	"github.com/taskcenter-go/taskcenter/internal/seam"
)

// Import defines a task that reads a CSV or XLSX file into rows of type R,
// whose fields are tagged with their columns:
//
//	type Line struct {
//		Code   string           `col:"code,required" alias:"código,код"`
//		Amount *decimal.Decimal `col:"amount"` // nil for an empty cell
//	}
//
// Other tags are `col:",key"`, `col:",date"`, `col:",sensitive"`, `enum:"a,b"`,
// `maxlen:"40"`, `min:"0"`, `max:"99"` and `scale:"2"`; docs/files.md has them all.
//
// It has exactly one of the handlers Row, Batch and Group. A [Rejection] or a
// constraint violation (SQLSTATE class 22 or 23) rejects the row at fault and
// undoes its writes; to find that row, the library may call the handler again
// with fewer rows. See [Definition] for the first seven fields.
type Import[R, P any] struct {
	Name          string
	Title         Text
	Labels        map[string]Text
	Roles         []string
	UniqueKey     func(Actor, P) string
	Policy        Policy
	ApplyDefaults bool

	// Row handles one row.
	Row func(ctx context.Context, run *Run[P], tx *Tx, row R) error
	// Batch handles many rows at once, typically with [Tx.CopyFrom].
	Batch func(ctx context.Context, run *Run[P], tx *Tx, batch *Batch[R]) error
	// Group handles one whole group.
	Group func(ctx context.Context, run *Run[P], tx *Tx, group *Batch[R]) error
	// GroupBy names the columns whose equal values make adjacent rows a group,
	// which commits or is rejected whole. It goes with Group or Batch.
	GroupBy []string
	// Constraints words the rejection for a violated constraint, by its name.
	// Where a field is empty, the library's own code, column or message stays.
	Constraints map[string]Rejection
	// RejectOnRaise takes a trigger's plain RAISE EXCEPTION (SQLSTATE P0001) to be
	// about the row, which is rejected with that message. Without it, the task fails.
	RejectOnRaise bool

	// Before and After run around the rows, and are made of [Step] and [Loop]
	// calls as a process is. After can call [Tx.RejectRow].
	Before func(ctx context.Context, run *Run[P]) error
	After  func(ctx context.Context, run *Run[P]) error

	// Undo optionally reverses the changes that an import recorded with
	// [Tx.RecordChange]. It gets those of one transaction at a time, the latest first.
	// It should count "restored", "removed" and "kept", and record an [ActionKept]
	// for each record that it leaves because someone has changed it since.
	Undo func(ctx context.Context, run *Run[P], tx *Tx, changes []Change) error

	// WholeFile is for an import that takes its file as the complete list, such
	// as one whose After removes what the file lacks. A repair, a correction and
	// a rejected-rows file are then refused. Such an After should also heed
	// [Run.Rejected], since a rejected row is not a missing one.
	WholeFile bool
	// MaxErrors is the default of [FileOptions.MaxErrors]. Nil means no limit.
	MaxErrors *int64

	// Atomic runs the whole import in one transaction, which any rejection rolls
	// back. It cannot be paused, and starts over after a crash.
	Atomic bool
	// AllowDryRun lets users run the import atomically and roll it back. Set it
	// only where the handlers have no effect outside their transaction, or heed
	// [Run.DryRun].
	AllowDryRun bool
	// Parallel returns how many ranges of the file to work at once, each on its
	// own connection. Handlers then run concurrently, and rows of different
	// ranges commit in no fixed order. A dry run uses one range.
	Parallel func(P) int
}

// With makes the request to import a file; see also [Launch.Options].
func (d Import[R, P]) With(params P, file File) Launch {
	return Launch{inner: seam.Launch{Definition: d.Name, Params: params, FileName: file.Name, File: file.Body}}
}

// ForReal makes the request to import the file of a dry run, as that read it.
func (d Import[R, P]) ForReal(dryRunID string) Launch {
	return Launch{Link: &Link{TaskID: dryRunID, Kind: LinkForReal}, inner: seam.Launch{Definition: d.Name}}
}

// Repair makes the request to import what an ended import left unsaved: the rows
// that it rejected, and those that it never read.
func (d Import[R, P]) Repair(taskID string) Launch {
	return Launch{Link: &Link{TaskID: taskID, Kind: LinkRepair}, inner: seam.Launch{Definition: d.Name}}
}

// Undoing makes the request to undo an ended import.
func (d Import[R, P]) Undoing(taskID string) Launch {
	return Launch{Link: &Link{TaskID: taskID, Kind: LinkUndo}, inner: seam.Launch{Definition: d.Name}}
}

// Batch is the rows of one call to a handler, in file order. The handler may
// change them, but its methods count by the order in which they were given.
type Batch[R any] struct {
	Rows []R

	inner seam.Batch
}

// RowNumber returns the number that a spreadsheet shows for Rows[i].
func (b *Batch[R]) RowNumber(i int) int64 { return b.inner.Number(i) }

// Reject rejects Rows[i], and with it its group, whose writes are undone. In a
// Batch handler, call it instead of writing the row. The text of reason, ideally
// a [Rejection], is shown to the user. Where the database refused the row, give
// its error as the reason and return that error too.
func (b *Batch[R]) Reject(i int, reason error) { b.inner.Reject(i, reason) }

func (d Import[R, P]) check() error {
	handlers := 0
	for _, set := range [...]bool{d.Row != nil, d.Batch != nil, d.Group != nil} {
		if set {
			handlers++
		}
	}
	switch {
	case handlers != 1:
		return errors.New("set exactly one of Row, Batch and Group")
	case d.Group != nil && len(d.GroupBy) == 0:
		return errors.New("a Group handler needs GroupBy to name its columns")
	case d.Row != nil && len(d.GroupBy) > 0:
		return errors.New("GroupBy needs a Group or Batch handler, not Row")
	case d.MaxErrors != nil && *d.MaxErrors < 0:
		return errors.New("MaxErrors cannot be negative")
	case d.Atomic && d.Parallel != nil:
		return errors.New("an Atomic import has one transaction, so it cannot be Parallel")
	}
	return nil
}

func (d Import[R, P]) erase() (*seam.Definition, error) {
	erased := common[P]{d.Name, d.Title, d.Labels, d.Roles, d.UniqueKey, d.Policy, d.ApplyDefaults}.erase(d.bind)
	erased.Import = &seam.Import{
		RowType: reflect.TypeFor[R](), GroupBy: d.GroupBy, Batched: d.Batch != nil, Atomic: d.Atomic, AllowsDryRun: d.AllowDryRun,
		FinalSteps: d.After != nil, Constraints: d.Constraints, WholeFile: d.WholeFile, MaxErrors: d.MaxErrors, RejectOnRaise: d.RejectOnRaise,
		Undoable: d.Undo != nil,
	}
	return erased, d.check()
}

func (d Import[R, P]) bind(run *Run[P], handlers *seam.Handlers) {
	if d.Parallel != nil {
		handlers.Ranges = d.Parallel(run.Params)
	}
	if d.Before != nil {
		handlers.Before = func(ctx context.Context) error { return d.Before(ctx, run) }
	}
	if d.After != nil {
		handlers.After = func(ctx context.Context) error { return d.After(ctx, run) }
	}
	if d.Undo != nil {
		handlers.Undo = func(ctx context.Context, tx, _ any, entries []changes.Entry) error {
			recorded := make([]Change, len(entries))
			for i, entry := range entries {
				recorded[i] = changeOf(entry)
			}
			return d.Undo(ctx, run, seam.As[*Tx](tx), recorded)
		}
	}
	many := d.Batch
	if many == nil {
		many = d.Group
	}
	handlers.Apply = func(ctx context.Context, tx, erased any, from, to int, batch seam.Batch) error {
		rows := seam.As[[]R](erased)
		if d.Row != nil {
			return d.Row(ctx, run, seam.As[*Tx](tx), rows[from])
		}
		return many(ctx, run, seam.As[*Tx](tx), &Batch[R]{Rows: rows[from:to:to], inner: batch})
	}
}
