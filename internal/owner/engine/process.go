package engine

import (
	"context"
	"encoding/json"
	"io"
	"path"

	"github.com/google/uuid"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/files"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/txn"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func (a *attempt) runProcess(ctx context.Context, handlers *seam.Handlers) (result outcome, err error) {
	var value any
	err = a.WithSteps(func() (err error) {
		value, err = handlers.Run(ctx)
		return err
	}, nil)
	if err == nil && a.Run().Children > 0 {
		// A parent must not show as completed while a part of its work goes on.
		err = a.awaitChildren(ctx, "")
	}
	if err != nil {
		return result, err
	}
	if value != nil {
		if result.result, err = json.Marshal(value); err != nil {
			return result, errs.Misuse("not_json", err)
		}
		if err := txn.CheckValueSize("the result", result.result); err != nil {
			return result, err
		}
	}
	if draft := a.Run().Draft; draft != nil {
		result.file, err = a.engine.files.WriteResult(ctx, a.task, draft.Name, func(w io.Writer) error { return a.engine.files.CopyTo(ctx, w, draft.Key) })
	}
	return result, err
}

func (a *attempt) ForbidCancel(ctx context.Context) error {
	a.saving.Lock()
	defer a.saving.Unlock()
	return a.saveNow(ctx, func(ed *lifecycle.Edit) error {
		if ed.PendingCommand == tasks.CommandCancel {
			return errs.Cancelled
		}
		ed.NoCancel = true
		return nil
	})
}

func (a *attempt) WriteResultFile(ctx context.Context, name string, write func(io.Writer) error) error {
	if a.def.Process == nil {
		return a.host.WriteResultFile(ctx, name, write)
	}
	draft := &tasks.FileInfo{Key: files.WorkKey(a.task, a.claim.Epoch, uuid.NewString()), Name: path.Base(name)}
	if _, err := a.engine.files.Write(ctx, draft.Key, write); err != nil {
		return err
	}
	a.saving.Lock()
	defer a.saving.Unlock()
	return a.saveNow(ctx, func(ed *lifecycle.Edit) error {
		ed.Draft = draft
		return nil
	})
}
