package browsertest

import (
	"context"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// chromium is the one process that the tests share, since starting it costs more
// than most of them. It runs while any of them holds it.
var chromium struct {
	sync.Mutex

	holders int
	running *process
}

type process struct {
	ctx  context.Context
	stop func()
}

func holdChromium(t testing.TB) {
	chromium.Lock()
	defer chromium.Unlock()
	chromium.holders++
	t.Cleanup(func() {
		chromium.Lock()
		defer chromium.Unlock()
		if chromium.holders--; chromium.holders == 0 && chromium.running != nil {
			chromium.running.stop()
			chromium.running = nil
		}
	})
}

// parallel is t.Parallel, with Chromium kept for the test while it waits its turn.
func parallel(t *testing.T) {
	holdChromium(t)
	t.Parallel()
}

func startChromium(t testing.TB) context.Context {
	t.Helper()
	holdChromium(t)
	chromium.Lock()
	defer chromium.Unlock()
	if chromium.running != nil {
		return chromium.running.ctx
	}
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("these tests need Chromium, which `make test` installs: %v", err)
	}
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(program), chromedp.Flag("no-sandbox", os.Geteuid() == 0)}
	for _, flag := range []string{
		"headless", "disable-gpu", "disable-quic", "no-first-run",
		"disable-background-networking", "disable-component-update", "disable-sync",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stop := chromedp.NewContext(allocator)
	chromium.running = &process{ctx, func() {
		stop()
		stopAllocator()
	}}
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("start Chromium: %v", err)
	}
	return ctx
}
