package browsertest

import (
	"slices"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// stopwatch notes the first frame that has a page of tasks in it.
const stopwatch = `
	(function watch() {
		const rows = document.querySelector("task-page")?.shadowRoot?.querySelectorAll("main .task");
		if (rows?.length) setTimeout(() => (globalThis.firstScreen = performance.now()));
		else requestAnimationFrame(watch);
	})()`

// BenchmarkFirstScreen reports the median time from the start of a navigation to
// the first page of tasks, for a user who has 100,000.
func BenchmarkFirstScreen(b *testing.B) {
	s := newStack(b)
	id := s.importLines(ana, "budget.csv", cleanLines("A", 10))
	s.await(id, tasks.StatusCompleted, 0)
	s.exec(`
		INSERT INTO center.tasks (id, tenant_key, user_key, created_at, finished_at, service, definition, kind, status, search, state)
		SELECT copy.id, tenant_key, user_key, created_at - n * interval '1 minute', finished_at, service, definition, kind, status, search,
			replace(state::text, $1, copy.id::text)::json
		FROM center.tasks, (SELECT n, gen_random_uuid() AS id FROM generate_series(1, 99999) n) copy`, id)
	s.exec(`VACUUM ANALYZE center.tasks`)
	user := s.signIn(ana)
	user.see("nav a", "Finished 100,000")
	command(user, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: stopwatch})

	for _, cache := range []string{"empty", "warm"} {
		b.Run("cache="+cache, func(b *testing.B) {
			user.t = b
			var times []float64
			for b.Loop() {
				user.open("about:blank")
				if cache == "empty" {
					command(user, network.ClearBrowserCache, cdp.Empty{})
				}
				user.open(s.url + "/")
				user.until("globalThis.firstScreen")
				times = append(times, evaluate[float64](user, "firstScreen"))
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2], "ms/screen")
		})
	}
}
