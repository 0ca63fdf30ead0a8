package table_test

import (
	"slices"
	"testing"

	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestCopiedRowsAreRecordedAsTheyWereStored(t *testing.T) {
	const schema = `
		CREATE TABLE kinds (id serial PRIMARY KEY, name text UNIQUE); INSERT INTO kinds (name) VALUES ('Tool');
		CREATE TABLE items (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, sku text UNIQUE, price numeric(8,2), whole numeric(8), code char(4),
			weight float4, active bool DEFAULT true, state int, seen timestamptz, kind_id int REFERENCES kinds, spare date,
			token uuid UNIQUE DEFAULT gen_random_uuid(), own uuid, made timestamp(0) DEFAULT clock_timestamp(), day date, n serial);`
	declared := tasks.Table{
		Shared: true, Undo: true, Key: []string{"sku"}, OnInsert: map[string]any{"own": "$uuid", "day": "$now"},
		Columns: append(columns("sku", "price", "whole", "code", "weight", "active", "seen", "spare"),
			tasks.TableColumn{Name: "state", Values: map[string]any{"open": 1}}, tasks.TableColumn{Name: "kind", Column: "kind_id", LookUp: []string{"name"}}),
	}
	const file = "sku,price,whole,code,weight,active,state,seen,kind / a,1.5,2.0,ab,0.10,,open,2026-01-02 03:04:05,tool / b,2.5000,3,,1e3,no,,, / c,7,,,,,,,"
	play(t, scenario{name: "like those of an INSERT", schema: schema, declared: declared, run: func(r *rig) {
		copied := r.imports(insert, file, "inserted=3")
		r.expect(`SELECT count(DISTINCT token), count(DISTINCT own), max(id), max(n) FROM items`, "3,3,3,3")
		r.undoes(copied, "removed=3")
		// With a trigger, the rows have to be read back.
		r.exec(`CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
			CREATE TRIGGER pass BEFORE INSERT ON items FOR EACH ROW EXECUTE FUNCTION pass()`)
		if got, want := r.changesOf(copied), r.changesOf(r.imports(insert, file, "inserted=3")); len(got) != 3 || !slices.Equal(got, want) {
			r.t.Errorf("the changes are\n got %q\nwant %q", got, want)
		}
	}}, scenario{
		name: "a default that reads the rows before", declared: tasks.Table{Shared: true, Undo: true, Key: []string{"sku"}, Columns: columns("sku")},
		schema: `CREATE TABLE items (sku text PRIMARY KEY, place bigint);
			CREATE FUNCTION next_place() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT count(*) + 1 FROM items); END';
			ALTER TABLE items ALTER place SET DEFAULT next_place()`,
		run: func(r *rig) {
			imported := r.imports(insert, "sku / a / b / c", "inserted=3")
			r.expect(`SELECT place FROM items ORDER BY sku`, "1;2;3")
			r.undoes(imported, "removed=3")
		},
	})
}
