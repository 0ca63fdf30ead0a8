package api

import (
	"cmp"
	"slices"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

var (
	sharedBy = tasks.Text{
		"en": "Shared with %s by %s.", "es": "Compartida con %s por %s.", "ru": "Открыт доступ для ролей %s: %s.",
	}
	unsharedBy = tasks.Text{
		"en": "No longer shared. Changed by %s.", "es": "Ya no se comparte. Cambiado por %s.", "ru": "Общий доступ закрыт: %s.",
	}
)

// distinct sorts roles and drops repeats.
func distinct(roles []string) []string { return slices.Compact(slices.Sorted(slices.Values(roles))) }

// checkSharing allows only the definition's own roles, so that sharing shows nobody
// what they could not have launched. The definition may be nil.
func checkSharing(roles []string, definition *wire.Definition) error {
	for _, role := range roles {
		if definition == nil || len(definition.Roles) == 0 {
			return errNotShareable
		}
		if !slices.Contains(definition.Roles, role) {
			return errShareRole.with(strings.Join(definition.Roles, ", "))
		}
	}
	return nil
}

func (s *Server) share(r *request, task *store.Task) error {
	var change rest.TaskChange
	if err := r.decode(&change); err != nil {
		return err
	}
	switch {
	case change.SharedWith == nil:
		return errFieldNeeded.with("shared_with")
	case task.ParentID != "":
		return errIsChild
	}
	roles := distinct(*change.SharedWith)
	// The owner's code may have shared it with other roles, which a user can keep.
	added := slices.DeleteFunc(slices.Clone(roles), func(role string) bool { return slices.Contains(task.SharedWith, role) })
	if err := checkSharing(added, s.catalog.Find(r.ctx, task.Service, task.Definition)); err != nil {
		return err
	}
	if !slices.Equal(roles, distinct(task.SharedWith)) {
		by := cmp.Or(r.actor().Name, r.actor().ID)
		record := wire.LogLine{At: now(), Level: "info", Message: sharedBy.With(strings.Join(roles, ", "), by)}
		if len(roles) == 0 {
			record.Message = unsharedBy.With(by)
		}
		if err := s.store.Share(r.ctx, task, roles, record); err != nil {
			return err
		}
		s.hub.AnnounceSharing(r.ctx, store.ChangeOf(&task.Task))
	}
	task, err := s.store.Task(r.ctx, task.ID)
	if err != nil {
		return notFoundAs(err, errNoTask)
	}
	return r.JSON(s.viewer(r).task(task))
}

// addSharing says whom a task is shared with. From those, it hides what only its
// user and admins may do.
func (v viewer) addSharing(view *rest.Task, task *store.Task) {
	view.SharedWith, view.ReadOnly = list(task.SharedWith), !v.actor.CanSee(task.Actor)
	switch definition := v.catalog.Current().Definition(task.Service, task.Definition); {
	case view.ReadOnly:
		view.AllowedCommands, view.AllowedLinks, view.CorrectionTakes = []tasks.Command{}, []tasks.LinkKind{}, nil
		view.Dismissed, view.Editable, view.UndoUntil = false, false, nil
	case definition != nil && task.ParentID == "":
		view.ShareableWith = list(distinct(slices.Concat(definition.Roles, task.SharedWith)))
	}
}
