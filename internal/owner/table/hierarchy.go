package table

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
	"github.com/taskcenter-go/taskcenter/internal/owner/table/model"
	"github.com/taskcenter-go/taskcenter/internal/owner/table/topology"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// A row that names a parent in its own table is staged, whether or not that parent
// exists yet, so that the outcome does not depend on the batch that it came in.
// After the last row, the staged ones are written, parents first.

const (
	// cellSeparator cannot occur in UTF-8.
	cellSeparator = "\xff"
	// maxLevels keeps a transaction below the 64 savepoints past which Postgres slows down.
	maxLevels = 40
	// maxPostponed is what fits in a cursor.
	maxPostponed = 4000
)

// stage stores the rows that name a parent, and returns the others.
func (im *importer) stage(ctx context.Context, rows []*row) (roots []*row, err error) {
	parents := im.table.Parents()
	if len(parents) == 0 {
		return rows, nil
	}
	var staged []record
	for _, r := range rows {
		if slices.ContainsFunc(parents, func(c *model.Column) bool { return hasValue(r.cells[c.Place]) }) {
			staged = append(staged, record{r.number, []byte(strings.Join(r.cells, cellSeparator))})
		} else {
			roots = append(roots, r)
		}
	}
	return roots, im.addRecords(ctx, recordStaged, staged)
}

func (im *importer) stagedRow(staged record) (*row, error) {
	cells := strings.Split(string(staged.data), cellSeparator)
	if len(cells) != len(im.table.Columns) {
		return nil, &tasks.Failure{Code: codeTableChanged, Message: tableChanged.With(im.table.Declared.Name)}
	}
	return &row{number: staged.number, cells: cells}, nil
}

// nameColumns lists the declared columns by which a parent column's cells name a row.
func (im *importer) nameColumns(parent *model.Column) []*model.Column {
	names := []*catalog.Column{parent.Parent.Target}
	if parent.Reference != nil {
		names = parent.Reference.Names
	}
	columns := mapped(names, func(column *catalog.Column) *model.Column { return im.table.ColumnOf(column.Name) })
	return filtered(columns, func(c *model.Column) bool { return c != nil })
}

// orderStaged gives the same order on every attempt, since the staged rows stay until the end.
func (im *importer) orderStaged(ctx context.Context) (order []topology.Step, rowErr error) {
	var graph topology.Graph
	parents := im.table.Parents()
	names := mapped(parents, im.nameColumns)
	err := im.eachRecord(ctx, recordStaged, 0, math.MaxInt64, func(staged record) {
		r, err := im.stagedRow(staged)
		if rowErr = firstError(rowErr, err); err != nil {
			return
		}
		graph.Add(r.number)
		for i, parent := range parents {
			for _, c := range names[i] {
				if name := r.cells[c.Place]; hasValue(name) {
					graph.Named(parent.Place, name, fold(name))
				}
			}
			if name := r.cells[parent.Place]; hasValue(name) {
				graph.Needs(parent.Place, name, fold(name))
			}
		}
	})
	return graph.Order(), firstError(err, rowErr)
}

// hierarchyCursor is how far the staged rows have been written.
type hierarchyCursor struct {
	Done int `json:"done"`
	// Postponed lists rows that would make a cycle with rows of the table, which a later row may yet move away.
	Postponed []int64 `json:"postponed,omitempty"`
}

func (im *importer) placeStaged(ctx context.Context, run *tasks.Run[tasks.TableParams]) error {
	var order []topology.Step
	return tasks.Loop(ctx, run, "hierarchy", func(ctx context.Context, tx *tasks.Tx, at *hierarchyCursor) (_ *hierarchyCursor, err error) {
		if err := im.enter(ctx, tx); err != nil {
			return nil, err
		}
		if order == nil {
			if order, err = im.orderStaged(ctx); err != nil {
				return nil, err
			}
		}
		if at == nil {
			at = &hierarchyCursor{}
		}
		if at.Done == len(order) {
			if err := im.placePostponed(ctx, tx, at.Postponed); err != nil {
				return nil, err
			}
			return nil, im.deleteRecords(ctx, recordStaged)
		}
		run.SetStage(stageParents)
		for levels, room := 0, pageRows; levels < maxLevels && room > 0 && at.Done < len(order); levels++ {
			level := order[at.Done:min(at.Done+room, len(order))]
			if end := slices.IndexFunc(level, func(step topology.Step) bool { return step.Depth != level[0].Depth }); end >= 0 {
				level = level[:end]
			}
			cyclic, err := im.placeLevel(ctx, tx, level, maxPostponed-len(at.Postponed))
			if err != nil {
				return nil, err
			}
			at.Done, at.Postponed, room = at.Done+len(level), append(at.Postponed, cyclic...), room-len(level)
		}
		return at, nil
	})
}

