package sheet

import (
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// TextRow is the row type of columns that are known only at run time. It has an
// entry for each column, written the way that programs do whatever the file's
// locale: "1234.5", "true", "2006-01-02" or RFC 3339. An empty cell is "".
type TextRow []string

// BindText is [Bind] for rows of type [TextRow].
func BindText(columns []Column, labels map[string]tasks.Text) (*Binding, error) {
	b := &Binding{row: reflect.TypeFor[TextRow](), columns: slices.Clone(columns), text: true}
	for i := range b.columns {
		b.columns[i].SetLabels(labels)
		b.fields = append(b.fields, field{path: []int{i}, shape: shape{class: stringClass}})
	}
	return b, checkSpellings(b.columns)
}

// textSetter fills TextRows, which share allocations.
type textSetter struct {
	width   int
	slab    []string
	scratch []byte
}

func (d *Decoder) decodeText(record *Record, row *TextRow) (rejection *tasks.RowError) {
	s := d.text
	if len(s.slab) < s.width {
		s.slab = make([]string, s.width*slabRows)
	}
	*row, s.slab = s.slab[:s.width:s.width], s.slab[s.width:]
	for i, cell := range record.cells {
		var f *fault
		if (*row)[d.setters[i].path[0]], f = d.parsers[i].parseToText(cell, &d.value, &s.scratch); f != nil {
			rejection = also(rejection, d.reject(record, i, f))
		}
	}
	return d.withRepeat(rejection, record)
}

// DecodeColumns reads only some columns of a record into a row, by their places
// in it. It reports whether all of them could be read.
func (d *Decoder) DecodeColumns(record *Record, places []int, row TextRow) bool {
	if record.fault != nil {
		return false
	}
	for i, cell := range record.cells {
		if place := d.setters[i].path[0]; slices.Contains(places, place) {
			var f *fault
			if row[place], f = d.parsers[i].parseToText(cell, &d.value, &d.text.scratch); f != nil {
				return false
			}
		}
	}
	return true
}

// parseToText allocates only where the cell is not already written as programs do.
func (p *parser) parseToText(cell grid.Cell, v *parsed, scratch *[]byte) (string, *fault) {
	if slices.Contains(p.Verbatim, cell.Text) {
		return cell.Text, nil
	}
	if f := p.parse(cell, v); f != nil || v.empty {
		return "", f
	}
	text := (*scratch)[:0]
	switch p.Type {
	case TypeInteger:
		if n, fits := v.number.Int64(); fits {
			text = strconv.AppendInt(text, n, 10)
		} else {
			text = v.number.Decimal().BigInt().Append(text, 10)
		}
	case TypeDecimal:
		text = v.number.AppendPlain(text)
	case TypeDate:
		text = grid.AppendDate(text, v.time)
	case TypeTimestamp:
		text = v.time.UTC().AppendFormat(text, time.RFC3339Nano)
	default:
		return p.format(v), nil
	}
	if *scratch = text; string(text) == cell.Text {
		return cell.Text, nil
	}
	return string(text), nil
}

// TextChecker checks entries of a [TextRow] that come from a program, as cells
// are checked. It is for one goroutine.
type TextChecker struct {
	parser  parser
	value   parsed
	scratch []byte
}

// NewTextChecker makes the checker of one column.
func NewTextChecker(column Column) *TextChecker {
	convention := "."
	if isTemporal(column.Type) {
		convention = value.YMD
	}
	return &TextChecker{parser: newParser(column, PlannedColumn{Convention: convention}, time.UTC)}
}

// Check returns the entry as a decoder would have given it, or why it is rejected.
func (c *TextChecker) Check(text string) (string, *tasks.Rejection) {
	text, f := c.parser.parseToText(grid.Cell{Text: grid.Trim(text)}, &c.value, &c.scratch)
	if f != nil {
		return "", &tasks.Rejection{Code: f.code, Column: c.parser.Name, Message: f.message}
	}
	return text, nil
}
