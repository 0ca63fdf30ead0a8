package browsertest

import (
	"encoding/base64"
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
)

// What a user does with a browser. Each step waits until it can be done.

type screen struct {
	name          string
	width, height int64
	scheme        string
}

var (
	desktop     = screen{"light", 1280, 800, "light"}
	darkDesktop = screen{"dark", 1280, 800, "dark"}
	phone       = screen{"phone", 375, 740, "light"}
	darkPhone   = screen{"dark-phone", 375, 740, "dark"}
)

func (b *browser) look(at screen) {
	b.t.Helper()
	command(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{
			{Name: "prefers-color-scheme", Value: at.scheme},
			{Name: "prefers-reduced-motion", Value: "reduce"}, // with no GPU, a spinner takes a core
		},
	})
	command(b, emulation.SetScrollbarsHidden, emulation.SetScrollbarsHiddenParams{Hidden: true})
	b.do(chromedp.EmulateViewport(at.width, at.height))
}

func (b *browser) open(url string) {
	b.t.Helper()
	b.do(chromedp.Navigate(url))
}

// visit goes to a view of the open page.
func (b *browser) visit(hash string) {
	b.t.Helper()
	evaluate[string](b, js("location.hash = %s", hash))
}

func (b *browser) see(selector, text string) {
	b.t.Helper()
	b.until(js("probe.find(%s, %s)", selector, text))
}

func (b *browser) seeNo(selector, text string) {
	b.t.Helper()
	b.until(js("!probe.find(%s, %s)", selector, text))
}

func (b *browser) click(selector, text string) {
	b.t.Helper()
	b.landed.Store(false)
	testenv.Eventually(b.t, "a click on "+selector+" "+text, func() bool {
		b.t.Helper()
		b.until(js("probe.point = probe.aim(%s, %s)", selector, text))
		point := evaluate[[2]float64](b, "probe.point")
		b.do(chromedp.MouseClickXY(point[0], point[1]))
		b.until("true") // the page's report comes before this answer
		return b.landed.Load()
	})
}

// secondClick is the second half of a double click.
func (b *browser) secondClick(selector, text string) {
	b.t.Helper()
	b.until(js("probe.point = probe.aim(%s, %s)", selector, text))
	point := evaluate[[2]float64](b, "probe.point")
	b.do(chromedp.MouseClickXY(point[0], point[1], chromedp.ClickCount(2)))
}

// fill sets the control of a name; a select, to the option that reads so.
func (b *browser) fill(name, value string) {
	b.t.Helper()
	b.until(js("probe.set(%s, %s)", `[name="`+name+`"]`, value))
}

func (b *browser) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

func (b *browser) focusIsOn(text string) {
	b.t.Helper()
	b.until(js("probe.focused().includes(%s)", text))
}

func (b *browser) upload(name, content string) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), name)
	b.check(os.WriteFile(path, []byte(content), 0o600))
	b.see("[type=file]", "")
	input := command(b, runtime.Evaluate, runtime.EvaluateParams{Expression: `probe.find("[type=file]")`})
	command(b, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: []string{path}, ObjectID: input.Result.ObjectID})
}

// drop drops a file on the import dialog, which must take it exactly once.
func (b *browser) drop(name, content string) {
	b.t.Helper()
	b.see(".drop", "")
	taken := evaluate[int](b, js(`{
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File([Uint8Array.from(atob(%s), (c) => c.charCodeAt(0))], %s));
		const event = new DragEvent("drop", { dataTransfer, bubbles: true });
		let taken = 0;
		event.preventDefault = () => taken++;
		probe.find(".drop").dispatchEvent(event);
		taken;
	}`, base64.StdEncoding.EncodeToString([]byte(content)), name))
	if taken != 1 {
		b.t.Fatalf("the dialog took the dropped file %d times", taken)
	}
}

// download clicks a button, and returns the file that it saves.
func (b *browser) download(button string) (name, content string) {
	b.t.Helper()
	b.click("button", button)
	testenv.Eventually(b.t, "a download", func() bool {
		entries, err := os.ReadDir(b.downloads)
		if err != nil || len(entries) != 1 {
			return false
		}
		name = entries[0].Name()
		return filepath.Ext(name) == ".csv" || filepath.Ext(name) == ".xlsx"
	})
	data, err := os.ReadFile(filepath.Join(b.downloads, name))
	b.check(err)
	b.check(os.Remove(filepath.Join(b.downloads, name)))
	return name, string(data)
}

// audit fails the test where axe-core finds something serious in the view, or
// the view is wider than the screen.
func (b *browser) audit(view string) {
	b.t.Helper()
	b.until(`probe.still() && !probe.find(".skeleton")`)
	if !evaluate[bool](b, `"axe" in globalThis`) {
		source, err := os.ReadFile("../../../dashboard/node_modules/axe-core/axe.min.js")
		if err != nil {
			b.t.Fatalf("run `npm ci` in dashboard, as `make test` does: %v", err)
		}
		evaluate[bool](b, string(source)+";true")
	}
	b.screenshot(view)
	for _, violation := range evaluate[[]string](b, "probe.violations()") {
		b.t.Errorf("%s: %s", view, violation)
	}
}

func screenshotFolder() string { return os.Getenv("TASKS_TEST_SCREENSHOTS") }

func (b *browser) screenshot(view string) {
	b.t.Helper()
	if screenshotFolder() == "" {
		return
	}
	picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	b.check(err)
	b.check(os.WriteFile(filepath.Join(screenshotFolder(), view+".png"), picture, 0o600))
}
