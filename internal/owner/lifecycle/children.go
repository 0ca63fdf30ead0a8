package lifecycle

import (
	"errors"
	"log/slog"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// The limits of a tree of tasks.
const (
	MaxChildren = 10_000
	MaxLevels   = 5
)

// awaitChildren parks a process. It stays RUNNING, and store.WakeParents queues it again.
func (ed *Edit) awaitChildren(cause error) {
	awaiting, _ := errors.AsType[errs.AwaitingChildren](cause)
	if ed.Requeue(0); ed.Status == tasks.StatusRunning {
		ed.Place, ed.AwaitedStep = store.Park, awaiting.Step
	}
}

// FollowParent applies to a child the command that its parent has obeyed. It returns
// ErrNoChange if the child's state does not allow that.
func (ed *Edit) FollowParent(command wire.Command) error {
	switch {
	case command.Command == tasks.CommandPause && ed.Status == tasks.StatusPending && !ed.ParentPaused:
		ed.ParentPaused, ed.Place = true, store.Park
		ed.Log(slog.LevelInfo, waitsForPausedParent)
	case command.Command == tasks.CommandResume && ed.ParentPaused:
		ed.ParentPaused = false
		ed.requeueAtFront()
	case objection(ed.Run, command.Command) == nil:
		ed.Apply(command, nil)
	default:
		return ErrNoChange
	}
	return nil
}

// TooManyChildren returns the failure for one more child, or nil if it is within the limits.
func TooManyChildren(parent *store.Run, uncommitted int) *tasks.Failure {
	switch {
	case parent.Children+uncommitted >= MaxChildren:
		return &tasks.Failure{Code: "too_many_children", Message: tooManyChildren.With(MaxChildren)}
	case parent.Depth+1 >= MaxLevels:
		return &tasks.Failure{Code: "too_many_levels", Message: tooManyLevels.With(MaxLevels)}
	}
	return nil
}
