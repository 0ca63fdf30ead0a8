package value

import (
	"regexp"
	"strings"
	"unicode"
)

// unitWords are what a header's unit is made of, besides currencies, as [Fold] gives them.
// The second list has those that multiply the values.
var unitWords = indexWords(
	"in en de of per por в на за "+
		"dollars dolares pesos soles bolivares rubles roubles рублях бел коп долл долларов евро у е "+
		"kg kgs kilos g gr mg t ton tons toneladas lb lbs oz m m2 m3 cm mm km ft l lt lts litros liters litres ml gal "+
		"pcs pc pieces units unit u ud uds un und unid unidades piezas pzas h hr hrs hours horas min sec days dias months meses years anos kwh kw pct percent "+
		"кг г гр т тн тонн м м2 м3 кв куб пог см мм км л мл шт штук ед уп упак компл ч час часов мин сек дн днеи мес лет квт чел "+
		"required optional obligatorio opcional обязательно необязательно",
	"k thousand thousands million millions mln bn 000 000s mil miles millones тыс тысяч тысячах млн млрд cents centavos копеек копеиках",
)

var (
	unitSuffix  = regexp.MustCompile(`^([^,(\[]+)(?:,([^(\[]+)|\((.+)\)|\[(.+)\])[ :*]*$`)
	datePattern = regexp.MustCompile(`^(?:(?P<dmy>[dд]{1,2}[-./][mм]{1,2}[-./][yaг]{2,4})|(?P<mdy>[mм]{1,2}[-./][dд]{1,2}[-./][yaг]{2,4})|(?P<ymd>[yaг]{2,4}[-./][mм]{1,2}[-./][dд]{1,2}))$`)
)

// Unit is what follows a column's name in its header.
type Unit struct {
	// Scaled is set for a unit such as "thousands of dollars".
	Scaled bool
	// DateOrder is set for a pattern such as dd/mm/yyyy.
	DateOrder string
}

// CutUnit splits a header such as "Amount (USD)" or "Сумма, руб.". It is false for
// any other qualifier, since "Amount (last year)" is another column than "Amount".
func CutUnit(header string) (name string, unit Unit, ok bool) {
	match := unitSuffix.FindStringSubmatch(header)
	if match == nil {
		return header, unit, false
	}
	suffix := strings.TrimSpace(match[2] + match[3] + match[4])
	for i, found := range datePattern.FindStringSubmatch(strings.ToLower(suffix)) {
		if i > 0 && found != "" {
			return match[1], Unit{DateOrder: datePattern.SubexpNames()[i]}, true
		}
	}
	if IsCurrency(suffix) {
		return match[1], unit, true
	}
	for word := range strings.FieldsFuncSeq(suffix, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) }) {
		kind, known := unitWords[Fold(word)]
		if !known && !IsCurrency(word) {
			return header, Unit{}, false
		}
		unit.Scaled = unit.Scaled || kind > 0
	}
	return match[1], unit, true
}
