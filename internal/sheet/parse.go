package sheet

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
)

// parser reads the cells of one column. The preview and the run share it.
type parser struct {
	Column
	convention string
	zone       *time.Location
	unreadable fault
	choices    choices
	limits     *limits
}

// parsed holds a cell's value, in the field for its column's type.
type parsed struct {
	text   string
	number value.Number
	time   time.Time
	truth  bool
}

func newParser(column Column, convention string, zone *time.Location) parser {
	p := parser{Column: column, convention: convention, zone: zone, unreadable: unreadable(&column, convention)}
	if column.Type == TypeEnum {
		p.choices = newChoices(&column)
	}
	p.limits, _ = newLimits(&column) // Bind and Request.check refuse bad ones.
	return p
}

// parse reads a trimmed cell into v. An empty cell leaves v alone.
func (p *parser) parse(cell grid.Cell, v *parsed) *fault {
	switch {
	case cell.Text == "" && p.Required:
		return &valueRequired
	case cell.Text == "":
		return nil
	case cell.Kind == grid.Error:
		return &errorCell
	case cell.Kind == grid.Unsaved:
		return &unsavedFormula
	}
	if f := p.parseType(cell, v); f != nil || p.limits == nil {
		return f
	}
	return p.limits.check(cell, v)
}

func (p *parser) parseType(cell grid.Cell, v *parsed) *fault {
	switch p.Type {
	case TypeInteger, TypeDecimal:
		return p.parseNumber(cell, v)
	case TypeDate, TypeTimestamp:
		return p.parseTime(cell, v)
	case TypeBoolean:
		var ok bool
		if v.truth, ok = value.ParseBoolean(grid.Clean(unpadded(cell))); !ok {
			return &p.unreadable
		}
		return nil
	}
	if strings.IndexByte(cell.Text, 0) >= 0 {
		return &nulInText
	}
	if p.Type != TypeEnum {
		v.text = grid.Clean(cell.Text)
	} else if v.text = p.choices.find(cell); v.text == "" {
		return &p.unreadable
	}
	return nil
}

// unpadded is a cell's text without the decimals that only its format adds.
func unpadded(cell grid.Cell) string {
	if cell.Kind == grid.Number {
		return value.TrimFraction(cell.Text)
	}
	return cell.Text
}

func (p *parser) parseNumber(cell grid.Cell, v *parsed) *fault {
	mark := p.convention[0]
	switch cell.Kind {
	case grid.Number:
		mark = '.'
	case grid.Date:
		return &dateForNumber
	}
	var ok bool
	if v.number, ok = value.ParseNumber(unpadded(cell), mark); !ok {
		if value.HasUnit(cell.Text) {
			return &numberWithUnit
		}
		return &p.unreadable
	}
	if p.Type == TypeInteger && !v.number.Whole() {
		return &notWhole
	}
	return nil
}

func (p *parser) parseTime(cell grid.Cell, v *parsed) *fault {
	moment, ok := value.ParseMoment(cell.Text, p.convention)
	switch {
	case !ok && (cell.Kind == grid.Number || value.AllDigits(cell.Text)):
		return &numberForDate
	case !ok:
		return &p.unreadable
	case p.Type == TypeTimestamp:
		if v.time, ok = moment.In(p.zone); !ok {
			return &skippedTime
		}
	case moment.Zoned && moment.Clock != 0:
		return &instantForDate
	default:
		v.time = moment.Date()
	}
	return nil
}

// format writes a parsed value the way that programs do.
func (p *parser) format(v *parsed) string {
	switch p.Type {
	case TypeInteger, TypeDecimal:
		return v.number.Decimal().String()
	case TypeDate:
		return v.time.Format(time.DateOnly)
	case TypeTimestamp:
		return v.time.Format(time.RFC3339Nano)
	case TypeBoolean:
		return strconv.FormatBool(v.truth)
	}
	return v.text
}

// readsSomehow tells whether a cell is of its column's type under any convention.
func readsSomehow(column Column, cell grid.Cell) bool {
	q := decimalMark
	if isTemporal(column.Type) {
		q = dateOrder
	}
	return slices.ContainsFunc([]string{q.first, q.second}, func(convention string) bool {
		p := newParser(column, convention, time.UTC)
		p.limits = nil
		return p.parse(cell, new(parsed)) == nil
	})
}
