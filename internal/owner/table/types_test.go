package table_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/tasks"
)

const everyType = `
	CREATE EXTENSION citext;
	CREATE TYPE mood AS ENUM ('sad', 'so-so', 'glad');
	CREATE DOMAIN percent AS numeric(4,1) CHECK (VALUE BETWEEN 0 AND 100);
	CREATE DOMAIN feeling AS mood;
	CREATE TYPE pair AS (a int, b text);
	CREATE TABLE items (
		id int PRIMARY KEY, word text, fixed char(4), short varchar(5), mail citext, small smallint, big bigint, exact numeric, price numeric(7,2),
		single real, double float8, yes boolean, day date, clock time, wall timestamp, instant timestamptz, span interval, code uuid, mood mood,
		share percent, feeling feeling, doc json, bin jsonb, tags varchar(3)[], amounts numeric(4,1)[], address inet, bytes bytea, pair pair, spot point, state int);`

const everyValue = `
	INSERT INTO items VALUES
		(1, E'two\nlines, "quoted"\t\\N', 'ab', '=1+1', 'Ann@X.org', -32768, 9223372036854775807, 12345678901234567890.123456789, 1234.50,
			0.1, 0.30000000000000004, true, '2024-02-03', '08:30:00.25', '2024-03-10 02:30:00.123456', '2024-11-03 06:30:00+00', '1 mon 2 days 03:04:05',
			'123e4567-e89b-12d3-a456-426614174000', 'so-so', 99.5, 'glad', '{"a":  1, "a": 2}', '{"b": [1.50, null]}', '{a,"b c",NULL}', '{1.5,2}',
			'10.0.0.1', '\x00ff', '(1,"x y")', '(1.5,2)', 1),
		(2, '', '', '', '', 0, 0, 'NaN', 0.01, 'Infinity', 1e-20, false, 'infinity', '00:00', '-infinity', '1890-01-01 00:00+00', '24 hours',
			NULL, NULL, NULL, NULL, 'null', '""', '{}', '{}', NULL, '', NULL, NULL, 0),
		(4, '007', '1,5', '-', 'Ñ', 1, 1234, 1.234, 1, 1e10, 1234.567, NULL, '1850-12-01', NULL, '2024-01-02', '2024-11-03 05:30:00+00', '-1 day',
			NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
	INSERT INTO items (id) VALUES (3);`

var everyColumn = strings.Fields(`id word fixed short mail small big exact price single double yes day clock wall instant span code mood share feeling
	doc bin tags amounts address bytes pair spot state`)

func everyTypeTable() tasks.Table {
	declared := tasks.Table{Shared: true, Key: []string{"id"}, Columns: columns(everyColumn...)}
	declared.Columns[len(everyColumn)-1].Values = map[string]any{"draft": 0, "live": 1}
	return declared
}

func TestAnExportImportsUnchanged(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.exec(everyType + everyValue + `CREATE TABLE original AS TABLE items`)
	// Neither the server's settings nor the user's may show.
	r.exec(`DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET timezone = ''Asia/Kolkata''; ALTER DATABASE %1$I SET extra_float_digits = 0', current_database()); END $$`)
	r.declare(everyTypeTable())
	const snapshot = `SELECT items::text FROM items ORDER BY id`
	want := r.query(snapshot)
	for _, format := range []tasks.Format{tasks.FormatCSV, tasks.FormatXLSX} {
		for _, locale := range []string{"", "en-US", "es-CO", "ru"} {
			t.Run(fmt.Sprint(format, " ", locale), func(t *testing.T) {
				r.t = t
				actor := tasks.Actor{Tenant: "acme", ID: "ann", Locale: locale, TimeZone: "America/New_York"}
				request := r.declared.Export(nil)
				request.Options.Format = format
				file := r.run(actor, request).file
				r.ends(r.run(actor, r.file(upsert, "items."+string(format), file)), "unchanged=4")
				r.expect(snapshot, want)

				r.exec(`TRUNCATE items`)
				r.ends(r.run(actor, r.file(upsert, "items."+string(format), file)), "inserted=4")
				// A file cannot tell '' from NULL.
				r.exec(`UPDATE items SET word = '', fixed = '', short = '', mail = '' WHERE id = 2 AND word IS NULL`)
				r.expect(snapshot, want)
				r.exec(`TRUNCATE items; INSERT INTO items TABLE original`)
			})
		}
	}
}

