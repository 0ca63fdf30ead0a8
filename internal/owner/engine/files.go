package engine

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/google/uuid"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const workFolder = "work"

// taskKey is the key of a file of the task, or with no parts its folder.
func taskKey(task tasks.Task, parts ...string) string {
	return blob.Key(append([]string{task.Actor.Tenant, task.Actor.Company, task.ID}, parts...)...)
}

// workKey names a working file. The object store has no fence, so each holding
// writes under keys of its own, which count only once a checkpoint lists them.
func workKey(task tasks.Task, epoch int64, name string) string {
	return taskKey(task, workFolder, fmt.Sprintf("%d-%s", epoch, name))
}

// put stores what write produces, without holding it in memory.
func (e *Engine) put(ctx context.Context, key string, write func(io.Writer) error) (int64, error) {
	reader, writer := io.Pipe()
	written := make(chan error, 1)
	go func() {
		err := recovering(func() error { return write(writer) })
		writer.CloseWithError(err)
		written <- err
	}()
	size, err := e.files.Put(ctx, key, reader, -1)
	reader.CloseWithError(err)
	if writeErr := <-written; writeErr != nil {
		return 0, writeErr
	}
	return size, err
}

// putResult stores a task's result file, which users download under name.
func (e *Engine) putResult(ctx context.Context, task tasks.Task, name string, write func(io.Writer) error) (*tasks.FileInfo, error) {
	return e.putNamed(ctx, taskKey(task, "result"+path.Ext(name)), name, write)
}

func (e *Engine) putNamed(ctx context.Context, key, name string, write func(io.Writer) error) (*tasks.FileInfo, error) {
	size, err := e.put(ctx, key, write)
	if err != nil {
		return nil, err
	}
	return &tasks.FileInfo{Key: key, Name: name, Size: size}, nil
}

func (e *Engine) copyFile(ctx context.Context, w io.Writer, key string) error {
	file, err := e.files.Get(ctx, key, 0, -1)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	_, err = io.Copy(w, file)
	return err
}

// storeSource keeps the file given to the owner's client.
func (e *Engine) storeSource(ctx context.Context, actor tasks.Actor, name string, body io.Reader) (*tasks.FileInfo, error) {
	key := blob.Key("sources", e.Service.Name, actor.Tenant, uuid.NewString())
	if err := store.AddSource(ctx, e.Control, e.Service.Name, key); err != nil {
		return nil, err
	}
	hash, limit := sha256.New(), e.Config.MaxFileBytes
	size, err := e.put(ctx, key, func(w io.Writer) error {
		copied, err := io.Copy(io.MultiWriter(w, hash), io.LimitReader(body, limit+1))
		if copied > limit {
			return invalid("file_too_large", fileTooLarge.With(limit))
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("store the file: %w", err)
	}
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	return &tasks.FileInfo{Key: key, Name: name, Size: size, SHA256: hex.EncodeToString(hash.Sum(nil))}, nil
}

func (e *Engine) deleteSource(ctx context.Context, key string) error {
	if err := e.files.Delete(ctx, key); err != nil {
		return err
	}
	return store.ForgetSource(ctx, e.Control, key)
}

func (e *Engine) source(file *tasks.FileInfo) sheet.Source {
	return sheet.Source{Name: file.Name, Size: file.Size, Open: func(ctx context.Context, offset int64) (io.ReadCloser, error) {
		return e.files.Get(ctx, file.Key, offset, -1)
	}}
}

func (e *Engine) request(def *definition, task *store.Run) sheet.Request {
	return sheet.Request{
		Columns: def.entry.Columns, GroupBy: def.entry.GroupBy, Options: task.Options, TimeZone: task.Actor.TimeZone, Limits: e.Config.FileLimits,
		WholeFile: def.entry.WholeFile, Corrects: task.Corrects,
	}
}

// fileGone is the failure for a file that the object store no longer has.
func fileGone(err error) *tasks.Failure {
	if !errors.Is(err, blob.ErrNotFound) {
		return nil
	}
	return &tasks.Failure{Code: "file_gone", Message: fileIsGone, Cause: err}
}
