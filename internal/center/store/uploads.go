package store

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// uploadPrefix begins the key of every upload in the object store.
const uploadPrefix = "_uploads/"

// The reasons for which an upload is not stored, or not discarded.
var (
	ErrQuota       = errors.New("the user's uploads are at their cap")
	ErrUploadInUse = errors.New("a task uses the upload")
)

// UploadKey is where an upload is in the object store.
func UploadKey(id string) string { return uploadPrefix + id }

// uploadAt is the id of the upload under a key, or "" for any other file.
func uploadAt(key string) string {
	if id, ok := strings.CutPrefix(key, uploadPrefix); ok && IsID(id) {
		return id
	}
	return ""
}

// Reservation asks for room for an upload.
type Reservation struct {
	ID, Name string
	By       tasks.Actor
	// The room is MostBytes where the quota allows, and never under LeastBytes.
	LeastBytes, MostBytes  int64
	QuotaFiles, QuotaBytes int64
}

// ReserveUpload records an upload that is about to be received, and returns how
// many bytes it may have.
func (s *Store) ReserveUpload(ctx context.Context, r Reservation) (room int64, err error) {
	user := UserKey(r.By)
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if err := lockUser(ctx, tx, user); err != nil {
			return err
		}
		var files, bytes int64
		if err := tx.QueryRow(ctx, `SELECT count(*), coalesce(sum(size), 0)::bigint FROM center.uploads
			WHERE user_key = $1 AND stage <> 'discarded'`, user).Scan(&files, &bytes); err != nil {
			return err
		}
		room = min(r.MostBytes, r.QuotaBytes-bytes)
		if files >= r.QuotaFiles || room < r.LeastBytes {
			return ErrQuota
		}
		_, err := tx.Exec(ctx, `INSERT INTO center.uploads (id, user_key, size, name) VALUES ($1, $2, $3, $4)`, r.ID, user, room, storable(r.Name))
		return err
	})
	return room, err
}

// CompleteUpload makes an upload usable, now that its file is stored.
func (s *Store) CompleteUpload(ctx context.Context, id string, size int64, sha256 string) error {
	_, err := one(ctx, s.pool, pgx.RowTo[bool], `UPDATE center.uploads SET stage = 'ready', size = $2, sha256 = $3, created_at = now()
		WHERE id = $1 AND stage = 'receiving' RETURNING true`, id, size, sha256)
	return err
}

// Upload returns one of a user's own uploads.
func (s *Store) Upload(ctx context.Context, id string, by tasks.Actor) (*tasks.FileInfo, error) {
	if !IsID(id) {
		return nil, ErrNotFound
	}
	file := &tasks.FileInfo{Key: UploadKey(id)}
	err := s.pool.QueryRow(ctx, `SELECT name, size, sha256 FROM center.uploads WHERE id = $1 AND user_key = $2 AND stage = 'ready'`,
		id, UserKey(by)).Scan(&file.Name, &file.Size, &file.SHA256)
	return file, orNotFound(err)
}

// holdUpload keeps an upload from being discarded until tx, which is about to
// refer to it, has ended.
func holdUpload(ctx context.Context, tx pgx.Tx, id string) error {
	tag, err := tx.Exec(ctx, `SELECT FROM center.uploads WHERE id = $1 AND stage = 'ready' FOR SHARE`, id)
	if err == nil && tag.RowsAffected() == 0 {
		return ErrUploadGone
	}
	return err
}

const unusedUpload = `NOT EXISTS (SELECT FROM center.tasks WHERE upload_id = u.id)`

// discard marks those of the uploads that lock selects and no task uses. Looking
// for tasks in a second statement shows those whose launch held the upload.
func (s *Store) discard(ctx context.Context, lock string, args ...any) (discarded int64, err error) {
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		ids, err := collect(ctx, tx, pgx.RowTo[string], lock, args...)
		if err != nil || len(ids) == 0 {
			return err
		}
		tag, err := tx.Exec(ctx, `UPDATE center.uploads u SET stage = 'discarded' WHERE id = ANY($1::uuid[]) AND `+unusedUpload, ids)
		discarded = tag.RowsAffected()
		return err
	})
	return discarded, err
}

// DeleteUpload deletes an upload that no task uses, and its file.
func (s *Store) DeleteUpload(ctx context.Context, id string, files blob.Store) error {
	discarded, err := s.discard(ctx, `SELECT id::text FROM center.uploads WHERE id = $1 FOR UPDATE`, id)
	if err != nil {
		return err
	}
	if discarded == 0 {
		return ErrUploadInUse
	}
	return s.deleteDiscarded(ctx, id, files)
}

// deleteUnusedUploads deletes the uploads older than age that no task uses, and
// those that a center began to receive a day ago and never finished.
func (s *Store) deleteUnusedUploads(ctx context.Context, age time.Duration, files blob.Store) error {
	if _, err := s.discard(ctx, `SELECT id::text FROM center.uploads u
		WHERE created_at < now() - CASE stage WHEN 'ready' THEN $1::interval WHEN 'receiving' THEN '1 day' END
			AND `+unusedUpload+` FOR UPDATE SKIP LOCKED`, age); err != nil {
		return err
	}
	ids, err := collect(ctx, s.pool, pgx.RowTo[string], `SELECT id::text FROM center.uploads WHERE stage = 'discarded'`)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if err := s.deleteDiscarded(ctx, id, files); err != nil {
			return err
		}
	}
	return nil
}

// deleteDiscarded deletes the file before the row, so that a later pass finds the
// row and tries again if that fails.
func (s *Store) deleteDiscarded(ctx context.Context, id string, files blob.Store) error {
	if err := files.Delete(ctx, UploadKey(id)); err != nil {
		return err
	}
	_, err := s.pool.Exec(ctx, `DELETE FROM center.uploads WHERE id = $1 AND stage = 'discarded'`, id)
	return err
}
