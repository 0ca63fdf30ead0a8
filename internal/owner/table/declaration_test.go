package table_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/owner/table"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestADeclarationThatDoesNotFit(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.exec(shop + `CREATE TABLE units (id serial PRIMARY KEY, name text, size int NOT NULL); CREATE TABLE kinds (id int PRIMARY KEY, tenant text, name text);
		ALTER TABLE items ADD unit int REFERENCES units, ADD kind int REFERENCES kinds`)
	adding := func(column tasks.TableColumn) func(*tasks.Table) {
		return func(d *tasks.Table) { d.Columns = append(d.Columns, column) }
	}
	name := []string{"name"}
	for _, c := range []struct {
		change                func(*tasks.Table)
		column, field, advice string
	}{
		{func(d *tasks.Table) { d.Table = "nowhere" }, "", "table", `no table "nowhere"`},
		{func(d *tasks.Table) { d.Scope = nil }, "", "", "Set scope"},
		{func(d *tasks.Table) { d.Shared = true }, "", "shared", "Remove one"},
		{func(d *tasks.Table) { d.Scope = map[string]string{"org": "tenant"} }, "", "scope", "Its columns are: id, tenant"},
		{func(d *tasks.Table) { d.Scope = map[string]string{"tenant": "acme"} }, "", "scope", "It takes tenant"},
		{func(d *tasks.Table) { d.Key = name }, "", "key", `CREATE UNIQUE INDEX ON "public"."items" ("tenant", "name")`},
		{func(d *tasks.Table) { d.Key = []string{"id"} }, "", "key", "not among the declared columns"},
		{func(d *tasks.Table) { d.Key, d.Modes = nil, []tasks.Mode{tasks.ModeUpsert} }, "", "modes", "Set key"},
		{func(d *tasks.Table) { d.Modes = []tasks.Mode{tasks.ModeSync} }, "", "modes", "sync needs missing"},
		{func(d *tasks.Table) { d.OnInsert = map[string]any{"touched": "$when"} }, "", "on_insert", "The variables are"},
		{func(d *tasks.Table) { d.OnInsert = map[string]any{"tenant": "bolt"} }, "", "on_insert", "set by the scope"},
		{func(d *tasks.Table) { d.OnUpdate = map[string]any{"touched": "$now"} }, "", "on_update", `cannot hold "$now"`},
		{func(d *tasks.Table) { d.OnUpdate = map[string]any{"note": "x"} }, "", "on_update", "would be overwritten"},
		{func(d *tasks.Table) { d.Missing.Set = map[string]any{"active": "maybe"} }, "", "missing", `cannot hold "maybe"`},
		{func(d *tasks.Table) { d.Filters = []string{"touched"} }, "", "filters", "Add it"},
		{func(d *tasks.Table) { d.Version = "note" }, "", "version", "A version is"},
		{func(d *tasks.Table) { d.Columns[0].Aliases = name }, "", "columns", "both answer to"},
		{adding(tasks.TableColumn{Name: "colour"}), "colour", "column", `no column "colour"`},
		{adding(tasks.TableColumn{Name: "tenant"}), "tenant", "", "set by the scope"},
		{adding(tasks.TableColumn{Name: "touched", Values: map[string]any{"one": "uno"}}), "touched", "values", `cannot hold "uno"`},
		{adding(tasks.TableColumn{Name: "touched", LookUp: name}), "touched", "look_up", "no foreign key"},
		{adding(tasks.TableColumn{Name: "unit", LookUp: name}), "unit", "look_up", "set shared to true"},
		{adding(tasks.TableColumn{Name: "kind", LookUp: name, Shared: true}), "kind", "shared", "not shared"},
		{adding(tasks.TableColumn{Name: "unit", LookUp: name, Shared: true, Create: true}), "unit", "create", "needs a value for size"},
	} {
		_, err := r.expand(items(c.change))
		if misfit, ok := errors.AsType[*table.DeclarationError](err); !ok || misfit.Column != c.column || misfit.Field != c.field || !strings.Contains(misfit.Problem, c.advice) {
			t.Errorf("want %q at %s/%s, got %v", c.advice, c.column, c.field, err)
		}
	}
}

func TestLabelsAreInEveryLanguage(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.exec(shop)
	r.declare(items(deletesMissing))
	labels := r.engine.Definitions["items.import"].Entry.Labels
	for key := range strings.FieldsSeq("mode.upsert.help mode.insert.help mode.update.help mode.sync.help inserted updated unchanged missing") {
		if label := labels[key]; label["en"] == "" || label["es"] == "" || label["ru"] == "" {
			t.Errorf("%s is labelled %v", key, label)
		}
	}
}
