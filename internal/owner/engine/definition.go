package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/params"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

var validName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,63}$`)

const nameRule = "a name is 1 to 64 lower-case letters, digits, '.', '_' or '-'"

// definition is a checked definition, with its defaults filled in.
type definition struct {
	*seam.Definition
	entry   wire.Definition
	policy  tasks.Policy
	binding *sheet.Binding
}

func register(service tasks.Service, config tasks.Config) (map[string]*definition, error) {
	if !validName.MatchString(service.Name) {
		return nil, fmt.Errorf("service %q: %s", service.Name, nameRule)
	}
	definitions := make(map[string]*definition, len(service.Definitions))
	for _, typed := range service.Definitions {
		erased, err := seam.Erase(typed)
		if erased == nil {
			return nil, fmt.Errorf("service %s: %w", service.Name, err)
		}
		def := &definition{Definition: erased}
		switch {
		case err != nil:
		case definitions[def.Name] != nil:
			err = errors.New("the service has two definitions of that name")
		default:
			err = def.complete(config)
		}
		if err != nil {
			return nil, fmt.Errorf("definition %q: %w", def.Name, err)
		}
		definitions[def.Name] = def
	}
	return definitions, nil
}

func (d *definition) complete(config tasks.Config) error {
	if !validName.MatchString(d.Name) {
		return errors.New(nameRule)
	}
	policy := seam.As[tasks.Policy](d.Policy)
	if min(policy.Timeout, policy.Retention) < 0 || min(policy.Attempts, policy.MaxRunning, policy.MaxRunningPerTenant) < 0 {
		return fmt.Errorf("its Policy has a negative field: %+v", policy)
	}
	policy.Timeout = cmp.Or(policy.Timeout, config.Timeout)
	policy.Attempts = cmp.Or(policy.Attempts, config.Attempts)
	policy.Retention = cmp.Or(policy.Retention, config.Retention)
	d.policy = policy

	schema, err := params.Schema(d.ParamsType)
	if err != nil {
		return err
	}
	d.entry = wire.Definition{Name: d.Name, Title: d.Title, Labels: map[string]tasks.Text{}, Roles: d.Roles, ParamsSchema: schema}
	if len(d.Title) == 0 {
		d.entry.Title = tasks.Text{"en": d.Name}
	}
	for key, label := range d.Labels {
		d.entry.Labels[key] = label
	}
	switch {
	case d.Import != nil:
		return d.completeImport()
	case d.Export != nil:
		return d.completeExport()
	}
	d.entry.Kind, d.entry.Pausable = tasks.KindProcess, d.Process.Pausable
	return nil
}

func (d *definition) completeImport() error {
	if err := d.bindColumns(d.Import.RowType, (*sheet.Binding).Readable); err != nil {
		return err
	}
	d.entry.Kind, d.entry.GroupBy = tasks.KindImport, d.Import.GroupBy
	d.entry.FinalSteps, d.entry.WholeFile, d.entry.MaxErrors = d.Import.FinalSteps, d.Import.WholeFile, d.Import.MaxErrors
	d.entry.RepairsUnread = true
	d.entry.Atomic, d.entry.Pausable, d.entry.AllowsDryRun = d.Import.Atomic, !d.Import.Atomic, d.Import.AllowsDryRun
	for _, name := range d.Import.GroupBy {
		if !d.hasColumn(name) {
			return fmt.Errorf("GroupBy names %q, which is not a column of %s", name, d.Import.RowType)
		}
	}
	return nil
}

func (d *definition) completeExport() error {
	if err := d.bindColumns(d.Export.RowType, (*sheet.Binding).Writable); err != nil {
		return err
	}
	d.entry.Kind, d.entry.Pausable = tasks.KindExport, true
	if d.Export.HasColumns != d.binding.HasExtraColumns() {
		return fmt.Errorf("a Columns function and a map field tagged `col:\"*\"` in %s go together", d.Export.RowType)
	}
	return nil
}

func (d *definition) bindColumns(row reflect.Type, check func(*sheet.Binding) error) (err error) {
	if d.binding, err = sheet.Bind(row, d.entry.Labels); err != nil {
		return err
	}
	d.entry.Columns = d.binding.Columns()
	return check(d.binding)
}

func (d *definition) atMostOnce() bool { return d.Process != nil && d.Process.AtMostOnce }

func (d *definition) hasColumn(name string) bool {
	return slices.ContainsFunc(d.entry.Columns, func(column sheet.Column) bool { return column.Name == name })
}

// Catalog describes the definitions, by name.
func (e *Engine) Catalog() []wire.Definition {
	catalog := make([]wire.Definition, 0, len(e.definitions))
	for _, name := range slices.Sorted(maps.Keys(e.definitions)) {
		catalog = append(catalog, e.definitions[name].entry)
	}
	return catalog
}

// Policy returns a definition's limits, and whether this engine has it.
func (e *Engine) Policy(name string) (tasks.Policy, bool) {
	if def := e.definitions[name]; def != nil {
		return def.policy, true
	}
	return tasks.Policy{}, false
}
