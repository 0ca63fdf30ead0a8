package model

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Column is a column of a table's files.
type Column struct {
	tasks.TableColumn
	// Place is its index in a row.
	Place  int
	Stored *catalog.Column
	Sheet  sheet.Column
	InKey  bool
	// ReadOnly is for what the database computes, and for the version.
	ReadOnly bool
	// StoredValues is Values, as text.
	StoredValues map[string]string
	// Reference is set for a look-up, and Parent where the column refers to its own table, by name or by id.
	Reference, Parent *Reference
}

var integerRanges = map[string][2]string{
	"int2": {"-32768", "32767"},
	"int4": {"-2147483648", "2147483647"},
	"int8": {"-9223372036854775808", "9223372036854775807"},
}

// IsInteger reports whether a type is smallint, integer or bigint.
func IsInteger(t *catalog.Type) bool { return integerRanges[t.Name][0] != "" }

// HasExactEquality reports whether = tells any two values of the type apart that a
// file could. Other types are compared as text: json has no =, and to = an interval of 24 hours is a day.
func HasExactEquality(t *catalog.Type) bool {
	return IsInteger(t) || t.Enum != nil ||
		slices.Contains([]string{"numeric", "float4", "float8", "bool", "date", "timestamp", "timestamptz", "uuid", "jsonb"}, t.Name)
}

// ParsedByPostgres reports whether only Postgres can tell which cells the column takes.
func (c *Column) ParsedByPostgres() bool {
	t := &c.Stored.Type
	_, scale, _ := t.Numeric()
	switch {
	case c.StoredValues != nil || len(c.LookUp) > 0:
		return false
	case t.Domain || scale < 0:
		return true
	case c.Sheet.Type == sheet.TypeText:
		return !t.IsText() && t.Name != "uuid" && t.Name != "json" && t.Name != "jsonb"
	}
	return false
}

// Updatable reports whether an update writes the column.
func (c *Column) Updatable() bool { return !c.ReadOnly && !c.InKey }

// ClearsToEmpty reports whether an empty cell stores the empty string, where it would be NULL.
func (c *Column) ClearsToEmpty() bool {
	return c.AllowEmpty || c.Stored.NotNull && c.Stored.Type.IsText() && strings.HasPrefix(c.Stored.Default, "''::")
}

func (r *resolver) resolveColumns() error {
	if len(r.Declared.Columns) == 0 {
		return r.problem("columns", "list the columns that a file may hold.")
	}
	for _, declared := range r.Declared.Columns {
		if err := r.addColumn(declared); err != nil {
			return err
		}
	}
	switch version := r.Declared.Version; {
	case version == "" || r.ColumnOf(version) != nil:
		return nil
	case r.Stored.Column(version) == nil:
		return r.problem("version", "%s", noSuchColumn(r.Stored, version))
	default:
		return r.addColumn(tasks.TableColumn{Name: version})
	}
}

func (r *resolver) addColumn(declared tasks.TableColumn) error {
	name := cmp.Or(declared.Column, declared.Name)
	c := &Column{TableColumn: declared, Place: len(r.Columns), Stored: r.Stored.Column(name)}
	switch {
	case strings.TrimSpace(c.Name) == "":
		return r.problem("columns", "a column has no name.")
	case c.Stored == nil:
		return r.columnProblem(c, "column", "%s", noSuchColumn(r.Stored, name))
	case r.Column(c.Name) != nil || r.ColumnOf(name) != nil:
		return r.columnProblem(c, "", "%s is listed twice.", name)
	case AssignmentTo(r.Scope, name) != nil:
		return r.columnProblem(c, "", "%s is set by the scope, so a file cannot hold it. Remove it from the columns.", name)
	case c.AllowEmpty && (!c.Stored.NotNull || !c.Stored.Type.IsText()):
		return r.columnProblem(c, "allow_empty", "this is for a NOT NULL text column. Remove it.")
	case len(c.Values) > 0 && len(c.LookUp) > 0:
		return r.columnProblem(c, "values", "give either values or look_up.")
	case c.Create && len(c.LookUp) == 0:
		return r.columnProblem(c, "create", "this is for a look-up. Add look_up, with the column that holds the names.")
	}
	c.ReadOnly = isComputed(c.Stored) || name == r.Declared.Version
	c.Sheet = sheet.Column{Name: c.Name, Type: sheet.TypeText, Required: c.Required, Sensitive: c.Sensitive, Aliases: c.Aliases}
	switch {
	case len(c.Values) > 0:
		if err := r.resolveValues(c); err != nil {
			return err
		}
	case len(c.LookUp) > 0:
	case name == r.Declared.Version && !IsInteger(&c.Stored.Type):
		// It stays text, since a spreadsheet would drop a timestamp's microseconds.
	default:
		c.describeType()
	}
	r.Columns = append(r.Columns, c)
	return nil
}

func (r *resolver) resolveValues(c *Column) error {
	c.StoredValues = map[string]string{}
	for word, stored := range c.Values {
		if stored == nil || stored == "" || strings.TrimSpace(word) == "" {
			return r.columnProblem(c, "values", "%q: neither a word nor its value can be empty. An empty cell stands for no value.", word)
		}
		c.StoredValues[word] = constantText(stored, &c.Stored.Type)
	}
	// A map has no order, and numbered states are best listed by their numbers.
	c.Sheet.Type, c.Sheet.Enum = sheet.TypeEnum, slices.SortedFunc(maps.Keys(c.Values), func(a, b string) int {
		x, _ := strconv.Atoi(c.StoredValues[a])
		y, _ := strconv.Atoi(c.StoredValues[b])
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
	})
	return nil
}

// describeType gives the file's column the type and the limits of the table's.
func (c *Column) describeType() {
	t, s := &c.Stored.Type, &c.Sheet
	switch t.Name {
	case "int2", "int4", "int8":
		s.Type, s.Min, s.Max = sheet.TypeInteger, integerRanges[t.Name][0], integerRanges[t.Name][1]
		if c.Round {
			s.Type = sheet.TypeDecimal
		}
	case "numeric", "float4", "float8":
		s.Type, s.Verbatim = sheet.TypeDecimal, []string{"NaN", "Infinity", "-Infinity"}
		if precision, scale, limited := t.Numeric(); limited && scale >= 0 && scale <= precision {
			s.Max = strings.TrimSuffix(cmp.Or(strings.Repeat("9", precision-scale), "0")+"."+strings.Repeat("9", scale), ".")
			if s.Min = "-" + s.Max; !c.Round {
				s.Scale = &scale
			}
		}
	case "bool":
		s.Type = sheet.TypeBoolean
	case "date":
		s.Type, s.Verbatim = sheet.TypeDate, []string{"infinity", "-infinity"}
	case "timestamp", "timestamptz":
		s.Type, s.Verbatim, s.WallClock = sheet.TypeTimestamp, []string{"infinity", "-infinity"}, t.Name == "timestamp"
	case "uuid":
		s.FoldKey = func(text string) string {
			if id, err := uuid.Parse(text); err == nil {
				return string(id[:])
			}
			return text
		}
	default:
		if s.MaxLength = t.Length(); t.Enum != nil {
			s.Type, s.Enum = sheet.TypeEnum, t.Enum
		}
	}
}