// placePostponed tries the rows again for as long as that gets any of them in.
func (im *importer) placePostponed(ctx context.Context, tx *tasks.Tx, postponed []int64) error {
	for mayPostpone := len(postponed); len(postponed) > 0; {
		level := mapped(postponed, func(number int64) topology.Step { return topology.Step{Row: number} })
		left, err := im.placeLevel(ctx, tx, level, mayPostpone)
		if err != nil {
			return err
		}
		if len(left) == len(postponed) {
			mayPostpone = 0
		}
		postponed = left
	}
	return nil
}

// placeLevel writes rows of which none is another's parent. It returns, rather than rejects, the first few that would make a cycle.
func (im *importer) placeLevel(ctx context.Context, tx *tasks.Tx, level []topology.Step, mayPostpone int) (postponed []int64, rowErr error) {
	var rows []*row
	err := im.findRecords(ctx, recordStaged, mapped(level, func(step topology.Step) int64 { return step.Row }), func(staged record) {
		r, err := im.stagedRow(staged)
		if rowErr = firstError(rowErr, err); err == nil && level[len(rows)].InCycle {
			r.unlessUnchanged = rejection(im.table.Parents()[0], codeCycle, cycle)
		}
		rows = append(rows, r)
	})
	if err := firstError(err, rowErr); err != nil {
		return nil, err
	}
	reject := func(r *row, fault error) {
		why, _ := errors.AsType[*tasks.Rejection](fault)
		switch {
		case why != nil && why.Code == codeMissingReference && r.unlessUnchanged != nil:
			// Its parent is missing only because it is in the same cycle.
			tx.RejectRow(r.number, r.unlessUnchanged)
		case why != nil && why.Code == codeCycle && r.unlessUnchanged == nil && len(postponed) < mayPostpone:
			postponed = append(postponed, r.number)
		default:
			tx.RejectRow(r.number, im.withoutSecrets(r, fault))
		}
	}
	err = isolate(ctx, im.conn, rows, func(original []*row) error {
		rows := cloneRows(original)
		counts, err := im.write(ctx, rows)
		if err != nil {
			return err
		}
		counts.addTo(tx)
		im.flushRecorded(tx)
		for i, r := range rows {
			if r.fault != nil {
				reject(original[i], r.fault)
			} else {
				im.indexNames(original[i])
			}
		}
		return nil
	}, reject)
	return postponed, err
}

// indexNames lets a row's children find it in another case.
func (im *importer) indexNames(r *row) {
	for ref, index := range im.names {
		for _, column := range ref.Names {
			if c := im.table.ColumnOf(column.Name); ref.Table == im.table.Stored && c != nil && hasValue(r.cells[c.Place]) {
				index.add(r.cells[c.Place])
			}
		}
	}
}

// withoutSecrets does for a staged row what the engine does for the rows of a batch.
func (im *importer) withoutSecrets(r *row, fault error) error {
	hidden := tasks.Rejection{Code: codeInvalidValue}
	if known, ok := errors.AsType[*tasks.Rejection](fault); ok {
		hidden = *known
	} else if raised, ok := errors.AsType[*pgError](fault); ok && raised.Routine == "exec_stmt_raise" {
		hidden.Message = tasks.Text{"en": raised.Message}
	} else {
		return fault
	}
	message := tasks.Text{}
	for language, text := range hidden.Message {
		for _, c := range im.table.Columns {
			if secret := r.cells[c.Place]; c.Sensitive && hasValue(secret) {
				text = strings.ReplaceAll(text, secret, "…")
			}
		}
		message[language] = text
	}
	hidden.Message = message
	return &hidden
}
