package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// watchFirstScreen resolves, in milliseconds since the navigation began, after
// the frame that first shows a task.
const watchFirstScreen = `globalThis.firstScreen = new Promise((resolve) => {
	const shows = (root) => root.querySelector("[data-task]") || [...root.querySelectorAll("*")].some((e) => e.shadowRoot && shows(e.shadowRoot));
	const look = () => shows(document) ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(look);
	requestAnimationFrame(look);
})`

func benchUI(ctx context.Context, s *site) ([]finding, error) {
	const timeLimit, sizeLimit = 300 * time.Millisecond, 100_000
	stored := s.rows(100_000)
	if err := s.storeHistory(ctx, []tasks.Actor{clerk}, stored); err != nil {
		return nil, err
	}
	var loads []series
	var size int64
	peak, err := s.withStack(ctx, budget, func(ctx context.Context, st *stack) (err error) {
		c := st.as(clerk)
		counts, err := c.summary(ctx)
		if err := errors.Join(err, same("summary", counts, historyOf(stored))); err != nil {
			return err
		}
		if size, err = assetBytes(ctx, c); err != nil {
			return err
		}
		loads, err = s.loadPages(ctx, c)
		return err
	})
	if err != nil {
		return nil, err
	}
	screen := func(work string, took time.Duration) finding {
		return finding{work: work, product: duration(took), memory: peak, targets: []target{judge(took < timeLimit, "< %s", duration(timeLimit))}}
	}
	return []finding{
		screen("first screen of a user with "+count(stored)+" tasks, empty browser cache", loads[0].median()),
		screen("the same with the assets cached", loads[1].median()),
		{work: "all of the UI's assets, compressed", product: fmt.Sprintf("%.1f kB", float64(size)/1000), targets: []target{judge(size < sizeLimit, "< %d kB", sizeLimit/1000)}},
	}, nil
}

// loadPages times the page with an empty cache, and with a full one.
func (s *site) loadPages(ctx context.Context, c *client) ([]series, error) {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		return nil, err
	}
	flags := []chromedp.ExecAllocatorOption{chromedp.ExecPath(chromium), chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WindowSize(1280, 800)}
	for _, flag := range []string{"headless", "disable-gpu", "no-first-run", "disable-background-networking", "disable-component-update", "disable-sync"} {
		flags = append(flags, chromedp.Flag(flag, true))
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, flags...)
	defer stopBrowser()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()

	if err := chromedp.Do(ctx, chromedp.Navigate(c.URL)); err != nil {
		return nil, err
	}
	signIn := fmt.Sprintf(`fetch("api/v1/session", {method: "POST", headers: {Authorization: "Bearer %s"}}).then((r) => r.ok)`, c.Token)
	signedIn, err := chromedp.Run(ctx, chromedp.Evaluate[bool](signIn, chromedp.EvalAwaitPromise))
	if err := errors.Join(err, same("signed in", signedIn, true)); err != nil {
		return nil, err
	}
	if _, err := chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: watchFirstScreen}); err != nil {
		return nil, err
	}
	load := func(ctx context.Context) (sample, error) {
		if err := chromedp.Do(ctx, chromedp.Navigate("about:blank"), chromedp.Navigate(c.URL)); err != nil {
			return sample{}, err
		}
		milliseconds, err := chromedp.Run(ctx, chromedp.Evaluate[float64]("firstScreen", chromedp.EvalAwaitPromise))
		return sample{took: time.Duration(milliseconds * float64(time.Millisecond))}, err
	}
	return inTurn(ctx, s.Reps+2, contender{"empty cache", func(ctx context.Context) (sample, error) {
		if _, err := chromedp.Call(ctx, network.ClearBrowserCache, cdp.Empty{}); err != nil {
			return sample{}, err
		}
		return load(ctx)
	}}, contender{"cached", load})
}

// assetBytes adds up the page and every asset, used by the first screen or not,
// as the center sends them.
func assetBytes(ctx context.Context, c *client) (total int64, err error) {
	fetch := func(path, encoding string) ([]byte, error) {
		response, err := c.get(ctx, path, encoding)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		return io.ReadAll(response.Body)
	}
	html, err := fetch("/", "identity")
	if err != nil {
		return 0, err
	}
	versioned := regexp.MustCompile(`assets/\w+/`).Find(html)
	paths := []string{"/", "/assets/taskcenter.js"}
	if err := fs.WalkDir(os.DirFS(repository+"/dashboard/bundle"), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, "/"+string(versioned)+name)
		}
		return err
	}); err != nil {
		return 0, err
	}
	for _, path := range paths {
		body, err := fetch(path, "gzip")
		if err != nil {
			return 0, err
		}
		total += int64(len(body))
	}
	return total, nil
}
