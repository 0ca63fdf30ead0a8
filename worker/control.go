package worker

import (
	"context"
	"errors"
	"sync"

	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

const (
	controlBatch = 32
	// A launch may spend seconds on counting rows, so messages are handled side by side.
	controlConcurrency = 64
	controlTimeout     = 4 * postgres.QueryTimeout
)

// readControlMessages applies what the center sends to the service, until ctx ends.
func (w *Worker) readControlMessages(ctx context.Context) {
	c := &controlReader{
		Worker: w, stream: w.bus.Control(w.engine.Service.Name), slots: make(chan struct{}, controlConcurrency),
	}
	reader := c.stream.Reader()
	loop.Loop{Name: "the command stream", Logger: w.engine.Logger}.Run(ctx, func(ctx context.Context) error {
		entries, err := reader.Read(ctx, controlBatch)
		// What has been read is finished even by a stopping worker: left in the
		// stream, it would wait for seconds to be taken over.
		return errors.Join(err, c.take(context.WithoutCancel(ctx), entries))
	})
	c.running.Wait()
}

type controlReader struct {
	*Worker
	stream  bus.Control
	slots   chan struct{}
	running sync.WaitGroup
}

func (c *controlReader) take(ctx context.Context, entries []bus.ControlEntry) error {
	var acks, acked []string
	for _, entry := range entries {
		if entry.Err == nil && len(entry.Message.Acks) > 0 {
			acks, acked = append(acks, entry.Message.Acks...), append(acked, entry.ID)
			continue
		}
		c.slots <- struct{}{}
		c.running.Go(func() {
			defer func() { <-c.slots }()
			c.handle(ctx, entry)
		})
	}
	if len(acks) == 0 {
		return nil
	}
	// Not ctx itself, which the goroutines above still use.
	acking, cancel := context.WithTimeout(ctx, postgres.QueryTimeout)
	defer cancel()
	if err := c.relay.Acknowledge(acking, acks); err != nil {
		return err
	}
	return c.stream.Done(acking, acked...)
}

// handle acknowledges the message even on error. The center repeats a command
// until it is answered, and this way a bad message never blocks the stream.
func (c *controlReader) handle(ctx context.Context, entry bus.ControlEntry) {
	err := entry.Err
	if err == nil {
		err = c.apply(ctx, entry.Message)
	}
	ctx, cancel := context.WithTimeout(ctx, postgres.QueryTimeout)
	defer cancel()
	if err = errors.Join(err, c.stream.Done(ctx, entry.ID)); err != nil {
		c.engine.Logger.ErrorContext(ctx, "a message from the center was not carried out", "error", err)
	}
}

func (c *controlReader) apply(ctx context.Context, order wire.ControlMessage) error {
	ctx, cancel := context.WithTimeout(ctx, controlTimeout)
	defer cancel()
	if order.Sweep != "" {
		report, err := c.reconcile(ctx)
		return errors.Join(err, c.bus.Reply(ctx, order.Sweep, &report))
	}
	if check := order.Check; check != nil {
		refusal, err := c.engine.Launcher.Check(ctx, check.Command)
		return errors.Join(err, c.bus.Reply(ctx, check.ReplyID, &wire.CheckReply{Refusal: refusal}))
	}
	if resync := order.Resync; resync != nil {
		reply, err := c.engine.Resync(ctx, *resync)
		if err != nil {
			return err
		}
		return c.bus.Reply(ctx, resync.ReplyID, &reply)
	}
	if request := order.Suggest; request != nil {
		values, err := c.engine.Suggest(ctx, *request)
		return errors.Join(err, c.bus.Reply(ctx, request.ReplyID, &wire.Suggestions{ByColumn: values}))
	}
	return c.engine.Accept(ctx, order.Commands)
}
