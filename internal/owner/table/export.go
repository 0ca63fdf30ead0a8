package table

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
	"github.com/taskcenter-go/taskcenter/internal/owner/table/model"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// exporter has the handlers of one attempt at an export.
type exporter struct {
	*session
	// filters has, for each filter that is given, the stored values that pass it.
	filters map[*model.Column][]string
	entered *tasks.Tx
	// buffer is reused from page to page.
	buffer []byte
}

// exportCursor is the last row's values in the columns that the export is ordered by.
type exportCursor struct {
	Columns []string `json:"columns"`
	Values  []string `json:"values"`
}

func exportDefinition(table *model.Table) *seam.Definition {
	declared := &table.Declared
	columns := table.SheetColumns()
	for i := range columns {
		columns[i].Suggestions = nil
	}
	erasedLabels := map[string]seam.Text{}
	for key, label := range labels(table, nil) {
		erasedLabels[key] = label
	}
	return &seam.Definition{
		Name: declared.Name + ".export", Title: exportTitle.With(titleOf(declared)), Labels: erasedLabels, Roles: declared.Roles, Policy: declared.Policy,
		ParamsSchema: exportSchema(table), TextColumns: columns, Export: &seam.Export{RowType: textRowType, ConcurrentTotal: true},
		Bind: func(task any, _ seam.Run) (*seam.Handlers, error) {
			x := &exporter{session: newSession(table, seam.As[tasks.Task](task))}
			counter := &exporter{session: newSession(table, x.task)}
			// Its transaction is rolled back, and would take the statistics with it.
			counter.analyses = maxAnalyses
			return &seam.Handlers{Ranges: 1, Total: counter.total, Page: x.page}, requireScope(table, x.task.Actor)
		},
	}
}

func (x *exporter) enterOnce(ctx context.Context, tx *tasks.Tx) error {
	if tx == x.entered {
		return nil
	}
	was := x.table
	if err := x.enter(ctx, tx); err != nil {
		return err
	}
	if x.filters == nil || x.table != was {
		if err := x.readFilters(ctx); err != nil {
			return err
		}
	}
	x.entered = tx
	return nil
}

// readFilters reads each parameter as it would a cell.
func (x *exporter) readFilters(ctx context.Context) error {
	var given map[string]json.RawMessage
	if err := x.task.DecodeParams(&given); err != nil {
		return err
	}
	filters := map[*model.Column][]string{}
	for _, c := range x.table.Filters {
		text := string(given[c.Name])
		if _ = json.Unmarshal(given[c.Name], &text); text == "" || string(given[c.Name]) == "null" {
			continue
		}
		r := &row{cells: make([]string, len(x.table.Columns))}
		cell, fault := sheet.NewTextChecker(c.Sheet).Check(text)
		if r.cells[c.Place] = cell; fault != nil {
			r.fault = fault
		}
		if err := x.convert(ctx, []*row{r}, []*model.Column{c}); err != nil {
			return err
		}
		if r.fault != nil {
			return &tasks.Failure{Code: "invalid_params", Message: badFilter.With(c.Name, x.reasonToKeep(r.fault).Message)}
		}
		if filters[c] = []string{r.cells[c.Place]}; c.Reference != nil {
			found, err := x.findNames(ctx, c.Reference, []string{cell})
			if err != nil {
				return err
			}
			filters[c] = mapped(found[cell], func(m match) string { return m.id })
		}
	}
	x.filters = filters
	return nil
}

// selected is the FROM and WHERE of the rows to export.
func (x *exporter) selected(st *statement) string {
	terms := []string{x.liveRows(st)}
	for _, c := range x.table.Filters {
		if values, given := x.filters[c]; given {
			terms = append(terms, or(mapped(values, func(value string) string {
				t := &c.Stored.Type
				if t.IsText() || t.Enum == nil && model.HasExactEquality(t) {
					return field("t", c.Stored) + " = " + st.value(value, t.Plain)
				}
				return holds(c.Stored, st.value(value, t.Plain))
			})...))
		}
	}
	return strings.Join(terms, " AND ")
}

func (x *exporter) total(ctx context.Context, tx any) (total int64, err error) {
	if err := x.enterOnce(ctx, seam.As[*tasks.Tx](tx)); err != nil {
		return 0, err
	}
	var st statement
	_, err = st.run(ctx, x.conn, "SELECT count(*)"+x.selected(&st), func(values [][]byte) { total = int64(number(values[0])) })
	return total, err
}

// order returns the columns of the first index that gives every row a place: the
// key's, if it can. A table with none goes by where its rows are stored.
func (x *exporter) order() []*catalog.Column {
	indexes := x.table.Stored.Unique
	if x.table.Index != nil {
		indexes = append([]catalog.Index{*x.table.Index}, indexes...)
	}
	for _, index := range indexes {
		columns := x.table.Unscoped(index.Columns())
		covers := index.Predicate == "" || index.Predicate == x.table.Live()
		if covers && len(columns) > 0 && !slices.ContainsFunc(columns, func(c *catalog.Column) bool { return !c.NotNull }) {
			return columns
		}
	}
	return []*catalog.Column{{Name: "ctid", Type: catalog.Type{Plain: "tid"}}, {Name: "tableoid", Type: catalog.Type{Plain: "oid"}}}
}

func (x *exporter) page(ctx context.Context, tx any, stored json.RawMessage, limit int) (any, json.RawMessage, error) {
	if err := x.enterOnce(ctx, seam.As[*tasks.Tx](tx)); err != nil {
		return nil, nil, err
	}
	var st statement
	order := x.order()
	cursor := exportCursor{Columns: mapped(order, func(c *catalog.Column) string { return c.Name })}
	place := mapped(order, func(c *catalog.Column) string { return field("t", c) })
	reader := newPageReader(x.table.Columns, limit, x.buffer)
	cells := mapped(x.table.Columns, func(c *model.Column) string { return x.shown(&st, c) })
	st.resultFormats = reader.formats()
	// The cursor takes its values from the cells that have them as text, and else from further columns.
	sources := mapped(place, func(column string) int {
		if i := slices.Index(cells, column); i >= 0 && st.resultFormats[i] == pgtype.TextFormatCode {
			return i
		}
		cells, st.resultFormats = append(cells, column), append(st.resultFormats, pgtype.TextFormatCode)
		return len(cells) - 1
	})
	sql := "SELECT " + commas(cells) + x.selected(&st)
	if stored != nil {
		var after exportCursor
		if err := json.Unmarshal(stored, &after); err != nil || !slices.Equal(after.Columns, cursor.Columns) {
			return nil, nil, &tasks.Failure{Code: codeTableChanged, Message: tableChanged.With(commas(after.Columns)), Cause: err}
		}
		values := make([]string, len(order))
		for i, column := range order {
			values[i] = st.value(after.Values[i], column.Type.Plain)
		}
		sql += " AND (" + commas(place) + ") > (" + commas(values) + ")"
	}
	last := make([][]byte, len(order))
	rows, err := st.run(ctx, x.conn, sql+" ORDER BY "+commas(place)+" LIMIT "+strconv.Itoa(limit), func(values [][]byte) {
		reader.add(values)
		for i, source := range sources {
			last[i] = append(last[i][:0], values[source]...)
		}
	})
	if x.buffer = reader.text; err != nil || rows == 0 {
		return reader.page(), stored, err
	}
	cursor.Values = mapped(last, func(value []byte) string { return string(value) })
	next, err := json.Marshal(cursor)
	return reader.page(), next, err
}
