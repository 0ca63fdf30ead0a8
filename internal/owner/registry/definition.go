package registry

import (
	"cmp"
	"errors"
	"fmt"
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

// Definition is a checked definition, with its defaults filled in.
type Definition struct {
	*seam.Definition
	// Entry is what the center is told about it.
	Entry   wire.Definition
	Policy  tasks.Policy
	Binding *sheet.Binding
}

func (d *Definition) complete(config tasks.Config) error {
	if !validName.MatchString(d.Name) {
		return errors.New(nameRule)
	}
	policy := seam.As[tasks.Policy](d.Definition.Policy)
	if min(policy.Timeout, policy.Retention) < 0 || min(policy.Attempts, policy.MaxRunning, policy.MaxRunningPerTenant) < 0 {
		return fmt.Errorf("its Policy has a negative field: %+v", policy)
	}
	policy.Timeout = cmp.Or(policy.Timeout, config.Timeout)
	policy.Attempts = cmp.Or(policy.Attempts, config.Attempts)
	policy.Retention = cmp.Or(policy.Retention, config.Retention)
	d.Policy = policy

	schema := d.ParamsSchema
	if schema == nil {
		var err error
		if schema, err = params.Schema(d.ParamsType); err != nil {
			return err
		}
	}
	d.Entry = wire.Definition{Name: d.Name, Title: d.Title, Labels: map[string]tasks.Text{}, Roles: d.Roles, ParamsSchema: schema}
	if len(d.Title) == 0 {
		d.Entry.Title = tasks.Text{"en": d.Name}
	}
	for key, label := range d.Labels {
		d.Entry.Labels[key] = label
	}
	switch {
	case d.Import != nil:
		return d.completeImport()
	case d.Export != nil:
		return d.completeExport()
	}
	d.Entry.Kind, d.Entry.Pausable = tasks.KindProcess, d.Process.Pausable
	d.Entry.TenantReadsResult = d.Process.TenantReadsResult
	return nil
}

func (d *Definition) completeImport() error {
	if err := d.bindColumns(d.Import.RowType, (*sheet.Binding).Readable); err != nil {
		return err
	}
	d.Entry.Kind, d.Entry.GroupBy = tasks.KindImport, d.Import.GroupBy
	d.Entry.Suggests = d.Import.Suggest != nil
	d.Entry.FinalSteps, d.Entry.WholeFile, d.Entry.MaxErrors = d.Import.FinalSteps, d.Import.WholeFile, d.Import.MaxErrors
	d.Entry.RepairsUnread, d.Entry.Undoable = true, d.Import.Undoable
	d.Entry.Atomic, d.Entry.Pausable, d.Entry.AllowsDryRun = d.Import.Atomic, !d.Import.Atomic, d.Import.AllowsDryRun
	for _, name := range d.Import.GroupBy {
		if !d.hasColumn(name) {
			return fmt.Errorf("GroupBy names %q, which is not a column of %s", name, d.Import.RowType)
		}
	}
	return nil
}

func (d *Definition) completeExport() error {
	if err := d.bindColumns(d.Export.RowType, (*sheet.Binding).Writable); err != nil {
		return err
	}
	d.Entry.Kind, d.Entry.Pausable = tasks.KindExport, true
	if d.Export.HasColumns != d.Binding.HasExtraColumns() {
		return fmt.Errorf("a Columns function and a map field tagged `col:\"*\"` in %s go together", d.Export.RowType)
	}
	return nil
}

func (d *Definition) bindColumns(row reflect.Type, check func(*sheet.Binding) error) (err error) {
	if columns, ok := d.TextColumns.([]sheet.Column); ok {
		d.Binding, err = sheet.BindText(columns, d.Entry.Labels)
	} else {
		d.Binding, err = sheet.Bind(row, d.Entry.Labels)
	}
	if err != nil {
		return err
	}
	d.Entry.Columns = d.Binding.Columns()
	return check(d.Binding)
}

// AtMostOnce reports a process that must never be started again by itself.
func (d *Definition) AtMostOnce() bool { return d.Process != nil && d.Process.AtMostOnce }

func (d *Definition) hasColumn(name string) bool {
	return slices.ContainsFunc(d.Entry.Columns, func(column sheet.Column) bool { return column.Name == name })
}

// CheckName applies the rule for a definition's name to another name.
func CheckName(name string) error {
	if !validName.MatchString(name) {
		return errors.New(nameRule)
	}
	return nil
}
