// Package workload holds what the harness and its helper program both know.
package workload

import (
	"context"

	"github.com/shopspring/decimal"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// Empty is a process that does nothing.
var Empty = tasks.Process[tasks.None]{
	Name:  "empty",
	Title: tasks.Text{"en": "Do nothing"},
	Roles: []string{"budget"},
	Run:   func(context.Context, *tasks.Run[tasks.None]) (any, error) { return nil, nil },
}

// Family is the parameter of Parent.
type Family struct {
	Children int `json:"children"`
}

// Parent launches empty children, and waits for them.
var Parent = tasks.Process[Family]{
	Name: "parent",
	Run: func(ctx context.Context, run *tasks.Run[Family]) (any, error) {
		_, err := tasks.Step(ctx, run, "launch", func(ctx context.Context, tx *tasks.Tx) (_ tasks.None, err error) {
			for n := 0; n < run.Params.Children && err == nil; n++ {
				_, err = tx.LaunchChild(ctx, Empty.With(tasks.None{}))
			}
			return tasks.None{}, err
		})
		if err != nil {
			return nil, err
		}
		children, err := run.WaitForChildren(ctx, "launch")
		return len(children), err
	},
}

// Service owns Empty and Parent.
var Service = tasks.Service{Name: "empty", Definitions: []tasks.Definition{Empty, Parent}}

// EmptyJob is Empty for River and asynq.
type EmptyJob struct{}

func (EmptyJob) Kind() string { return "empty" }

// Total sums up budget lines, to check that all of them arrived.
type Total struct{ Rows, Cents int64 }

func (t *Total) Add(cents int64) { t.Rows, t.Cents = t.Rows+1, t.Cents+cents }

// AddText adds a line by its amount as a file has it.
func (t *Total) AddText(amount string) error {
	number, err := decimal.NewFromString(amount)
	t.Add(number.Shift(2).IntPart())
	return err
}

// Reading is the helper's answer after it has read a workbook.
type Reading struct {
	Total   Total
	PeakRSS int64
}
