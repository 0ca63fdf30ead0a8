package model

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// The variables that are not the actor's.
const (
	Now  = "now"
	UUID = "uuid"
	Task = "task"
	// Increment raises an integer version. A declaration cannot name it.
	Increment = "increment"
)

// Assignment gives a column a value that does not come from the file.
type Assignment struct {
	Column *catalog.Column
	// Variable is a name without its "$". Where it is empty, the value is Constant, or NULL.
	Variable string
	Constant *string
	// InScope marks an entry of a scope.
	InScope bool
}

// AssignmentTo returns the assignment to a column, or nil.
func AssignmentTo(assignments []Assignment, column string) *Assignment {
	if i := slices.IndexFunc(assignments, func(a Assignment) bool { return a.Column.Name == column }); i >= 0 {
		return &assignments[i]
	}
	return nil
}

// ActorValue returns what a variable stands for, if it is one of the actor's.
func ActorValue(actor tasks.Actor, variable string) (value string, ok bool) {
	switch variable {
	case "tenant":
		return actor.Tenant, true
	case "company":
		return actor.Company, true
	case "user":
		return actor.ID, true
	}
	name, ok := strings.CutPrefix(variable, "attributes.")
	return actor.Attributes[name], ok && name != ""
}

func (r *resolver) resolveScope() error {
	switch scoped := len(r.Declared.Scope) > 0; {
	case scoped && r.Declared.Shared:
		return r.problem("shared", "a table with a scope is not shared. Remove one of the two.")
	case !scoped && !r.Declared.Shared:
		return r.problem("", "say whose rows these are. Set scope, such as {tenant_id: tenant}, or set shared to true if all tenants have the same rows.")
	}
	for _, name := range slices.Sorted(maps.Keys(r.Declared.Scope)) {
		column, variable := r.Stored.Column(name), r.Declared.Scope[name]
		if column == nil {
			return r.problem("scope", "%s", noSuchColumn(r.Stored, name))
		}
		if _, ok := ActorValue(tasks.Actor{}, variable); !ok {
			return r.problem("scope", "%s is given %q. It takes tenant, company, user or attributes.NAME.", name, variable)
		}
		if isComputed(column) {
			return r.problem("scope", "the database computes %s, so an import cannot keep its rows within it. Name another column.", name)
		}
		r.Scope = append(r.Scope, Assignment{Column: column, Variable: variable, InScope: true})
	}
	return nil
}

func isComputed(column *catalog.Column) bool { return column.Generated || column.Identity != "" }

func (r *resolver) resolveAssignments() (err error) {
	if r.OnInsert, err = r.assignments("on_insert", r.Declared.OnInsert); err != nil {
		return err
	}
	if r.OnUpdate, err = r.assignments("on_update", r.Declared.OnUpdate); err != nil {
		return err
	}
	for _, a := range r.OnUpdate {
		if a.Column.Name != r.Declared.Version && r.ColumnOf(a.Column.Name) != nil {
			return r.problem("on_update", "%s is among the declared columns too, so a file's value would be overwritten. Remove it from one of the two.", a.Column.Name)
		}
	}
	r.OnMissing, err = r.assignments("missing", r.Declared.Missing.Set)
	return err
}

func (r *resolver) assignments(field string, declared map[string]any) (resolved []Assignment, err error) {
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		a := Assignment{Column: r.Stored.Column(name)}
		switch {
		case a.Column == nil:
			return nil, r.problem(field, "%s", noSuchColumn(r.Stored, name))
		case isComputed(a.Column):
			return nil, r.problem(field, "the database computes %s. Remove it.", name)
		case AssignmentTo(r.Scope, name) != nil:
			return nil, r.problem(field, "%s is set by the scope. Remove it here.", name)
		}
		text, isText := declared[name].(string)
		switch {
		case isText && strings.HasPrefix(text, "$$"):
			a.Constant = new(text[1:])
		case isText && strings.HasPrefix(text, "$"):
			a.Variable = text[1:]
			if _, ok := ActorValue(tasks.Actor{}, a.Variable); !ok && a.Variable != Now && a.Variable != UUID && a.Variable != Task {
				return nil, r.problem(field, "%s is given %q. The variables are $now, $user, $tenant, $company, $task, $uuid and $attributes.NAME; write $$ for a $.", name, text)
			}
		case declared[name] != nil:
			a.Constant = new(constantText(declared[name], &a.Column.Type))
		case a.Column.NotNull:
			return nil, r.problem(field, "%s is NOT NULL. Give it a value.", name)
		}
		resolved = append(resolved, a)
	}
	return resolved, nil
}

// constantText writes a declaration's value as Postgres reads one of that type.
func constantText(constant any, of *catalog.Type) string {
	switch typed := constant.(type) {
	case time.Time:
		return typed.UTC().Format(time.RFC3339Nano)
	case float64:
		return strconv.FormatFloat(typed, 'f', -1, 64)
	case fmt.Stringer:
		return typed.String()
	}
	v := reflect.ValueOf(constant)
	if v.Kind() == reflect.Slice && of.Element != nil {
		quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
		elements := make([]string, v.Len())
		for i := range elements {
			elements[i] = `"` + quote.Replace(constantText(v.Index(i).Interface(), of.Element)) + `"`
		}
		return "{" + strings.Join(elements, ",") + "}"
	}
	if v.Kind() == reflect.Slice || v.Kind() == reflect.Map {
		if encoded, err := json.Marshal(constant); err == nil {
			return string(encoded)
		}
	}
	return fmt.Sprint(constant)
}

// resolveVersion has the import move the version, as the application's own writes do.
func (r *resolver) resolveVersion() error {
	name := r.Declared.Version
	if name == "" {
		return nil
	}
	if r.Version = r.ColumnOf(name); r.Version.InKey {
		return r.problem("version", "%s is part of the key. Name a column that changes whenever its row does, such as updated_at.", name)
	}
	stored := r.Version.Stored
	first, next := Assignment{Column: stored, Constant: new("0")}, Assignment{Column: stored, Variable: Increment}
	switch {
	case isComputed(stored):
		return nil
	case stored.Type.Name == "timestamp" || stored.Type.Name == "timestamptz":
		first, next = Assignment{Column: stored, Variable: Now}, Assignment{Column: stored, Variable: Now}
	case stored.Type.Name == "uuid":
		first, next = Assignment{Column: stored, Variable: UUID}, Assignment{Column: stored, Variable: UUID}
	case !IsInteger(&stored.Type):
		return r.problem("version", "%s is of type %s. A version is an integer, a timestamp or a uuid.", name, stored.Type.SQL)
	}
	if !stored.HasDefault() && AssignmentTo(r.OnInsert, name) == nil {
		r.OnInsert = append(r.OnInsert, first)
	}
	if AssignmentTo(r.OnUpdate, name) == nil {
		r.OnUpdate = append(r.OnUpdate, next)
	}
	return nil
}
