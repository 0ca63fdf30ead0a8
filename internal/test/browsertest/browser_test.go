package browsertest

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

const patience = 90 * time.Second

//go:embed testdata/probe.js
var probeSource string

// browser is one window of Chromium, with cookies and a cache of its own.
type browser struct {
	t         testing.TB
	ctx       context.Context
	downloads string
	// landed says that the last click reached what it was aimed at.
	landed atomic.Bool

	mu        sync.Mutex
	requests  []string
	errors    []string
	tolerated []string
}

func newBrowser(t testing.TB) *browser {
	t.Helper()
	return openWindow(startChromium(t), t, chromedp.WithNewBrowserContext())
}

// newWindow opens another window, which shares this one's cookies.
func (b *browser) newWindow() *browser {
	b.t.Helper()
	return openWindow(b.ctx, b.t)
}

func openWindow(parent context.Context, t testing.TB, options ...chromedp.ContextOption) *browser {
	t.Helper()
	b := &browser{t: t, downloads: t.TempDir()}
	ctx, stop := chromedp.NewContext(parent, append(options, chromedp.WithListener(b.noteRequest), chromedp.WithListener(b.noteClick))...)
	b.ctx = ctx

	messages := chromedp.Console(ctx)
	var reading sync.WaitGroup
	reading.Go(func() {
		for message, err := range messages {
			if err == nil && (message.Type == "error" || message.IsException()) {
				b.noteError(message.Text + " " + message.URL)
			}
		}
	})
	t.Cleanup(func() {
		stop()
		reading.Wait()
		for _, message := range b.errors {
			t.Errorf("in the browser: %s", message)
		}
	})

	command(b, runtime.AddBinding, runtime.AddBindingParams{Name: "reportClick"})
	command(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: probeSource})
	_, err := chromedp.CallBrowser(ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.downloads,
		BrowserContextID: chromedp.FromContext(ctx).BrowserContextID,
	})
	b.check(err)
	command(b, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	b.look(desktop)
	return b
}

func (b *browser) noteRequest(event any) {
	sent, ok := event.(*network.EventRequestWillBeSent)
	if !ok {
		return
	}
	if target, err := url.Parse(sent.Request.URL); err != nil || (target.Host != "" && target.Hostname() != "127.0.0.1") {
		b.noteError("a request to another host: " + sent.Request.URL)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.requests = append(b.requests, sent.Request.Method+" "+sent.Request.URL)
}

func (b *browser) noteClick(event any) {
	if called, ok := event.(*runtime.EventBindingCalled); ok {
		b.landed.Store(called.Payload == "landed")
	}
}

func (b *browser) noteError(message string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !slices.ContainsFunc(b.tolerated, func(part string) bool { return strings.Contains(message, part) }) {
		b.errors = append(b.errors, message)
	}
}

// tolerate lets the console report a failed request that the test brings about.
func (b *browser) tolerate(part string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tolerated = append(b.tolerated, part)
}

// requested counts the requests whose method and URL hold every part.
func (b *browser) requested(parts ...string) (count int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, request := range b.requests {
		if !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(request, part) }) {
			count++
		}
	}
	return count
}

func (b *browser) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	b.check(chromedp.Do(ctx, actions...))
}

func command[P, R any](b *browser, cmd cdp.Command[P, R], params P) R {
	b.t.Helper()
	result, err := chromedp.Call(b.ctx, cmd, params)
	b.check(err)
	return result
}

// js fills a script's %s with its arguments, as JSON.
func js(script string, args ...any) string {
	encoded := make([]any, len(args))
	for i, arg := range args {
		data, _ := json.Marshal(arg)
		encoded[i] = data
	}
	return fmt.Sprintf(script, encoded...)
}

func evaluate[T any](b *browser, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	b.check(err)
	return value
}

// until waits for a script to be true, through navigations too. The page does
// most of the polling, since a round trip costs more than the script.
func (b *browser) until(script string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); ; <-time.After(20 * time.Millisecond) {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("probe.poll(() => ("+script+"))", chromedp.EvalAwaitPromise))
		if holds {
			return
		}
		if time.Now().After(deadline) {
			b.screenshot("failure-" + filepath.Base(b.t.Name()))
			b.t.Fatalf("waited in vain for %s (%v). The page says:\n%s", script, err, evaluate[string](b, "probe.page()"))
		}
	}
}
