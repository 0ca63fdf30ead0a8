package main

import (
	"context"
	"os"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// tick notes the due time that it was launched for.
var tick = tasks.Process[tasks.None]{
	Name:  "tick",
	Roles: clerks,
	Run: func(ctx context.Context, r *tasks.Run[tasks.None]) (any, error) {
		return tasks.Step(ctx, r, "note", func(ctx context.Context, tx *tasks.Tx) (any, error) {
			_, err := tx.Exec(ctx, `INSERT INTO ledger.ticks VALUES ($1, $2)`, r.ScheduleID, r.ScheduledFor)
			return nil, err
		})
	},
}

// schedules are declared only on request, since other tests count the ledger's tasks.
func schedules() []tasks.Schedule {
	every := os.Getenv("LEDGER_TICK_EVERY")
	if every == "" {
		return nil
	}
	clock := tasks.Actor{Tenant: "north", Company: "mill", ID: "clock"}
	return []tasks.Schedule{{Name: "tick", Cron: "@every " + every, Launch: tick.With(tasks.None{}), Actors: tasks.As(clock)}}
}
