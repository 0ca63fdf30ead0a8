package engine_test

import (
	"context"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestAStepOfTheWallClockChangesNoLease(t *testing.T) {
	const lease, step = time.Hour, 24 * time.Hour
	g := newGate()
	def := process{Name: "work", Run: func(ctx context.Context, run *run) (any, error) {
		g.pass()
		err := run.ForbidCancel(ctx)
		g.reached <- struct{}{}
		<-ctx.Done()
		return nil, err
	}}
	r := newRig(t, tasks.Config{Lease: lease, DrainTimeout: time.Millisecond}, tasks.Service{Definitions: []tasks.Definition{def}})
	renews := func(passed, step time.Duration) bool {
		const until = `SELECT lease_until FROM tasks.runs`
		before := r.list(until)
		r.must(r.RenewLeasesAfter(t.Context(), t, passed, step))
		return r.list(until) != before
	}
	check := func(since string) {
		r.want("renewed early by a step forward, "+since, renews(0, step), false)
		r.want("stopped by a step forward, "+since, r.Stopped(), nil)
		r.want("renewed when due after a step back, "+since, renews(lease/2, -2*step), true)
	}
	ended := r.start(r.queue(def.With(none)).ID)
	receive(t, g.reached)
	check("since the claim")
	check("since a renewal")
	close(g.open)
	receive(t, g.reached)
	check("since a save")

	// A lease that has really run out stops its task, whatever the wall clock says.
	r.must(r.RenewLeasesAfter(t.Context(), t, 2*lease, -step))
	receive(t, ended)
}
