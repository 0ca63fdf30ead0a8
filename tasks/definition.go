package tasks

import (
	"errors"
	"reflect"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/seam"
)

// Definition is an [Import], an [Export] or a [Process], or a [Table], which
// stands for an import and an export.
//
// The first three have these fields:
//   - Name: lower-case letters, digits, '.', '_' and '-'; unique in its service.
//   - Title: what users see. It defaults to Name.
//   - Labels: translations of columns ("code"), parameters ("mode"), their
//     values ("mode.upsert") and named counts. A column's label is its header
//     in exports and templates, and matches as a header in imports.
//   - Roles: who may launch it through the center. With none, only owner code can.
//   - UniqueKey: where it returns a key, only one unfinished task of the
//     tenant may hold that key, across the service's definitions.
//   - Policy: limits that differ from the [Config].
//   - ApplyDefaults: a launch that leaves a parameter out gets the default of
//     its jsonschema tag. Without it, a default is only shown in forms, and
//     the handler gets Go's zero value.
//
// Their parameter type P is a struct. Its json and jsonschema tags make the
// schema that launches are checked against and that forms are built from. If P
// has a method Validate() error, an error from it refuses the launch.
type Definition interface {
	erase() (*seam.Definition, error)
}

// None is the parameter type of a definition that has no parameters.
type None = struct{}

// Policy sets a definition's limits. A zero field takes the [Config]'s value,
// or means no cap.
type Policy struct {
	// Timeout bounds the time that workers hold the task. A retry starts it afresh.
	Timeout time.Duration
	// Attempts is how often the task may fail in a row, with no checkpoint
	// between, before it is FAILED.
	Attempts int
	// Retention is how long after its end the task can be retried and its
	// files downloaded.
	Retention time.Duration
	// MaxRunning caps how many of these tasks run at once on all workers, and
	// MaxRunningPerTenant how many of one tenant's.
	MaxRunning          int
	MaxRunningPerTenant int
}

func init() {
	seam.Erase = func(definition any) (*seam.Definition, error) {
		typed, ok := definition.(Definition)
		if !ok {
			return nil, errors.New("a definition is nil")
		}
		return typed.erase()
	}
	seam.Unpack = func(launch any) *seam.Launch { return &seam.As[*Launch](launch).inner }
	seam.WrapTx = func(tx seam.Tx) any { return &Tx{inner: tx} }
	seam.UnwrapTx = func(tx any) seam.Tx { return seam.As[*Tx](tx).inner }
	seam.Unerase = func(definition *seam.Definition) any { return unerased{definition} }
}

// unerased is a definition that the library itself has made.
type unerased struct{ definition *seam.Definition }

func (u unerased) erase() (*seam.Definition, error) { return u.definition, nil } //nolint:unparam // It implements Definition.

// common holds the fields that the three kinds share.
type common[P any] struct {
	name      string
	title     Text
	labels    map[string]Text
	roles     []string
	uniqueKey func(Actor, P) string
	policy    Policy
	defaults  bool
}

func (c common[P]) erase(bind func(*Run[P], *seam.Handlers)) *seam.Definition {
	labels := make(map[string]seam.Text, len(c.labels))
	for key, label := range c.labels {
		labels[key] = label
	}
	return &seam.Definition{
		Name: c.name, Title: c.title, Labels: labels, Roles: c.roles, Policy: c.policy, ParamsType: reflect.TypeFor[P](),
		ApplyDefaults: c.defaults,
		Bind: func(erased any, host seam.Run) (*seam.Handlers, error) {
			task := seam.As[Task](erased)
			run := &Run[P]{ID: task.ID, Actor: task.Actor, Subject: task.Subject, DryRun: task.Options.DryRun, host: host}
			run.ScheduleID, run.ScheduledFor = task.ScheduleID, task.ScheduledFor
			if task.Link != nil {
				run.Link = task.Link.Kind
			}
			if err := task.DecodeParams(&run.Params); err != nil {
				return nil, err
			}
			// Only a launch validates: what was valid then stays valid on resume.
			if validator, ok := any(&run.Params).(interface{ Validate() error }); ok && host == nil {
				if err := validator.Validate(); err != nil {
					return nil, err
				}
			}
			handlers := &seam.Handlers{Ranges: 1}
			if c.uniqueKey != nil {
				handlers.UniqueKey = c.uniqueKey(run.Actor, run.Params)
			}
			bind(run, handlers)
			return handlers, nil
		},
	}
}
