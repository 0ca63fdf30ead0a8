package engine_test

import (
	"context"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestAClaimFromTheDispatchersSnapshotSeesWhatCameAfterIt(t *testing.T) {
	var ran []string
	def := process{Name: "work", Run: func(_ context.Context, run *run) (any, error) {
		ran = append(ran, run.ID)
		return nil, nil
	}}
	r := rigOf(t, def)
	untouched, cancelled, withdrawn := r.queue(def.With(none)).ID, r.queue(def.With(none)).ID, r.queue(def.With(none)).ID
	messages, err := store.MarkDispatched(t.Context(), r.pool, []string{untouched, cancelled, withdrawn})
	r.must(err)
	r.Remember(messages)
	_, err = r.command(tasks.CommandCancel, cancelled)
	r.must(err)
	_, err = store.Withdraw(t.Context(), r.pool, []wire.Dispatch{messages[2].Dispatch}, 0)
	r.must(err)

	var completing []string
	for _, message := range append(messages, messages...) {
		r.want("it has a snapshot", message.Snapshot != nil, true)
		r.must(r.Execute(t.Context(), message.Dispatch, func() { completing = append(completing, message.TaskID) }))
	}
	r.want("the tasks that ran, and that freed their slot early", [][]string{ran, completing}, [][]string{{untouched}, {untouched}})
	r.want("outcomes", []string{outcome(r.get(untouched)), outcome(r.get(cancelled)), outcome(r.get(withdrawn))}, []string{"COMPLETED", "CANCELLED", "PENDING"})
}
