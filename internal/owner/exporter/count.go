package exporter

import (
	"context"
	"encoding/json"
	"reflect"

	"github.com/taskcenter-go/taskcenter/internal/owner/txn"
	"github.com/taskcenter-go/taskcenter/internal/seam"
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
		if err != nil || reflect.ValueOf(page).Len() == 0 {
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
		rows += int64(reflect.ValueOf(page).Len())
	}
	return rows, nil
}
