// Package resync makes the center agree with the owners after either side's database
// was restored from a backup, or an event was discarded. The owner's database is
// the source of truth.
package resync

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	pageSize = 200
	// Longer than a worker's timeout for a control message.
	replyWait = 30 * time.Second
	tries     = 3
	// Resending pauses while this many entries wait for the center.
	maxLag = 50
)

var lostInRestore = tasks.Text{
	"en": "The task's service was restored from a backup, and no longer knows this task. Launch it again.",
	"es": "El servicio de la tarea se restauró desde una copia de seguridad y ya no la conoce. Iníciela de nuevo.",
	"ru": "Сервис задачи восстановлен из резервной копии и больше не знает о ней. Запустите её заново.",
}

// Report says what a resync did for one service.
type Report struct {
	// Restated counts the tasks that the owner has.
	Restated int
	// Failed counts the unfinished tasks that it no longer has, and Expired the
	// ended ones.
	Failed, Expired int
}

// Resync talks to the owners through their workers, and to the center through
// its event stream, so both have to be running.
type Resync struct {
	Store *store.Store
	Bus   *bus.Bus
}

// Services lists those that the center has a catalog of or that have a live
// worker, and tells for each whether it has one.
func (r Resync) Services(ctx context.Context) (live map[string]bool, err error) {
	stored, err := r.Store.Services(ctx)
	if err != nil {
		return nil, err
	}
	heartbeats, err := r.Bus.Heartbeats(ctx)
	live = map[string]bool{}
	for _, service := range stored {
		live[service.Name] = false
	}
	for _, heartbeat := range heartbeats {
		live[heartbeat.Service] = true
	}
	return live, err
}

// Service resyncs one service. It is safe to repeat, and to run under load.
func (r Resync) Service(ctx context.Context, service string) (report Report, err error) {
	for after := uuid.Nil.String(); ; {
		page, err := r.Store.LastEvents(ctx, service, after, pageSize)
		if err != nil {
			return report, err
		}
		if len(page) == 0 {
			break
		}
		if _, err := r.compare(ctx, service, page, &report); err != nil {
			return report, err
		}
		after = page[len(page)-1].TaskID
	}
	for after := uuid.Nil.String(); ; {
		reply, err := r.ask(ctx, service, wire.Resync{RestateAfter: after})
		if err != nil || len(reply.Restated) == 0 {
			return report, err
		}
		report.Restated += len(reply.Restated)
		after = reply.Restated[len(reply.Restated)-1]
		if err := r.letCenterCatchUp(ctx); err != nil {
			return report, err
		}
	}
}

// compare makes the owner number its next events above the center's, and closes
// the tasks that the owner no longer has. It returns their ids.
func (r Resync) compare(ctx context.Context, service string, page []store.LastEvent, report *Report) ([]string, error) {
	known := make(map[string]int64, len(page))
	for _, last := range page {
		known[last.TaskID] = last.Seq
	}
	reply, err := r.ask(ctx, service, wire.Resync{Known: known})
	if err != nil {
		return nil, err
	}
	unknown, err := r.Store.Tasks(ctx, reply.Unknown)
	if err != nil {
		return nil, err
	}
	var events []*wire.Event
	// With no event yet, a task's launch may still be on its way to the owner.
	for _, task := range slices.DeleteFunc(unknown, func(task *store.Task) bool { return task.Expired || known[task.ID] == 0 }) {
		if task.Status.Ended() {
			report.Expired++
		} else {
			report.Failed++
		}
		events = append(events, lostTaskEvent(task.Task, known[task.ID]))
	}
	return reply.Unknown, r.publish(ctx, service, events)
}

// lostTaskEvent is the event that a task's owner can no longer send.
func lostTaskEvent(task tasks.Task, seq int64) *wire.Event {
	now := time.Now().UTC()
	line := wire.LogLine{At: now, Level: "warn", Message: lostInRestore}
	if !task.Status.Ended() {
		task.Status, task.FinishedAt, task.Error = tasks.StatusFailed, now, &tasks.Failure{Code: "lost_in_restore", Message: lostInRestore}
		task.Waiting, task.PendingCommand, task.Progress.Stage, task.Progress.PerSecond = false, "", nil, 0
		line.Level, line.Status = "error", task.Status
	}
	task.Expired, task.AllowedCommands = true, nil
	return &wire.Event{TaskID: task.ID, Seq: seq + wire.ResyncGap, At: now, Task: &task, Logs: []wire.LogLine{line}}
}

func (r Resync) publish(ctx context.Context, service string, events []*wire.Event) error {
	if len(events) == 0 {
		return nil
	}
	encoded := make([]bus.Event, len(events))
	for i, event := range events {
		payload, err := wire.Encode(event)
		if err != nil {
			return err
		}
		encoded[i] = bus.Event{Key: "resync:" + event.TaskID, Payload: payload}
	}
	_, err := r.Bus.Events().Publish(ctx, service, encoded)
	return err
}

func (r Resync) ask(ctx context.Context, service string, step wire.Resync) (reply wire.ResyncReply, err error) {
	step.ReplyID = uuid.NewString()
	for range tries {
		if _, err := r.Bus.Control(service).Publish(ctx, wire.ControlMessage{Resync: &step}); err != nil {
			return reply, err
		}
		waiting, cancel := context.WithTimeout(ctx, replyWait)
		err = r.Bus.AwaitReply(waiting, step.ReplyID, &reply)
		cancel()
		if err == nil || ctx.Err() != nil {
			return reply, err
		}
	}
	return reply, fmt.Errorf("no worker of %s answers; see their logs: %w", service, err)
}

func (r Resync) letCenterCatchUp(ctx context.Context) error {
	for deadline := time.Now().Add(replyWait); time.Now().Before(deadline); loop.Sleep(ctx, 100*time.Millisecond, nil) {
		if lag, err := r.Bus.Events().Lag(ctx); err != nil || lag < maxLag {
			return err
		}
	}
	return errors.New("no center takes the events; start one and run resync again")
}
