// Package catalog tracks the services that the center knows: their definitions,
// which are kept while no worker runs, and their live workers.
package catalog

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

const (
	pollEvery   = time.Second
	readTimeout = 2 * time.Second
	// An unchanged catalog is saved this often, to show that it is still in use.
	touchEvery = time.Hour
)

// Service is one owner.
type Service struct {
	Name string
	// Definitions are ordered by name.
	Definitions []wire.Definition
	// Workers are the live ones, oldest first.
	Workers []wire.Heartbeat
}

// Snapshot is the catalog at one moment. It is immutable.
type Snapshot struct {
	// Redis is false where the heartbeats could not be read.
	Redis    bool
	Services map[string]Service
	began    time.Time
}

// Definition looks one up, and returns nil where there is none.
func (s *Snapshot) Definition(service, name string) *wire.Definition {
	definitions := s.Services[service].Definitions
	if i := slices.IndexFunc(definitions, func(d wire.Definition) bool { return d.Name == name }); i >= 0 {
		return &definitions[i]
	}
	return nil
}

// Catalog follows the heartbeats.
type Catalog struct {
	store   *store.Store
	bus     *bus.Bus
	current atomic.Pointer[Snapshot]
	reading sync.Mutex
}

// New returns an empty Catalog.
func New(store *store.Store, b *bus.Bus) *Catalog {
	c := &Catalog{store: store, bus: b}
	c.current.Store(&Snapshot{})
	return c
}

// Run keeps the catalog current until ctx ends.
func (c *Catalog) Run(ctx context.Context, logger *slog.Logger) {
	loop.Loop{Name: "reading the catalog", Logger: logger, Every: pollEvery}.Run(ctx, c.refresh)
}

// Current is at most a second or two old, and costs nothing.
func (c *Catalog) Current() *Snapshot { return c.current.Load() }

// Fresh reads the catalog now. In an outage, which Run reports, it returns the
// last that is known without waiting.
func (c *Catalog) Fresh(ctx context.Context) *Snapshot {
	if last := c.Current(); last.Redis || last.began.IsZero() {
		_ = c.refresh(ctx)
	}
	return c.Current()
}

// Find is Definition on a fresh snapshot where the current one lacks it.
func (c *Catalog) Find(ctx context.Context, service, name string) *wire.Definition {
	if definition := c.Current().Definition(service, name); definition != nil {
		return definition
	}
	return c.Fresh(ctx).Definition(service, name)
}

func (c *Catalog) refresh(ctx context.Context) error {
	asked := time.Now()
	c.reading.Lock()
	defer c.reading.Unlock()
	last := c.Current()
	if last.began.After(asked) {
		return nil // callers that queued up share one reading
	}
	next := &Snapshot{began: time.Now(), Services: map[string]Service{}}

	// Each server has its own timeout, so that one that hangs does not hide the other.
	redisCtx, cancelRedis := context.WithTimeout(context.WithoutCancel(ctx), readTimeout)
	defer cancelRedis()
	heartbeats, redisErr := c.bus.Heartbeats(redisCtx)
	next.Redis = redisErr == nil
	live := liveServices(heartbeats)

	storeCtx, cancelStore := context.WithTimeout(context.WithoutCancel(ctx), readTimeout)
	defer cancelStore()
	stored, storeErr := c.store.Services(storeCtx)
	if storeErr != nil {
		for name, service := range last.Services {
			next.Services[name] = Service{Name: name, Definitions: service.Definitions}
		}
	} else {
		for _, service := range stored {
			next.Services[service.Name] = Service{Name: service.Name, Definitions: service.Definitions}
		}
		storeErr = c.save(storeCtx, live, stored)
	}
	maps.Copy(next.Services, live)
	c.current.Store(next)
	return errors.Join(redisErr, storeErr)
}

func (c *Catalog) save(ctx context.Context, live map[string]Service, stored []store.Service) error {
	for name, service := range live {
		saved := slices.ContainsFunc(stored, func(s store.Service) bool {
			return s.Name == name && time.Since(s.SeenAt) < touchEvery && reflect.DeepEqual(s.Definitions, service.Definitions)
		})
		if !saved {
			if err := c.store.SaveService(ctx, name, service.Definitions); err != nil {
				return err
			}
		}
	}
	return nil
}

// liveServices merges each service's workers. In a rolling deploy, the newest
// worker's version of a definition wins.
func liveServices(heartbeats []wire.Heartbeat) map[string]Service {
	slices.SortFunc(heartbeats, func(a, b wire.Heartbeat) int {
		if order := a.StartedAt.Compare(b.StartedAt); order != 0 {
			return order
		}
		return strings.Compare(a.WorkerID, b.WorkerID)
	})
	workers := map[string][]wire.Heartbeat{}
	for _, heartbeat := range heartbeats {
		workers[heartbeat.Service] = append(workers[heartbeat.Service], heartbeat)
	}
	services := make(map[string]Service, len(workers))
	for name, members := range workers {
		newest := map[string]wire.Definition{}
		for _, worker := range members {
			for _, definition := range worker.Definitions {
				newest[definition.Name] = definition
			}
		}
		byName := func(a, b wire.Definition) int { return strings.Compare(a.Name, b.Name) }
		services[name] = Service{Name: name, Workers: members, Definitions: slices.SortedFunc(maps.Values(newest), byName)}
	}
	return services
}
