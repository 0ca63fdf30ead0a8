package followup

import (
	"slices"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// Family is the imports that links join to one another, oldest first. An import
// that has no link and no follower needs none.
type Family []*tasks.Task

// Followers returns the tasks that link to a task.
func (f Family) Followers(task *tasks.Task) (followers []*tasks.Task) {
	for _, member := range f {
		if member.Link != nil && member.Link.TaskID == task.ID {
			followers = append(followers, member)
		}
	}
	return followers
}

// TookOver reports whether a follow-up has saved rows, or is about to.
func TookOver(task *tasks.Task) bool {
	return savedRows(task) || (!task.Options.DryRun && !task.Status.Ended())
}

// Successor returns the task that has taken over the rows which an import left
// unsaved, or nil. Going on with the import would then save those rows twice.
func (f Family) Successor(task *tasks.Task) *tasks.Task {
	if IsUndo(task) {
		return nil
	}
	// The line is the task and its ancestors, back to the one that uploaded its file.
	// A correction that saved nothing still represents its parent's rows.
	line, top := map[string]bool{task.ID: true}, task
	for top.Link != nil && (top.Link.Kind != tasks.LinkCorrection || !savedRows(top)) {
		parent := f.find(top.Link.TaskID)
		if parent == nil || line[parent.ID] {
			break
		}
		if isRepair(top) {
			// A repair may name the first import, and go on from the repairs since.
			for _, repair := range f.repairs(parent) {
				line[repair.ID] = line[repair.ID] || repair.CreatedAt.Before(top.CreatedAt)
			}
		}
		line[parent.ID], top = true, parent
	}
	for _, member := range f.descendants(top, func(*tasks.Task) bool { return true }) {
		if !line[member.ID] && TookOver(member) {
			return member
		}
	}
	return nil
}

// lastRepair returns the repair that has what is left of an import's rows, or nil.
func (f Family) lastRepair(task *tasks.Task) *tasks.Task {
	for _, repair := range slices.Backward(f.repairs(task)) {
		neverRan := repair.Status.Ended() && repair.Progress.Processed() == 0 &&
			(repair.Status == tasks.StatusCancelled || repair.StartedAt.IsZero())
		if !repair.Options.DryRun && !neverRan {
			return repair
		}
	}
	return nil
}

// repairs returns an import's repairs and theirs. Those of a repair include the
// later ones that name an earlier task of its chain.
func (f Family) repairs(task *tasks.Task) []*tasks.Task {
	first := task
	for range f {
		if !isRepair(first) || f.find(first.Link.TaskID) == nil {
			break
		}
		first = f.find(first.Link.TaskID)
	}
	return slices.DeleteFunc(f.descendants(first, isRepair), func(repair *tasks.Task) bool {
		return first != task && !repair.CreatedAt.After(task.CreatedAt)
	})
}

// descendants returns the tasks that follow a task through wanted ones alone.
func (f Family) descendants(task *tasks.Task, wanted func(*tasks.Task) bool) []*tasks.Task {
	reached := map[string]bool{task.ID: true}
	// Clocks differ between hosts, so a follower may stand before its parent.
	for grown := true; grown; {
		grown = false
		for _, member := range f {
			if member.Link != nil && reached[member.Link.TaskID] && !reached[member.ID] && wanted(member) {
				reached[member.ID], grown = true, true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(f), func(member *tasks.Task) bool { return !reached[member.ID] || member.ID == task.ID })
}

func (f Family) find(id string) *tasks.Task {
	if i := slices.IndexFunc(f, func(member *tasks.Task) bool { return member.ID == id }); i >= 0 {
		return f[i]
	}
	return nil
}
