package starter

import (
	"slices"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
)

// naturalKeys lists the unique keys that people would know a row by, without the scope's columns.
func naturalKeys(table *catalog.Table) (keys [][]string) {
	unfit := func(name string) bool {
		column := table.Column(name)
		return !column.NotNull || isGeneratedID(column) || isSecret(column) || stampOf(column) != notStamp
	}
	for _, index := range table.Unique {
		key := scopeOf(table).without(index.Reads)
		if len(key) > 0 && !slices.ContainsFunc(key, unfit) && (index.Predicate == "" || onlySkipsDeleted(table, index)) {
			keys = append(keys, key)
		}
	}
	return keys
}

func onlySkipsDeleted(table *catalog.Table, index catalog.Index) bool {
	deleted := firstNamed(table, deletedStamps...)
	return deleted != nil && strings.ReplaceAll(index.Predicate, `"`, "") == "("+deleted.Name+" IS NULL)"
}

// isGeneratedID reports whether a program, and not a person, chooses the column's values.
func isGeneratedID(column *catalog.Column) bool {
	return column.Sequence != "" || column.Identity != "" || column.Type.Name == "uuid" && (column.HasDefault() || isNamed(column.Name, "id", "uuid"))
}

// nameColumn returns a text column that is enough to find a row, or "".
func nameColumn(table *catalog.Table) string {
	for _, key := range naturalKeys(table) {
		if len(key) == 1 && table.Column(key[0]).Type.IsText() {
			return key[0]
		}
	}
	return ""
}

// keyOf prefers a natural key, unless the files of other tables can refer to a row only by its id.
func keyOf(table *catalog.Table) []string {
	primary := scopeOf(table).without(table.PrimaryKey())
	natural := naturalKeys(table)
	switch name := nameColumn(table); {
	case len(natural) == 0 || sameColumns(natural[0], primary):
		return primary
	case name != "":
		return []string{name}
	case len(table.ReferencedBy) > 0 && len(primary) > 0:
		return primary
	}
	return natural[0]
}

// reference returns the table and the column that a column refers to, given the scope.
func (d database) reference(table *catalog.Table, column string) (target *catalog.Table, targetColumn string) {
	for _, key := range table.ForeignKeysOf(column) {
		if len(scopeOf(table).without(key.Columns)) == 1 {
			return d.tables[key.To], key.RefColumns[slices.Index(key.Columns, column)]
		}
	}
	return nil, ""
}

func sameColumns(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}
