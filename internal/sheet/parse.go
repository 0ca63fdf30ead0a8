package sheet

import (
	"cmp"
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
	// rejectAmbiguous is that of the [PlannedColumn].
	rejectAmbiguous bool
	zone            *time.Location
	unreadable      fault
	choices         choices
	limits          *limits
}

// parsed holds a cell's value, in the field for its column's type.
type parsed struct {
	// empty is also set for a placeholder such as 0000-00-00.
	empty  bool
	text   string
	number value.Number
	time   time.Time
	truth  bool
}

func newParser(column Column, planned PlannedColumn, zone *time.Location) parser {
	if column.WallClock {
		zone = time.UTC
	}
	p := parser{Column: column, convention: planned.Convention, rejectAmbiguous: planned.RejectAmbiguous, zone: zone}
	p.unreadable = unreadable(&column, p.convention)
	if column.Type == TypeEnum {
		p.choices = newChoices(&column)
	}
	p.limits, _ = newLimits(&column) // Bind and Request.check refuse bad ones.
	return p
}

// parse reads a trimmed cell into v.
func (p *parser) parse(cell grid.Cell, v *parsed) *fault {
	if v.empty = cell.Text == ""; !v.empty {
		if cell.Kind != grid.Text {
			if f := p.checkDamage(cell); f != nil {
				return f
			}
		}
		if f := p.parseType(cell, v); f != nil {
			return f
		}
	}
	switch {
	case v.empty && p.Required:
		return &valueRequired
	case v.empty || p.limits == nil:
		return nil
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
		switch dash, _ := value.IsDash(cell.Text); {
		case dash:
			v.number = value.Number{}
		case value.HasUnit(cell.Text):
			return &numberWithUnit
		default:
			return &p.unreadable
		}
	}
	if p.rejectAmbiguous && cell.Kind != grid.Number && value.ReadNumber(cell.Text).Evidence == value.TwoWays {
		return p.ambiguousNumber(cell.Text)
	}
	if p.Type == TypeInteger && !v.number.Whole() {
		return &notWhole
	}
	return nil
}

func (p *parser) parseTime(cell grid.Cell, v *parsed) *fault {
	moment, ok := value.ParseMoment(cell.Text, p.convention)
	switch {
	case (!ok || moment.Year == 1) && value.IsNoDate(cell.Text):
		v.empty = true
	case !ok && (cell.Kind == grid.Number || value.AllDigits(cell.Text)):
		return &numberForDate
	case !ok:
		return &p.unreadable
	case p.rejectAmbiguous && value.ReadDate(cell.Text, false).Evidence == value.TwoWays:
		return p.ambiguousDate(cell.Text)
	case p.Type == TypeTimestamp:
		if v.time, ok = moment.In(p.zone); !ok {
			return &skippedTime
		}
	default:
		v.time = moment.DayIn(p.zone)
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

// fitsType tells whether a cell is a value of its column's type under any convention.
// A text column says nothing about a cell, so it is false for one.
func fitsType(column Column, cell grid.Cell) bool {
	if column.Type == TypeText {
		return false
	}
	return slices.ContainsFunc(cmp.Or(conventionKindOf(column.Type), decimalMark).all(), func(convention string) bool {
		var v parsed
		p := newParser(column, PlannedColumn{Convention: convention}, time.UTC)
		return cell.Text != "" && p.parseType(cell, &v) == nil && !v.empty
	})
}
