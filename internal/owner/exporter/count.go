package exporter

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/taskcenter-go/taskcenter/internal/owner/supervise"
	"github.com/taskcenter-go/taskcenter/internal/owner/txn"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
)

// CountBytes is the memory that [CountRows] may take.
const CountBytes = 2 * usualReadLimit

// CountRows pages through an export in tx, and counts its rows up to limit. It
// gives up with an error on rows that are too wide for that.
func CountRows(ctx context.Context, tx *txn.Tx, handlers *seam.Handlers, limit int64) (rows int64, err error) {
	var cursor json.RawMessage
	for size := min(firstPageRows, limit); rows < limit; size = limit - rows {
		var page any
		read, err := tx.CallWithReadLimit(usualReadLimit, func() (err error) {
			page, cursor, err = handlers.Page(ctx, tx.Public, cursor, int(size))
			return err
		})
		if err != nil || sheet.PageLen(page) == 0 {
			return rows, err
		}
		if rows == 0 && size < limit {
			// A Page may read from somewhere else than tx.
			if read == 0 {
				sample, _ := json.Marshal(page)
				read = int64(len(sample))
			}
			if read*limit/size > usualReadLimit {
				return 0, txn.ErrReadLimit
			}
		}
		rows += int64(sheet.PageLen(page))
	}
	return rows, nil
}

// count calls the definition's Total, if it has one.
func (x *exporter) count(ctx context.Context, tx *txn.Tx) (total int64, err error) {
	if x.Handlers.Total == nil {
		return 0, nil
	}
	err = tx.Call(func() (err error) {
		total, err = x.Handlers.Total(ctx, tx.Public)
		return err
	})
	return total, err
}

// startCounting counts in a transaction of its own. It returns once that has begun,
// or else the segment that waits for the count might hold the pool's last connection.
func (x *exporter) startCounting(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	begun, done := make(chan struct{}), make(chan struct{})
	markBegun := sync.OnceFunc(func() { close(begun) })
	total, err := int64(0), errors.New("the count did not return")
	go func() {
		defer close(done)
		defer markBegun()
		err = supervise.Recover(func() error {
			return x.Read(ctx, func(tx *txn.Tx) (err error) {
				markBegun()
				total, err = x.count(ctx, tx)
				return err
			})
		})
	}()
	<-begun
	x.counted = func() (int64, error) { <-done; return total, err }
	return func() { cancel(); <-done }
}
