// Package table turns each [tasks.Table] of a service into an ordinary import and
// an ordinary export. docs/tables.md says what they do.
package table

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/model"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/internal/settings"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// DeclarationError says where a declaration does not fit the database, and how to fix it.
type DeclarationError = model.DeclarationError

// maxSuggestions is the most names that a template offers for a look-up.
const maxSuggestions = 200

// Expand returns the service with each table replaced by its definitions. It
// reads the catalog only if there is one. Its error joins a *DeclarationError for
// each table that does not fit.
func Expand(ctx context.Context, config tasks.Config, service tasks.Service) (tasks.Service, error) {
	if !slices.ContainsFunc(service.Definitions, func(d tasks.Definition) bool { return asTable(d) != nil }) {
		return service, nil
	}
	pool, err := connect(ctx, config)
	if err != nil {
		return service, err
	}
	defer pool.Close()
	conn, err := pool.Acquire(ctx)
	if err != nil {
		return service, fmt.Errorf("connect to Postgres, to read the declared tables: %w", err)
	}
	defer conn.Release()

	var expanded []tasks.Definition
	var misfits []error
	for _, definition := range service.Definitions {
		declared := asTable(definition)
		if declared == nil {
			expanded = append(expanded, definition)
			continue
		}
		definitions, err := expand(ctx, conn.Conn(), *declared, service.BeginTx != nil)
		if _, misfit := errors.AsType[*DeclarationError](err); misfit {
			misfits = append(misfits, err)
		} else if err != nil {
			return service, fmt.Errorf("table %q: %w", declared.Name, err)
		}
		for _, erased := range definitions {
			expanded = append(expanded, seam.As[tasks.Definition](seam.Unerase(erased)))
		}
	}
	service.Definitions = expanded
	return service, errors.Join(misfits...)
}

func asTable(definition tasks.Definition) *tasks.Table {
	if table, ok := definition.(tasks.Table); ok {
		return &table
	}
	table, _ := definition.(*tasks.Table)
	return table
}

// connect connects as handlers do.
func connect(ctx context.Context, config tasks.Config) (*pgxpool.Pool, error) {
	if err := settings.Fill(&config); err != nil {
		return nil, err
	}
	if config.DatabaseURL == "" {
		return nil, errors.New("TASKS_DATABASE_URL is not set; give a URL such as postgres://user@127.0.0.1/app")
	}
	poolConfig, err := pgxpool.ParseConfig(config.DatabaseURL)
	if err != nil {
		return nil, fmt.Errorf("TASKS_DATABASE_URL is not valid: %w", err)
	}
	poolConfig.ConnConfig.RuntimeParams["client_encoding"] = "UTF8"
	if config.ConfigurePool != nil {
		config.ConfigurePool(poolConfig)
	}
	return pgxpool.NewWithConfig(ctx, poolConfig)
}

func expand(ctx context.Context, conn *pgx.Conn, declared tasks.Table, hasBeginTx bool) ([]*seam.Definition, error) {
	table, err := model.Resolve(ctx, conn, declared)
	if err != nil {
		return nil, err
	}
	if _, err := sheet.BindText(table.SheetColumns(), labels(table, nil)); err != nil {
		return nil, &DeclarationError{Table: declared.Name, Field: "columns", Problem: err.Error() + ". Change a name, a title or an alias."}
	}
	if err := checkConstants(ctx, conn, table); err != nil {
		return nil, err
	}
	// BeginTx may give each tenant a table of its own under that name.
	if !hasBeginTx || !isOnSearchPath(table) {
		if err := addSuggestions(ctx, conn, table); err != nil {
			return nil, err
		}
	}
	imported, err := importDefinition(table)
	return []*seam.Definition{imported, exportDefinition(table)}, err
}

func checkConstants(ctx context.Context, conn *pgx.Conn, table *model.Table) error {
	check := func(column, field string, a model.Assignment) error {
		if _, fromActor := model.ActorValue(tasks.Actor{}, a.Variable); fromActor || a.Variable == model.Increment {
			return nil
		}
		sample := (&session{task: tasks.Task{ID: "00000000-0000-7000-8000-000000000000"}}).valueOf(a)
		fits, err := fitsType(ctx, conn, sample, &a.Column.Type)
		if err != nil || fits {
			return err
		}
		if a.Variable != "" {
			sample = "$" + a.Variable
		}
		problem := fmt.Sprintf("%s is of type %s, which cannot hold %q. Give it another value.", a.Column.Name, a.Column.Type.SQL, sample)
		return &DeclarationError{Table: table.Declared.Name, Column: column, Field: field, Problem: problem}
	}
	var errs []error
	for i, assignments := range [][]model.Assignment{table.OnInsert, table.OnUpdate, table.OnMissing} {
		for _, a := range assignments {
			errs = append(errs, check("", []string{"on_insert", "on_update", "missing"}[i], a))
		}
	}
	for _, c := range table.Columns {
		for _, word := range c.Sheet.Enum {
			if stored, ok := c.StoredValues[word]; ok {
				errs = append(errs, check(c.Name, "values", model.Assignment{Column: c.Stored, Constant: &stored}))
			}
		}
	}
	return errors.Join(errs...)
}

// addSuggestions puts in the catalog, which every tenant reads, the names of the look-ups that all tenants share.
func addSuggestions(ctx context.Context, conn *pgx.Conn, table *model.Table) error {
	for _, c := range table.Columns {
		if ref := c.Reference; ref != nil && len(ref.Scope) == 0 && !ref.Table.RowSecurity && !c.Sensitive {
			s := &session{table: table, conn: conn}
			var err error
			// The worker's own role may have no right to what its tenants' roles read.
			if c.Sheet.Suggestions, err = s.suggestions(ctx, ref); err != nil && !hasCode(err, "42501") {
				return err
			}
		}
	}
	return nil
}

// suggestions lists the names that the actor can give a look-up, unless they are many.
func (s *session) suggestions(ctx context.Context, ref *model.Reference) (names []string, err error) {
	var st statement
	name := field("l", ref.Names[0]) + "::text"
	sql := fmt.Sprintf("SELECT DISTINCT name, count(*) OVER () FROM (SELECT %s AS name FROM %s l WHERE %s LIMIT %d) few ORDER BY 1",
		name, ref.Table.SQL(), and(s.inScope(&st, "l", ref.Scope), ref.Live, name+" <> ''"), maxSuggestions+1)
	_, err = st.run(ctx, s.conn, sql, func(values [][]byte) {
		if number(values[1]) <= maxSuggestions {
			names = append(names, string(values[0]))
		}
	})
	return names, err
}
