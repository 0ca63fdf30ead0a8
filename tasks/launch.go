package tasks

import "github.com/taskcenter-go/taskcenter/internal/seam"

// Launch is a request for a task, made by a definition's With method. Set its
// fields, then give it to a client or to [Tx.Launch].
type Launch struct {
	// Subject is what the task is about, such as "agenda:42", to find it by.
	Subject string
	// IdempotencyKey makes a repeat of this launch by the same actor return the
	// first task. A different launch under the same key is refused.
	IdempotencyKey string
	// Options applies to imports and exports.
	Options FileOptions
	// Link ties an import to an earlier one.
	Link *Link
	// SharedWith lists roles. Their members, in the actor's tenant and company, can
	// see the task in the center and download its result.
	SharedWith []string

	inner seam.Launch
}
