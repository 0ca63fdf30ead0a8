package tablefile

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestTheFileIsAnotherWayToWriteATable(t *testing.T) {
	t.Parallel()
	file, err := parse("tables.yaml", []byte("\uFEFF"+strings.ReplaceAll(`service: shop
tables:
  - &products
    name: products
    table: shop.products
    title: {en: Products, es: Productos}
    labels: {inserted: New}
    roles: [catalog, buyer]
    policy: {timeout: 1h, attempts: 2, retention: 48h, max_running: 3, max_running_per_tenant: 1}
    scope: {tenant_id: tenant}
    key: sku
    columns:
      - sku
      - {name: name, title: Name, aliases: [nombre, no], required: true, sensitive: true, allow_empty: true}
      - {name: price, round: true}
      - {name: state, values: {draft: 0, live: 010, gone: null}}
      - {name: category, column: category_id, look_up: name, create: true, shared: true}
    modes: [upsert, sync]
    missing: {set: {active: false}}
    on_insert: {created_at: $now, release: 1.10}
    on_update:
    filters: [category]
    undo: true
    version: updated_at
  - {<<: *products, name: prices, roles: buyer, missing: delete}
`, "\n", "\r\n")))
	if err != nil {
		t.Fatal(err)
	}
	products := tasks.Table{
		Name: "products", Table: "shop.products", Title: tasks.Text{"en": "Products", "es": "Productos"},
		Labels: map[string]tasks.Text{"inserted": {"en": "New"}}, Roles: []string{"catalog", "buyer"},
		Policy: tasks.Policy{Timeout: time.Hour, Attempts: 2, Retention: 48 * time.Hour, MaxRunning: 3, MaxRunningPerTenant: 1},
		Scope:  map[string]string{"tenant_id": "tenant"}, Key: []string{"sku"},
		Columns: []tasks.TableColumn{
			{Name: "sku"},
			{Name: "name", Title: tasks.Text{"en": "Name"}, Aliases: []string{"nombre", "no"}, Required: true, Sensitive: true, AllowEmpty: true},
			{Name: "price", Round: true},
			{Name: "state", Values: map[string]any{"draft": "0", "live": "010", "gone": nil}},
			{Name: "category", Column: "category_id", LookUp: []string{"name"}, Create: true, Shared: true},
		},
		Modes: []tasks.Mode{tasks.ModeUpsert, tasks.ModeSync}, Missing: tasks.Missing{Set: map[string]any{"active": "false"}},
		OnInsert: map[string]any{"created_at": "$now", "release": "1.10"}, Filters: []string{"category"}, Undo: true, Version: "updated_at",
	}
	prices := products
	prices.Name, prices.Roles, prices.Missing = "prices", []string{"buyer"}, tasks.Missing{Delete: true}
	if want := (tasks.Service{Name: "shop", Definitions: []tasks.Definition{products, prices}}); !reflect.DeepEqual(file.Service(), want) {
		t.Errorf("got  %+v\nwant %+v", file.Service(), want)
	}
	if roles := strings.Join(file.Roles(), " "); roles != "buyer catalog" {
		t.Errorf("the roles are %s", roles)
	}
}

func TestEachMistakeHasItsLine(t *testing.T) {
	t.Parallel()
	const start = "service: shop\ntables:\n  - name: products\n    roles: [catalog]\n"
	for content, wants := range map[string][]string{
		"":                                      {"1: the file is empty"},
		"- products":                            {"1: the file must be a mapping with keys among: schedules, service, tables"},
		"service: My Shop\ntable: x":            {"1: service must be at most 64 lower-case", "1: tables is missing", `2: unknown key "table"`},
		"service: a\ntables:\n  name: products": {"3: tables must be a list"},
		"service: a\ntables: [{name: a}]":       {"2: roles is missing"},
		start + "    colums:\n      - sku":      {`5: unknown key "colums". The keys of a table are: columns, filters,`},
		start + "    columns:\n      - sku\n      - {name: a, lookup: b}\n      - {round: 2}": {`7: unknown key "lookup"`, "8: round must be true or false", "8: name is missing"},
		start + "    missing: {sett: {a: 1}}":                                                 {`5: unknown key "sett"`},
		start + "    missing: drop":                                                           {"5: missing must be `delete`"},
		start + "    policy: {timeout: 30}":                                                   {"5: timeout must be a length of time"},
		start + "    scope: tenant":                                                           {"5: scope must be a mapping"},
		start + "    scope: {tenant_id: }":                                                    {"5: scope.tenant_id must be one word"},
		start + "    title: {english: Products}":                                              {`5: "english" in title is not a language tag`},
		start + "    on_insert: {tags: []}":                                                   {"5: on_insert.tags must be one value"},
		start + "    key: [a]\n    key: [b]":                                                  {`6: this is not valid YAML: mapping key "key" already defined`},
		start + "\tkey: [a]":                                                                  {"5: this is not valid YAML"},
		start + "    labels: &loop {<<: *loop}":                                               {"5: this is not valid YAML"},
		start + "  - {name: products, roles: a}":                                              {"5: the table on line 3 is also named"},
		start + "---\nservice: other":                                                         {"5: a second document"},
	} {
		_, err := parse("t.yaml", []byte(content))
		if err == nil {
			t.Errorf("%q was accepted", content)
			continue
		}
		lines := strings.Split(err.Error(), "\n")
		for i, want := range wants {
			if len(lines) != len(wants) || !strings.HasPrefix(lines[i], "t.yaml:"+want) {
				t.Errorf("%q gives\n%v\nwant %q", content, err, wants)
				break
			}
		}
	}
}
