package importer

import (
	"bytes"
	"context"
	"errors"

	"github.com/taskcenter-go/taskcenter/internal/followup"
	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/files"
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
func (im *importer) storeRowSet(ctx context.Context, earlierID string, lastRow int64) (key string, rows int64, err error) {
	set, rows, err := im.unsavedRows(ctx, earlierID, lastRow)
	if errors.Is(err, store.ErrNotFound) || (err == nil && rows == 0) {
		return "", 0, &tasks.Failure{Code: "nothing_to_repair", Message: nothingToRepair}
	}
	if err != nil {
		return "", 0, errs.MarkOutage(err)
	}
	key = files.WorkKey(im.Task, im.Epoch, "rows")
	_, err = im.Files.Put(ctx, key, bytes.NewReader(set), int64(len(set)))
	return key, rows, err
}

// unsavedRows returns the rows that an import rejected or never read, and their count.
func (im *importer) unsavedRows(ctx context.Context, id string, lastRow int64) (set rowSet, rows int64, err error) {
	run, err := store.Load(ctx, im.DB, im.Task.Service, id)
	if err != nil {
		return nil, 0, err
	}
	if rows = followup.Unread(&run.Task); rows > 0 {
		if set, err = im.unreadRows(ctx, run, lastRow); err != nil {
			return nil, 0, err
		}
	}
	for next := store.EachRejected(ctx, im.DB, id); ; rows++ {
		rejected, more, err := next()
		if err != nil || !more {
			return set, rows, err
		}
		set.add(rejected.Row)
	}
}

// unreadRows returns the rows that an import was to take, less those of its batches.
func (im *importer) unreadRows(ctx context.Context, run *store.Run, lastRow int64) (set rowSet, err error) {
	if run.RepairOf == "" {
		set = bytes.Repeat([]byte{0xff}, int(lastRow/8+1))
	} else if set, _, err = im.unsavedRows(ctx, run.RepairOf, lastRow); err != nil {
		return nil, err
	}
	spans, err := store.ReadSpans(ctx, im.DB, run.ID)
	for _, span := range spans {
		for row := span.First; row <= span.Last; row++ {
			set.remove(row)
		}
	}
	return set, err
}

func (im *importer) loadRowSet(ctx context.Context, key string) (rowSet, error) {
	if key == "" {
		return nil, nil
	}
	var set bytes.Buffer
	err := im.Files.CopyTo(ctx, &set, key)
	return set.Bytes(), err
}
