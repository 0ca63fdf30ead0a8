package lifecycle

import (
	"maps"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/changes"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// maxCountedColumns keeps a task's events small.
const maxCountedColumns = 200

// AddChanges counts a block of changes.
func (ed *Edit) AddChanges(block []byte) error {
	if len(block) == 0 {
		return nil
	}
	summary := &tasks.ChangeSummary{Actions: map[tasks.Action]int64{}, Columns: map[string]int64{}}
	if ed.Changes != nil {
		maps.Copy(summary.Actions, ed.Changes.Actions)
		maps.Copy(summary.Columns, ed.Changes.Columns)
	}
	err := changes.Each(block, func(e *changes.Entry) error {
		if e.Action != "" {
			summary.Actions[tasks.Action(e.Action)]++
		}
		for i := 0; e.Action == string(tasks.ActionUpdate) && i < len(e.Fields); i++ {
			if f := &e.Fields[i]; f.Changed() && (len(summary.Columns) < maxCountedColumns || summary.Columns[f.Name] > 0) {
				summary.Columns[f.Name]++
			}
		}
		return nil
	})
	ed.Changes = summary
	return err
}

// SetChangesFile makes the changes available to users or, with nil, withdraws them.
func (ed *Edit) SetChangesFile(file *tasks.FileInfo) {
	if ed.Changes != nil {
		ed.Changes = &tasks.ChangeSummary{Actions: ed.Changes.Actions, Columns: ed.Changes.Columns, File: file}
	}
}

// dateChanges tells the center until when the changes are kept.
func (ed *Edit) dateChanges() {
	if ed.Changes == nil {
		return
	}
	summary := *ed.Changes
	if summary.KeptUntil = (time.Time{}); ed.Status.Ended() {
		summary.KeptUntil = ed.FinishedAt.Add(ed.Retention)
	}
	ed.Changes = &summary
}
