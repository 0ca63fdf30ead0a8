package chaos

import (
	"bytes"
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/toxics"
	"github.com/rs/zerolog"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
)

func startProxy(t *testing.T, upstream string) *toxiproxy.Proxy {
	server := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	proxy := toxiproxy.NewProxy(server, upstream, testenv.FreeAddr(t), upstream)
	if err := proxy.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(proxy.Stop)
	return proxy
}

// commitTrap is a toxic that catches Postgres's COMMIT: upstream
// the statement, downstream its answer.
type commitTrap struct {
	aim atomic.Int32
	// delay holds the message up. With none, the connection is cut in its place.
	delay  atomic.Int64
	caught atomic.Int64
}

// What a commitTrap aims at.
const (
	noCommits = iota
	handlersCommits
	allCommits
)

func init() { toxics.Register("commit", new(commitTrap)) }

func (c *commitTrap) Pipe(stub *toxics.ToxicStub) {
	ofHandlers := false
	for {
		select {
		case <-stub.Interrupt:
			return
		case chunk := <-stub.Input:
			if chunk == nil || c.cuts(chunk.Data, ofHandlers) {
				stub.Close()
				return
			}
			// Only handlers' connections carry this statement, and its answer.
			ofHandlers = ofHandlers || bytes.Contains(chunk.Data, []byte("SET CONSTRAINTS"))
			stub.Output <- chunk
		}
	}
}

func (c *commitTrap) cuts(data []byte, ofHandlers bool) bool {
	aim := c.aim.Load()
	aimedAt := aim == allCommits || aim == handlersCommits && ofHandlers
	// The byte before the word ends the message's length.
	if !aimedAt || !bytes.Contains(bytes.ToUpper(data), []byte("\x0bCOMMIT\x00")) {
		return false
	}
	c.caught.Add(1)
	delay := time.Duration(c.delay.Load())
	time.Sleep(delay)
	return delay == 0
}

func addCommitTrap(t *testing.T, proxy *toxiproxy.Proxy, stream string) *commitTrap {
	toxic, err := proxy.Toxics.AddToxicJson(strings.NewReader(`{"type": "commit", "stream": "` + stream + `"}`))
	if err != nil {
		t.Fatal(err)
	}
	return toxic.Toxic.(*commitTrap)
}

// catchCommits sets a trap on every node until one has caught a handler's COMMIT, and
// then briefly for every COMMIT of workers and centers. What it catches is lost, unless it
// is only delayed past the lease.
func catchCommits(trapOf func(*node) *commitTrap, delayed bool) func(*injection) bool {
	return func(in *injection) bool {
		caught := func() (sum int64) {
			for _, n := range in.nodes {
				sum += trapOf(n).caught.Load()
			}
			return sum
		}
		set := func(aim int32) {
			for _, n := range in.nodes {
				var delay time.Duration
				if delayed {
					delay = n.lease + time.Second
				}
				trapOf(n).delay.Store(int64(delay))
				trapOf(n).aim.Store(aim)
			}
		}
		before := caught()
		set(handlersCommits)
		defer set(noCommits)
		landed := within(landingTime, func() bool { return caught() > before })
		set(allCommits)
		in.hold(200*time.Millisecond, 500*time.Millisecond)
		return landed
	}
}

func commitOf(n *node) *commitTrap { return n.commit }
func answerOf(n *node) *commitTrap { return n.commitAnswer }

// someLinks are all of one node's links, or just one of them.
func (in *injection) someLinks() []*toxiproxy.Proxy {
	links := pick(in.rng, in.nodes).links
	if in.rng.IntN(3) == 0 {
		return links
	}
	return []*toxiproxy.Proxy{pick(in.rng, links)}
}

func cutConnections(in *injection) bool { return cut(in, in.someLinks(), 0) }

// cutWorkerLock frees the advisory lock of a worker that lives on, with its lease unspent.
func cutWorkerLock(in *injection) bool { return cut(in, in.workers[0].links[:1], lease+time.Second/2) }

func cut(in *injection, links []*toxiproxy.Proxy, atLeast time.Duration) bool {
	for _, link := range links {
		link.Stop()
	}
	in.hold(atLeast, lease+time.Second)
	for _, link := range links {
		in.must(link.Start())
	}
	return true
}

func poison(kind, attributes string) func(*injection) bool {
	return func(in *injection) bool {
		links, stream := in.someLinks(), pick(in.rng, []string{"upstream", "downstream"})
		toxic := `{"name": "poison", "type": "` + kind + `", "stream": "` + stream + `", "attributes": ` + attributes + `}`
		for _, link := range links {
			_, err := link.Toxics.AddToxicJson(strings.NewReader(toxic))
			in.must(err)
		}
		in.hold(time.Second, lease+time.Second)
		for _, link := range links {
			in.must(link.Toxics.RemoveToxic(context.Background(), "poison"))
		}
		return true
	}
}
