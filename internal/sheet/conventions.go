package sheet

import (
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// A convention is a decimal mark or a date order. conventionKind describes one of the two.
type conventionKind struct {
	// code is that of a refusal, and option the file option that prevents it.
	code, option string
	// first and second are the conventions that value.Evidence speaks for.
	first, second string
	// fallback applies where there is no locale. With none, the file is refused.
	fallback string
}

var (
	decimalMark = &conventionKind{code: "ambiguous_decimal", option: "decimal", first: ".", second: ",", fallback: "."}
	dateOrder   = &conventionKind{code: "ambiguous_date", option: "date_order", first: value.DMY, second: value.MDY}
)

// conventionKindOf is nil for a type that has no conventions.
func conventionKindOf(columnType string) *conventionKind {
	switch {
	case isNumeric(columnType):
		return decimalMark
	case isTemporal(columnType):
		return dateOrder
	}
	return nil
}

func (k *conventionKind) all() []string {
	if k == dateOrder {
		return []string{k.first, k.second, value.YMD}
	}
	return []string{k.first, k.second}
}

// pick returns the argument that is of this kind.
func (k *conventionKind) pick(decimal, order string) string {
	if k == decimalMark {
		return decimal
	}
	return order
}

// conventions has, for each, the word that pins it in a rejected-rows file and its name in messages.
var conventions = map[string]struct {
	word string
	name tasks.Text
}{
	".":       {"point", tasks.Text{"en": "a decimal point (1,234.5)", "es": "punto decimal (1,234.5)", "ru": "десятичная точка (1,234.5)"}},
	",":       {"comma", tasks.Text{"en": "a decimal comma (1.234,5)", "es": "coma decimal (1.234,5)", "ru": "десятичная запятая (1 234,5)"}},
	value.DMY: {value.DMY, tasks.Text{"en": "the day first (31/12/2024)", "es": "el día primero (31/12/2024)", "ru": "сначала день (31.12.2024)"}},
	value.MDY: {value.MDY, tasks.Text{"en": "the month first (12/31/2024)", "es": "el mes primero (12/31/2024)", "ru": "сначала месяц (12/31/2024)"}},
	value.YMD: {value.YMD, tasks.Text{"en": "the year first (2024-12-31)", "es": "el año primero (2024-12-31)", "ru": "сначала год (2024-12-31)"}},
}

var (
	byOption        = tasks.Text{"en": "as the option says", "es": "según la opción indicada", "ru": "как задано параметром"}
	byLocale        = tasks.Text{"en": "as in your locale", "es": "según su configuración regional", "ru": "как в ваших региональных настройках"}
	byHeader        = tasks.Text{"en": "as its header says", "es": "según indica su encabezado", "ru": "как указано в заголовке"}
	byOwnValues     = tasks.Text{"en": "as its values show", "es": "según muestran sus valores", "ru": "судя по его значениям"}
	byDefault       = tasks.Text{"en": "by default", "es": "de forma predeterminada", "ru": "по умолчанию"}
	byEarlierImport = tasks.Text{
		"en": "as in the import that rejected these rows",
		"es": "como en la importación que rechazó estas filas",
		"ru": "как при импорте, отклонившем эти строки",
	}
)

// The header of a rejected-rows file records how the upload was read, since a few
// of its rows may not show that.
const apostrophesPin = "[strip_apostrophes]"

func pin(column, convention string) string {
	return "[" + column + "=" + conventions[convention].word + "]"
}

// ambiguousPin records a column whose cells that read two ways were rejected.
func ambiguousPin(column string) string { return "[" + column + "=ambiguous]" }

// pins lists what the header of this plan's rejected-rows file must record.
func (p *Plan) pins() (pins []string) {
	for _, column := range p.Columns {
		switch {
		case column.RejectAmbiguous:
			pins = append(pins, ambiguousPin(column.Name))
		case column.Pinned:
			pins = append(pins, pin(column.Name, column.Convention))
		}
	}
	if p.StripApostrophes {
		pins = append(pins, apostrophesPin)
	}
	return pins
}

func (p *Plan) hasPin(pin string) bool {
	return p.Report != 0 && strings.Contains(p.Header[p.Report], pin)
}

func (p *Plan) pinnedConvention(column string, kind *conventionKind) string {
	for _, convention := range kind.all() {
		if p.hasPin(pin(column, convention)) {
			return convention
		}
	}
	return ""
}
