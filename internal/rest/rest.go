// Package rest has the types of the center's REST API, and a client for the
// command line, tests and benchmarks. The server encodes the same types. Their
// fields are described in api/openapi.yaml.
package rest

import "encoding/json"

// List is a list that is sent whole.
type List[T any] struct {
	Items []T `json:"items"`
}

// Page is one page of a longer list. NextCursor is nil on the last.
type Page[T any] struct {
	Items      []T     `json:"items"`
	NextCursor *string `json:"next_cursor"`
}

// Problem is the error of a request that the center answered with 4xx or 5xx.
type Problem struct {
	Type        string `json:"type,omitempty"`
	Title       string `json:"title,omitempty"`
	Status      int    `json:"status"`
	Detail      string `json:"detail"`
	Code        string `json:"code,omitempty"`
	RequestID   string `json:"request_id,omitempty"`
	OtherTaskID string `json:"other_task_id,omitempty"`
}

func (p *Problem) Error() string { return p.Detail }

// received keeps the JSON that the client decoded a value from.
type received struct{ raw json.RawMessage }

func (r *received) keep(raw json.RawMessage) { r.raw = raw }

func (r received) original() json.RawMessage { return r.raw }

// AsReceived returns the JSON that the center sent for a value, which includes
// the fields that a newer center added. Any other value is returned as it is.
func AsReceived(value any) any {
	if kept, ok := value.(interface{ original() json.RawMessage }); ok && kept.original() != nil {
		return kept.original()
	}
	return value
}
