package dispatch

import (
	"context"
	"errors"
	"sync"

	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/owner/engine"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

const (
	orderBatch = 32
	// A launch may spend seconds on counting rows, so orders run side by side.
	orderConcurrency = 64
	orderTimeout     = 4 * engine.ControlTimeout
)

// TakeOrders applies what the center sends to the service, until ctx ends.
func TakeOrders(ctx context.Context, sweeper Sweeper) {
	taker := &orderTaker{
		Sweeper: sweeper, orders: sweeper.Relay.Bus.Orders(sweeper.Engine.Service.Name), slots: make(chan struct{}, orderConcurrency),
	}
	reader := taker.orders.Reader()
	loop.Loop{Name: "the command stream", Logger: sweeper.Engine.Logger}.Run(ctx, func(ctx context.Context) error {
		entries, err := reader.Read(ctx, orderBatch)
		// What has been read is finished even by a stopping worker: left in the
		// stream, it would wait for seconds to be taken over.
		return errors.Join(err, taker.take(context.WithoutCancel(ctx), entries))
	})
	taker.running.Wait()
}

type orderTaker struct {
	Sweeper
	orders  bus.Orders
	slots   chan struct{}
	running sync.WaitGroup
}

func (t *orderTaker) take(ctx context.Context, entries []bus.OrderEntry) error {
	var acks, acked []string
	for _, entry := range entries {
		if entry.Err == nil && len(entry.Order.Acks) > 0 {
			acks, acked = append(acks, entry.Order.Acks...), append(acked, entry.ID)
			continue
		}
		t.slots <- struct{}{}
		t.running.Go(func() {
			defer func() { <-t.slots }()
			t.obey(ctx, entry)
		})
	}
	if len(acks) == 0 {
		return nil
	}
	// Not ctx itself, which the orders above still use.
	acking, cancel := context.WithTimeout(ctx, engine.ControlTimeout)
	defer cancel()
	if err := t.Relay.Acknowledge(acking, acks); err != nil {
		return err
	}
	return t.orders.Done(acking, acked...)
}

// obey finishes the entry whatever comes of it: the center repeats a command
// until it is answered, so a bad entry never blocks the stream.
func (t *orderTaker) obey(ctx context.Context, entry bus.OrderEntry) {
	err := entry.Err
	if err == nil {
		err = t.apply(ctx, entry.Order)
	}
	ctx, cancel := context.WithTimeout(ctx, engine.ControlTimeout)
	defer cancel()
	if err = errors.Join(err, t.orders.Done(ctx, entry.ID)); err != nil {
		t.Engine.Logger.ErrorContext(ctx, "an order of the center was not carried out", "error", err)
	}
}

func (t *orderTaker) apply(ctx context.Context, order wire.Order) error {
	ctx, cancel := context.WithTimeout(ctx, orderTimeout)
	defer cancel()
	if order.Sweep != "" {
		report, err := t.Now(ctx)
		return errors.Join(err, t.Relay.Bus.Reply(ctx, order.Sweep, &report))
	}
	if resync := order.Resync; resync != nil {
		reply, err := t.Engine.Resync(ctx, *resync)
		if err != nil {
			return err
		}
		return t.Relay.Bus.Reply(ctx, resync.ReplyID, &reply)
	}
	return t.Engine.Accept(ctx, order.Commands)
}
