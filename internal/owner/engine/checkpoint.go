package engine

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

// checkpoint is where a task goes on from.
type checkpoint struct {
	wire.Versioned
	Steps map[string]storedStep `json:"steps,omitempty"`

	// Plan is how an import reads its file.
	Plan *sheet.Plan `json:"plan,omitempty"`
	// DataKey is the file that Plan reads: the source, or its spool.
	DataKey string `json:"data_key,omitempty"`
	// OnlyKey is the file with the set of rows that a repair takes.
	OnlyKey string     `json:"only_key,omitempty"`
	Ranges  []rowRange `json:"ranges,omitempty"`

	// Layout is how an export writes its file.
	Layout   *sheet.Layout   `json:"layout,omitempty"`
	Cursor   json.RawMessage `json:"cursor,omitempty"`
	Segments []segmentRun    `json:"segments,omitempty"`

	// Finished says that nothing is left but to write the result file.
	Finished bool `json:"finished,omitempty"`
}

type storedStep struct {
	Value json.RawMessage `json:"value,omitempty"`
	Done  bool            `json:"done,omitempty"`
}

// rowRange is the part of a file that one connection works.
type rowRange struct {
	At sheet.Position `json:"at"`
	// End is the index of the first row past it.
	End  int64 `json:"end"`
	Done bool  `json:"done,omitempty"`
}

// segmentRun is the segments that one holding of an export committed.
type segmentRun struct {
	Epoch int64 `json:"epoch"`
	Count int   `json:"count"`
}

// clone copies what a save may change.
func (c checkpoint) clone() checkpoint {
	c.Steps, c.Ranges, c.Segments = maps.Clone(c.Steps), slices.Clone(c.Ranges), slices.Clone(c.Segments)
	return c
}

func decodeCheckpoint(stored json.RawMessage) (decoded checkpoint, err error) {
	if stored != nil {
		err = wire.Decode(stored, &decoded)
	}
	return decoded, err
}

func (a *attempt) restoreCheckpoint() (err error) {
	a.saving.Lock()
	defer a.saving.Unlock()
	a.checkpoint, err = decodeCheckpoint(a.run.Checkpoint)
	return err
}

// lastCheckpoint must not be changed.
func (a *attempt) lastCheckpoint() checkpoint {
	a.saving.Lock()
	defer a.saving.Unlock()
	return a.checkpoint
}
