// Package files names and stores a task's files.
package files

import (
	"context"
	"fmt"
	"io"
	"path"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/owner/supervise"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Store is the object store, with the operations that tasks need.
type Store struct{ blob.Store }

// WorkFolder holds the files that a task needs only while it runs.
const WorkFolder = "work"

// TaskKey is the key of a file of the task, or with no parts its folder.
func TaskKey(task tasks.Task, parts ...string) string {
	return blob.Key(append([]string{task.Actor.Tenant, task.Actor.Company, task.ID}, parts...)...)
}

// WorkKey names a working file. The object store has no fence, so each attempt
// writes under keys of its own, which count only once a checkpoint lists them.
func WorkKey(task tasks.Task, epoch int64, name string) string {
	return TaskKey(task, WorkFolder, fmt.Sprintf("%d-%s", epoch, name))
}

// Write stores what write produces, without holding it in memory.
func (s Store) Write(ctx context.Context, key string, write func(io.Writer) error) (int64, error) {
	reader, writer := io.Pipe()
	written := make(chan error, 1)
	go func() {
		err := supervise.Recover(func() error { return write(writer) })
		writer.CloseWithError(err)
		written <- err
	}()
	size, err := s.Put(ctx, key, reader, -1)
	reader.CloseWithError(err)
	if writeErr := <-written; writeErr != nil {
		return 0, writeErr
	}
	return size, err
}

// WriteResult stores a task's result file, which users download under name.
func (s Store) WriteResult(ctx context.Context, task tasks.Task, name string, write func(io.Writer) error) (*tasks.FileInfo, error) {
	return s.WriteNamed(ctx, TaskKey(task, "result"+path.Ext(name)), name, write)
}

// WriteNamed stores a file that users download under name.
func (s Store) WriteNamed(ctx context.Context, key, name string, write func(io.Writer) error) (*tasks.FileInfo, error) {
	size, err := s.Write(ctx, key, write)
	if err != nil {
		return nil, err
	}
	return &tasks.FileInfo{Key: key, Name: name, Size: size}, nil
}

// CopyTo writes a stored file to w.
func (s Store) CopyTo(ctx context.Context, w io.Writer, key string) error {
	file, err := s.Get(ctx, key, 0, -1)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	_, err = io.Copy(w, file)
	return err
}

// Source lets package sheet read a stored file.
func (s Store) Source(file *tasks.FileInfo) sheet.Source {
	return sheet.Source{Name: file.Name, Size: file.Size, Open: func(ctx context.Context, offset int64) (io.ReadCloser, error) {
		return s.Get(ctx, file.Key, offset, -1)
	}}
}
