package sheet

import (
	"cmp"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// This file detects each column's decimal mark or date order. The locale is only a
// guess at them: once anything in the file contradicts it, it no longer decides a
// cell that reads two ways.

// markOfDelimiter has the decimal mark of the spreadsheets that save with a delimiter.
var markOfDelimiter = map[string]string{",": ".", ";": ","}

// Where at most one cell in this many reads two ways, only their rows are rejected.
// More than that are better served by an option, so the file is refused.
const fewAmbiguous = 5

func (s *scan) detectConventions() error {
	contradiction := s.findContradiction()
	assumed := map[*conventionKind][]*columnStats{}
	for i := range s.stats {
		c := &s.stats[i]
		convention, reason := s.givenConvention(c)
		given := convention != ""
		if !given {
			var err error
			if convention, reason, err = s.detectConvention(c, contradiction); err != nil {
				return err
			}
			if c.unambiguous() == 0 && c.dependsOnConvention() && !s.isShownElsewhere(c.kind, convention) {
				assumed[c.kind] = append(assumed[c.kind], c)
			}
		}
		contradicted := c.unambiguous() > c.countFor(convention)
		unusual := convention != s.expected(c.kind) && (given || c.unambiguous() > 0)
		c.planned.Convention, c.planned.Pinned = convention, c.counts[value.TwoWays] > 0 || contradicted || unusual
		if c.dependsOnConvention() {
			s.note(tasks.Text{
				"en": "Column %s is read with %s, %s.",
				"es": "La columna %s se lee con %s, %s.",
				"ru": "Столбец %s читается так: %s, %s.",
			}, label(c.column), conventions[convention].name, reason)
		}
	}
	s.warnOfConvention(assumed[decimalMark])
	s.warnOfConvention(assumed[dateOrder])
	return nil
}

// givenConvention returns one that somebody has stated, or "".
func (s *scan) givenConvention(c *columnStats) (convention string, reason tasks.Text) {
	if option := c.kind.pick(s.Options.Decimal, s.Options.DateOrder); option != "" {
		return option, byOption
	}
	if pinned := s.plan.pinnedConvention(c.planned.Name, c.kind); pinned != "" {
		return pinned, byEarlierImport
	}
	// Cells that show their order outweigh a header that was copied from a template.
	if _, unit, _ := value.CutUnit(s.plan.Header[c.planned.Position-1]); c.kind == dateOrder && c.countFor(unit.DateOrder) == c.unambiguous() {
		return unit.DateOrder, byHeader
	}
	return "", nil
}

// expected is the locale's convention or, with no locale, the fallback. It is ""
// where neither tells whether the day or the month comes first.
func (s *scan) expected(kind *conventionKind) string {
	if local := kind.pick(s.locale.Decimal, s.locale.DateOrder); local == kind.first || local == kind.second {
		return local
	}
	return kind.fallback
}

// countFor counts the cells that only this convention can read.
func (c *columnStats) countFor(convention string) int64 {
	switch convention {
	case c.kind.first:
		return c.counts[value.OnlyFirst]
	case c.kind.second:
		return c.counts[value.OnlySecond]
	}
	return 0
}

// shown is the convention of most of the unambiguous cells.
func (c *columnStats) shown() string {
	if c.commonest() == value.OnlySecond {
		return c.kind.second
	}
	return c.kind.first
}

func (s *scan) isShownElsewhere(kind *conventionKind, convention string) bool {
	return slices.ContainsFunc(s.stats, func(c columnStats) bool { return c.kind == kind && c.countFor(convention) > 0 })
}

// findContradiction describes the first thing in the file that goes against the
// locale, or is nil.
func (s *scan) findContradiction() tasks.Text {
	for _, c := range slices.Concat(s.stats, s.spareStats) {
		if contradiction := s.contradictionIn(&c); contradiction != nil {
			return contradiction
		}
	}
	if mark := markOfDelimiter[s.plan.Delimiter]; mark != "" && mark != s.expected(decimalMark) && len(s.plan.Header) > 1 {
		return tasks.Text{
			"en": "its cells are separated by %q",
			"es": "sus celdas se separan con %q",
			"ru": "ячейки в нём разделены знаком %q",
		}.With(s.plan.Delimiter)
	}
	return nil
}

func (s *scan) contradictionIn(c *columnStats) tasks.Text {
	expected := s.expected(c.kind)
	if against := c.unambiguous() - c.countFor(expected); expected != "" && against > 0 && against >= c.countFor(expected) {
		evidence, convention := value.OnlyFirst, c.kind.first
		if expected == c.kind.first {
			evidence, convention = value.OnlySecond, c.kind.second
		}
		return tasks.Text{
			"en": "in column %s, %s is written with %s",
			"es": "en la columna %s, %s está escrita con %s",
			"ru": "в столбце %s %s записана иначе — %s",
		}.With(label(c.column), c.cite(c.examples[evidence]), conventions[convention].name)
	}
	// Dates that show the month first may be written with points too.
	if c.foreignPoint.found() && (c.kind == decimalMark || c.unambiguous() == 0) {
		return tasks.Text{
			"en": "in column %s, %s is written with a point",
			"es": "en la columna %s, %s está escrita con punto",
			"ru": "в столбце %s %s записана с точкой",
		}.With(label(c.column), c.cite(c.foreignPoint))
	}
	return nil
}

// detectConvention weighs a column's cells against the locale.
func (s *scan) detectConvention(c *columnStats, contradiction tasks.Text) (convention string, reason tasks.Text, err error) {
	kind, expected, ambiguous := c.kind, s.expected(c.kind), c.counts[value.TwoWays]
	hasLocale := expected != "" && s.locale.Language != ""
	wasAmbiguous := s.plan.hasPin(ambiguousPin(c.planned.Name))
	if reason = byDefault; hasLocale {
		reason = byLocale
	}
	if c.unambiguous() == 0 {
		switch {
		case ambiguous == 0:
		case expected == "" || wasAmbiguous:
			return "", nil, c.refuseAmbiguous(nil)
		case contradiction != nil:
			return "", nil, c.refuseAmbiguous(contradiction)
		}
		return cmp.Or(expected, kind.first), reason, nil
	}

	first, second := c.counts[value.OnlyFirst], c.counts[value.OnlySecond]
	switch convention = c.shown(); {
	case first == second && !hasLocale:
		return "", nil, c.refuseMixed()
	case first == second:
		convention = expected
	}
	if !hasLocale || convention != expected {
		reason = byOwnValues
	}
	mixed := first > 0 && second > 0
	if contradiction = nil; hasLocale {
		contradiction = s.contradictionIn(c)
	}
	switch {
	case ambiguous == 0 || !mixed && contradiction == nil && !wasAmbiguous:
	case ambiguous*fewAmbiguous <= ambiguous+c.unambiguous():
		c.planned.RejectAmbiguous = true
	case mixed:
		return "", nil, c.refuseMixed()
	default:
		return "", nil, c.refuseAmbiguous(contradiction)
	}
	return convention, reason, nil
}

func (c *columnStats) refuseAmbiguous(contradiction tasks.Text) *tasks.Failure {
	cell := c.cite(c.examples[value.TwoWays])
	if contradiction == nil {
		return grid.Refuse(c.kind.code, tasks.Text{
			"en": "In column %s, %s can be read in two ways, and nothing tells which is meant. Set the `%s` option.",
			"es": "En la columna %s, %s se puede leer de dos maneras y nada indica cuál vale. Indique la opción `%s`.",
			"ru": "В столбце %s %s читается двояко, и выбрать не по чему. Задайте параметр `%s`.",
		}, label(c.column), cell, c.kind.option)
	}
	return grid.Refuse(c.kind.code, tasks.Text{
		"en": "In column %s, %s can be read in two ways, and the file does not follow your regional settings: %s. Set the `%s` option.",
		"es": "En la columna %s, %s se puede leer de dos maneras, y el archivo no sigue su configuración regional: %s. Indique la opción `%s`.",
		"ru": "В столбце %s %s читается двояко, а файл не соответствует вашим региональным настройкам: %s. Задайте параметр `%s`.",
	}, label(c.column), cell, contradiction, c.kind.option)
}

func (c *columnStats) refuseMixed() *tasks.Failure {
	return grid.Refuse(c.kind.code, tasks.Text{
		"en": "Column %s is written in two ways: %s with %s, and %s with %s. Make them agree, or set the `%s` option.",
		"es": "La columna %s está escrita de dos maneras: %s con %s, y %s con %s. Unifíquelas o indique la opción `%s`.",
		"ru": "Столбец %s заполнен по-разному: %s — %s, а %s — %s. Приведите значения к одному виду или задайте параметр `%s`.",
	}, label(c.column), c.cite(c.examples[value.OnlyFirst]), conventions[c.kind.first].name,
		c.cite(c.examples[value.OnlySecond]), conventions[c.kind.second].name, c.kind.option)
}
