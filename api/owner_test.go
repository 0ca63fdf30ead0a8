package api

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

var (
	noParams    = json.RawMessage(`{"type":"object"}`)
	importTitle = tasks.Text{"en": "Import lines", "es": "Importar líneas", "ru": "Импорт строк"}
	definitions = []wire.Definition{
		{
			Name: "lines.import", Kind: tasks.KindImport, Title: importTitle, Roles: []string{"budget"}, Pausable: true, AllowsDryRun: true, RepairsUnread: true,
			Labels:       map[string]tasks.Text{"created": {"en": "Created", "es": "Creadas"}},
			ParamsSchema: json.RawMessage(`{"type":"object","properties":{"mode":{"enum":["insert","upsert"]}},"additionalProperties":false}`),
			Columns: []sheet.Column{
				{Name: "code", Type: sheet.TypeText, Required: true, Title: tasks.Text{"en": "Code", "es": "Código"}},
				{Name: "amount", Type: sheet.TypeDecimal},
			},
		},
		{Name: "period.close", Kind: tasks.KindProcess, Title: tasks.Text{"en": "Close"}, Roles: []string{"budget"}, ParamsSchema: noParams},
		{Name: "private", Kind: tasks.KindProcess, TenantReadsResult: true, ParamsSchema: noParams},
	}
	closePeriod = object{"service": "budget", "definition": "period.close"}
)

func importOf(uploadID string, options object) object {
	return object{"service": "budget", "definition": "lines.import", "upload_id": uploadID, "options": options}
}

// owner plays service budget through the bus, at the test's own pace.
type owner struct {
	c      *center
	reader *bus.ControlReader
	orders []wire.ControlMessage
	acked  map[string]bool
	taken  map[string]bool
	seqs   map[string]int64
}

// owner reports one worker, and waits until the center knows its catalog.
func (c *center) owner() *owner {
	o := &owner{c: c, reader: c.bus.Control("budget").Reader(), acked: map[string]bool{}, taken: map[string]bool{}, seqs: map[string]int64{}}
	o.beat(wire.Heartbeat{WorkerID: "first", Definitions: definitions, Health: &wire.Health{}})
	return o
}

func (o *owner) beat(heartbeat wire.Heartbeat) {
	heartbeat.Service = "budget"
	must(o.c.t, o.c.bus.Beat(o.c.t.Context(), heartbeat))
	// It lives until it leaves, however slow the machine.
	must(o.c.t, o.c.monitor.Persist(o.c.t.Context(), "taskcenter:worker:"+heartbeat.WorkerID).Err())
	testenv.Eventually(o.c.t, "the center sees the worker", func() bool {
		return slices.ContainsFunc(o.c.catalog.Fresh(o.c.t.Context()).Services["budget"].Workers,
			func(worker wire.Heartbeat) bool { return worker.WorkerID == heartbeat.WorkerID })
	})
}

func (o *owner) leave(workerID string) { must(o.c.t, o.c.bus.Leave(o.c.t.Context(), workerID)) }

// readUntil takes orders from the stream until a condition holds.
func (o *owner) readUntil(what string, condition func() bool) {
	t := o.c.t
	t.Helper()
	testenv.Eventually(t, what, func() bool {
		if condition() {
			return true
		}
		entries, err := o.reader.Read(t.Context(), 100)
		must(t, err)
		for _, entry := range entries {
			must(t, o.c.bus.Control("budget").Done(t.Context(), entry.ID))
			for _, key := range entry.Message.Acks {
				o.acked[key] = true
			}
			o.orders = append(o.orders, entry.Message)
		}
		return condition()
	})
}

// order returns the next order that matches, and drops those before it.
func (o *owner) order(matches func(wire.ControlMessage) bool) wire.ControlMessage {
	o.c.t.Helper()
	o.readUntil("an order comes", func() bool { return slices.ContainsFunc(o.orders, matches) })
	i := slices.IndexFunc(o.orders, matches)
	order := o.orders[i]
	o.orders = o.orders[i+1:]
	return order
}

