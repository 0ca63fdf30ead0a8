package engine

import (
	"context"

	"github.com/taskcenter-go/taskcenter/internal/owner/importer"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/owner/txn"
)

// The methods here show an attempt's state to its handlers, importer or exporter.

func (a *attempt) Run() *store.Run {
	a.saving.Lock()
	defer a.saving.Unlock()
	return a.run
}

func (a *attempt) Checkpoint() store.Checkpoint {
	a.saving.Lock()
	defer a.saving.Unlock()
	return a.checkpoint
}

func (a *attempt) Rejected() int64 { return a.Run().Progress.Rejected }

func (a *attempt) Columns() (names []string) {
	if plan := a.Checkpoint().Plan; plan != nil {
		for _, column := range plan.Columns {
			names = append(names, column.Name)
		}
	}
	return names
}

func (a *attempt) Partial() bool {
	return a.Run().IsPartial() || a.Checkpoint().Plan.HoldsOnlyRejected()
}

func (a *attempt) ReadFile(places []int, visit func(number int64, row []string) error) error {
	return importer.ReadFile(txn.Job{Attempt: a, Def: a.def, Files: a.engine.files}, places, visit)
}

func (a *attempt) Stopping() context.Context { return a.stopping }

func (a *attempt) StopSoon(cause error) { a.stopSoon(cause) }

func (a *attempt) Yield() error {
	if reason := a.yield.Load(); reason != nil {
		return *reason
	}
	return nil
}
