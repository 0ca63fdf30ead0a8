package engine

import (
	"bytes"
	"context"
	"errors"

	"github.com/taskcenter-go/taskcenter/internal/followup"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// rowSet has one bit for each row number. Nil stands for all rows.
type rowSet []byte

func (s rowSet) has(row int64) bool {
	return s == nil || (row/8 < int64(len(s)) && s[row/8]&(1<<(row%8)) != 0)
}

func (s *rowSet) add(row int64) {
	if missing := row/8 + 1 - int64(len(*s)); missing > 0 {
		*s = append(*s, make([]byte, missing)...)
	}
	(*s)[row/8] |= 1 << (row % 8)
}

func (s rowSet) remove(row int64) {
	if row/8 < int64(len(s)) {
		s[row/8] &^= 1 << (row % 8)
	}
}

// storeRowSet copies the numbers of the rows that an earlier import left unsaved,
// so that the repair does not depend on that task staying as it is.
func (a *attempt) storeRowSet(ctx context.Context, earlierID string, lastRow int64) (key string, rows int64, err error) {
	set, rows, err := a.engine.unsavedRows(ctx, earlierID, lastRow)
	if errors.Is(err, store.ErrNotFound) || (err == nil && rows == 0) {
		return "", 0, &tasks.Failure{Code: "nothing_to_repair", Message: nothingToRepair}
	}
	if err != nil {
		return "", 0, outage(err)
	}
	key = workKey(a.task, a.claim.Epoch, "rows")
	_, err = a.engine.files.Put(ctx, key, bytes.NewReader(set), int64(len(set)))
	return key, rows, err
}

// unsavedRows returns the rows that an import rejected or never read, and their count.
func (e *Engine) unsavedRows(ctx context.Context, id string, lastRow int64) (set rowSet, rows int64, err error) {
	run, err := e.load(ctx, e.Control, id)
	if err != nil {
		return nil, 0, err
	}
	if rows = followup.Unread(&run.Task); rows > 0 {
		if set, err = e.unreadRows(ctx, run, lastRow); err != nil {
			return nil, 0, err
		}
	}
	for next := store.EachRejected(ctx, e.Control, id); ; rows++ {
		rejected, more, err := next()
		if err != nil || !more {
			return set, rows, err
		}
		set.add(rejected.Row)
	}
}

// unreadRows returns the rows that an import was to take, less those of its batches.
func (e *Engine) unreadRows(ctx context.Context, run *store.Run, lastRow int64) (set rowSet, err error) {
	if run.RepairOf == "" {
		set = bytes.Repeat([]byte{0xff}, int(lastRow/8+1))
	} else if set, _, err = e.unsavedRows(ctx, run.RepairOf, lastRow); err != nil {
		return nil, err
	}
	spans, err := store.ReadSpans(ctx, e.Control, run.ID)
	for _, span := range spans {
		for row := span.First; row <= span.Last; row++ {
			set.remove(row)
		}
	}
	return set, err
}

func (a *attempt) loadRowSet(ctx context.Context, key string) (rowSet, error) {
	if key == "" {
		return nil, nil
	}
	var set bytes.Buffer
	err := a.engine.copyFile(ctx, &set, key)
	return set.Bytes(), err
}
