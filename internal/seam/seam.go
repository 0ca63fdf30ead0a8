// Package seam is the type-erased form of a definition. It lets package tasks
// hand its generic values to the engine without exporting any plumbing.
//
// Package tasks imports this one, so its types travel here as any.
package seam

import (
	"context"
	"database/sql"
	"encoding/json"
	"io"
	"log/slog"
	"reflect"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/changes"
)

// Package tasks sets these when it is initialised.
var (
	// Erase takes a tasks.Definition.
	Erase func(definition any) (*Definition, error)
	// Unpack takes a *tasks.Launch.
	Unpack func(launch any) *Launch
	// WrapTx returns a *tasks.Tx.
	WrapTx func(Tx) any
	// UnwrapTx takes a *tasks.Tx.
	UnwrapTx func(tx any) Tx
	// Unerase returns a tasks.Definition that erases to the given one.
	Unerase func(*Definition) any
)

// Text is a tasks.Text.
type Text = map[string]string

// FaultyDefinition is what a user reads where an owner misuses the library.
var FaultyDefinition = Text{
	"en": "This task cannot go on, because of a fault in its code. Tell the team that runs the service.",
	"es": "Esta tarea no puede continuar por un fallo en su código. Avise al equipo que mantiene el servicio.",
	"ru": "Задача не может продолжаться из-за ошибки в её коде. Сообщите команде, которая поддерживает сервис.",
}

// SnoozeError asks to run again later.
type SnoozeError struct {
	Delay time.Duration
	// Reason is a pointer, so that the error can be compared.
	Reason *Text
}

func (s SnoozeError) Error() string { return "snoozed for " + s.Delay.String() }

// Definition is what the three kinds have in common, and one of their parts.
type Definition struct {
	Name       string
	Title      Text
	Labels     map[string]Text
	Roles      []string
	Policy     any // a tasks.Policy
	ParamsType reflect.Type
	// ParamsSchema, where set, stands in for the schema of ParamsType.
	ParamsSchema json.RawMessage
	// TextColumns is the []sheet.Column of an import or export whose rows are sheet.TextRows.
	TextColumns any
	// ApplyDefaults fills absent parameters in from the schema.
	ApplyDefaults bool
	// Bind decodes and validates the parameters of a tasks.Task. A launch
	// passes no host, and calls no handler.
	Bind func(task any, host Run) (*Handlers, error)

	Import  *Import
	Export  *Export
	Process *Process
}

// Import is the shape of an import.
type Import struct {
	RowType reflect.Type
	GroupBy []string
	// Batched says that Apply takes many rows, rather than one row or group.
	Batched       bool
	Atomic        bool
	AllowsDryRun  bool
	FinalSteps    bool
	WholeFile     bool
	RejectOnRaise bool
	Undoable      bool
	MaxErrors     *int64
	Constraints   any // a map[string]tasks.Rejection
	// Suggest optionally returns, by column, the values to offer to the actor of a tasks.Task.
	Suggest func(ctx context.Context, tx, task any) (map[string][]string, error)
}

// Export is the shape of an export.
type Export struct {
	RowType    reflect.Type
	HasColumns bool
	// ConcurrentTotal lets Total run beside the other handlers.
	ConcurrentTotal bool
}

// Process is the shape of a process.
type Process struct{ Pausable, AtMostOnce, TenantReadsResult bool }

// Handlers are a definition's functions, bound to one task. Those that the
// definition leaves out are nil. Each tx is a *tasks.Tx.
type Handlers struct {
	UniqueKey string
	Ranges    int

	Before, After func(ctx context.Context) error
	// Apply hands rows[from:to] to the import's handler; rows is a []Row.
	Apply func(ctx context.Context, tx, rows any, from, to int, batch Batch) error
	// Undo reverses entries, the latest first, that the tasks.Task earlier recorded.
	Undo func(ctx context.Context, tx, earlier any, entries []changes.Entry) error

	Total   func(ctx context.Context, tx any) (int64, error)
	Columns func(ctx context.Context, tx any) (any, error) // a []tasks.Column
	// Page returns a []Row or a *sheet.TextPage, and the cursor of its last row.
	Page func(ctx context.Context, tx any, after json.RawMessage, limit int) (any, json.RawMessage, error)

	Run func(ctx context.Context) (any, error)
}

// Batch is the engine's side of a tasks.Batch.
type Batch interface {
	Number(i int) int64
	Reject(i int, reason error)
}

// StepFunc runs one transaction of a step. It gets the value that the last one
// stored, and returns the next and whether the step is over.
type StepFunc func(ctx context.Context, tx any, stored json.RawMessage) (next json.RawMessage, done bool, err error)

// Run is the engine's side of a tasks.Run.
type Run interface {
	Log(level slog.Level, message Text)
	// Warn puts a warning on the task, in place of an earlier one with its code.
	Warn(code string, message Text)
	Logger() *slog.Logger
	Rejected() int64
	Columns() []string
	// ReadFile passes over all of an import's file, whose rows are sheet.TextRows,
	// and decodes the columns at the given places. Where one cannot be read, row is nil.
	ReadFile(places []int, visit func(number int64, row []string) error) error
	// Partial reports whether an import's file may hold only some of the original's rows.
	Partial() bool
	SetStage(stage Text)
	SetProgress(done, total int64)
	Token(ctx context.Context, audience string) (string, error)
	Step(ctx context.Context, name string, step StepFunc) (json.RawMessage, error)
	ForbidCancel(ctx context.Context) error
	WriteResultFile(ctx context.Context, name string, write func(io.Writer) error) error
	WaitForChildren(ctx context.Context, step string) (any, error) // a []tasks.Task
	OpenChildResult(ctx context.Context, childID string) (io.ReadCloser, error)
}

// Tx is the engine's side of a tasks.Tx.
type Tx interface {
	// Conn also notes that the handler used the database.
	Conn() *pgx.Conn
	CopyFrom(ctx context.Context, table pgx.Identifier, columns []string, rows pgx.CopyFromSource) (int64, error)
	SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults
	SQL(ctx context.Context) (*sql.Tx, error)
	Count(name string, n int64)
	AfterCommit(callback func(context.Context))
	Launch(ctx context.Context, launch any) (string, error)
	LaunchChild(ctx context.Context, launch any) (string, error)
	Row() int64
	RejectRow(row int64, reason error)
	// RecordChange marks the entry's sensitive columns. RecordChanges takes entries that are encoded already.
	RecordChange(entry *changes.Entry)
	RecordChanges(block []byte)
}

// Launch is the unexported part of a tasks.Launch.
type Launch struct {
	Definition string
	Params     any
	FileName   string
	File       io.Reader
}

// As gives an erased value its type back. A wrong type is a bug in the library.
func As[T any](erased any) T {
	return erased.(T)
}
