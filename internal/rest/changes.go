package rest

import (
	"context"
	"iter"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/taskcenter-go/taskcenter/tasks"
)

type Change struct {
	received

	Row    *int64                       `json:"row"`
	Action tasks.Action                 `json:"action"`
	Key    map[string]string            `json:"key"`
	Fields map[string]tasks.FieldChange `json:"fields"`
	Reason string                       `json:"reason,omitempty"`
}

// KeyText is the key's values, by the names of their columns.
func (c *Change) KeyText() string {
	var values []string
	for _, name := range slices.Sorted(maps.Keys(c.Key)) {
		values = append(values, c.Key[name])
	}
	return strings.Join(values, ", ")
}

type ChangeSummary struct {
	Actions map[tasks.Action]int64 `json:"actions"`
	Columns map[string]int64       `json:"columns"`
}

// Changes lists the first changes of a task, of one action or of all.
func (c *Client) Changes(ctx context.Context, id string, action tasks.Action) iter.Seq2[Change, error] {
	return pages[Change](ctx, c, route("tasks", id, "changes"), url.Values{"action": {string(action)}})
}

// ChangesFile downloads all the changes of a task.
func (c *Client) ChangesFile(ctx context.Context, id string, format tasks.Format) (*File, error) {
	return c.download(ctx, route("tasks", id, "changes", "file"), url.Values{"format": {string(format)}})
}
