package table_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/tasks"
)

const catalogue = `
	CREATE TABLE kinds (id serial PRIMARY KEY, tenant text NOT NULL, name text, code int, deleted_at date, made_by text NOT NULL);
	CREATE TABLE items (tenant text, sku text, price int CHECK (price > 0), kind_id int REFERENCES kinds, PRIMARY KEY (tenant, sku));
	INSERT INTO kinds (tenant, name, code, made_by) VALUES
		('acme', 'Café', 10, ''), ('acme', 'Tools', 20, ''), ('acme', 'TOOLS', 30, ''), ('acme', 'C#', 40, ''), ('acme', 'Twin', 50, ''), ('acme', 'Twin', 60, ''),
		('bolt', 'Secret', 70, ''), ('bolt', 'Café', 80, '');`

const kindsOfItems = `SELECT sku, kind_id FROM items ORDER BY tenant, sku`

func withKind(kind tasks.TableColumn) tasks.Table {
	kind.Name, kind.Column = "kind", "kind_id"
	return tasks.Table{
		Scope: byTenant, Key: []string{"sku"}, Columns: append(columns("sku", "price"), kind), Filters: []string{"kind", "price"},
	}
}

func TestLookUps(t *testing.T) {
	byName := withKind(tasks.TableColumn{LookUp: []string{"name", "code"}})
	creating := withKind(tasks.TableColumn{LookUp: []string{"name"}, Create: true})
	creating.OnInsert = map[string]any{"made_by": "$user"}
	inKey := withKind(tasks.TableColumn{LookUp: []string{"name", "code"}})
	inKey.Key = []string{"sku", "kind"}
	play(t, scenario{name: "exactly, or else but for case and accents", schema: catalogue, declared: byName, run: func(r *rig) {
		ended := r.imports(upsert, "sku,kind / a,Café / b,CAFE / c,TOOLS / d,tools / e,C++ / f,40 / g,Twin / h,Toolz / i,",
			"inserted=5 | 5:ambiguous_reference:kind 6:missing_reference:kind 8:ambiguous_reference:kind 9:missing_reference:kind")
		r.expect(kindsOfItems, "a,1;b,1;c,3;f,4;i,∅")
		if got := ended.rejected[3]; got.Value != "Toolz" || got.Message.String() != `"Toolz" was not found. The nearest: "TOOLS".` {
			r.t.Errorf("rejected with %+v", got)
		}
		for filter, want := range map[string]string{"": "a,,Café / b,,Café / c,,TOOLS / f,,C# / i,,", "cafe": "a,,Café / b,,Café", "Secret": ""} {
			if got := r.exports(ann, map[string]any{"kind": filter}); got != strings.TrimSuffix("sku,price,kind / "+want, " / ") {
				r.t.Errorf("%q exported %s", filter, got)
			}
		}
	}}, scenario{
		name: "an export with unclear names imports unchanged", declared: byName,
		schema: catalogue + `CREATE UNIQUE INDEX ON kinds (tenant, name, code) WHERE deleted_at IS NULL;
			INSERT INTO kinds (tenant, name, deleted_at, made_by) VALUES ('acme', 'Café', '2020-01-01', ''), ('acme', NULL, NULL, '');
			INSERT INTO items VALUES ('acme', 'a', 1, 6), ('acme', 'b', 1, 9), ('acme', 'c', 1, 10), ('acme', 'd', 1, 7)`,
		run: func(r *rig) {
			file := r.exports(ann, nil)
			r.imports(upsert, file, "unchanged=4")
			r.imports(upsert, strings.ReplaceAll(file, ",1,", ",2,")+" / e,2,Café", "inserted=1 updated=4")
			r.expect(kindsOfItems, "a,6;b,9;c,10;d,7;e,1")
		},
	}, scenario{name: "create", schema: catalogue + `ALTER TABLE items ADD made_by text`, declared: creating, run: func(r *rig) {
		r.imports(upsert, "sku,price,kind / a,-1,Wasted / b,-1,TOYS / c,1,Toys / d,1,toys / e,1,Secret / f,1,cafe", "inserted=4 | 2:check_failed:price 3:check_failed:price")
		r.imports(update, "sku,kind / x,Unused / c,Games", "updated=1 | 2:not_found:sku")
		r.imports(insert, "sku,kind / c,Unused", "| 2:duplicate:sku")
		r.expect(`SELECT tenant, name, made_by FROM kinds WHERE id > 8 ORDER BY id`, "acme,Toys,ann;acme,Secret,ann;acme,Games,ann")
		if got := r.exports(ann, nil); got != "sku,price,kind / c,1,Games / d,1,Toys / e,1,Secret / f,1,Café" {
			r.t.Errorf("exported %s", got)
		}
	}}, scenario{
		name: "in the key", declared: inKey, schema: catalogue + `ALTER TABLE items DROP CONSTRAINT items_pkey, ADD PRIMARY KEY (tenant, sku, kind_id)`,
		run: func(r *rig) {
			r.imports(upsert, "sku,kind,price / a,Café,1 / a,Tools,2 / a,TOOLS,3 / a,cafe,4 / a,20,5", "inserted=3 | 5:duplicate 6:duplicate")
		},
	})
}

