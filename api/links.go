package api

import (
	"cmp"
	"encoding/json"
	"net/http"
	"reflect"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/followup"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// linkedTask returns the task that a launch follows, if any, and gives the launch
// its service and definition.
func (s *Server) linkedTask(r *request, asked *rest.Launch) (*store.Task, error) {
	if asked.Link == nil {
		return nil, nil
	}
	kind := asked.Link.Kind
	if !slices.Contains(followup.Kinds, kind) {
		return nil, errField.with("link.kind", choices(followup.Kinds))
	}
	earlier, err := s.findOwn(r, asked.Link.TaskID)
	if err != nil {
		return nil, err
	}
	asked.Link.TaskID = earlier.ID
	asked.Service, asked.Definition = cmp.Or(asked.Service, earlier.Service), cmp.Or(asked.Definition, earlier.Definition)
	sameFile := kind != tasks.LinkCorrection
	if !sameFile && earlier.Options.DryRun && !saysDryRun(r.body) {
		asked.Options.DryRun = true
	}
	options := asked.Options
	if kind == tasks.LinkUndo {
		options.DryRun = false
	}
	for _, field := range []struct {
		name  string
		clash bool
	}{
		{"service", asked.Service != earlier.Service},
		{"definition", asked.Definition != earlier.Definition},
		{"upload_id", sameFile && asked.UploadID != ""},
		{"params", sameFile && asked.Params != nil && string(asked.Params) != "{}"},
		{"subject", sameFile && asked.Subject != ""},
		{"options", sameFile && !reflect.ValueOf(options).IsZero()},
	} {
		if field.clash {
			return nil, errLinkComesAlone.with(kind, field.name)
		}
	}
	return earlier, nil
}

// saysDryRun reports whether a launch gives options.dry_run, as true or as false.
func saysDryRun(body []byte) bool {
	var launch struct {
		Options struct {
			DryRun *bool `json:"dry_run"`
		}
	}
	return json.Unmarshal(body, &launch) == nil && launch.Options.DryRun != nil
}

// inherit fills a linked task in from the one that it follows.
func inherit(task *tasks.Task, earlier *store.Task, definition *wire.Definition) error {
	if _, refusal := earlier.Family.Check(&earlier.Task, task.Link.Kind, definition, task.Actor); refusal != nil {
		return refusalProblem(refusal, http.StatusConflict)
	}
	task.Subject = cmp.Or(task.Subject, earlier.Subject)
	if task.Params == nil || task.Link.Kind != tasks.LinkCorrection {
		task.Params = earlier.Params
	}
	if followup.IsUndo(task) {
		task.Title = followup.UndoTitle(task.Title)
		return nil
	}
	if task.Link.Kind != tasks.LinkCorrection {
		task.Source, task.Options = earlier.Source, earlier.Options
		task.Options.DryRun = false
	}
	followup.ReadAs(task, &earlier.Task)
	return nil
}

// followers lists the tasks that link to a task and, if it is another, the one
// that took over its rows.
func (v viewer) followers(task *store.Task) []rest.Follower {
	followers, successor := task.Family.Followers(&task.Task), task.Family.Successor(&task.Task)
	if successor != nil && !slices.Contains(followers, successor) {
		followers = append(followers, successor)
	}
	return each(followers, func(follower *tasks.Task) rest.Follower {
		return rest.Follower{
			Link: tasks.Link{TaskID: follower.ID, Kind: follower.Link.Kind}, Status: follower.Status, CreatedAt: follower.CreatedAt.UTC(),
			CreatedBy: rest.User{ID: follower.Actor.ID, Name: follower.Actor.Name}, Visible: v.actor.CanSee(follower.Actor),
			DryRun: follower.Options.DryRun, TookOver: followup.TookOver(follower),
		}
	})
}

// correctionTakes says what the upload of a task's correction must be.
func correctionTakes(task *tasks.Task, definition *wire.Definition) string {
	if followup.TakesWholeFile(task, definition) {
		return rest.TakesWholeFile
	}
	return rest.TakesRejectedRows
}
