package resync

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/taskcenter-go/taskcenter/internal/wire"
)

// Outdated has a service send again the tasks that have lost an event, and counts
// them. A task is done with once its new event is in the owner's outbox.
func (r Resync) Outdated(ctx context.Context, service string) (corrected int, err error) {
	for {
		page, err := r.Store.Outdated(ctx, service, pageSize)
		if err != nil || len(page) == 0 {
			return corrected, err
		}
		unknown, err := r.compare(ctx, service, page, &Report{})
		if err != nil {
			return corrected, err
		}
		var wanted []string
		for _, task := range page {
			if !slices.Contains(unknown, task.TaskID) {
				wanted = append(wanted, task.TaskID)
			}
		}
		var reply wire.ResyncReply
		if len(wanted) > 0 {
			if reply, err = r.ask(ctx, service, wire.Resync{Restate: wanted, RestateAfter: idBefore(wanted[0])}); err != nil {
				return corrected, err
			}
		}
		cleared, err := r.Store.ClearOutdated(ctx, service, append(unknown, reply.Restated...))
		corrected += cleared
		if err != nil || cleared == 0 {
			return corrected, err
		}
	}
}

// idBefore returns the UUID that sorts just before id.
func idBefore(id string) string {
	before := uuid.MustParse(id) // it comes from a uuid column
	for i := len(before) - 1; i >= 0; i-- {
		if before[i]--; before[i] != 0xff {
			break
		}
	}
	return before.String()
}
