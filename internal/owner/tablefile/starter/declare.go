package starter

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
)

// declaration is one table's entry, as it is being written.
type declaration struct {
	database

	table *catalog.Table
	scope scope
	key   []string
	// headers has, by column, its name in files.
	headers                     map[string]string
	columns, filters            []string
	onInsert, onUpdate, omitted []string
}

func (d database) declare(table *catalog.Table, name string, roles []string) []string {
	e := declaration{database: d, table: table, scope: scopeOf(table), key: keyOf(table), headers: map[string]string{}}
	for i := range table.Columns {
		e.add(&table.Columns[i])
	}
	lines := []string{"table: " + scalar(table.String()), "title: " + scalar(title(table.Table)), "roles: " + list(roles)}
	lines = append(append(lines, e.scopeLines()...), e.keyLine(), "columns:")
	lines = append(lines, prefixed("  ", e.columns)...)
	if len(e.omitted) > 0 {
		lines = append(lines, "# Left out of files: "+strings.Join(e.omitted, ", ")+".")
	}
	if len(e.onInsert) > 0 {
		lines = append(lines, "on_insert: "+mapping(e.onInsert...)+"  # guessed: your application fills these in")
	}
	if len(e.onUpdate) > 0 && len(e.key) > 0 {
		lines = append(lines, "on_update: "+mapping(e.onUpdate...))
	}
	if len(e.filters) > 0 {
		lines = append(lines, "filters: "+list(e.filters))
	}
	if len(e.key) > 0 {
		lines = append(lines, "# missing: "+e.likelyMissing()+"  # adds mode sync, and is what that does to rows that a file lacks")
	}
	return append([]string{"- name: " + scalar(name)}, prefixed("  ", lines)...)
}

func (e *declaration) scopeLines() []string {
	tenant := e.scope.tenant
	if tenant == nil {
		return []string{"shared: true  # guessed: no column looks like a tenant's, so all tenants get the same rows"}
	}
	parts := []string{pair(tenant.Name, "tenant")}
	if e.scope.company != nil {
		parts = append(parts, pair(e.scope.company.Name, "company"))
	}
	lines := []string{"scope: " + mapping(parts...) + "  # guessed from the name; if all tenants get the same rows, use `shared: true`"}
	if !tenant.Type.IsText() {
		lines = append(lines, fmt.Sprintf("# A user's tenant must be a value of %s (%s). To try it, give one to `taskcenter dev --tenant`.", scalar(tenant.Name), tenant.Type.Name))
	}
	return lines
}

func (e *declaration) keyLine() string {
	if len(e.key) == 0 {
		return "# No unique index finds a row, so an import can only add rows."
	}
	headers := make([]string, len(e.key))
	for i, column := range e.key {
		headers[i] = e.headers[column]
	}
	if slices.Equal(e.key, e.scope.without(e.table.PrimaryKey())) {
		return "key: " + list(headers) + "  # the primary key, which every row of a file needs; with no key, an import only adds rows"
	}
	return "key: " + list(headers) + "  # guessed from a unique index"
}

func (e *declaration) likelyMissing() string {
	if deleted := firstNamed(e.table, deletedStamps...); deleted != nil && stampOf(deleted) == deletedAt {
		return "{set: " + mapping(pair(deleted.Name, "$now")) + "}"
	}
	if active := firstNamed(e.table, "active", "is_active", "enabled"); active != nil && active.Type.Name == "bool" {
		return "{set: " + mapping(pair(active.Name, "false")) + "}"
	}
	return "delete"
}

// add puts a column in the files, among the stamps, or nowhere.
func (e *declaration) add(column *catalog.Column) {
	name := column.Name
	switch stamp := stampOf(column); {
	case e.scope.has(name):
	case slices.Contains(e.key, name):
		e.addToFiles(column)
	case stamp == deletedAt || stamp == lockVersion:
		e.omitted = append(e.omitted, scalar(name))
	case stamp != notStamp:
		value := pair(name, "$now")
		if stamp == createdBy || stamp == updatedBy {
			value = pair(name, "$user")
		}
		if e.onInsert = append(e.onInsert, value); stamp == updatedAt || stamp == updatedBy {
			e.onUpdate = append(e.onUpdate, value)
		}
	case isGeneratedID(column) && slices.Contains(e.table.PrimaryKey(), name):
		if e.omitted = append(e.omitted, scalar(name)+" (the key finds a row)"); !column.HasDefault() {
			e.onInsert = append(e.onInsert, pair(name, "$uuid"))
		}
	case isSecret(column) && isOptional(column):
		e.omitted = append(e.omitted, scalar(name)+" (it looks secret)")
	default:
		e.addToFiles(column)
	}
}

var idSuffix = regexp.MustCompile(`(_id|_ID|Id)$`)

// lookUp returns a column's header and settings where it can name the row that it
// refers to. Otherwise the comment may suggest how.
func (e *declaration) lookUp(column *catalog.Column) (header string, settings []string, comment string) {
	target, targetColumn := e.reference(e.table, column.Name)
	if target == nil {
		return column.Name, nil, ""
	}
	header = idSuffix.ReplaceAllString(column.Name, "")
	if header == "" || firstNamed(e.table, header) != nil {
		header = column.Name
	}
	hasScope := slices.ContainsFunc(target.Columns, func(c catalog.Column) bool { return e.scope.has(c.Name) && c.Name != targetColumn })
	by := func(name string) []string {
		settings := []string{pair("column", column.Name), pair("look_up", name)}
		if e.scope.tenant != nil && !hasScope {
			settings = append(settings, "shared: true")
		}
		return settings
	}
	switch unique, likely := nameColumn(target), firstNamed(target, "name", "title", "code", "email"); {
	case !hasScope && (scopeOf(target).tenant != nil || e.mixesTenants(target) != ""):
		// A look-up would show one tenant the names of another.
	case unique != "" && unique != targetColumn:
		return header, by(unique), "guessed: " + scalar(unique) + " is unique in " + scalar(target.String())
	case unique == "" && likely != nil && likely.Name != targetColumn:
		comment = "if no two have the same " + scalar(likely.Name) + ", use " + mapping(append([]string{pair("name", header)}, by(likely.Name)...)...)
	}
	return column.Name, nil, comment
}

func (e *declaration) addToFiles(column *catalog.Column) {
	header, settings, comment := e.lookUp(column)
	if len(settings) > 0 || column.Type.Name == "bool" || len(column.Type.Enum) > 0 {
		e.filters = append(e.filters, header)
	}
	if isSecret(column) {
		settings, comment = append(settings, "sensitive: true"), "it looks secret, and exports will hold it; new rows need it"
	}
	if e.django && column.Type.IsText() && !isOptional(column) && len(e.table.ForeignKeysOf(column.Name)) == 0 && !slices.Contains(e.key, column.Name) {
		settings, comment = append(settings, "allow_empty: true"), cmp.Or(comment, "guessed: Django stores '' for a blank")
	}
	line := "- " + scalar(header)
	if len(settings) > 0 {
		line = "- " + mapping(append([]string{pair("name", header)}, settings...)...)
	}
	if comment != "" {
		line += "  # " + comment
	}
	e.headers[column.Name], e.columns = header, append(e.columns, line)
}

// title turns invoice_lines into "Invoice lines".
func title(table string) string {
	words := []rune(cmp.Or(strings.TrimSpace(strings.ReplaceAll(table, "_", " ")), table))
	return strings.ToUpper(string(words[:1])) + string(words[1:])
}