// command returns the next command that the owner has not seen before.
func (o *owner) command() wire.Command {
	o.c.t.Helper()
	fresh := func(command wire.Command) bool { return !o.taken[command.ID] }
	commands := o.order(func(order wire.ControlMessage) bool { return slices.ContainsFunc(order.Commands, fresh) }).Commands
	command := commands[slices.IndexFunc(commands, fresh)]
	o.taken[command.ID] = true
	return command
}

// publish sends an event, and waits until the center has stored it.
func (o *owner) publish(payload []byte) {
	o.c.t.Helper()
	key := newID()
	_, err := o.c.bus.Events().Publish(o.c.t.Context(), "budget", []bus.Event{{Key: key, Payload: payload}})
	must(o.c.t, err)
	o.readUntil("the event is acknowledged", func() bool { return o.acked[key] })
}

// emit publishes a task's next event, which has what extra has, and returns it.
func (o *owner) emit(task tasks.Task, extra wire.Event) []byte {
	o.c.t.Helper()
	o.seqs[task.ID]++
	extra.TaskID, extra.Seq, extra.At, extra.Task = task.ID, o.seqs[task.ID], time.Now(), &task
	payload, err := wire.Encode(&extra)
	must(o.c.t, err)
	o.publish(payload)
	return payload
}

func answer(command wire.Command, refusal *tasks.Refusal) wire.Event {
	return wire.Event{Answers: []wire.Answer{{
		CommandID: command.ID, Command: command.Command, ByID: command.By.ID, ByName: command.By.Name, RequestedAt: command.RequestedAt, Refusal: refusal,
	}}}
}

// launched is the task that a launch makes.
func launched(command wire.Command) tasks.Task {
	launch := command.Launch
	return in(tasks.StatusPending, tasks.Task{
		ID: command.TaskID, Service: "budget", Definition: launch.Definition, Kind: launch.Kind, Actor: command.By, Params: launch.Params,
		Subject: launch.Subject, Source: launch.Source, Options: launch.Options, Link: launch.Link, CreatedAt: command.RequestedAt,
	})
}

// in gives a task a status, and what goes with it.
func in(status tasks.Status, task tasks.Task) tasks.Task {
	task.Status, task.FinishedAt = status, time.Time{}
	task.AllowedCommands = map[tasks.Status][]tasks.Command{
		tasks.StatusPending: {tasks.CommandCancel},
		tasks.StatusRunning: {tasks.CommandPause, tasks.CommandCancel},
		tasks.StatusPaused:  {tasks.CommandResume, tasks.CommandCancel},
		tasks.StatusFailed:  {tasks.CommandRetry},
	}[status]
	if status.Ended() {
		task.FinishedAt = time.Now()
	}
	return task
}

// refused is a launch that the owner has turned down.
func refused(command wire.Command, refusal *tasks.Refusal) (tasks.Task, wire.Event) {
	task := in(tasks.StatusFailed, launched(command))
	task.AllowedCommands, task.Error = nil, &tasks.Failure{Code: refusal.Code, Message: refusal.Message}
	return task, answer(command, refusal)
}

// accept launches through the center, and has the owner agree.
func (o *owner) accept(by caller, request object) (tasks.Task, *reply) {
	o.c.t.Helper()
	waiting := by.begin("tasks", request)
	command := o.command()
	task := launched(command)
	o.emit(task, answer(command, nil))
	return task, (<-waiting).is(202)
}

// newTask is an import that the owner's own client launched.
func newTask(actor tasks.Actor, status tasks.Status) tasks.Task {
	return in(status, tasks.Task{
		ID: newID(), Service: "budget", Definition: "lines.import", Kind: tasks.KindImport, Title: importTitle, Actor: actor, CreatedAt: now(),
	})
}

// has emits a new task.
func (o *owner) has(actor tasks.Actor, status tasks.Status) tasks.Task {
	o.c.t.Helper()
	task := newTask(actor, status)
	o.emit(task, wire.Event{})
	return task
}

// file stores one of the owner's files.
func (o *owner) file(name, content string) *tasks.FileInfo {
	key := fmt.Sprint("owner/", newID())
	size, err := o.c.files.Put(o.c.t.Context(), key, strings.NewReader(content), -1)
	must(o.c.t, err)
	return &tasks.FileInfo{Key: key, Name: name, Size: size}
}
