package store

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

// Checkpoint is the point from which a task resumes.
type Checkpoint struct {
	wire.Versioned
	Steps map[string]Step `json:"steps,omitempty"`

	// Plan is how an import reads its file.
	Plan *sheet.Plan `json:"plan,omitempty"`
	// DataKey is the file that Plan reads: the source, or its spool.
	DataKey string `json:"data_key,omitempty"`
	// OnlyKey is the file with the set of rows that a repair takes.
	OnlyKey string     `json:"only_key,omitempty"`
	Ranges  []RowRange `json:"ranges,omitempty"`

	// Layout is how an export writes its file.
	Layout   *sheet.Layout   `json:"layout,omitempty"`
	Cursor   json.RawMessage `json:"cursor,omitempty"`
	Segments []Segments      `json:"segments,omitempty"`

	// Finished says that nothing is left but to write the result file.
	Finished bool `json:"finished,omitempty"`

	// unknown holds the fields that a newer version wrote.
	unknown fields
}

// Step is the stored value of one of a handler's steps.
type Step struct {
	Value json.RawMessage `json:"value,omitempty"`
	Done  bool            `json:"done,omitempty"`
}

// RowRange is the part of a file that one range worker imports.
type RowRange struct {
	At sheet.Position `json:"at"`
	// End is the index of the first row past it.
	End  int64 `json:"end"`
	Done bool  `json:"done,omitempty"`
}

// Segments counts the segments that one attempt at an export committed.
type Segments struct {
	Epoch int64 `json:"epoch"`
	Count int   `json:"count"`
}

// Clone copies what a save may change. Its Steps are never nil.
func (c Checkpoint) Clone() Checkpoint {
	steps := make(map[string]Step, len(c.Steps))
	maps.Copy(steps, c.Steps)
	c.Steps, c.Ranges, c.Segments = steps, slices.Clone(c.Ranges), slices.Clone(c.Segments)
	return c
}

// DecodeCheckpoint returns the run's checkpoint, which is empty before the first.
func (r *Run) DecodeCheckpoint() (c Checkpoint, err error) {
	if r.Checkpoint == nil {
		return c, nil
	}
	if err := wire.Decode(r.Checkpoint, &c); err != nil {
		return c, err
	}
	// Steps are left out of the comparison, because the key may occur twice: see table tasks.steps.
	withoutSteps := c
	withoutSteps.Steps = nil
	known, err := wire.Encode(&withoutSteps)
	c.unknown = fieldsMissingFrom(shapeOf(string(known)), r.Checkpoint)
	delete(c.unknown, "steps")
	return c, err
}

// Encode returns the value for Run.Checkpoint.
func (c Checkpoint) Encode() (json.RawMessage, error) {
	encoded, err := wire.Encode(&c)
	if err != nil {
		return nil, err
	}
	return c.unknown.setIn(encoded, false)
}