func TestTemplatesOfferOnlySharedNames(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.exec(catalogue + `CREATE TABLE units (id int PRIMARY KEY, name text); INSERT INTO units VALUES (1, 'kg'), (2, 'box');
		CREATE TABLE towns (id int PRIMARY KEY, name text); INSERT INTO towns SELECT n, n FROM generate_series(1, 201) n;
		ALTER TABLE items ADD unit int REFERENCES units, ADD town int REFERENCES towns`)
	declared := withKind(tasks.TableColumn{LookUp: []string{"name"}})
	for _, name := range []string{"unit", "town"} {
		declared.Columns = append(declared.Columns, tasks.TableColumn{Name: name, LookUp: []string{"name"}, Shared: true})
	}
	r.declare(declared)
	var offered []string
	for _, column := range r.engine.Definitions["items.import"].Entry.Columns {
		offered = append(offered, column.Suggestions...)
	}
	if !slices.Equal(offered, []string{"box", "kg"}) {
		t.Errorf("the catalog offers %q", offered)
	}
}

func TestHierarchies(t *testing.T) {
	const tree = `CREATE TABLE items (id serial PRIMARY KEY, tenant text NOT NULL, code text NOT NULL, n int CHECK (n > 0), parent_id int REFERENCES items, UNIQUE (tenant, code));`
	const parents = `SELECT i.code, p.code FROM items i LEFT JOIN items p ON p.id = i.parent_id WHERE i.tenant = 'acme' ORDER BY 1`
	byCode := tasks.Table{
		Scope: byTenant, Key: []string{"code"}, Missing: tasks.Missing{Delete: true},
		Columns: append(columns("code", "n"), tasks.TableColumn{Name: "parent", Column: "parent_id", LookUp: []string{"code"}}),
	}
	play(t, scenario{name: "any order", schema: tree + `INSERT INTO items (tenant, code) VALUES ('bolt', 'theirs')`, declared: byCode, run: func(r *rig) {
		r.imports(upsert, "code,n,parent / d,,C / c,,b / x,,y / y,,x / z,,x / s,,s / b,,a / bad,0,a / under,,bad / o,,theirs / a,,",
			"inserted=4 | 4:cycle:parent 5:cycle:parent 6:missing_reference:parent 7:cycle:parent 9:check_failed:n 10:missing_reference:parent 11:missing_reference:parent")
		r.expect(parents, "a,∅;b,a;c,b;d,c")
		r.imports(upsert, r.exports(ann, nil), "unchanged=4")
		r.expect(`SELECT count(*) FROM tasks.records`, "0")
	}}, scenario{name: "moves", schema: tree, declared: byCode, run: func(r *rig) {
		r.imports(upsert, "code,parent / a, / b,a / c,b / d,c / p, / q,p", "inserted=6")
		r.imports(upsert, "code,parent / a,d", "| 2:cycle:parent")
		r.imports(upsert, "code,parent / a,q / p,d", "updated=1 | 3:cycle:parent")
		// The first row is a cycle only until the second is in.
		r.imports(upsert, "code,parent / b,d / c,p", "updated=2")
		r.expect(parents, "a,q;b,d;c,p;d,c;p,∅;q,p")
	}}, scenario{name: "a deep chain, upside down", schema: tree, declared: byCode, run: func(r *rig) {
		var lines []string
		for i := range 100 {
			lines = append(lines, strings.Repeat("k", i+2)+","+strings.Repeat("k", i+1))
		}
		slices.Reverse(lines)
		r.imports(upsert, "code,parent / "+strings.Join(lines, " / ")+" / k,", "inserted=101")
		r.imports(tasks.TableParams{Mode: tasks.ModeSync, AllowMissing: 100}, "code / kkk", "kept=2 missing=98 unchanged=1")
	}}, scenario{
		name: "by id", schema: tree + `INSERT INTO items (id, tenant, code) VALUES (9, 'bolt', 'theirs')`,
		declared: tasks.Table{Scope: byTenant, Key: []string{"id"}, Columns: columns("id", "code", "parent_id")},
		run: func(r *rig) {
			r.imports(upsert, "id,code,parent_id / 3,c,2 / 2,b,1 / 4,d,9 / 5,e,5 / 1,a,", "inserted=3 | 4:missing_reference:parent_id 5:cycle:parent_id")
			r.expect(parents, "a,∅;b,a;c,b")
		},
	})
}
