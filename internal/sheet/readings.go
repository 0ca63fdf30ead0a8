package sheet

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Messages spell a value so that it reads only one way, and so that it imports if it is typed in.

var monthNames = map[string][]string{
	"en": strings.Fields("January February March April May June July August September October November December"),
	"es": strings.Fields("enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"),
	"ru": strings.Fields("января февраля марта апреля мая июня июля августа сентября октября ноября декабря"),
}

func spellDate(t time.Time) tasks.Text {
	return inEachLanguage(func(language string) string {
		format := "%d %s %d"
		if language == "es" {
			format = "%d de %s de %d"
		}
		return fmt.Sprintf(format, t.Day(), monthNames[language][t.Month()-1], t.Year())
	})
}

// spellNumber reads a text with one decimal mark, and writes it with another.
func spellNumber(text, readWith, writeWith string) string {
	n, _ := value.ParseNumber(text, readWith[0])
	digits := n.Decimal().String()
	if value.ReadNumber(digits).Evidence == value.TwoWays {
		digits += "0"
	}
	return strings.Replace(digits, ".", writeWith, 1)
}

func (p *parser) ambiguousNumber(text string) *fault {
	return p.ambiguous(decimalMark, spellNumber(text, ".", p.convention), spellNumber(text, ",", p.convention))
}

func (p *parser) ambiguousDate(text string) *fault {
	own, _ := value.ParseMoment(text, p.convention)
	var other value.Moment
	for _, order := range dateOrder.all() {
		if m, ok := value.ParseMoment(text, order); ok && m != own {
			other = cmp.Or(other, m)
		}
	}
	if other == (value.Moment{}) {
		other = own
	}
	return p.ambiguous(dateOrder, spellDate(own.Date()), spellDate(other.Date()))
}

func (p *parser) ambiguous(kind *conventionKind, one, other any) *fault {
	if p.Sensitive {
		return &fault{kind.code, tasks.Text{
			"en": "The value can be read in two ways. Import the row again with the `%s` option.",
			"es": "El valor se puede leer de dos maneras. Importe la fila de nuevo con la opción `%s`.",
			"ru": "Значение читается двояко. Импортируйте строку заново с параметром `%s`.",
		}.With(kind.option)}
	}
	return &fault{kind.code, tasks.Text{
		"en": "This can be read as %s or as %s. Type the one that you mean, or set the `%s` option.",
		"es": "Se puede leer como %s o como %s. Escriba el valor que corresponda o indique la opción `%s`.",
		"ru": "Это можно прочитать как %s или как %s. Введите нужное значение или задайте параметр `%s`.",
	}.With(one, other, kind.option)}
}
