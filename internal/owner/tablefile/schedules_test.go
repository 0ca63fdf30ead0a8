package tablefile

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/tasks"
)

const scopedTable = "tables: [{name: products, roles: [catalog], scope: {tenant_id: tenant, region: attributes.region}}]\n"

func TestTheFileIsAnotherWayToWriteASchedule(t *testing.T) {
	t.Parallel()
	file, err := parse("t.yaml", []byte(`service: shop
schedules:
  - name: nightly
    definition: products.export
    cron: 0 2 * * *
    time_zone: America/Bogota
    params: {active: true, sku: 007, price: 1.10, day: 2026-01-31}
    options: {format: xlsx, locale: es}
    subject: prices
    shared_with: catalog
    actors:
      - {tenant: 1, company: main, attributes: {region: north}}
`+scopedTable))
	if err != nil {
		t.Fatal(err)
	}
	want := tasks.Schedule{Name: "nightly", Cron: "0 2 * * *", TimeZone: "America/Bogota"}
	want.Launch = file.Tables[0].Export(map[string]any{"active": true, "sku": "007", "price": json.Number("1.10"), "day": "2026-01-31"})
	want.Launch.Options, want.Launch.Subject, want.Launch.SharedWith = tasks.FileOptions{Format: "xlsx", Locale: "es"}, "prices", []string{"catalog"}
	got := file.Service().Schedules[0]
	actors, err := got.Actors(t.Context(), nil)
	if got.Actors = nil; !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	actor := tasks.Actor{Tenant: "1", Company: "main", ID: "nightly", Roles: []string{"catalog"}, Attributes: map[string]string{"region": "north"}}
	if err != nil || !reflect.DeepEqual(actors, []tasks.Actor{actor}) {
		t.Errorf("the actors are %+v, %v", actors, err)
	}
}

func TestEachMistakeInAScheduleHasItsLine(t *testing.T) {
	t.Parallel()
	const sound = "service: shop\n" + scopedTable + `schedules:
  - name: nightly
    definition: products.export
    cron: "@daily"
    actors:
      - {tenant: acme, attributes: {region: north}}
`
	const actors = "actors:\n      - {tenant: acme, attributes: {region: north}}"
	for _, c := range []struct{ from, to, want string }{
		{"", "    timezone: UTC", `9: unknown key "timezone". The keys of a schedule are: actors, cron,`},
		{"", "    time_zone: Bogota", "9: time_zone must be the name of a time zone"},
		{"", "    options: {format: pdf}", "9: The `format` option cannot be"},
		{"", "    options: {dry_run: true}", `9: unknown key "dry_run"`},
		{"", "    params: {sku: [a]}", "9: params.sku must be one value"},
		{"", "    shared_with: [all]", `9: shared_with has "all", which is not among the table's roles: catalog`},
		{"", "  - {name: nightly, definition: products.export, cron: '@daily', actors: {query: q}}", "9: the schedule on line 4 is also named"},
		{"@daily", "0 25 * * *", `6: cron cannot be "0 25 * * *"`},
		{"@daily", "0 0 30 2 *", `6: cron cannot be "0 0 30 2 *": the expression names no time`},
		{`cron: "@daily"`, "", "4: cron is missing"},
		{".export", ".import", "5: an import has no file to repeat"},
		{".export", "", "5: definition must be one of this file's exports: products.export"},
		{"tenant: acme, ", "", "8: tenant is missing"},
		{"{region: north}", "{}", "8: attributes.region is missing"},
		{"acme,", "acme, user: ana,", `8: unknown key "user"`},
		{"acme,", "acme, locale: 12345,", "8: locale must be"},
		{actors, "actors: acme", "7: actors must be a list"},
		{actors, "actors: []", "4: actors is missing"},
	} {
		content := sound + c.to
		if c.from != "" {
			content = strings.Replace(sound, c.from, c.to, 1)
		}
		if _, err := parse("t.yaml", []byte(content)); err == nil || !strings.HasPrefix(err.Error(), "t.yaml:"+c.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q gives\n%v\nwant %q", c.to, err, c.want)
		}
	}
}
