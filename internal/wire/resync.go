package wire

// Resync is one step of a resync. The center first sends, in pages, the tasks
// that it knows, and then has the owner restate all of its own, in pages too.
// Either step is safe to repeat.
type Resync struct {
	ReplyID string `json:"reply_id"`
	// Known gives, by task, the number of the last event that the center has. The
	// owner's numbers jump past it.
	Known map[string]int64 `json:"known,omitempty"`
	// RestateAfter asks, where Known is empty, for a whole event about each of the
	// next tasks after this id.
	RestateAfter string `json:"restate_after,omitempty"`
	// Restate narrows that to these tasks. A worker that predates the field
	// restates the whole page, so RestateAfter is set to just before the first.
	Restate []string `json:"restate,omitempty"`
}

// ResyncReply answers a Resync.
type ResyncReply struct {
	Versioned
	// Unknown lists those of Known that the owner does not have.
	Unknown []string `json:"unknown,omitempty"`
	// Restated lists the tasks of the page, in order. None means the end.
	Restated []string `json:"restated,omitempty"`
}

// ResyncGap is how far numbers jump. It also clears the events from before the
// restore that are still on their way.
const ResyncGap = 1 << 20
