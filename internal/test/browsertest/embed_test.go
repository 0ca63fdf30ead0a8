package browsertest

import (
	"fmt"
	"html/template"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/taskcenter-go/taskcenter/api"
	"github.com/taskcenter-go/taskcenter/internal/token"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// hostedStack is a stack, and a host application on another origin.
func hostedStack(t *testing.T) (s *stack, pages *http.ServeMux, origin string) {
	t.Helper()
	pages = http.NewServeMux()
	host := httptest.NewServer(pages)
	t.Cleanup(host.Close)
	return newStack(t, func(config *api.Config) { config.CORSOrigins = []string{host.URL} }), pages, host.URL
}

func TestTheExamplePageEmbedsTheElements(t *testing.T) {
	parallel(t)
	s, pages, origin := hostedStack(t)
	page := template.Must(template.ParseFiles("../../../examples/budget/embed.html"))
	pages.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if err := page.Execute(w, map[string]string{"CenterURL": s.url, "Token": r.FormValue("token")}); err != nil {
			t.Error(err)
		}
	})
	b := newBrowser(t)
	b.open(origin)
	b.see(".placeholder", "You are signed out")
	b.open(origin + "/?token=" + s.token(ana))
	b.see(".placeholder", "Nothing is running")

	s.gate.holdFrom(100)
	b.click("task-import", "Import lines")
	b.upload("large.csv", cleanLines("A", 200))
	b.click(".dialog-foot button", "Import")
	b.see("dialog", "You can close this window.")
	b.press(kb.Escape)

	b.click(".opener", "1 active task")
	b.see(".dropdown .task", "of 200 rows")
	b.audit("embedded")
	b.press(kb.Escape)
	s.gate.open()
	b.see(".notice", "200 rows imported")
	b.see("#news", "“Import budget lines” has ended.")
	b.seeNo(".badge", "")
	b.click(".notice a", "View task")
	if _, source := b.download("Download the original file"); source != cleanLines("A", 200) {
		t.Errorf("the source came back as %d other bytes", len(source))
	}
	if streams := b.requested("GET ", "/events"); streams != 1 {
		t.Errorf("four elements opened %d streams", streams)
	}
}

// The host has a strict policy, and a fetch of its own that cannot stream.
const (
	strictPage = `<!doctype html><html lang="es"><title>Host</title><link rel="icon" href="data:,">
		<task-tray></task-tray><task-export></task-export>
		<script src="host.js"></script><script type="module" src="%s/assets/taskcenter.js"></script>`
	hostScript = `
		const events = [];
		for (const type of ["task-launched", "task-ended", "task-open", "task-signed-out"]) {
			document.addEventListener(type, (event) => {
				events.push(event.target.localName + " " + type);
				event.preventDefault();
			});
		}
		let token = %s;
		const network = Promise.withResolvers();
		document.querySelector("task-tray").fetch = async (url, init) => {
			await network.promise;
			if (url.includes("/events")) throw new TypeError();
			return fetch(url, { ...init, headers: { ...init.headers, Authorization: "Bearer " + token } });
		};

		// The test ticks the 10 s clock itself.
		let tick;
		const realInterval = setInterval;
		setInterval = (work, delay) => (delay === 10000 ? void (tick = work) : realInterval(work, delay));`
)

func TestTheTrayPollsThroughTheHostsFetch(t *testing.T) {
	parallel(t)
	s, pages, origin := hostedStack(t)
	pages.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", fmt.Sprintf(
			"default-src 'none'; img-src data:; script-src 'self' %[1]s; connect-src %[1]s; require-trusted-types-for 'script'", s.config.Listen))
		fmt.Fprintf(w, strictPage, s.url)
	})
	script := js(hostScript, s.token(ana))
	pages.HandleFunc("/host.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		fmt.Fprint(w, script)
	})
	b := newBrowser(t)
	b.open(origin)
	// A tray that is opened before the center has answered stays open.
	b.click(".opener", "Tareas")
	b.see(".dropdown .skeleton", "")
	evaluate[bool](b, "network.resolve(), true")
	b.see(".dropdown", "No hay nada en curso")
	tick := func() {
		t.Helper()
		evaluate[bool](b, "Promise.resolve(tick()).then(() => true)")
	}

	tick()
	if summaries, lists := b.requested("GET ", "/tasks/summary"), b.requested("GET ", "/tasks?"); summaries < 2 || lists > 0 {
		t.Errorf("while idle, the tray read %d summaries and %d lists", summaries, lists)
	}
	s.gate.holdFrom(1)
	id := s.closePeriod(ana, "2026-10")
	tick()
	b.see(".opener", "1 tarea activa")
	b.press(kb.Escape)
	s.gate.open()
	s.await(id, tasks.StatusCompleted, 0)
	tick()
	b.click(".notice a", "Ver tarea")

	s.exec(`INSERT INTO lines VALUES ('A1', 'Rent', 'CC01', 1)`)
	b.click("task-export", "")
	b.click(".dialog-foot button", "Exportar")
	if name, file := b.download("Descargar"); !strings.HasSuffix(name, ".xlsx") || !strings.HasPrefix(file, "PK") {
		t.Errorf("the export %s is no workbook", name)
	}

	b.tolerate("401")
	evaluate[string](b, `token = "revoked"`)
	tick()
	b.seeNo("dialog", "")
	for _, event := range []string{"task-tray task-ended", "task-tray task-open", "task-export task-launched", "task-export task-ended", "task-tray task-signed-out"} {
		b.until(js("events.includes(%s)", event))
	}
}

