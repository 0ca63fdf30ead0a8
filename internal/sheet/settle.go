package sheet

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// survey gathers what a column's cells say about its decimal mark or date order.
type survey struct {
	planned   *PlannedColumn
	column    Column
	numeric   bool
	yearFirst bool
	// Both are indexed by value.Evidence.
	counts   [4]int64
	examples [4]example
	// strayPoint is the first number that reads two ways by a point that the
	// locale does not use.
	strayPoint *example
	noPoint    bool
	// timed says that some cell has a time of day.
	timed bool
}

type example struct {
	row  int64
	text string
}

func (s *scan) startSurveys() {
	for i := range s.plan.Columns {
		if planned := &s.plan.Columns[i]; isNumeric(planned.Type) || isTemporal(planned.Type) {
			// Keys are read by the likeliest convention until the scan has seen the whole column.
			if planned.Convention = cmp.Or(s.Options.DateOrder, s.customs.DateOrder, value.DMY); isNumeric(planned.Type) {
				planned.Convention = cmp.Or(s.Options.Decimal, s.customs.Decimal, ".")
			}
			s.surveys = append(s.surveys, survey{
				planned:   planned,
				column:    s.Columns[columnIndex(s.Columns, planned.Name)],
				numeric:   isNumeric(planned.Type),
				yearFirst: s.customs.DateOrder == value.YMD,
				noPoint:   s.customs.NoPoint,
			})
		}
	}
}

func (v *survey) observe(cell grid.Cell, row int64) {
	evidence, timed := value.Silent, false
	switch {
	case cell.Text == "":
	case v.numeric && cell.Kind == grid.Text:
		evidence = value.NumberEvidence(cell.Text)
		if evidence == value.TwoWays && v.noPoint && v.strayPoint == nil && value.HasPoint(cell.Text) {
			v.strayPoint = &example{row, excerpt(cell.Text)}
		}
	case !v.numeric:
		evidence, timed = value.DateEvidence(cell.Text, v.yearFirst)
	}
	v.timed = v.timed || timed
	if v.counts[evidence]++; v.counts[evidence] == 1 {
		v.examples[evidence] = example{row, excerpt(cell.Text)}
	}
}

// matters tells whether some cell depends on the convention.
func (v *survey) matters() bool {
	return v.counts[value.OnlyFirst]+v.counts[value.OnlySecond]+v.counts[value.TwoWays] > 0
}

// cite points at the first cell that gave some evidence.
func (v *survey) cite(evidence value.Evidence) tasks.Text { return v.quote(v.examples[evidence]) }

func (v *survey) quote(cell example) tasks.Text {
	quoted := ""
	if !v.column.Sensitive {
		quoted = " (" + strconv.Quote(cell.text) + ")"
	}
	return tasks.Text{"en": "row %d%s", "es": "la fila %d%s", "ru": "строка %d%s"}.With(cell.row, quoted)
}

// question is what has to be settled for one kind of column.
type question struct {
	code, option string
	// first and second are the conventions that value.Evidence speaks for.
	first, second string
	// fallback applies where nothing decides. With none, such a column is refused.
	fallback string
}

var (
	decimalMark = question{code: "ambiguous_decimal", option: "decimal", first: ".", second: ",", fallback: "."}
	dateOrder   = question{code: "ambiguous_date", option: "date_order", first: value.DMY, second: value.MDY}
)

// settle fixes a column's convention, and notes it where it makes a difference.
func (s *scan) settle(v *survey) error {
	q, option, custom := dateOrder, s.Options.DateOrder, s.customs.DateOrder
	if v.numeric {
		q, option, custom = decimalMark, s.Options.Decimal, s.customs.Decimal
	}
	convention, reason := option, byOption
	if convention == "" {
		convention, reason = s.plan.pinnedConvention(v.planned.Name, q), byEarlierImport
	}
	imposed := convention != ""
	if !imposed {
		var failure *tasks.Failure
		if convention, reason, failure = v.decide(q, custom); failure != nil {
			return failure
		}
	}
	first, second, twoWays := v.counts[value.OnlyFirst], v.counts[value.OnlySecond], v.counts[value.TwoWays]
	v.planned.Convention = convention
	contradicted := first > 0 && convention != q.first || second > 0 && convention != q.second
	unusual := convention != cmp.Or(custom, q.fallback) && (imposed || first+second > 0)
	v.planned.Pinned = twoWays > 0 || contradicted || unusual
	if v.matters() {
		s.note(tasks.Text{
			"en": "Column %s is read with %s, %s.",
			"es": "La columna %s se lee con %s, %s.",
			"ru": "Столбец %s читается так: %s, %s.",
		}, label(v.column), conventions[convention].name, reason)
	}
	if v.timed && v.planned.Type == TypeDate {
		s.note(tasks.Text{
			"en": "Column %s takes dates, so its times of day are left out.",
			"es": "La columna %s admite fechas, así que sus horas se omiten.",
			"ru": "Столбец %s принимает даты, поэтому время в нём отбрасывается.",
		}, label(v.column))
	}
	return nil
}

