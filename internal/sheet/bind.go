package sheet

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// Binding ties the columns of a definition to the fields of its row struct.
type Binding struct {
	row     reflect.Type
	columns []Column
	fields  []field
	// extra is the map of run-time columns, if there is one.
	extra *field
	// text says that the rows are TextRows. A field's path is then its place in one.
	text bool
}

type field struct {
	path []int
	shape
}

// Bind reads the tags of a row struct. labels gives titles by column name, and
// may hold other names too.
func Bind(row reflect.Type, labels map[string]tasks.Text) (*Binding, error) {
	if row == nil || row.Kind() != reflect.Struct {
		return nil, fmt.Errorf("the row type %v is not a struct", row)
	}
	b := &Binding{row: row}
	if err := b.bindStruct(row, nil); err != nil {
		return nil, fmt.Errorf("%v: %w", row, err)
	}
	if len(b.columns) == 0 && b.extra == nil {
		return nil, fmt.Errorf(`%v has no columns: tag its fields, as in col:"code"`, row)
	}
	for i := range b.columns {
		b.columns[i].SetLabels(labels)
	}
	if err := checkSpellings(b.columns); err != nil {
		return nil, fmt.Errorf("%v: %w", row, err)
	}
	return b, nil
}

// Columns lists the columns in the order of their fields.
func (b *Binding) Columns() []Column { return slices.Clone(b.columns) }

// HasExtraColumns tells whether the struct has a map for run-time columns.
func (b *Binding) HasExtraColumns() bool { return b.extra != nil }

// Readable tells why the struct cannot be an import's row, or is nil.
func (b *Binding) Readable() error {
	if b.extra != nil {
		return fmt.Errorf(`%v: col:"*" is only for exports`, b.row)
	}
	for i, f := range b.fields {
		if !f.readable() {
			return fmt.Errorf("%v: column %q cannot be read: %v needs an UnmarshalText method", b.row, b.columns[i].Name, f.base)
		}
	}
	return nil
}

// Writable tells why the struct cannot be an export's row, or is nil.
func (b *Binding) Writable() error {
	for i, f := range b.fields {
		if !f.writable() {
			return fmt.Errorf("%v: column %q cannot be written: %v needs a MarshalText method", b.row, b.columns[i].Name, f.base)
		}
	}
	if b.extra != nil && !b.extra.writable() {
		return fmt.Errorf("%v: the run-time columns cannot be written: %v needs a MarshalText method", b.row, b.extra.base)
	}
	return nil
}

func (b *Binding) bindStruct(t reflect.Type, parent []int) error {
	for i := range t.NumField() {
		f, path := t.Field(i), append(slices.Clone(parent), i)
		tag, tagged := f.Tag.Lookup("col")
		var err error
		switch {
		case tag == "-":
		case tagged && !f.IsExported():
			err = errors.New("it has a col tag but is not exported")
		case tagged:
			err = b.bindField(f, path, strings.Split(tag, ","))
		case f.Anonymous && f.Type.Kind() == reflect.Struct:
			err = b.bindStruct(f.Type, path)
		case f.Anonymous && f.Type.Kind() == reflect.Pointer && hasColumns(f.Type.Elem()):
			err = errors.New("embed the struct itself, not a pointer to it")
		}
		if err != nil {
			return fmt.Errorf("field %s: %w", f.Name, err)
		}
	}
	return nil
}

func hasColumns(t reflect.Type) bool {
	return t.Kind() == reflect.Struct &&
		slices.ContainsFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool { return f.Tag.Get("col") != "" })
}

func (b *Binding) bindField(f reflect.StructField, path []int, tag []string) error {
	column := Column{Name: strings.TrimSpace(tag[0]), Aliases: splitList(f.Tag.Get("alias")), Enum: splitList(f.Tag.Get("enum"))}
	dateOnly := false
	for _, option := range tag[1:] {
		switch strings.TrimSpace(option) {
		case "required":
			column.Required = true
		case "sensitive":
			column.Sensitive = true
		case "key":
			column.Key = true
		case "date":
			dateOnly = true
		default:
			return fmt.Errorf("the col tag has the option %q; it takes required, key, sensitive and date", option)
		}
	}
	if column.Name == "*" {
		return b.bindExtra(f.Type, path, dateOnly)
	}
	s, err := shapeOf(f.Type, dateOnly)
	if err != nil {
		return err
	}
	switch column.Type = s.columnType(); {
	case column.Name == "":
		return errors.New("the col tag has no name")
	case s.class == dynamicClass:
		return errors.New("an interface can only be the value of a run-time column")
	case dateOnly && column.Type != TypeDate:
		return fmt.Errorf("the date option needs a time.Time, not %v", f.Type)
	case column.Enum != nil && column.Type != TypeText:
		return fmt.Errorf("the enum tag needs a string or a type with UnmarshalText, not %v", f.Type)
	case column.Enum != nil:
		column.Type = TypeEnum
	}
	if err := column.readLimitTags(f.Tag); err != nil {
		return err
	}
	if column.Key && s.unmarshals && s.marshals {
		column.FoldKey = remarshal(s.base)
	}
	b.columns, b.fields = append(b.columns, column), append(b.fields, field{path, s})
	return nil
}

func (b *Binding) bindExtra(t reflect.Type, path []int, dateOnly bool) error {
	if b.extra != nil {
		return errors.New(`only one field can be col:"*"`)
	}
	if t.Kind() != reflect.Map || t.Key().Kind() != reflect.String {
		return fmt.Errorf(`col:"*" needs a map with string keys, not %v`, t)
	}
	s, err := shapeOf(t.Elem(), dateOnly)
	b.extra = &field{path, s}
	return err
}

func splitList(list string) (items []string) {
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// checkSpellings refuses two columns that a file could not tell apart.
func checkSpellings(columns []Column) error {
	owners := map[string]int{}
	for i, column := range columns {
		for _, spelling := range column.spellings() {
			key := exactKey(spelling)
			if owner, taken := owners[key]; taken && owner != i && key != "" {
				return fmt.Errorf("columns %q and %q both answer to the header %q", columns[owner].Name, column.Name, spelling)
			}
			owners[key] = i
		}
	}
	return nil
}
