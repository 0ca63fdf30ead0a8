package store

import (
	"context"
	"slices"
	"strings"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// The predicates of the search indexes, as their migration has them.
const (
	endedAndShort = `finished_at IS NOT NULL AND octet_length(kind || service || definition || search) <= 2000`
	endedAndLong  = `finished_at IS NOT NULL AND least(octet_length(kind || service || definition || search), 2001) = 2001`
)

// addWords requires each word. They make one term, or else the planner would expect
// so few matches that it reads the whole table and sorts them.
func (c *conditions) addWords(text string) {
	var positions []string
	for word := range strings.FieldsSeq(searchable(text)) {
		positions = append(positions, `strpos(search, `+c.param(word)+`)`)
	}
	if positions != nil {
		c.terms = append(c.terms, `least(`+strings.Join(positions, ", ")+`) > 0`)
	}
}

// search is List for words that may be in none of a scope's tasks, so that all have to
// be looked at. For the ended ones, which are nearly all, that is an index-only scan.
func (s *Store) search(ctx context.Context, scope Scope, where *conditions, statuses []tasks.Status, order string) ([]*Task, error) {
	var scans, ended []string
	scan := func(condition string) {
		scans = append(scans, `(SELECT id, created_at FROM center.tasks WHERE `+condition+` AND `+where.String()+order+`)`)
	}
	for _, status := range statuses {
		if status.Ended() {
			ended = append(ended, string(status))
		} else {
			scan(`status = ` + where.param(string(status)))
		}
	}
	if ended != nil {
		var hasStatus string
		if slices.ContainsFunc(Statuses, func(status tasks.Status) bool { return status.Ended() && !slices.Contains(statuses, status) }) {
			hasStatus = `status = ANY(` + where.param(ended) + `::text[]) AND `
		}
		scan(hasStatus + endedAndShort)
		scan(hasStatus + `id = ANY(ARRAY(SELECT id FROM center.tasks WHERE tenant_key = ` + where.param(TenantKey(scope.Actor)) +
			` AND ` + endedAndLong + `))`)
	}
	return s.queryTasks(ctx, `SELECT `+taskColumns+` FROM center.tasks t
		WHERE id = ANY(ARRAY(SELECT id FROM (`+strings.Join(scans, " UNION ALL ")+`) found`+order+`))`+order, where.args...)
}
