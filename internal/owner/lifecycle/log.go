package lifecycle

import (
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// LogState adds a line that shows the task's state, even if the log is full.
func (ed *Edit) LogState(level slog.Level, message tasks.Text) {
	line := NewLogLine(ed.Now, level, message)
	line.Status = ed.Status
	ed.Event.Logs = append(ed.Event.Logs, line)
}

// Log adds a line to the task's log.
func (ed *Edit) Log(level slog.Level, message tasks.Text) {
	ed.AddLogs(NewLogLine(ed.Now, level, message))
}

// AddLogs adds lines until the log is full.
func (ed *Edit) AddLogs(lines ...wire.LogLine) {
	limit := ed.settings.LogLines
	for _, line := range lines {
		if ed.LogLines > limit {
			return
		}
		if line.Stage && !ed.isNewStage(line.Message) {
			continue
		}
		if ed.LogLines++; ed.LogLines > limit {
			line = NewLogLine(line.At, slog.LevelWarn, logCut.With(limit))
		}
		ed.Event.Logs = append(ed.Event.Logs, line)
	}
}

// isNewStage keeps a resumed handler from logging its stages again, and one that
// counts in its stage from filling the log.
func (ed *Edit) isNewStage(stage tasks.Text) bool {
	const mostStages = 50
	name := store.Digest(stage)[:8]
	if len(ed.Stages) >= mostStages || slices.Contains(ed.Stages, name) {
		return false
	}
	ed.Stages = append(slices.Clip(ed.Stages), name)
	return true
}

// NewLogLine makes a line for a task's log.
func NewLogLine(at time.Time, level slog.Level, message tasks.Text) wire.LogLine {
	// Levels between the named ones count as the one below.
	step := slog.LevelWarn - slog.LevelInfo
	named := slog.LevelDebug + (min(max(level, slog.LevelDebug), slog.LevelError)-slog.LevelDebug)/step*step
	return wire.LogLine{At: at, Level: strings.ToLower(named.String()), Message: Truncate(message)}
}

// Truncate copies an owner's text, cut to a size that an event can carry.
func Truncate(text tasks.Text) tasks.Text {
	const mostBytes = 2000
	cut := make(tasks.Text, len(text))
	for language, message := range text {
		if len(message) > mostBytes {
			message = strings.ToValidUTF8(message[:mostBytes], "") + "…"
		}
		cut[language] = message
	}
	return cut
}
