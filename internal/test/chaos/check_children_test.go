package chaos

import (
	"maps"
	"net/url"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/rest"
)

// checkParent reads a parent's children as a colleague whom it is shared with.
func (c *checker) checkParent(j *job, task *rest.Task, finished bool) {
	if written := c.written(j); finished && len(written) != len(j.rows) {
		c.add(rowsWrong, "%s (parent) has %d of %d entries", j.id, len(written), len(j.rows))
	}
	colleague := j.clerk
	colleague.ID = "colleague"
	children := must(rest.Collect(clientOf(c.centers[0], colleague).Tasks(c.t.Context(), url.Values{"parent": {j.id}}), 0))(c)
	counts := maps.Clone(task.Children)
	for _, child := range children {
		counts[child.Status]--
	}
	owned := query(c, c.ownerDB, pgx.RowTo[int], `SELECT count(*) FROM tasks.runs WHERE parent_id = $1`, j.id)[0]
	if len(children) != owned || slices.ContainsFunc(slices.Collect(maps.Values(counts)), func(n int64) bool { return n != 0 }) {
		c.add(projectionWrong, "%s has %d children; the center lists %d and counts %v", j.id, owned, len(children), task.Children)
	}
	c.work["children"] += owned
}
