package engine

import (
	"bytes"
	"context"

	"github.com/taskcenter-go/taskcenter/internal/runstore"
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

// storeRowSet copies the numbers of an earlier import's rejected rows, so that
// the repair does not depend on that task staying as it is.
func (a *attempt) storeRowSet(ctx context.Context, earlierID string) (key string, rows int64, err error) {
	var set rowSet
	for next := runstore.EachRejected(ctx, a.engine.Control, earlierID); ; rows++ {
		rejected, more, err := next()
		if err != nil {
			return "", 0, outage(err)
		}
		if !more {
			break
		}
		set.add(rejected.Row)
	}
	if rows == 0 {
		return "", 0, &tasks.Failure{Code: "nothing_to_repair", Message: nothingToRepair}
	}
	key = workKey(a.task, a.claim.Epoch, "rows")
	_, err = a.engine.files.Put(ctx, key, bytes.NewReader(set), int64(len(set)))
	return key, rows, err
}

func (a *attempt) loadRowSet(ctx context.Context, key string) (rowSet, error) {
	if key == "" {
		return nil, nil
	}
	var set bytes.Buffer
	err := a.engine.copyFile(ctx, &set, key)
	return set.Bytes(), err
}
