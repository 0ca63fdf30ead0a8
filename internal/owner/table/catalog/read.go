package catalog

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Querier is a connection, a pool or a transaction.
type Querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// ErrNoTable says that a name is not that of a table.
var ErrNoTable = errors.New("no such table")

//go:embed describe.sql
var describe string

// fingerprint is of the pg_class row c. It has the search path, on which the
// names of types and functions in a description depend.
const fingerprint = `concat_ws(' ', c.oid, c.relrowsecurity, c.relhasrules, current_schemas(false),
	ARRAY(SELECT xmin FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 ORDER BY attnum),
	ARRAY(SELECT oid FROM pg_attrdef WHERE adrelid = c.oid ORDER BY 1),
	ARRAY(SELECT indexrelid FROM pg_index WHERE indrelid = c.oid AND indisunique AND indisvalid ORDER BY 1),
	ARRAY(SELECT oid FROM pg_constraint WHERE conrelid = c.oid ORDER BY 1),
	ARRAY(SELECT xmin FROM pg_trigger WHERE tgrelid = c.oid ORDER BY oid))`

// State is a table as it is now.
type State struct {
	Fingerprint string
	// SeemsEmpty says that the table was analysed when it had only deleted rows, and
	// is not small. The planner then expects one row, however large it grows.
	SeemsEmpty bool
}

// Lock keeps a table from being altered until the transaction ends. The name is quoted.
func Lock(ctx context.Context, conn *pgx.Conn, name string) (state State, err error) {
	var batch pgx.Batch
	// LOCK TABLE would need a right to all of its columns.
	batch.Queue("SELECT FROM " + name + " LIMIT 0")
	batch.Queue("SELECT "+fingerprint+`, c.reltuples = 0 AND c.relpages > 0 AND pg_relation_size(c.oid) > 65536
		FROM pg_class c WHERE c.oid = $1::text::regclass`, name).
		QueryRow(func(row pgx.Row) error { return row.Scan(&state.Fingerprint, &state.SeemsEmpty) })
	err = conn.SendBatch(ctx, &batch).Close()
	return state, err
}

// Read describes a table. The name may have a schema. It is taken as it is
// spelled, such as Track, or else as SQL would take it.
func Read(ctx context.Context, db Querier, name string) (*Table, error) {
	// Unlike to_regclass, this raises no error for a name that SQL cannot parse.
	const find = `SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace,
		LATERAL (SELECT CASE WHEN pg_table_is_visible(c.oid) THEN c.relname::text END) AS visible(name)
		WHERE c.relkind IN ('r', 'p') AND strpos(lower(replace($1, '"', '')), lower(replace(c.relname, '"', ''))) > 0
			AND ARRAY[$1, lower($1), replace($1, '"', '')] && ARRAY[visible.name, n.nspname || '.' || c.relname]
		ORDER BY $1 IN (visible.name, n.nspname || '.' || c.relname) DESC NULLS LAST, c.relname = lower(c.relname) AND strpos($1, '"') > 0 LIMIT 1`
	tables, err := read(ctx, db, find, name)
	if err == nil && len(tables) == 0 {
		err = fmt.Errorf("%w: %s", ErrNoTable, name)
	}
	if err != nil {
		return nil, err
	}
	return tables[0], nil
}

// List describes the tables of the database by schema and name. It leaves out
// partitions, and the tables of Postgres, of extensions and of Task Center.
func List(ctx context.Context, db Querier) ([]*Table, error) {
	return read(ctx, db, `SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition
			AND n.nspname !~ '^pg_' AND n.nspname NOT IN ('information_schema', 'tasks', 'center')
			AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')`)
}

func read(ctx context.Context, db Querier, find string, args ...any) ([]*Table, error) {
	rows, err := db.Query(ctx, "WITH found AS MATERIALIZED ("+find+")\n"+strings.Replace(describe, "FINGERPRINT", fingerprint, 1), args...)
	if err != nil {
		return nil, fmt.Errorf("read the catalog: %w", err)
	}
	tables, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (*Table, error) {
		var described string
		if err := row.Scan(&described); err != nil {
			return nil, err
		}
		table := new(Table)
		return table, json.Unmarshal([]byte(described), table)
	})
	if err != nil {
		return nil, fmt.Errorf("read the catalog: %w", err)
	}
	return tables, nil
}
