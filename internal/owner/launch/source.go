package launch

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"strings"

	"github.com/google/uuid"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// storeSource keeps the file given to the owner's client.
func (l *Launcher) storeSource(ctx context.Context, actor tasks.Actor, name string, body io.Reader) (*tasks.FileInfo, error) {
	key := blob.Key("sources", l.Service.Name, actor.Tenant, uuid.NewString())
	if err := store.AddSource(ctx, l.Control, l.Service.Name, key); err != nil {
		return nil, err
	}
	hash, limit := sha256.New(), l.Config.MaxFileBytes
	size, err := l.Files.Write(ctx, key, func(w io.Writer) error {
		copied, err := io.Copy(io.MultiWriter(w, hash), io.LimitReader(body, limit+1))
		if copied > limit {
			return errs.Invalid("file_too_large", fileTooLarge.With(limit))
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("store the file: %w", err)
	}
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	return &tasks.FileInfo{Key: key, Name: name, Size: size, SHA256: hex.EncodeToString(hash.Sum(nil))}, nil
}

// DeleteSource deletes a file that the owner's client stored.
func (l *Launcher) DeleteSource(ctx context.Context, key string) error {
	if err := l.Files.Delete(ctx, key); err != nil {
		return err
	}
	return store.DeleteSource(ctx, l.Control, key)
}
