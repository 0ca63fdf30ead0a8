// Package janitor removes what the center has kept long enough.
package janitor

import (
	"context"
	"errors"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
)

// Janitor is safe to run on every replica at once.
type Janitor struct {
	Store *store.Store
	Files blob.Store
	// History is how long an ended task is kept, Uploads the least that an
	// upload is, and IdempotencyKeys how long a key holds.
	History, Uploads, IdempotencyKeys time.Duration
}

// Pass does each chore, whatever becomes of the others. Each frees work for the next.
func (j Janitor) Pass(ctx context.Context) error {
	return errors.Join(
		j.Store.FreeIdempotencyKeys(ctx, j.IdempotencyKeys),
		j.Store.DeleteHistory(ctx, j.History),
		j.Store.DeleteStale(ctx, j.History),
		j.Store.DiscardUnusedUploads(ctx, j.Uploads),
		j.deleteDiscarded(ctx),
	)
}

func (j Janitor) deleteDiscarded(ctx context.Context) error {
	ids, err := j.Store.DiscardedUploads(ctx)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if err := j.DeleteUpload(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

// DeleteUpload removes a discarded upload: its file first, so that a failure
// leaves the row from which a later pass finishes the job.
func (j Janitor) DeleteUpload(ctx context.Context, id string) error {
	if err := j.Files.Delete(ctx, store.UploadKey(id)); err != nil {
		return err
	}
	return j.Store.ForgetUpload(ctx, id)
}
