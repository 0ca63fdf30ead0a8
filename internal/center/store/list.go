package store

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// Scope is whose tasks are meant. By default they are the actor's own.
type Scope struct {
	Actor tasks.Actor
	// Tenant means everyone's in the actor's tenant, and Shared those that others
	// have shared with the actor.
	Tenant, Shared bool
	// TopLevel leaves children out.
	TopLevel bool
}

// Key is the key under which the scope's changes are announced.
func (s Scope) Key() Key {
	switch {
	case s.Shared:
		return SharedKey(TenantKey(s.Actor))
	case s.Tenant:
		return TenantKey(s.Actor)
	}
	return UserKey(s.Actor)
}

// listings are those of the tasks that are on the scope's list.
func (s Scope) listings() []Listing {
	listings := []Listing{Listed}
	if s.Tenant || s.Shared {
		listings = append(listings, Dismissed)
	}
	if !s.TopLevel {
		listings = append(listings, Child)
	}
	return listings
}

// Covers reports whether a task belongs to the scope, whether or not it is listed.
func (s Scope) Covers(task *Task) bool {
	switch {
	case s.Shared:
		return task.IsSharedWith(s.Actor)
	case s.Tenant:
		return task.Actor.Tenant == s.Actor.Tenant
	}
	return UserKey(task.Actor) == s.Key()
}

// Lists reports whether a task is on the scope's list.
func (s Scope) Lists(task *Task) bool {
	return s.Covers(task) && slices.Contains(s.listings(), task.Listing)
}

// Cursor is a position in a list that is ordered by time.
type Cursor struct {
	At time.Time `json:"t"`
	ID string    `json:"i"`
}

// Filter narrows a list of tasks. A zero field leaves it alone.
type Filter struct {
	Statuses                     []tasks.Status
	Kind                         tasks.Kind
	Service, Definition, Subject string
	// ParentID selects the children of one task.
	ParentID string
	// ScheduleID selects the tasks that one schedule launched.
	ScheduleID string
	// Words is a task's id, or words that must all occur.
	Words    string
	From, To time.Time
	// Before is the last task of the previous page.
	Before *Cursor
}

// conditions builds a WHERE clause and its arguments.
type conditions struct {
	terms []string
	args  []any
}

// param returns the placeholder of a new argument.
func (c *conditions) param(value any) string {
	c.args = append(c.args, value)
	return "$" + strconv.Itoa(len(c.args))
}

// add appends a term in which each %s stands for one of the values.
func (c *conditions) add(term string, values ...any) {
	placeholders := make([]any, len(values))
	for i, value := range values {
		placeholders[i] = c.param(value)
	}
	c.terms = append(c.terms, fmt.Sprintf(term, placeholders...))
}

func (c *conditions) String() string { return strings.Join(c.terms, " AND ") }

func (s Scope) conditions() *conditions {
	where := &conditions{}
	// Postgres tests the cheapest term first. Nearly every task passes this one, so a
	// subquery makes it look dearer than the words of a search.
	where.add(`listing = ANY((SELECT %s::text[])::text[])`, texts(s.listings()))
	switch {
	case s.Shared:
		shared := `ARRAY(SELECT id FROM center.tasks WHERE shared_keys && %[1]s::uuid[])`
		where.add(`(id = ANY(`+shared+`) OR root_id = ANY(`+shared+`)) AND user_key <> %[2]s AND tenant_key = %[3]s`,
			roleKeys(s.Actor, s.Actor.Roles), UserKey(s.Actor), TenantKey(s.Actor))
	case s.Tenant:
		where.add(`tenant_key = %s`, s.Key())
	default:
		where.add(`user_key = %s`, s.Key())
	}
	return where
}

// List returns up to limit tasks, newest first.
func (s *Store) List(ctx context.Context, scope Scope, filter Filter, limit int) ([]*Task, error) {
	where := scope.conditions()
	filter.narrow(where, scope.Actor.Tenant)
	statuses := Statuses
	if len(filter.Statuses) > 0 {
		statuses = slices.Compact(slices.Sorted(slices.Values(filter.Statuses)))
	}
	order := ` ORDER BY created_at DESC, id DESC LIMIT ` + strconv.Itoa(limit)
	if scope.Shared || filter.ParentID != "" || filter.Subject != "" || IsID(filter.Words) {
		where.add(`status = ANY(%s::text[])`, texts(statuses))
		return s.queryTasks(ctx, `SELECT `+taskColumns+` FROM center.tasks t WHERE `+where.String()+order, where.args...)
	}
	if filter.Words != "" && filter.ScheduleID == "" {
		return s.search(ctx, scope, where, statuses, order)
	}
	scans := make([]string, len(statuses))
	for i, status := range statuses {
		scans[i] = `(SELECT id, state, created_at, version, listing, asked, schedule_id, scheduled_for, kind, user_key, parent_id, root_id, shared_with FROM center.tasks
			WHERE status = ` + where.param(string(status)) + ` AND ` + where.String() + order + `)`
	}
	return s.queryTasks(ctx, `SELECT `+taskColumns+` FROM (`+strings.Join(scans, " UNION ALL ")+`) t`+order, where.args...)
}

func (f Filter) narrow(where *conditions, tenant string) {
	for _, exact := range [][2]string{{"kind", string(f.Kind)}, {"service", f.Service}, {"definition", f.Definition}} {
		if exact[1] != "" {
			where.add(exact[0]+` = %s`, storable(exact[1]))
		}
	}
	if f.ParentID != "" {
		where.add(`parent_id = %s`, f.ParentID)
	}
	if f.ScheduleID != "" {
		where.add(`schedule_id = %s`, f.ScheduleID)
	}
	if f.Subject != "" {
		where.add(`subject_key = %s`, KeyOf(tenant, f.Subject))
	}
	if IsID(f.Words) {
		where.add(`id = %s`, f.Words)
	} else {
		where.addWords(f.Words)
	}
	if !f.From.IsZero() {
		where.add(`created_at >= %s`, f.From)
	}
	if !f.To.IsZero() {
		where.add(`created_at < %s`, f.To)
	}
	if f.Before != nil {
		where.add(`(created_at, id) < (%s::timestamptz, %s::uuid)`, f.Before.At, f.Before.ID)
	}
}

func texts[T ~string](values []T) []string {
	plain := make([]string, len(values))
	for i, value := range values {
		plain[i] = string(value)
	}
	return plain
}
