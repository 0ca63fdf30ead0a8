package sheet

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// readLimitTags copies the tags maxlen, min, max and scale into a column.
func (c *Column) readLimitTags(tag reflect.StructTag) error {
	if text, ok := tag.Lookup("maxlen"); ok {
		if c.MaxLength, _ = strconv.Atoi(text); c.MaxLength < 1 {
			return fmt.Errorf("the maxlen tag needs a whole number from 1, not %q", text)
		}
	}
	if text, ok := tag.Lookup("scale"); ok {
		scale, err := strconv.ParseUint(text, 10, 15)
		if err != nil {
			return fmt.Errorf("the scale tag needs a whole number from 0, not %q", text)
		}
		c.Scale = new(int(scale))
	}
	c.Min, c.Max = tag.Get("min"), tag.Get("max")
	_, err := newLimits(c)
	return err
}

// limits are what a column's values must stay within.
type limits struct {
	maxLength int
	scale     *int
	min, max  *parsed
	temporal  bool

	tooLong, tooManyDecimals, outOfRange fault
}

// newLimits returns nil for a column that has none.
func newLimits(c *Column) (l *limits, err error) {
	bounded := c.Min != "" || c.Max != ""
	switch {
	case c.MaxLength > 0 && c.Type != TypeText:
		return nil, fmt.Errorf("the maxlen tag is for a text column, and this one is %s", c.Type)
	case c.Scale != nil && c.Type != TypeDecimal:
		return nil, fmt.Errorf("the scale tag is for a decimal column, and this one is %s", c.Type)
	case bounded && !isNumeric(c.Type) && !isTemporal(c.Type):
		return nil, fmt.Errorf("the min and max tags are for a number or a time, and this column is %s", c.Type)
	case !bounded && c.MaxLength == 0 && c.Scale == nil:
		return nil, nil
	}
	l = &limits{maxLength: c.MaxLength, scale: c.Scale, temporal: isTemporal(c.Type), tooLong: tooLong(c.MaxLength), outOfRange: outOfBounds(c)}
	if c.Scale != nil {
		l.tooManyDecimals = tooManyDecimals(*c.Scale)
	}
	if l.min, err = parseBound(c.Type, "min", c.Min); err != nil {
		return nil, err
	}
	if l.max, err = parseBound(c.Type, "max", c.Max); err != nil {
		return nil, err
	}
	if l.min != nil && l.max != nil && l.compare(l.min, l.max) > 0 {
		return nil, errors.New("the min tag is above the max tag")
	}
	return l, nil
}

func parseBound(columnType, tag, text string) (*parsed, error) {
	if text == "" {
		return nil, nil
	}
	var bound parsed
	var err error
	example := "-12.5"
	switch columnType {
	case TypeDate:
		example = "2024-01-31"
		bound.time, err = time.Parse(time.DateOnly, text)
	case TypeTimestamp:
		example = "2024-01-31T00:00:00Z"
		bound.time, err = time.Parse(time.RFC3339, text)
	default:
		// ParseNumber alone would take 1,500 for 1500.
		var ok bool
		if _, err = strconv.ParseFloat(text, 64); errors.Is(err, strconv.ErrRange) {
			err = nil
		}
		if bound.number, ok = value.ParseNumber(text, '.'); !ok {
			err = strconv.ErrSyntax
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the %s tag needs a value such as %s, not %q", tag, example, text)
	}
	return &bound, nil
}

func (l *limits) compare(a, b *parsed) int {
	if l.temporal {
		return a.time.Compare(b.time)
	}
	return a.number.Compare(b.number)
}

func (l *limits) check(cell grid.Cell, v *parsed) *fault {
	if l.maxLength > 0 && len(v.text) > l.maxLength && utf8.RuneCountInString(v.text) > l.maxLength {
		return &l.tooLong
	}
	if l.scale != nil && !v.number.FitsScale(*l.scale) {
		rounded, noise := v.number.WithoutNoise(*l.scale)
		if !noise || cell.Kind != grid.Number {
			return &l.tooManyDecimals
		}
		v.number = rounded
	}
	if l.min != nil && l.compare(v, l.min) < 0 || l.max != nil && l.compare(v, l.max) > 0 {
		return &l.outOfRange
	}
	return nil
}

func tooLong(limit int) fault {
	return fault{"too_long", tasks.Text{
		"en": "The text is too long. The most characters allowed: %d.",
		"es": "El texto es demasiado largo. Máximo de caracteres: %d.",
		"ru": "Текст слишком длинный. Допустимое число символов: %d.",
	}.With(limit)}
}

func tooManyDecimals(scale int) fault {
	return fault{"too_many_decimals", tasks.Text{
		"en": "The number has too many decimal places. Round it to %d.",
		"es": "El número tiene demasiados decimales. Redondéelo a %d.",
		"ru": "В числе слишком много знаков после запятой. Оставьте не больше %d.",
	}.With(scale)}
}

func outOfBounds(c *Column) fault {
	var message tasks.Text
	switch {
	case c.Max == "":
		message = tasks.Text{
			"en": "The value is below the minimum of %s.",
			"es": "El valor es inferior al mínimo de %s.",
			"ru": "Значение меньше допустимого минимума: %s.",
		}.With(c.Min)
	case c.Min == "":
		message = tasks.Text{
			"en": "The value is above the maximum of %s.",
			"es": "El valor supera el máximo de %s.",
			"ru": "Значение больше допустимого максимума: %s.",
		}.With(c.Max)
	default:
		message = tasks.Text{
			"en": "The value must be from %s to %s.",
			"es": "El valor debe estar entre %s y %s.",
			"ru": "Значение должно быть от %s до %s.",
		}.With(c.Min, c.Max)
	}
	return fault{outOfRange.code, message}
}
