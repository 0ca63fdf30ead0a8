package starter

import (
	"slices"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
)

// Names of the column that holds a row's tenant, the likeliest first.
var tenantColumns = []string{
	"tenant_id", "tenant", "organization_id", "organisation_id", "org_id", "workspace_id", "account_id", "team_id", "company_id",
}

// scope is the columns that probably say whose a row is. Company is set only with tenant.
type scope struct{ tenant, company *catalog.Column }

func scopeOf(table *catalog.Table) (s scope) {
	if s.tenant = firstNamed(table, tenantColumns...); s.tenant == nil {
		return s
	}
	// A nullable company is more often a customer's employer than a part of the tenant.
	if company := firstNamed(table, "company_id", "company"); company != nil && company != s.tenant && company.NotNull {
		s.company = company
	}
	return s
}

func (s scope) has(column string) bool {
	return (s.tenant != nil && s.tenant.Name == column) || (s.company != nil && s.company.Name == column)
}

func (s scope) without(columns []string) []string {
	return slices.DeleteFunc(slices.Clone(columns), s.has)
}

// mixesTenants says why a table with no tenant column still holds tenants' own rows, or returns "".
func (d database) mixesTenants(table *catalog.Table) string {
	if scopeOf(table).tenant != nil {
		return ""
	}
	if child := d.tenantsOf(table); child != nil {
		return "it lists the tenants of " + scalar(child.String())
	}
	seen := []*catalog.Table{table}
	for i := 0; i < len(seen); i++ {
		for _, key := range seen[i].ForeignKeys {
			switch parent := d.tables[key.To]; {
			case parent == nil || slices.Contains(seen, parent):
			case scopeOf(parent).tenant != nil || d.tenantsOf(parent) != nil:
				return "it has no tenant column, and its rows belong to those of " + scalar(parent.String())
			default:
				seen = append(seen, parent)
			}
		}
	}
	return ""
}

// tenantsOf returns a table whose tenant column refers to this one, or nil.
func (d database) tenantsOf(table *catalog.Table) *catalog.Table {
	for _, key := range table.ReferencedBy {
		if child := d.tables[key.From]; child != nil && len(scopeOf(child).without(key.Columns)) == 0 {
			return child
		}
	}
	return nil
}

// firstNamed takes created_at and createdAt for one name.
func firstNamed(table *catalog.Table, names ...string) *catalog.Column {
	for _, name := range names {
		for i, column := range table.Columns {
			if isNamed(column.Name, name) {
				return &table.Columns[i]
			}
		}
	}
	return nil
}

func isNamed(column string, names ...string) bool {
	bare := func(name string) string { return strings.ReplaceAll(name, "_", "") }
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(bare(column), bare(name)) })
}
