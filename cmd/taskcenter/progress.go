package main

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/taskcenter-go/taskcenter/internal/rest"
)

// bar is a progress bar on standard error, or nothing where no one is watching.
type bar struct{ *progressbar.ProgressBar }

func (s *session) showsProgress() bool { return !s.quiet && stderr.interactive() }

// newBar makes a spinner where the total is not positive.
func (s *session) newBar(total int64, options ...progressbar.Option) bar {
	var out io.Writer = stderr.file
	if !s.showsProgress() {
		out = io.Discard
	}
	const width = 20
	return bar{progressbar.NewOptions64(cmp.Or(total, -1), append(options,
		progressbar.OptionSetWriter(out), progressbar.OptionSetWidth(width), progressbar.OptionUseANSICodes(true),
		progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionSetSpinnerChangeInterval(0),
	)...)}
}

func (s *session) transferBar(what string, size int64) bar {
	return s.newBar(size, progressbar.OptionSetDescription(what), progressbar.OptionShowBytes(true),
		progressbar.OptionThrottle(100*time.Millisecond))
}

// Write counts bytes. A bar that overflows must not fail the transfer.
func (b bar) Write(p []byte) (int, error) {
	_ = b.Add(len(p))
	return len(p), nil
}

func (b bar) close() { _ = b.Clear() }

// taskBar follows a task. The time left is the center's estimate, which holds
// also for a task that was already under way.
type taskBar struct {
	session *session
	bar     bar
	total   int64
}

func (t *taskBar) show(task *rest.Task) {
	progress := task.Progress
	// Final steps have no percentage, so they get a spinner.
	if progress.Finishing {
		progress.Total = 0
	}
	// A bar that has reached its end draws no more, so it stops one short.
	done := progress.Processed
	if progress.Total > 0 {
		done = min(done, progress.Total-1)
	}
	if t.total != progress.Total {
		t.bar.close()
		t.bar, t.total = t.session.newTaskBar(progress.Total).bar, progress.Total
	}
	t.bar.Describe(inert(clip(barText(task))))
	_ = t.bar.Set64(done)
}

func barText(task *rest.Task) string {
	progress := task.Progress
	switch {
	case task.Snoozed != nil:
		return "Snoozed until " + timeText(task.Snoozed.Until)
	case progress.Finishing:
		return stateText(task) + " " + cmp.Or(progress.Stage, "final steps")
	}
	text := fmt.Sprintf("%s %d", stateText(task), progress.Processed)
	if progress.Total > 0 {
		text += fmt.Sprintf("/%d", progress.Total)
	}
	if progress.ETASeconds != nil {
		text += fmt.Sprintf(", %v left", time.Duration(*progress.ETASeconds)*time.Second)
	}
	return text + " " + progress.Stage
}

func (s *session) newTaskBar(total int64) *taskBar {
	return &taskBar{session: s, total: total, bar: s.newBar(total, progressbar.OptionShowDescriptionAtLineEnd())}
}
