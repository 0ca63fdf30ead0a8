package table

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
	"github.com/taskcenter-go/taskcenter/internal/owner/table/model"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// session is one attempt at a task on a table. It is for one goroutine.
type session struct {
	// registered is the table as the worker found it at its start, and table as it is now.
	registered, table *model.Table
	task              tasks.Task
	// owner is the actor whose scope applies.
	owner tasks.Actor
	// recording says that changes are recorded, and recorded has those not yet handed to the transaction.
	recording bool
	recorded  []byte
	// conn is that of the current transaction.
	conn *pgx.Conn
	// checked says that the actor's values fit the table.
	checked bool
	// analyses counts the times that it has run ANALYZE.
	analyses int
	// rechecks has, by place, the checkers of the columns whose limits have changed.
	rechecks map[int]*sheet.TextChecker
	names    map[*model.Reference]*nameIndex
}

// maxAnalyses allows for one before an import's first rows, and one after them.
const maxAnalyses = 2

func newSession(table *model.Table, task tasks.Task) *session {
	return &session{registered: table, table: table, task: task, owner: task.Actor, names: map[*model.Reference]*nameIndex{}}
}

// requireScope refuses an actor who lacks a value of the scope, rather than give them the rows that have none.
func requireScope(table *model.Table, actor tasks.Actor) error {
	for _, a := range table.Scope {
		if value, _ := model.ActorValue(actor, a.Variable); value == "" {
			return &tasks.Failure{Code: codeNoScope, Message: noScope.With(a.Variable)}
		}
	}
	return nil
}

// enter starts each use of a transaction. It reads the catalog again if the table
// was altered, or if the tenant's search path leads to another of that name.
func (s *session) enter(ctx context.Context, tx *tasks.Tx) error {
	s.conn, s.recorded = seam.UnwrapTx(tx).Conn(), s.recorded[:0]
	if s.recording {
		if err := exec(ctx, s.conn, losslessText); err != nil {
			return err
		}
	}
	for {
		name := s.table.Stored.SQL()
		if isOnSearchPath(s.table) {
			name = quote(s.table.Stored.Table)
		}
		state, err := catalog.Lock(ctx, s.conn, name)
		if err == nil && state.SeemsEmpty && s.analyses < maxAnalyses {
			// Postgres skips this for a role that does not own the table, which has to wait for autovacuum.
			s.analyses++
			err = exec(ctx, s.conn, "ANALYZE (SKIP_LOCKED) "+name)
		}
		if err != nil {
			return err
		}
		if state.Fingerprint == s.table.Stored.Fingerprint {
			break
		}
		if err := s.reload(ctx); err != nil {
			return err
		}
	}
	if !s.checked {
		if err := s.checkActor(ctx); err != nil {
			return err
		}
		s.checked = true
	}
	return nil
}

func isOnSearchPath(table *model.Table) bool {
	return strings.EqualFold(strings.Trim(table.Declared.Table, `"`), table.Stored.Table)
}

func (s *session) reload(ctx context.Context) error {
	table, err := model.Resolve(ctx, s.conn, s.registered.Declared)
	if misfit, ok := errors.AsType[*model.DeclarationError](err); ok {
		return &tasks.Failure{Code: codeTableChanged, Message: tableChanged.With(cmp.Or(misfit.Column, s.misfitIn(misfit))), Cause: err}
	} else if err != nil {
		return err
	}
	rechecks := map[int]*sheet.TextChecker{}
	for i, c := range table.Columns {
		was := s.registered.Columns[i]
		if c.Sheet.Type != was.Sheet.Type || c.Sheet.WallClock != was.Sheet.WallClock || (c.Parent == nil) != (was.Parent == nil) {
			return &tasks.Failure{Code: codeTableChanged, Message: tableChanged.With(c.Name)}
		}
		if c.Stored.Type.Name != was.Stored.Type.Name || c.Stored.Type.Modifier != was.Stored.Type.Modifier {
			rechecks[i] = sheet.NewTextChecker(c.Sheet)
		}
	}
	s.table, s.rechecks, s.checked = table, rechecks, false
	clear(s.names)
	return nil
}

