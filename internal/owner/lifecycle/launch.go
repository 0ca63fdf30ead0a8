package lifecycle

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// An inline task is also queued, after this delay, in case its process dies first.
const inlineFallbackDelay = 10 * time.Second

// Launch is a task's first edit. The cancel, which may be nil, came with the launch.
func (ed *Edit) Launch(inline bool, cancel *wire.Command) {
	ed.LogState(slog.LevelInfo, launchedBy.With(cmp.Or(ed.Actor.Name, ed.Actor.ID)))
	ed.Event.Answers = []wire.Answer{LaunchAnswer(ed.Run, inline)}
	switch {
	case ed.Refused != nil:
		ed.Fail(&tasks.Failure{Code: ed.Refused.Code, Message: ed.Refused.Message})
	case inline:
		ed.Requeue(inlineFallbackDelay)
	default:
		ed.Requeue(0)
	}
	if cancel != nil {
		ed.Apply(*cancel, nil)
	}
}
