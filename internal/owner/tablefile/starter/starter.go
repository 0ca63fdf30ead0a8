// Package starter writes a first tables file from the catalog of a database. What
// the catalog cannot tell, it guesses from the names that web frameworks use, and
// says so in a comment.
package starter

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
)

// Options say what the file is for.
type Options struct {
	Service string
	Roles   []string
	// Tables are the names of those to declare. With none, all are.
	Tables []string
}

// Draft is a tables file, and what its reader must not overlook.
type Draft struct {
	Lines    []string
	Warnings []string
}

// migrationTables are where migration tools keep their own records.
var migrationTables = []string{
	"schema_migrations", "ar_internal_metadata", "django_migrations", "migrations", "goose_db_version",
	"flyway_schema_history", "alembic_version", "_prisma_migrations", "knex_migrations", "knex_migrations_lock",
}

// database is the whole catalog, since a guess about one table depends on its neighbours.
type database struct {
	tables map[catalog.Name]*catalog.Table
	// django stores '' where other frameworks store NULL.
	django bool
}

// Write reads the catalog, and changes nothing.
func Write(ctx context.Context, db catalog.Querier, options Options) (Draft, error) {
	all, err := catalog.List(ctx, db)
	if err != nil {
		return Draft{}, err
	}
	d := database{tables: map[catalog.Name]*catalog.Table{}}
	for _, table := range all {
		d.tables[table.Name] = table
		d.django = d.django || table.Table == "django_migrations"
	}
	chosen, err := choose(ctx, db, all, options.Tables)
	if err != nil {
		return Draft{}, err
	}
	draft := Draft{Lines: []string{
		"# Written by `taskcenter init`. Each table gets an import and an export.",
		"# The comments say what was guessed. Remove the tables and columns that files should not hold.",
		"service: " + scalar(options.Service),
		"tables:",
	}}
	for i, name := range namesFor(chosen) {
		if i > 0 {
			draft.Lines = append(draft.Lines, "")
		}
		table := chosen[i]
		lines := d.declare(table, name, options.Roles)
		if reason := d.mixesTenants(table); reason != "" {
			warning := fmt.Sprintf("%s is left out, since every tenant could read and change all of its rows: %s.", scalar(table.String()), reason)
			draft.Warnings = append(draft.Warnings, warning)
			draft.Lines = append(draft.Lines, "  # "+warning, "  # To use it, add a tenant column and a scope, or keep its roles for your own staff.")
			lines = prefixed("# ", lines)
		}
		draft.Lines = append(draft.Lines, prefixed("  ", lines)...)
	}
	return draft, nil
}

func choose(ctx context.Context, db catalog.Querier, all []*catalog.Table, names []string) (chosen []*catalog.Table, err error) {
	if len(names) == 0 {
		chosen = slices.DeleteFunc(slices.Clone(all), func(t *catalog.Table) bool {
			return slices.Contains(migrationTables, t.Table) || len(t.Columns) == 0
		})
		if len(chosen) == 0 {
			return nil, errors.New("the database has no tables of yours; check the name at the end of its URL")
		}
	}
	for _, name := range names {
		table, err := catalog.Read(ctx, db, name)
		if errors.Is(err, catalog.ErrNoTable) {
			return nil, fmt.Errorf("%w; give its schema too, as in shop.products, or name no table to see them all", err)
		}
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(chosen, func(other *catalog.Table) bool { return other.Name == table.Name }) {
			chosen = append(chosen, table)
		}
	}
	return chosen, nil
}

var unfitForName = regexp.MustCompile(`[^a-z0-9_]+`)

// Name makes the name of a service or a table from any text.
func Name(text, fallback string) string {
	const longest = 50
	name := strings.Trim(unfitForName.ReplaceAllString(strings.ToLower(text), "_"), "_")
	if name == "" {
		return fallback
	}
	return name[:min(len(name), longest)]
}

// namesFor adds the schema, and then a number, where two tables would share a name.
func namesFor(tables []*catalog.Table) (names []string) {
	for _, table := range tables {
		base := Name(table.Table, "table")
		if slices.ContainsFunc(tables, func(other *catalog.Table) bool { return other.Schema != table.Schema && other.Table == table.Table }) {
			base = Name(table.String(), "table")
		}
		name := base
		for n := 2; slices.Contains(names, name); n++ {
			name = fmt.Sprintf("%s_%d", base, n)
		}
		names = append(names, name)
	}
	return names
}
