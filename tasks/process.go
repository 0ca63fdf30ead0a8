package tasks

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"

	"github.com/taskcenter-go/taskcenter/internal/seam"
)

// Process defines a task with no file to read. See [Definition] for the first
// seven fields.
type Process[P any] struct {
	Name          string
	Title         Text
	Labels        map[string]Text
	Roles         []string
	UniqueKey     func(Actor, P) string
	Policy        Policy
	ApplyDefaults bool

	// Run does the work, and returns the task's result, which is stored as JSON
	// of at most 64 KiB. After an interruption it is called again from the top,
	// so what it does outside [Step] and [Loop] must be safe to repeat.
	Run func(ctx context.Context, run *Run[P]) (any, error)
	// Pausable offers pause, which takes effect between transactions of its steps.
	Pausable bool
	// AtMostOnce is for work that must not be repeated, such as a script. Any
	// error fails it, and an interruption fails it with code "outcome_unknown";
	// only a person's retry, or its own [Snooze], runs it again.
	AtMostOnce bool
	// TenantReadsResult lets anyone in the tenant who has the task's id read its
	// result, if the center runs with TASKS_SOFT_OWNERSHIP.
	TenantReadsResult bool
}

// With makes the request to run the process.
func (d Process[P]) With(params P) Launch {
	return Launch{inner: seam.Launch{Definition: d.Name, Params: params}}
}

func (d Process[P]) erase() (*seam.Definition, error) {
	erased := common[P]{d.Name, d.Title, d.Labels, d.Roles, d.UniqueKey, d.Policy, d.ApplyDefaults}.erase(func(run *Run[P], handlers *seam.Handlers) {
		handlers.Run = func(ctx context.Context) (any, error) { return d.Run(ctx, run) }
	})
	erased.Process = &seam.Process{Pausable: d.Pausable, AtMostOnce: d.AtMostOnce, TenantReadsResult: d.TenantReadsResult}
	switch {
	case d.Run == nil:
		return erased, errors.New("set Run")
	case d.Pausable && d.AtMostOnce:
		return erased, errors.New("resuming calls Run again, so an AtMostOnce process cannot be Pausable")
	}
	return erased, nil
}

// Step runs do in a transaction that also stores its value under name. When the
// task resumes, a finished step is skipped and that value is returned.
//
// A name is used once in a task. Return Step's error, since it is also how a
// pause or a stopping worker reaches the handler.
func Step[T, P any](ctx context.Context, run *Run[P], name string, do func(ctx context.Context, tx *Tx) (T, error)) (T, error) {
	var zero T
	if t := reflect.TypeFor[T](); t.Kind() != reflect.Interface {
		if err := survivesJSON("the value of step "+name, t); err != nil {
			return zero, fault("not_json", err)
		}
	}
	stored, err := run.host.Step(ctx, name, func(ctx context.Context, tx any, _ json.RawMessage) (json.RawMessage, bool, error) {
		value, err := do(ctx, seam.As[*Tx](tx))
		if err != nil {
			return nil, false, err
		}
		encoded, err := encodeCursor(value, nil)
		return encoded, true, err
	})
	if err != nil {
		return zero, err
	}
	// Decoded on the first pass too, so that a resumed run sees the same value.
	value, err := decodeCursor[T](stored)
	if value == nil {
		return zero, err
	}
	return *value, nil
}

// Loop is a [Step] of many transactions. Each call of do gets the cursor that
// the last one returned, nil at first, and commits with the next. Returning a
// nil cursor ends the loop; one that does not advance fails the task.
func Loop[C, P any](ctx context.Context, run *Run[P], name string, do func(ctx context.Context, tx *Tx, after *C) (next *C, err error)) error {
	if err := survivesJSON("the cursor of loop "+name, reflect.TypeFor[C]()); err != nil {
		return fault("not_json", err)
	}
	_, err := run.host.Step(ctx, name, func(ctx context.Context, tx any, stored json.RawMessage) (json.RawMessage, bool, error) {
		after, err := decodeCursor[C](stored)
		if err != nil {
			return nil, false, err
		}
		next, err := do(ctx, seam.As[*Tx](tx), after)
		if err != nil || next == nil {
			return nil, true, err
		}
		encoded, err := encodeCursor(next, stored)
		return encoded, false, err
	})
	return err
}