func TestNothingIsCutOrRounded(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.exec(everyType + `ALTER TABLE items ADD second timestamp(0), ADD minute time(0), ADD hundreds numeric(5,-2)`)
	declared := everyTypeTable()
	declared.Columns = append(declared.Columns, columns("second", "minute", "hundreds")...)
	r.declare(declared)
	for _, c := range [][3]string{
		{"short", "sixsix", "too_long"}, {"fixed", "abcde", "too_long"}, {"tags", "{abcd}", "too_long"},
		{"price", "1.005", "too_many_decimals"}, {"amounts", "{1.25}", "too_many_decimals"}, {"share", "1.25", "too_many_decimals"},
		{"second", "2024-01-02 03:04:05.5", "too_many_decimals"}, {"minute", "03:04:05.5", "too_many_decimals"}, {"hundreds", "150", "too_many_decimals"},
		{"price", "100000", "out_of_range"}, {"small", "32768", "out_of_range"}, {"amounts", "{1000}", "out_of_range"},
		{"single", "1e39", "out_of_range"}, {"single", "1e-60", "out_of_range"},
		{"small", "1.5", "invalid_integer"}, {"share", "101", "check_failed"}, {"mood", "angry", "invalid_choice"}, {"state", "2", "invalid_choice"},
		{"code", "nope", "invalid_value"}, {"doc", "{", "invalid_value"}, {"address", "1.2.3.400", "invalid_value"}, {"span", "soon", "invalid_value"},
	} {
		r.imports(update, fmt.Sprintf("id,%s / 1,%s", c[0], c[1]), fmt.Sprintf("| 2:%s:%s", c[2], c[0]))
	}

	for i := range declared.Columns {
		declared.Columns[i].Round = true
	}
	r.declare(declared)
	const rounded = `id,price,small,amounts,second,tags / 1,1.005,2.5,{1.25},2024-01-02 03:04:05.5,"ab, c" / 2,,,,,{abcd}`
	r.imports(upsert, rounded, "inserted=1 | 3:too_long:tags")
	r.expect(`SELECT price, small, amounts, second, tags FROM items`, "1.01,3,{1.3},2024-01-02 03:04:06,{ab,c}")
	r.imports(upsert, rounded, "unchanged=1 | 3:too_long:tags")
}

func TestIDs(t *testing.T) {
	byID := tasks.Table{Shared: true, Key: []string{"id"}, Columns: columns("id", "n", "twice")}
	play(t, scenario{
		name: "serial", declared: byID, schema: `CREATE TABLE items (id serial PRIMARY KEY, n int, twice int GENERATED ALWAYS AS (2 * n) STORED)`,
		run: func(r *rig) {
			r.ends(r.dryRun(ann, r.csv(upsert, "id,n / 5000,1")), "inserted=1")
			r.imports(upsert, "id,n,twice / 50,1,99 / 7,2, / 9,3,", "inserted=3")
			r.exec(`INSERT INTO items (n) VALUES (4)`)
			r.expect(`SELECT * FROM items ORDER BY n`, "50,1,2;7,2,4;9,3,6;51,4,8")
		},
	}, scenario{
		name: "identity", declared: byID,
		schema: `CREATE TABLE items (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, n int, twice int GENERATED ALWAYS AS (2 * n) STORED); INSERT INTO items (n) VALUES (1)`,
		run: func(r *rig) {
			r.imports(upsert, "id,n,twice / 1,2,2 / ,3, / 77,4, / ,5,", "inserted=2 updated=1 | 4:not_found:id")
			r.expect(`SELECT id = 1, n, twice FROM items ORDER BY id`, "t,2,4;f,3,6;f,5,10")
		},
	}, scenario{
		name: "a generated key", declared: tasks.Table{Shared: true, Key: []string{"twice"}, Columns: columns("n", "twice", "v")},
		schema: `CREATE TABLE items (n int, twice int GENERATED ALWAYS AS (2 * n) STORED UNIQUE, v text); INSERT INTO items (n) VALUES (1)`,
		run: func(r *rig) {
			r.imports(upsert, "n,twice,v / 1,2,x / 2,4,y / 3,,z", "inserted=2 updated=1")
			r.expect(`SELECT * FROM items ORDER BY n`, "1,2,x;2,4,y;3,6,z")
		},
	})
}
