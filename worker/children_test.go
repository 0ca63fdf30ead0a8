package worker_test

import (
	"cmp"
	"context"
	"testing"

	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestAParentAndItsChildrenShareOneSlot(t *testing.T) {
	t.Parallel()
	const children = 5
	parent := process{Name: "parent", Run: func(ctx context.Context, run *run) (any, error) {
		err := tasks.Loop(ctx, run, "launch", func(ctx context.Context, tx *tasks.Tx, launched *int) (*int, error) {
			if launched = cmp.Or(launched, new(0)); *launched == children {
				return nil, nil
			}
			_, err := tx.LaunchChild(ctx, quick.With(tasks.None{}))
			return new(*launched + 1), err
		})
		if err != nil {
			return nil, err
		}
		ended, err := run.WaitForChildren(ctx, "launch")
		return len(ended), err
	}}
	r := newRig(t, tasks.Config{Concurrency: 1}, parent, quick)
	r.startWorker()
	id := r.launch(ana, parent)
	r.completes(ana, id)
	if seen, completed := string(r.get(id).Result), r.count(`tasks.runs WHERE status = 'COMPLETED'`); seen != "5" || completed != children+1 {
		t.Errorf("the parent saw %s children, and %d tasks completed", seen, completed)
	}
}
