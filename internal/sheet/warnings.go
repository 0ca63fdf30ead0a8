package sheet

import (
	"cmp"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/internal/sheet/xlsx"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// A note tells how the file was read. A warning tells of a guess, which the user should check.

func (s *scan) note(text tasks.Text, args ...any) {
	s.plan.Notes = append(s.plan.Notes, text.With(args...))
}

// warn keeps the first warning of each code, since every event of the task carries them all.
func (s *scan) warn(code, option string, text tasks.Text, args ...any) {
	if !s.hasWarning(code) {
		s.plan.Warnings = append(s.plan.Warnings, tasks.Warning{Code: code, Option: option, Message: text.With(args...)})
	}
}

func (s *scan) hasWarning(code string) bool {
	return slices.ContainsFunc(s.plan.Warnings, func(w tasks.Warning) bool { return w.Code == code })
}

var assumedConventions = map[string]tasks.Text{
	".":       {"en": "Numbers were read with a decimal point", "es": "Los números se leyeron con punto decimal", "ru": "Числа прочитаны с десятичной точкой"},
	",":       {"en": "Numbers were read with a decimal comma", "es": "Los números se leyeron con coma decimal", "ru": "Числа прочитаны с десятичной запятой"},
	value.DMY: {"en": "Dates were read day first", "es": "Las fechas se leyeron con el día primero", "ru": "В датах первым прочитан день"},
	value.MDY: {"en": "Dates were read month first", "es": "Las fechas se leyeron con el mes primero", "ru": "В датах первым прочитан месяц"},
}

// warnOfConvention takes the columns of one kind that only the locale has decided.
func (s *scan) warnOfConvention(assumed []*columnStats) {
	if len(assumed) == 0 {
		return
	}
	var columns []Column
	for _, c := range assumed {
		columns = append(columns, c.column)
	}
	c := assumed[max(0, slices.IndexFunc(columns, func(c Column) bool { return !c.Sensitive }))]
	cell, convention := c.examples[value.TwoWays], c.planned.Convention
	var reading any
	if c.kind == decimalMark {
		reading = spellNumber(cell.text, convention, convention)
	} else if moment, ok := value.ParseMoment(cell.text, convention); ok {
		reading = spellDate(moment.Date())
	}
	sample := tasks.Text{"en": "%s is %s (row %d)", "es": "%s es %s (fila %d)", "ru": "%s — это %s (строка %d)"}.With(cell.text, reading, cell.row)
	if c.column.Sensitive || reading == nil {
		sample = tasks.Text{"en": "see %s", "es": "vea %s", "ru": "например, %s"}.With(c.cite(cell))
	}
	s.warn(c.kind.option+"_assumed", c.kind.option, tasks.Text{
		"en": "%s: %s. Nothing in %s shows that, so if it is wrong, set the `%s` option.",
		"es": "%s: %s. Nada en %s lo demuestra, así que, si no es correcto, indique la opción `%s`.",
		"ru": "%s: %s. По значениям %s этого не видно; если это неверно, задайте параметр `%s`.",
	}, assumedConventions[convention], sample, label(columns...), c.kind.option)
}

// warnOfCells tells of cells that were read as something else than they say.
func (s *scan) warnOfCells() {
	for i := range s.stats {
		c := &s.stats[i]
		if c.dash.found() {
			s.warn("dash_as_zero", "", tasks.Text{
				"en": "A lone dash was read as 0, as in column %s, %s. If it stands for no value, empty the cell.",
				"es": "Un guion solo se leyó como 0, como en la columna %s, en %s. Si significa que no hay valor, vacíe la celda.",
				"ru": "Прочерк прочитан как 0: например, столбец %s, %s. Если он означает отсутствие значения, очистите ячейку.",
			}, label(c.column), c.cite(c.dash))
		}
		if c.shiftedDay.found() {
			day := tasks.Text{"en": "another day", "es": "otro día", "ru": "другой день"}
			if moment, ok := value.ParseMoment(c.shiftedDay.text, c.planned.Convention); ok && !c.column.Sensitive {
				day = spellDate(moment.DayIn(s.zone))
			}
			s.warn("day_in_time_zone", "", tasks.Text{
				"en": "A time with a zone was read as its day in your zone, %s: in column %s, %s is %s. To keep the day as written, leave only the date in the cell.",
				"es": "Una hora con zona horaria se leyó como su día en la zona de usted, %s: en la columna %s, %s es %s. Para conservar el día escrito, deje solo la fecha en la celda.",
				"ru": "Для времени с часовым поясом взят день по вашему поясу, %s: в столбце %s %s — это %s. Чтобы сохранить записанный день, оставьте в ячейке только дату.",
			}, s.zone.String(), label(c.column), c.cite(c.shiftedDay), day)
		}
		if c.timed && c.planned.Type == TypeDate {
			s.note(tasks.Text{
				"en": "Column %s takes dates, so its times of day are left out.",
				"es": "La columna %s admite fechas, así que sus horas se omiten.",
				"ru": "Столбец %s принимает даты, поэтому время в нём отбрасывается.",
			}, label(c.column))
		}
		header := s.plan.Header[c.planned.Position-1]
		if _, unit, _ := value.CutUnit(header); unit.Scaled && c.kind == decimalMark && s.names.byWholeName(header) < 0 {
			s.warn("scaled_unit", "mapping", tasks.Text{
				"en": "The numbers under %q were read as they are written, and not multiplied by that unit. Convert them in the file, or leave the column out with the `mapping` option.",
				"es": "Los números de %q se leyeron tal como están escritos, sin multiplicarlos por esa unidad. Conviértalos en el archivo u omita la columna con la opción `mapping`.",
				"ru": "Числа в столбце %q прочитаны как записаны, без умножения на эту единицу. Пересчитайте их в файле или исключите столбец параметром `mapping`.",
			}, excerpt(header))
		}
	}
}

func (s *scan) warnOfApostrophes(row grid.Row, position int) {
	const code = "apostrophes"
	if s.plan.StripApostrophes || s.hasWarning(code) {
		return
	}
	text, column := grid.Trim(row.Cells[position-1].Text), slices.Index(s.positions, position)
	// The apostrophe that guards against a formula is taken off anyway.
	if stripped := value.StripApostrophes(text); column < 0 || stripped == text || stripped == s.plan.cell(row.Cells, position).Text {
		return
	}
	s.warn(code, "strip_apostrophes", tasks.Text{
		"en": "Apostrophes were kept as part of the values, as in column %s, %s. The `strip_apostrophes` option takes them off.",
		"es": "Los apóstrofos se conservaron como parte de los valores, como en la columna %s, en %s. La opción `strip_apostrophes` los quita.",
		"ru": "Апострофы оставлены как часть значений: например, столбец %s, %s. Параметр `strip_apostrophes` убирает их.",
	}, label(s.Columns[column]), citeCell(&s.Columns[column], example{row.Number, excerpt(text)}))
}

// reportColumns tells of what is left out on either side. Where there is some on
// both, a header may be misspelt.
func (s *scan) reportColumns() {
	absent := s.unmapped()
	if absent != nil {
		s.note(tasks.Text{
			"en": "Not read from the file: %s.",
			"es": "No se leen del archivo: %s.",
			"ru": "Не читаются из файла: %s.",
		}, label(absent...))
	}
	var spare []string
	for i, title := range s.plan.Header {
		holdsAny := title != "" || i < len(s.filled) && s.filled[i]
		if holdsAny && !slices.Contains(s.positions, i+1) && !s.plan.inReport(i+1) {
			spare = append(spare, cmp.Or(title, xlsx.ColumnName(i+1)))
		}
	}
	if spare == nil {
		return
	}
	s.note(tasks.Text{
		"en": "Columns of the file that are not imported: %s.",
		"es": "Columnas del archivo que no se importan: %s.",
		"ru": "Столбцы файла, которые не импортируются: %s.",
	}, quoteList(spare))
	absent = slices.DeleteFunc(absent, func(c Column) bool {
		_, leftOutOnPurpose := s.Options.Mapping[c.Name]
		return leftOutOnPurpose
	})
	if len(absent) > 0 {
		s.warn("unread_columns", "mapping", tasks.Text{
			"en": "No column was found for %s, while the file has columns that were not read: %s. If they are the same, match them in the `mapping` option.",
			"es": "No se encontró columna para %s, y el archivo tiene columnas que no se leyeron: %s. Si son las mismas, asócielas en la opción `mapping`.",
			"ru": "Не найден столбец для %s, а в файле есть непрочитанные столбцы: %s. Если это они, сопоставьте их в параметре `mapping`.",
		}, label(absent...), quoteList(spare))
	}
}

// warnOfAppearance tells of what a user may see differently from how it is stored.
func (s *scan) warnOfAppearance() {
	seen := s.worksheet.Seen()
	if seen.LastHidden >= s.plan.Start.Row {
		s.warn("hidden_rows", "", tasks.Text{
			"en": "Hidden or filtered rows were read like the others: %d, such as row %d. Delete those that should not be imported.",
			"es": "Las filas ocultas o filtradas se leyeron como las demás: %d, por ejemplo la fila %d. Elimine las que no deban importarse.",
			"ru": "Скрытые или отфильтрованные строки прочитаны наравне с остальными: %d, например строка %d. Удалите те, которые не нужно импортировать.",
		}, seen.Hidden, seen.LastHidden)
	}
	if seen.LastMerged >= s.plan.Start.Row {
		s.warn("merged_cells", "", tasks.Text{
			"en": "Some cells are merged across rows, such as one that ends in row %d. A merged cell's value belongs to its first row only.",
			"es": "Hay celdas combinadas entre filas, como una que termina en la fila %d. El valor de una celda combinada pertenece solo a su primera fila.",
			"ru": "Есть ячейки, объединённые по нескольким строкам: одна из них кончается в строке %d. Значение такой ячейки относится только к её первой строке.",
		}, seen.LastMerged)
	}
}
