package store

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// errorBatch is a row of tasks.row_error_batches. A bad file gives the same few
// reasons again and again, so each is stored once.
type errorBatch struct {
	RowNos    []int64
	Cells     []string
	ReasonNos []int32
	Reasons   []string
}

// reason is a [tasks.RowError] without what differs from row to row.
type reason struct {
	Column      string     `json:"column,omitempty"`
	Code        string     `json:"code"`
	Message     tasks.Text `json:"message"`
	Suggestions []string   `json:"suggestions,omitempty"`
}

func newErrorBatch(rejected []tasks.RowError) (b errorBatch, err error) {
	type key struct{ column, code, english string }
	type numbered struct {
		*tasks.RowError
		number int32
	}
	seen := map[key]numbered{}
	add := func(row int64, e *tasks.RowError) {
		k := key{e.Column, e.Code, e.Message["en"]}
		same, found := seen[k]
		if !found || !maps.Equal(same.Message, e.Message) || !slices.Equal(same.Suggestions, e.Suggestions) {
			document, marshalErr := json.Marshal(reason{e.Column, e.Code, e.Message, e.Suggestions})
			if marshalErr != nil {
				err = marshalErr
			}
			b.Reasons = append(b.Reasons, string(document))
			same = numbered{e, int32(len(b.Reasons))}
			seen[k] = same
		}
		b.RowNos, b.Cells, b.ReasonNos = append(b.RowNos, row), append(b.Cells, e.Value), append(b.ReasonNos, same.number)
	}
	for i := range rejected {
		add(rejected[i].Row, &rejected[i])
		for other := range rejected[i].Also {
			add(0, &rejected[i].Also[other])
		}
	}
	return b, err
}

// appendTo adds the batch's rows to a list. Those with one reason share its message.
func (b *errorBatch) appendTo(rejected []tasks.RowError) ([]tasks.RowError, error) {
	reasons := make([]reason, len(b.Reasons))
	for i, document := range b.Reasons {
		if err := json.Unmarshal([]byte(document), &reasons[i]); err != nil {
			return nil, err
		}
	}
	for i, row := range b.RowNos {
		r := &reasons[b.ReasonNos[i]-1]
		e := tasks.RowError{Row: row, Column: r.Column, Value: b.Cells[i], Code: r.Code, Message: r.Message, Suggestions: r.Suggestions}
		if row > 0 {
			rejected = append(rejected, e)
			continue
		}
		first := &rejected[len(rejected)-1]
		e.Row = first.Row
		first.Also = append(first.Also, e)
	}
	return rejected, nil
}
