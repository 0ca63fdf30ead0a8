package api

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/centerstore"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

var (
	linkKinds = []tasks.LinkKind{tasks.LinkForReal, tasks.LinkRepair, tasks.LinkCorrection}
	// linkNeeds puts canFollow into words.
	linkNeeds = map[tasks.LinkKind]tasks.Text{
		tasks.LinkForReal: {
			"en": "a completed dry run in your company, whose file has not expired",
			"es": "una prueba terminada en su empresa, cuyo archivo no haya caducado",
			"ru": "завершённый пробный запуск в вашей компании, файл которого ещё хранится",
		},
		tasks.LinkRepair: {
			"en": "an import in your company that saved its good rows and rejected others, and whose file has not expired",
			"es": "una importación de su empresa que haya guardado sus filas válidas y rechazado otras, y cuyo archivo no haya caducado",
			"ru": "импорт в вашей компании, который сохранил верные строки и отклонил остальные, а файл его ещё хранится",
		},
		tasks.LinkCorrection: {
			"en": "an import in your company that has ended",
			"es": "una importación terminada de su empresa",
			"ru": "завершённый импорт в вашей компании",
		},
	}
)

// canFollow reports whether an actor's new task may follow an earlier one. An
// admin's link across companies would import into the wrong one.
func canFollow(earlier *centerstore.Task, kind tasks.LinkKind, definition *wire.Definition, actor tasks.Actor) bool {
	if earlier.Kind != tasks.KindImport || !earlier.Status.Ended() || earlier.Actor.Company != actor.Company {
		return false
	}
	hasFile := earlier.Source != nil && !earlier.Expired
	switch kind {
	case tasks.LinkForReal:
		return hasFile && earlier.Options.DryRun && (earlier.Status == tasks.StatusCompleted || earlier.Status == tasks.StatusCompletedWithErrors)
	case tasks.LinkRepair:
		// After an atomic import or a dry run, the good rows are not in either.
		return hasFile && !earlier.Options.DryRun && !definition.Atomic && earlier.Progress.Rejected > 0
	}
	return true
}

// offeredLinks are the links worth a button.
func offeredLinks(task *centerstore.Task, definition *wire.Definition, actor tasks.Actor) []tasks.LinkKind {
	return slices.DeleteFunc(slices.Clone(linkKinds), func(kind tasks.LinkKind) bool {
		needless := kind == tasks.LinkCorrection && task.Progress.Rejected == 0 && task.Status != tasks.StatusFailed
		return needless || !actor.HasRole(definition.Roles...) || !canFollow(task, kind, definition, actor)
	})
}

// linkedTask returns the task that a launch follows, if any, and gives the launch
// its service and definition.
func (s *Server) linkedTask(r *request, asked *launchRequest) (*centerstore.Task, error) {
	if asked.Link == nil {
		return nil, nil
	}
	kind := asked.Link.Kind
	if !slices.Contains(linkKinds, kind) {
		return nil, errField.with("link.kind", choices(linkKinds))
	}
	earlier, err := s.findOwn(r, asked.Link.TaskID)
	if err != nil {
		return nil, err
	}
	asked.Link.TaskID = earlier.ID
	asked.Service, asked.Definition = cmp.Or(asked.Service, earlier.Service), cmp.Or(asked.Definition, earlier.Definition)
	sameFile := kind != tasks.LinkCorrection
	for _, field := range []struct {
		name  string
		clash bool
	}{
		{"service", asked.Service != earlier.Service},
		{"definition", asked.Definition != earlier.Definition},
		{"upload_id", sameFile && asked.UploadID != ""},
		{"params", sameFile && asked.Params != nil && string(asked.Params) != "{}"},
		{"subject", sameFile && asked.Subject != ""},
		{"options", sameFile && !reflect.ValueOf(asked.Options).IsZero()},
	} {
		if field.clash {
			return nil, errLinkComesAlone.with(kind, field.name)
		}
	}
	return earlier, nil
}

// inherit fills a linked task in from the one that it follows.
func inherit(task *tasks.Task, earlier *centerstore.Task, definition *wire.Definition) error {
	if !canFollow(earlier, task.Link.Kind, definition, task.Actor) {
		return errCannotLink.with(linkNeeds[task.Link.Kind])
	}
	task.Subject = cmp.Or(task.Subject, earlier.Subject)
	if task.Params == nil || task.Link.Kind != tasks.LinkCorrection {
		task.Params = earlier.Params
	}
	if task.Link.Kind != tasks.LinkCorrection {
		task.Source, task.Options = earlier.Source, earlier.Options
		task.Options.DryRun = false
		// The file must read as it did then, whoever follows it up.
		task.Options.Locale = cmp.Or(task.Options.Locale, earlier.Actor.Locale)
	}
	return nil
}

func (s *Server) followers(r *request, task *centerstore.Task) ([]followerView, error) {
	views := []followerView{}
	if task.Kind != tasks.KindImport || !task.Status.Ended() {
		return views, nil
	}
	ctx, cancel := context.WithTimeout(r.unhurried, requestTimeout)
	defer cancel()
	followers, err := s.store.Followers(ctx, task.ID)
	for _, follower := range followers {
		if r.actor().CanSee(follower.Actor) && follower.Link != nil {
			views = append(views, followerView{
				Link: tasks.Link{TaskID: follower.ID, Kind: follower.Link.Kind}, Status: follower.Status, CreatedAt: follower.CreatedAt.UTC(),
			})
		}
	}
	return views, err
}