// Only the tray has the token, and token() rejects while the host has none.
const tokenPage = `<!doctype html><html lang="en"><title>Host</title><link rel="icon" href="data:,">
	<task-tray></task-tray><task-import service="budget" definition="lines.import"></task-import>
	<script>
		const events = [];
		for (const type of ["task-ended", "task-signed-out"]) {
			document.addEventListener(type, (event) => events.push(event.target.localName + " " + type));
		}
		let token = new URLSearchParams(location.search).get("token");
		const tray = document.querySelector("task-tray");
		tray.token = async () => token ?? Promise.reject(new Error("the host's session is over"));
		const mount = (lang) => void document.body.append(Object.assign(document.createElement("task-center"), lang && { lang }));
	</script>
	<script type="module" src="%s/assets/taskcenter.js"></script>`

func tokenHost(t *testing.T) (s *stack, origin string) {
	t.Helper()
	s, pages, origin := hostedStack(t)
	pages.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprintf(w, tokenPage, s.url)
	})
	return s, origin
}

func (b *browser) run(script string, args ...any) {
	b.t.Helper()
	evaluate[bool](b, js(script, args...)+";true")
}

func (b *browser) heard(events ...string) {
	b.t.Helper()
	for _, event := range events {
		b.until(js("events.includes(%s)", event))
	}
}

func TestElementsOutlastAFailedCatalogAndFollowTheLanguage(t *testing.T) {
	parallel(t)
	s, origin := tokenHost(t)
	b := newBrowser(t)
	b.tolerate("net::ERR_")
	blocked := []*network.BlockPattern{{URLPattern: s.url + "/assets/*/messages/en.js", Block: true}}
	command(b, network.SetBlockedURLs, network.SetBlockedURLsParams{URLPatterns: blocked})
	b.open(origin + "/?token=" + s.token(ana))
	b.see("[role=alert]", "Part of this page did not load. Trying again")
	command(b, network.SetBlockedURLs, network.SetBlockedURLsParams{})
	b.see(".opener", "Tasks")
	if others := b.requested("/messages/") - b.requested("/messages/en.js"); others > 0 {
		t.Errorf("a page in English loaded %d other catalogs", others)
	}

	b.run(`document.documentElement.lang = "es"; mount()`)
	b.see(".placeholder", "No hay nada en curso")
	b.see(".opener", "Tareas")
	b.run(`mount("ru")`)
	s.gate.holdFrom(1)
	s.closePeriod(ana, "2026-10")
	b.see(".task", "Закрытие периода")
	b.see(".opener", "1 tarea activa")
	b.run(`document.documentElement.lang = "en"`)
	b.see(".opener", "1 active task")
	s.gate.open()
	b.heard("task-tray task-ended")
	b.see(".task", "Закрытие периода")
}

func TestElementsFollowTheHostsToken(t *testing.T) {
	parallel(t)
	s, origin := tokenHost(t)
	expired, err := token.Sign(secret, "taskcenter", ana, -time.Hour, nil)
	s.check(err)
	b := newBrowser(t)
	b.tolerate("401")
	b.open(origin + "/?token=" + expired)
	b.heard("task-tray task-signed-out")
	b.open(origin + "/?token=" + s.token(ana))
	b.run(`mount()`)

	t.Log("the host's session ends while the dialog shows a running import")
	s.gate.holdFrom(100)
	b.click("task-import", "")
	b.upload("large.csv", cleanLines("A", 200))
	b.click(".dialog-foot button", "Import")
	b.see("dialog", "You can close this window.")
	b.run(`token = null; dispatchEvent(new Event("online"))`) // the stream is opened again
	b.see(".placeholder", "You are signed out")
	b.heard("task-tray task-signed-out", "task-center task-signed-out")
	s.gate.open()
	s.await(query[string](s, `SELECT id::text FROM center.tasks`), tasks.StatusCompleted, 200)
	b.run(`token = %s; tray.reconnect()`, s.token(ana))
	b.see("dialog", "200 rows")
	b.until(noticeOf("200 rows imported"))
	b.heard("task-tray task-ended", "task-import task-ended")

	t.Log("the token becomes another user's while a file waits in the dialog")
	b.do(chromedp.Reload())
	b.click("task-import", "")
	b.upload("small.csv", cleanLines("B", 3))
	b.see("dialog", "B00002")
	b.tolerate("409")
	b.run(`token = %s`, s.token(gus))
	b.click(".dialog-foot button", "Import")
	b.see(".notice", "Another user has signed in here")
	b.seeNo("dialog", "")
	if launched := query[int](s, `SELECT count(*) FROM center.tasks`); launched != 1 {
		t.Errorf("there are %d tasks, want only the first import", launched)
	}
}