// decide weighs the column's cells against the locale's custom, if there is one.
func (v *survey) decide(q question, custom string) (convention string, reason tasks.Text, failure *tasks.Failure) {
	first, second, twoWays := v.counts[value.OnlyFirst], v.counts[value.OnlySecond], v.counts[value.TwoWays]
	own, witness := q.first, value.OnlyFirst
	if second > first {
		own, witness = q.second, value.OnlySecond
	}
	switch local := custom == q.first || custom == q.second; {
	case first+second == 0 && v.strayPoint != nil:
		return "", nil, grid.Refuse(q.code, tasks.Text{
			"en": "In column %s, %s has a point, which numbers in your locale do not, so it can be read in two ways. Set the `%s` option.",
			"es": "En la columna %s, %s lleva un punto, que su configuración regional no usa en los números, así que se puede leer de dos maneras. Indique la opción `%s`.",
			"ru": "В столбце %s %s содержит точку, которая в ваших региональных настройках в числах не ставится, поэтому читается двояко. Задайте параметр `%s`.",
		}, label(v.column), v.quote(*v.strayPoint), q.option)
	case local && (first+second == 0 || custom == q.first && first > 0 || custom == q.second && second > 0):
		return custom, byLocale, nil
	case local && twoWays > 0:
		return "", nil, grid.Refuse(q.code, tasks.Text{
			"en": "Column %s goes against your locale: %s is written with %s, so %s can be read in two ways. Set the `%s` option.",
			"es": "La columna %s contradice su configuración regional: %s está escrita con %s, así que %s se puede leer de dos maneras. Indique la opción `%s`.",
			"ru": "Столбец %s не соответствует вашим региональным настройкам: %s записана иначе (%s), поэтому %s читается двояко. Задайте параметр `%s`.",
		}, label(v.column), v.cite(witness), conventions[own].name, v.cite(value.TwoWays), q.option)
	case first > 0 && second > 0 && (twoWays > 0 || first == second):
		return "", nil, grid.Refuse(q.code, tasks.Text{
			"en": "Column %s is written in two ways: %s with %s, and %s with %s. Make them agree, or set the `%s` option.",
			"es": "La columna %s está escrita de dos maneras: %s con %s, y %s con %s. Unifíquelas o indique la opción `%s`.",
			"ru": "Столбец %s заполнен по-разному: %s — %s, а %s — %s. Приведите значения к одному виду или задайте параметр `%s`.",
		}, label(v.column), v.cite(value.OnlyFirst), conventions[q.first].name, v.cite(value.OnlySecond), conventions[q.second].name, q.option)
	case first+second > 0:
		return own, byOwnValues, nil
	case twoWays > 0 && q.fallback == "":
		return "", nil, grid.Refuse(q.code, tasks.Text{
			"en": "In column %s, %s can be read in two ways, and nothing tells which is meant. Set the `%s` option.",
			"es": "En la columna %s, %s se puede leer de dos maneras y nada indica cuál vale. Indique la opción `%s`.",
			"ru": "В столбце %s %s читается двояко, и выбрать не по чему. Задайте параметр `%s`.",
		}, label(v.column), v.cite(value.TwoWays), q.option)
	}
	return cmp.Or(q.fallback, q.first), byDefault, nil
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
	byOwnValues     = tasks.Text{"en": "as its values show", "es": "según muestran sus valores", "ru": "судя по его значениям"}
	byDefault       = tasks.Text{"en": "by default", "es": "de forma predeterminada", "ru": "по умолчанию"}
	byEarlierImport = tasks.Text{
		"en": "as in the import that rejected these rows",
		"es": "como en la importación que rechazó estas filas",
		"ru": "как при импорте, отклонившем эти строки",
	}
)

// pin is how the header of a rejected-rows file records a column's convention.
func pin(column, convention string) string {
	return "[" + column + "=" + conventions[convention].word + "]"
}

func (p *Plan) pinnedConvention(column string, q question) string {
	candidates := []string{q.first, q.second}
	if q == dateOrder {
		candidates = append(candidates, value.YMD)
	}
	for _, convention := range candidates {
		if p.Report != 0 && strings.Contains(p.Header[p.Report], pin(column, convention)) {
			return convention
		}
	}
	return ""
}