// misfitIn names the columns that an error in a field of the declaration is about.
func (s *session) misfitIn(misfit *model.DeclarationError) string {
	for _, column := range s.registered.Stored.Columns {
		if strings.Contains(misfit.Problem, "no column "+quote(column.Name)) {
			return column.Name
		}
	}
	return cmp.Or(commas(s.registered.Declared.Key), s.registered.Declared.Name)
}

// checkActor fails the task where its user's id, say, does not fit the column
// that takes it. That would otherwise be blamed on every row.
func (s *session) checkActor(ctx context.Context) error {
	assignments := s.table.Scope
	if s.task.Kind == tasks.KindImport {
		assignments = slices.Concat(assignments, s.table.OnInsert, s.table.OnUpdate, s.table.OnMissing)
	}
	for _, a := range assignments {
		if _, fromActor := model.ActorValue(s.task.Actor, a.Variable); !fromActor || a.Column.Type.Name == "text" && !a.Column.Type.Domain {
			continue
		}
		switch fits, err := fitsType(ctx, s.conn, s.valueOf(a), &a.Column.Type); {
		case err != nil:
			return err
		case !fits:
			return &tasks.Failure{Code: codeNoScope, Message: actorDoesNotFit.With(a.Variable, a.Column.Name)}
		}
	}
	return nil
}

// fitsType reports whether a column of the type holds a value whole. A misfit may abort the transaction.
func fitsType(ctx context.Context, conn *pgx.Conn, text string, t *catalog.Type) (fits bool, err error) {
	var st statement
	value := st.value(text, t.Plain)
	condition := "true"
	if t.IsText() {
		condition = value + "::" + t.SQL + "::text IS NOT DISTINCT FROM " + value + "::text"
	}
	// The second column makes Postgres do the cast.
	_, err = st.run(ctx, conn, "SELECT "+condition+", "+value+"::"+t.SQL, func(values [][]byte) { fits = isTrue(values[0]) })
	if isRowFault(err) {
		return false, nil
	}
	return fits, err
}

// valueOf returns an assignment's value as text, or absent for NULL.
func (s *session) valueOf(a model.Assignment) string {
	switch {
	case a.Constant != nil:
		return *a.Constant
	case a.Variable == model.Now:
		// Postgres drops the zone for a column that has none, which then holds UTC.
		return time.Now().UTC().Format("2006-01-02 15:04:05.999999Z07")
	case a.Variable == model.UUID:
		return uuid.NewString()
	case a.Variable == model.Task:
		return s.task.ID
	}
	actor := s.task.Actor
	if a.InScope {
		actor = s.owner
	}
	value, _ := model.ActorValue(actor, a.Variable)
	return cmp.Or(value, absent)
}

// assigned is the SQL of an assignment's value, in a statement that calls its row t.
func (s *session) assigned(st *statement, a model.Assignment) string {
	switch a.Variable {
	case model.Increment:
		return "coalesce(" + field("t", a.Column) + ", 0) + 1"
	case model.UUID:
		return "gen_random_uuid()::text::" + a.Column.Type.Plain
	}
	return st.value(s.valueOf(a), a.Column.Type.Plain)
}

// set lists assignments for an UPDATE. Of two for one column, the first counts.
func (s *session) set(st *statement, assignments []model.Assignment) (clauses []string) {
	for i, a := range assignments {
		if model.AssignmentTo(assignments[:i], a.Column.Name) == nil {
			clauses = append(clauses, quote(a.Column.Name)+" = "+s.assigned(st, a))
		}
	}
	return clauses
}

// inScope is the condition for a row of an alias to be the actor's.
func (s *session) inScope(st *statement, alias string, scope []model.Assignment) string {
	return and(mapped(scope, func(a model.Assignment) string { return field(alias, a.Column) + " = " + s.assigned(st, a) })...)
}

// liveRows is the FROM and WHERE of the rows that an export writes and a sync covers, as t.
func (s *session) liveRows(st *statement) string {
	return " FROM " + s.table.Stored.SQL() + " t WHERE " + and(s.inScope(st, "t", s.table.Scope), s.table.Live())
}
