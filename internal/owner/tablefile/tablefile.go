// Package tablefile reads a service's tables and schedules from YAML. The file is another
// way to write [tasks.Table] and [tasks.Schedule] values; docs/tables.md describes it.
package tablefile

import (
	"os"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// File is a tables file that has been read. It has not been compared with a database.
type File struct {
	path      string
	service   string
	Tables    []tasks.Table
	schedules []schedule
	// lines has the line of each table, of its keys and of its columns.
	lines map[place]int
}

// place is a table, a key of a table, a column, or a key of a column.
type place struct{ table, column, key string }

// Read reads the file at path. Its error has a line for each mistake, which
// starts with the path and the line number.
func Read(path string) (*File, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parse(path, content)
}

func parse(path string, content []byte) (*File, error) {
	r := &reader{File: &File{path: path, lines: map[place]int{}}}
	if root := r.document(content); root != nil {
		r.readFile(root)
	}
	if err := r.err(); err != nil {
		return nil, err
	}
	return r.File, nil
}

// Service returns the service that the file declares.
func (f *File) Service() tasks.Service {
	service := tasks.Service{Name: f.service}
	for _, table := range f.Tables {
		service.Definitions = append(service.Definitions, table)
	}
	for _, s := range f.schedules {
		service.Schedules = append(service.Schedules, s.Schedule)
	}
	return service
}

// Roles returns every role that may use one of the tables.
func (f *File) Roles() (roles []string) {
	for _, table := range f.Tables {
		roles = append(roles, table.Roles...)
	}
	slices.Sort(roles)
	return slices.Compact(roles)
}

func (r *reader) readFile(node *yaml.Node) {
	var schedules []*yaml.Node
	lines := r.mapping(node, "the file", fields{
		"schedules": r.list(func(item *yaml.Node) { schedules = append(schedules, item) }),
		"service":   r.name(&r.service),
		"tables":    r.list(func(item *yaml.Node) { r.Tables = append(r.Tables, r.readTable(item)) }),
	})
	r.require(node, lines, "service", "Name the service, as in `service: shop`.")
	r.require(node, lines, "tables", "List the tables, or start from what `taskcenter init` prints.")
	// Last, since they name tables.
	for _, item := range schedules {
		r.readSchedule(item)
	}
}

func (r *reader) readTable(node *yaml.Node) (t tasks.Table) {
	var modes []string
	var columnLines []map[string]int
	lines := r.mapping(node, "a table", fields{
		"name":   r.name(&t.Name),
		"table":  r.text(&t.Table),
		"title":  r.translated(&t.Title),
		"labels": r.labels(&t.Labels),
		"roles":  r.texts(&t.Roles),
		"policy": r.policy(&t.Policy),
		"scope":  r.textsByName(&t.Scope),
		"shared": r.flag(&t.Shared),
		"key":    r.texts(&t.Key),
		"columns": r.list(func(item *yaml.Node) {
			column, lines := r.readColumn(item)
			t.Columns, columnLines = append(t.Columns, column), append(columnLines, lines)
		}),
		"modes":     r.texts(&modes),
		"missing":   r.missing(&t.Missing),
		"on_insert": r.constants(&t.OnInsert),
		"on_update": r.constants(&t.OnUpdate),
		"filters":   r.texts(&t.Filters),
		"undo":      r.flag(&t.Undo),
		"version":   r.text(&t.Version),
	})
	for _, mode := range modes {
		t.Modes = append(t.Modes, tasks.Mode(mode))
	}
	r.require(node, lines, "name", "Name the table, as in `name: products`.")
	r.require(node, lines, "roles", "Without it nobody could use the table. List who may, as in `roles: [catalog]`.")
	if first, taken := r.lines[place{table: t.Name}]; taken && t.Name != "" {
		r.fail(node.Line, "the table on line %d is also named %q. Give each table a name of its own.", first, t.Name)
	}
	for key, line := range lines {
		r.lines[place{table: t.Name, key: key}] = line
	}
	for i, column := range t.Columns {
		for key, line := range columnLines[i] {
			r.lines[place{t.Name, column.Name, key}] = line
		}
	}
	return t
}

func (r *reader) readColumn(node *yaml.Node) (c tasks.TableColumn, lines map[string]int) {
	if node.Kind == yaml.ScalarNode {
		r.text(&c.Name)("a column", node)
		return c, map[string]int{"": node.Line}
	}
	lines = r.mapping(node, "a column", fields{
		"name":        r.text(&c.Name),
		"column":      r.text(&c.Column),
		"title":       r.translated(&c.Title),
		"aliases":     r.texts(&c.Aliases),
		"required":    r.flag(&c.Required),
		"sensitive":   r.flag(&c.Sensitive),
		"round":       r.flag(&c.Round),
		"allow_empty": r.flag(&c.AllowEmpty),
		"values":      r.constants(&c.Values),
		"look_up":     r.texts(&c.LookUp),
		"create":      r.flag(&c.Create),
		"shared":      r.flag(&c.Shared),
	})
	r.require(node, lines, "name", "Name the column, as in `{name: price, round: true}`.")
	return c, lines
}

func (r *reader) missing(target *tasks.Missing) field {
	return func(key string, node *yaml.Node) {
		switch {
		case node.Kind == yaml.MappingNode:
			r.mapping(node, key, fields{"set": r.constants(&target.Set), "delete": r.flag(&target.Delete)})
		case node.Value == "delete":
			target.Delete = true
		default:
			r.expected(key, node, "`delete`, or the values to set, as in `{set: {active: false}}`")
		}
	}
}

func (r *reader) policy(target *tasks.Policy) field {
	return func(key string, node *yaml.Node) {
		r.mapping(node, key, fields{
			"timeout":                r.duration(&target.Timeout),
			"attempts":               r.count(&target.Attempts),
			"retention":              r.duration(&target.Retention),
			"max_running":            r.count(&target.MaxRunning),
			"max_running_per_tenant": r.count(&target.MaxRunningPerTenant),
		})
	}
}

// IsName reports whether a text can name a service or a table.
func IsName(text string) bool { return validName.MatchString(text) }
