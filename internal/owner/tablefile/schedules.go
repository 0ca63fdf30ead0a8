package tablefile

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/taskcenter-go/taskcenter/internal/cron"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// schedule is a declared one, with what is needed to compare it with the database.
type schedule struct {
	tasks.Schedule

	table tasks.Table
	// query is empty where the file lists the actors.
	query string
	// lines has the line of each key.
	lines map[string]int
}

func (r *reader) readSchedule(node *yaml.Node) {
	var s schedule
	var definition string
	var launch tasks.Launch
	var actors *yaml.Node
	params := map[string]any{}
	s.lines = r.mapping(node, "a schedule", fields{
		"name":        r.name(&s.Name),
		"definition":  r.text(&definition),
		"cron":        r.text(&s.Cron),
		"time_zone":   r.timeZone(&s.TimeZone),
		"params":      byName(r, &params, "{active: true}", r.parameter),
		"options":     r.fileOptions(&launch.Options),
		"subject":     r.text(&launch.Subject),
		"shared_with": r.texts(&launch.SharedWith),
		"actors":      func(_ string, value *yaml.Node) { actors = value },
	})
	r.require(node, s.lines, "name", "Name the schedule, as in `name: nightly`.")
	r.require(node, s.lines, "definition", "Say what it launches, as in `definition: products.export`.")
	r.require(node, s.lines, "cron", "Say when, as in `cron: \"0 7 * * MON\"`.")
	r.require(node, s.lines, "actors", "Say whom it runs as, as in `actors: [{tenant: acme}]`.")
	if i := slices.IndexFunc(r.schedules, func(other schedule) bool { return other.Name == s.Name }); i >= 0 && s.Name != "" {
		r.fail(node.Line, "the schedule on line %d is also named %q. Give each schedule a name of its own.", r.schedules[i].lines[""], s.Name)
	}
	if _, err := cron.Parse(s.Cron, ""); err != nil && s.Cron != "" {
		r.fail(s.lines["cron"], "cron cannot be %q: %v. Give five fields, as in \"0 7 * * MON\", or an interval, as in \"@every 90m\".", s.Cron, err)
	}
	if definition != "" {
		s.table = r.exportedTable(definition, s.lines["definition"])
	}
	for _, role := range launch.SharedWith {
		if s.table.Name != "" && !slices.Contains(s.table.Roles, role) {
			r.fail(s.lines["shared_with"], "shared_with has %q, which is not among the table's roles: %s.", role, strings.Join(s.table.Roles, ", "))
		}
	}
	if actors != nil {
		r.readActors(&s, actors)
	}
	s.Launch = s.table.Export(params)
	s.Launch.Options, s.Launch.Subject, s.Launch.SharedWith = launch.Options, launch.Subject, launch.SharedWith
	r.schedules = append(r.schedules, s)
}

func (r *reader) exportedTable(definition string, line int) tasks.Table {
	var exports []string
	for _, table := range r.Tables {
		switch definition {
		case table.Name + ".export":
			return table
		case table.Name + ".import":
			r.fail(line, "an import has no file to repeat, so it cannot be scheduled. The table's export is %s.export.", table.Name)
			return tasks.Table{}
		}
		exports = append(exports, table.Name+".export")
	}
	r.expected("definition", &yaml.Node{Line: line}, "one of this file's exports: "+strings.Join(exports, ", "))
	return tasks.Table{}
}

func (r *reader) timeZone(target *string) field {
	return func(key string, node *yaml.Node) {
		r.text(target)(key, node)
		if _, err := cron.Parse("@daily", *target); errors.Is(err, cron.ErrTimeZone) {
			r.expected(key, node, "the name of a time zone, such as America/Bogota")
		}
	}
}

// parameter keeps a scalar as it is written, so that 007 and a date stay text.
func (r *reader) parameter(target *any) field {
	return func(key string, node *yaml.Node) {
		switch tag := node.ShortTag(); {
		case node.Kind != yaml.ScalarNode || isNull(node):
			r.expected(key, node, "one value")
		case tag == "!!bool":
			*target = strings.EqualFold(node.Value, "true")
		case (tag == "!!int" || tag == "!!float") && json.Valid([]byte(node.Value)):
			*target = json.Number(node.Value)
		default:
			*target = node.Value
		}
	}
}

// fileOptions reads those that apply to an export.
func (r *reader) fileOptions(target *tasks.FileOptions) field {
	return func(key string, node *yaml.Node) {
		var format string
		r.mapping(node, key, fields{
			"format": r.text(&format), "locale": r.text(&target.Locale), "encoding": r.text(&target.Encoding),
			"delimiter": r.text(&target.Delimiter), "decimal": r.text(&target.Decimal), "date_order": r.text(&target.DateOrder),
		})
		target.Format = tasks.Format(format)
		if failure := sheet.CheckOptions(*target); failure != nil {
			r.fail(node.Line, "%s", failure.Message)
		}
	}
}
