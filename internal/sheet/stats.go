package sheet

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/internal/sheet/xlsx"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// spareSampleRows bounds what is spent on columns that are not imported.
const spareSampleRows = 1000

// columnStats gathers what a scan sees in a column of numbers or dates.
type columnStats struct {
	planned *PlannedColumn
	column  Column
	kind    *conventionKind

	// Both are indexed by value.Evidence.
	counts   [4]int64
	examples [4]example
	// foreignPoint reads two ways, and has a point where the locale writes none.
	foreignPoint example

	// number is the current row's.
	number                             value.NumberReading
	currency                           string
	firstCurrency, otherCurrency, dash example

	// timed says that some cell has a time of day.
	timed bool
	// shiftedDay falls on another day in the actor's zone than the one written.
	shiftedDay example
	// Of a workbook's date cells: one whose day could be its month, and whether any has a day past 12.
	swappableDate example
	hasLateDay    bool
}

// example is the first cell of some kind.
type example struct {
	row  int64
	text string
}

func (e *example) found() bool { return e.row != 0 }

func (e *example) keepFirst(row int64, text string) {
	if e.row == 0 {
		*e = example{row, excerpt(text)}
	}
}

// cite points at a cell in a message.
func (c *columnStats) cite(cell example) tasks.Text { return citeCell(&c.column, cell) }

func citeCell(column *Column, cell example) tasks.Text {
	quoted := ""
	if !column.Sensitive {
		quoted = " (" + strconv.Quote(cell.text) + ")"
	}
	return tasks.Text{"en": "row %d%s", "es": "la fila %d%s", "ru": "строка %d%s"}.With(cell.row, quoted)
}

func (s *scan) startStats() {
	p := &s.plan
	for i := range p.Columns {
		planned := &p.Columns[i]
		if kind := conventionKindOf(planned.Type); kind != nil {
			// Keys are read by the likeliest convention until the scan has seen the whole column.
			planned.Convention = cmp.Or(kind.pick(s.Options.Decimal, s.Options.DateOrder), kind.pick(s.locale.Decimal, s.locale.DateOrder), kind.first)
			s.stats = append(s.stats, columnStats{planned: planned, column: s.Columns[columnIndex(s.Columns, planned.Name)], kind: kind})
		}
	}
	for i, title := range p.Header {
		if (title != "" || *s.headerRow == 0) && !p.inReport(i+1) && p.FileFormat == tasks.FormatCSV {
			s.shortRows.fullWidth = i + 1
		}
		if slices.Contains(s.positions, i+1) || p.inReport(i+1) {
			continue
		}
		// Nothing says what such a column holds, so its values stay out of messages.
		column := Column{Name: cmp.Or(title, xlsx.ColumnName(i+1)), Sensitive: true}
		for _, kind := range []*conventionKind{decimalMark, dateOrder} {
			s.spareStats = append(s.spareStats, columnStats{planned: &PlannedColumn{Position: i + 1}, column: column, kind: kind})
		}
	}
	s.totals.start(len(s.stats))
}

func (s *scan) observeCells(row grid.Row) {
	p := &s.plan
	for i := range s.stats {
		s.observeCell(&s.stats[i], row.Cells, row.Number)
	}
	if p.Rows < spareSampleRows {
		// A spare column that holds anything else is no evidence.
		for i := range slices.Backward(s.spareStats) {
			if !s.observeCell(&s.spareStats[i], row.Cells, row.Number) {
				s.spareStats = slices.Delete(s.spareStats, i, i+1)
			}
		}
	}
	for len(s.filled) < len(p.Header) {
		s.filled = append(s.filled, false)
	}
	for i, cell := range row.Cells[:min(len(row.Cells), len(s.filled))] {
		if !s.filled[i] {
			s.filled[i] = !cell.Blank()
		}
		if cell.Text != "" && (cell.Text[0] == '\'' || cell.Text[0] == ' ') {
			s.warnOfApostrophes(row, i+1)
		}
	}
}

// observeCell is false for a cell that is neither empty nor of the column's kind.
func (s *scan) observeCell(c *columnStats, cells []grid.Cell, row int64) (fits bool) {
	cell := s.plan.cell(cells, c.planned.Position)
	var evidence value.Evidence
	switch {
	case cell.Text == "":
		c.number.IsNumber = false
		return true
	case c.kind == decimalMark:
		evidence, fits = s.observeNumber(c, cell, row)
	default:
		evidence, fits = s.observeDate(c, cell, row)
	}
	if evidence != value.Neutral {
		c.counts[evidence]++
		c.examples[evidence].keepFirst(row, cell.Text)
	}
	return fits
}

func (s *scan) observeNumber(c *columnStats, cell grid.Cell, row int64) (value.Evidence, bool) {
	if cell.Kind == grid.Number {
		c.number = value.ReadStoredNumber(cell.Text)
		return value.Neutral, true
	}
	n := &c.number
	if *n = value.ReadNumber(cell.Text); !n.IsNumber {
		dash, withCurrency := value.IsDash(cell.Text)
		if dash && !withCurrency {
			c.dash.keepFirst(row, cell.Text)
		}
		return value.Neutral, dash
	}
	if n.Evidence == value.TwoWays && s.locale.NoPoint && n.HasPoint() {
		c.foreignPoint.keepFirst(row, cell.Text)
	}
	switch {
	case n.Currency == "" || n.Currency == c.currency:
	case c.currency != "" && !s.locale.SameCurrency(c.currency, n.Currency):
		c.otherCurrency.keepFirst(row, cell.Text)
	case n.Currency != "$" && !c.otherCurrency.found() || c.currency == "":
		c.currency, c.firstCurrency = n.Currency, example{row, excerpt(cell.Text)}
	}
	return n.Evidence, true
}

func (s *scan) observeDate(c *columnStats, cell grid.Cell, row int64) (value.Evidence, bool) {
	d := value.ReadDate(cell.Text, s.locale.DateOrder == value.YMD)
	c.timed = c.timed || d.Timed
	if cell.Kind == grid.Date && len(cell.Text) >= len(time.DateOnly) {
		if month, day := cell.Text[5:7], cell.Text[8:10]; day > "12" {
			c.hasLateDay = true
		} else if day != month {
			c.swappableDate.keepFirst(row, cell.Text)
		}
	}
	if d.Evidence == value.TwoWays && d.Dotted && s.locale.DateOrder == value.MDY {
		c.foreignPoint.keepFirst(row, cell.Text)
	}
	if d.Zoned && c.planned.Type == TypeDate && !c.shiftedDay.found() {
		for _, order := range dateOrder.all() {
			if m, ok := value.ParseMoment(cell.Text, order); ok && !m.DayIn(s.zone).Equal(m.Date()) {
				c.shiftedDay.keepFirst(row, cell.Text)
			}
		}
	}
	return d.Evidence, d.IsDate || value.IsNoDate(cell.Text)
}

// unambiguous counts the cells that only one convention can read.
func (c *columnStats) unambiguous() int64 {
	return c.counts[value.OnlyFirst] + c.counts[value.OnlySecond]
}

func (c *columnStats) dependsOnConvention() bool { return c.unambiguous()+c.counts[value.TwoWays] > 0 }

// commonest is the evidence that most of the unambiguous cells give.
func (c *columnStats) commonest() value.Evidence {
	if c.counts[value.OnlySecond] > c.counts[value.OnlyFirst] {
		return value.OnlySecond
	}
	return value.OnlyFirst
}
