package table_test

import (
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestAnOldExportDoesNotOverwriteNewerWork(t *testing.T) {
	declared := items(func(d *tasks.Table) { d.Columns, d.Version = d.Columns[:3], "version" })
	run := func(colleaguesVersion string) func(*rig) {
		return func(r *rig) {
			r.imports(upsert, "sku,name,price / c,Cat,3 / d,Dog,4", "inserted=2")
			file := r.exports(ann, nil)
			r.exec(`UPDATE items SET price = 50, version = ` + colleaguesVersion + ` WHERE sku = 'c'; UPDATE items SET version = ` + colleaguesVersion + ` WHERE sku = 'd'`)
			edited := strings.NewReplacer("Ant", "Asp", "Bee", "Bat").Replace(file)
			// Row d is old too, but would change nothing.
			r.imports(upsert, edited, "unchanged=1 updated=2 | 4:stale:version")
			r.expect(`SELECT name, price FROM items WHERE tenant = 'acme' ORDER BY sku`, "Asp,1.00;Bat,2.00;Cat,50.00;Dog,4.00")
			// The import has moved the versions of its own rows.
			r.imports(upsert, file, "unchanged=1 | 2:stale:version 3:stale:version 4:stale:version")
			r.imports(upsert, "sku,price / c,3", "updated=1")
		}
	}
	play(t,
		scenario{name: "a counter", declared: declared, run: run("version + 1"), schema: shop + `ALTER TABLE items ADD version int NOT NULL DEFAULT 0`},
		scenario{name: "a time", declared: declared, run: run("now()"), schema: shop + `ALTER TABLE items ADD version timestamptz; UPDATE items SET version = now()`})
}
