package tasks

import (
	"context"
	"io"

	"github.com/taskcenter-go/taskcenter/internal/seam"
)

// LaunchChild queues a child task of a process, for the same actor, if and when the
// transaction commits. Call it in a [Step] or a [Loop], which makes the launch happen
// once, and then call [Run.WaitForChildren] with that step's name.
//
// Pause, resume, cancel and retry of the process reach its children, and they are
// shared as it is. A process can have 10,000 children, and a tree five levels.
func (t *Tx) LaunchChild(ctx context.Context, launch Launch) (id string, err error) {
	return t.inner.LaunchChild(ctx, launch)
}

// WaitForChildren returns the children that the named step launched, in that order,
// once all of them have ended. A child that failed or was cancelled is no error here:
// the process decides what that means.
//
// Until then it returns an error, which the handler must return. The process then
// gives up its slot, and is run again from the top when the last child ends.
func (r *Run[P]) WaitForChildren(ctx context.Context, step string) ([]Task, error) {
	children, err := r.host.WaitForChildren(ctx, step)
	if err != nil {
		return nil, err
	}
	return seam.As[[]Task](children), nil
}

// OpenChildResult opens the file that a child's ResultFile describes.
func (r *Run[P]) OpenChildResult(ctx context.Context, childID string) (io.ReadCloser, error) {
	return r.host.OpenChildResult(ctx, childID)
}
