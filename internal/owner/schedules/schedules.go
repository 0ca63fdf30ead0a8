// Package schedules checks the schedules that a service declares, lists their
// actors, and offers them to the center, which launches them.
package schedules

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/internal/cron"
	"github.com/taskcenter-go/taskcenter/internal/owner/registry"
	"github.com/taskcenter-go/taskcenter/internal/owner/supervise"
	"github.com/taskcenter-go/taskcenter/internal/params"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// ListEvery is how often a worker lists the actors.
const ListEvery = time.Minute

const listTimeout = 30 * time.Second

// Declared is a service's schedules, with their actors as last listed.
type Declared struct {
	sources []tasks.Schedule
	items   []wire.Schedule

	mutex   sync.Mutex
	digest  string
	payload []byte
}

// New checks the schedules against the service's definitions.
func New(schedules []tasks.Schedule, definitions registry.Definitions) (*Declared, error) {
	d := &Declared{sources: schedules}
	for _, schedule := range schedules {
		item, err := describe(schedule, definitions)
		if slices.ContainsFunc(d.items, func(other wire.Schedule) bool { return other.Name == schedule.Name }) {
			err = errors.New("the service has two schedules of that name")
		}
		if err != nil {
			return nil, fmt.Errorf("schedule %q: %w", schedule.Name, err)
		}
		d.items = append(d.items, item)
	}
	return d, d.encode()
}

func describe(schedule tasks.Schedule, definitions registry.Definitions) (item wire.Schedule, err error) {
	launch, inner := schedule.Launch, seam.Unpack(&schedule.Launch)
	definition := definitions[inner.Definition]
	switch {
	case definition == nil:
		return item, errors.New("set Launch with the With method of one of the service's definitions")
	case definition.Import != nil:
		return item, errors.New("an import has no file to repeat; schedule a process that fetches the file and launches the import as its child")
	case schedule.Actors == nil:
		return item, errors.New("set Actors, for instance with tasks.As")
	case launch.IdempotencyKey != "" || launch.Link != nil || launch.Options.DryRun:
		return item, errors.New("its Launch can have no IdempotencyKey, Link or DryRun")
	}
	for _, role := range launch.SharedWith {
		if !slices.Contains(definition.Entry.Roles, role) {
			return item, fmt.Errorf("it is shared with %q, which is not among the Roles of %s", role, definition.Name)
		}
	}
	if err := registry.CheckName(schedule.Name); err != nil {
		return item, err
	}
	if _, err := cron.Parse(schedule.Cron, schedule.TimeZone); err != nil {
		return item, fmt.Errorf("%q: %w", schedule.Cron, err)
	}
	if failure := sheet.CheckOptions(launch.Options); failure != nil {
		return item, failure
	}
	item = wire.Schedule{Name: schedule.Name, Cron: schedule.Cron, TimeZone: schedule.TimeZone, Launch: wire.Launch{
		Definition: definition.Name, Kind: definition.Entry.Kind, Subject: launch.Subject, Options: launch.Options, SharedWith: launch.SharedWith,
	}}
	if inner.Params != nil {
		if item.Launch.Params, err = json.Marshal(inner.Params); err != nil {
			return item, err
		}
	}
	if refusal := params.Validate(definition.Entry.ParamsSchema, definition.Entry.Labels, item.Launch.Params); refusal != nil {
		return item, refusal
	}
	return item, nil
}

// ListActors calls each schedule's function. One that fails keeps its actors, and
// an actor who cannot be used is left out.
func (d *Declared) ListActors(ctx context.Context, db *pgxpool.Pool) error {
	var failures []error
	for i, source := range d.sources {
		var actors []tasks.Actor
		err := supervise.Recover(func() (err error) {
			ctx, cancel := context.WithTimeout(ctx, listTimeout)
			defer cancel()
			actors, err = source.Actors(ctx, db)
			return err
		})
		if err == nil {
			d.items[i].Actors, err = usable(actors, source)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("schedule %q: %w", source.Name, err))
		}
	}
	return errors.Join(append(failures, d.encode())...)
}

// usable sorts the actors, so that every worker arrives at the same digest.
func usable(actors []tasks.Actor, schedule tasks.Schedule) (kept []tasks.Actor, fault error) {
	kept = []tasks.Actor{}
	for _, actor := range actors {
		_, err := cron.Parse(schedule.Cron, cmp.Or(schedule.TimeZone, actor.TimeZone))
		if actor.Tenant == "" || actor.ID == "" {
			err = errors.New("it needs a Tenant and an ID")
		}
		if err != nil {
			fault = fmt.Errorf("actor %q of tenant %q is left out: %w", actor.ID, actor.Tenant, err)
			continue
		}
		kept = append(kept, actor)
	}
	slices.SortStableFunc(kept, func(a, b tasks.Actor) int {
		return cmp.Or(cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.Company, b.Company), cmp.Compare(a.ID, b.ID))
	})
	return kept, fault
}

func (d *Declared) encode() error {
	payload, err := wire.Encode(&wire.Schedules{Items: d.items})
	if err != nil {
		return err
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.digest, d.payload = fmt.Sprintf("%x", sha256.Sum256(payload)), payload
	return nil
}

// Offer publishes the schedules for the center to read, and returns the digest for a heartbeat.
func (d *Declared) Offer(ctx context.Context, publish func(ctx context.Context, digest string, payload []byte) error) (string, error) {
	if len(d.sources) == 0 {
		return wire.NoSchedules, nil
	}
	d.mutex.Lock()
	digest, payload := d.digest, d.payload
	d.mutex.Unlock()
	return digest, publish(ctx, digest, payload)
}
