package sheet

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	// Each checkpoint lists the rows of totals.
	maxTotalsRows = 2000
	// A total may sum the whole file, or start after any of this many earlier totals.
	maxSectionStarts = 256
)

// totalsFinder finds the rows that have a label such as "Total", and whose numbers
// are the sums of other rows.
type totalsFinder struct {
	// sums covers the data rows so far, and sectionStarts has it at each place where a sum may start.
	sums          runningSums
	sectionStarts []runningSums
	// top is a first row with a label, which may sum the rows below it.
	top *labelledRow
	// lastBare is a row of only a label and numbers, or a count of the rows, while nothing but a footer follows it.
	lastBare int64
	// unexplained has a clear label, but numbers that are no sums.
	unexplained []int64
}

// runningSums has, for each of a scan's stats, the sums with a decimal point and with a comma.
type runningSums struct {
	rows   int64
	values [][2]float64
}

func (r runningSums) clone() runningSums { return runningSums{r.rows, slices.Clone(r.values)} }

type labelledRow struct {
	number  int64
	label   value.TotalLabel
	numbers []value.NumberReading
	// mayBeName says that nothing but its sums sets the row apart from a company called Total.
	mayBeName bool
}

func (t *totalsFinder) start(columns int) {
	t.sums.values = make([][2]float64, columns)
	t.sectionStarts = []runningSums{t.sums.clone()}
}

// isTotals tells whether a row, which the scan has seen, sums up others.
func (p *Plan) isTotals(row grid.Row) bool {
	if row.Number == p.TotalsRow {
		return true
	}
	if _, listed := slices.BinarySearch(p.Subtotals, row.Number); listed {
		return true
	}
	if p.Report != 0 && p.wasRejectedAs(row, &totalsRow) {
		label, _ := p.findTotalLabel(row.Cells)
		return label != value.NoLabel
	}
	// In a file of groups, a subtotal would pass for one more row of the group above.
	return len(p.GroupBy) > 0 && p.isBareTotal(row.Cells)
}

// findTotalLabel returns a row's clearest label, and the index of its cell.
func (p *Plan) findTotalLabel(cells []grid.Cell) (label value.TotalLabel, index int) {
	for i := range cells {
		if found := value.ReadTotalLabel(cells[i].Text); found > label && !p.inReport(i+1) {
			label, index = found, i
		}
	}
	return label, index
}

// isBareTotal tells whether a row holds a label such as "Total" and then only numbers.
// It needs no sums to be one, since rows may have been changed after they were summed.
func (p *Plan) isBareTotal(cells []grid.Cell) bool {
	labelled, numbers := false, 0
	for i := range cells {
		text := p.cell(cells, i+1).Text
		switch {
		case text == "" || p.inReport(i+1):
		case !labelled && value.ReadTotalLabel(text) != value.NoLabel && value.IsWholeTotalLabel(text):
			labelled = true
		case labelled && (value.IsNumber(text) || cells[i].Kind == grid.Unsaved):
			numbers++
		default:
			return false
		}
	}
	return numbers > 0
}

// countsRows finds a row such as "Total", "2 records", where the table may have nothing to sum.
func (p *Plan) countsRows(cells []grid.Cell, label int, rows int64) bool {
	count := strconv.FormatInt(rows, 10) + " "
	return p.Report == 0 && grid.Blank(cells[:label]) && value.IsWholeTotalLabel(cells[label].Text) &&
		slices.ContainsFunc(cells[label+1:], func(cell grid.Cell) bool { return strings.HasPrefix(grid.Trim(cell.Text), count) })
}

// observeTotals takes a row whose numbers the stats have just read.
func (s *scan) observeTotals(row grid.Row) error {
	t, p := &s.totals, &s.plan
	if t.lastBare != 0 && p.countFilled(row.Cells) > 1 {
		t.lastBare = 0
	}
	if label, index := p.findTotalLabel(row.Cells); label != value.NoLabel {
		if isData, err := s.observeLabelledRow(row, label, index); !isData {
			return err
		}
	}
	t.sums.rows++
	for i := range s.stats {
		if n := &s.stats[i].number; n.IsNumber {
			t.sums.values[i][0] += n.Values[0]
			t.sums.values[i][1] += n.Values[1]
		}
	}
	return nil
}

func (s *scan) observeLabelledRow(row grid.Row, label value.TotalLabel, index int) (isData bool, err error) {
	t, p := &s.totals, &s.plan
	if p.isBareTotal(row.Cells) || p.countsRows(row.Cells, index, t.sums.rows) {
		t.lastBare = row.Number
	}
	// The rows that a total sums are not in a rejected-rows file.
	if p.Report != 0 {
		return true, nil
	}
	found := &labelledRow{number: row.Number, label: label}
	found.mayBeName = label == value.PossibleLabel && p.TotalsRow == 0 && !grid.Blank(row.Cells[:index])
	for i := range s.stats {
		found.numbers = append(found.numbers, s.stats[i].number)
	}
	isTotals := p.isTotals(row)
	switch {
	case isTotals:
	case slices.ContainsFunc(t.sectionStarts, func(start runningSums) bool { return found.sums(start, t.sums) }):
		if isTotals = true; len(p.Subtotals) == maxTotalsRows-1 {
			return false, tooManyTotals(p.Subtotals[0])
		}
		p.addTotalsRow(row.Number)
	case label == value.ClearLabel && len(t.unexplained) <= maxListed && slices.ContainsFunc(found.numbers, func(n value.NumberReading) bool { return n.IsNumber }):
		t.unexplained = append(t.unexplained, row.Number)
	}
	if p.Rows == 0 && !isTotals {
		t.top = found
	}
	if isTotals || label == value.ClearLabel {
		if t.sectionStarts = append(t.sectionStarts, t.sums.clone()); len(t.sectionStarts) > maxSectionStarts {
			t.sectionStarts = slices.Delete(t.sectionStarts, 1, 2)
		}
		return false, nil
	}
	return true, nil
}

// sums tells whether the row's numbers are the sums of the rows between two places.
// Some of them may be something else, such as an average price.
func (r *labelledRow) sums(from, to runningSums) bool {
	rows := to.rows - from.rows
	matches, zeros, others := 0, 0, 0
	for i, n := range r.numbers {
		switch {
		case !n.IsNumber:
		case !isSum(n, 0, from.values[i][0], to.values[i][0], rows) && !isSum(n, 1, from.values[i][1], to.values[i][1], rows):
			others++
		case n.Values[0] == 0:
			zeros++
		default:
			matches++
		}
	}
	// Adjacent rows often share a number by chance.
	if rows == 1 && r.label == value.PossibleLabel && (others > 0 || r.mayBeName) {
		return false
	}
	// A ledger that balances sums to zero, but so does an unused column.
	return matches > 0 || zeros > 0 && others == 0 && rows > 1 && !r.mayBeName
}

// isSum allows for the rounding of numbers that were saved as they were shown.
func isSum(n value.NumberReading, mark int, from, to float64, rows int64) bool {
	total := n.Values[mark]
	rounding := min(float64(rows+1)*math.Pow10(-n.Decimals)/2, math.Abs(total)/1000)
	if rows == 1 {
		rounding = 0
	}
	return math.Abs(to-from-total) <= rounding+(math.Abs(from)+math.Abs(to))*1e-11
}

func (s *scan) finishTotals() {
	t, p := &s.totals, &s.plan
	if t.lastBare != 0 {
		p.addTotalsRow(t.lastBare)
	}
	if top := t.top; top != nil {
		// A row that might have been data is among the sums.
		from := t.sectionStarts[0].clone()
		if top.label != value.ClearLabel {
			from.rows = 1
			for i, n := range top.numbers {
				if n.IsNumber {
					from.values[i] = n.Values
				}
			}
		}
		if top.mayBeName = true; top.sums(from, t.sums) {
			p.addTotalsRow(top.number)
		}
	}
	if rows := slices.DeleteFunc(t.unexplained, func(row int64) bool { return p.isTotals(grid.Row{Number: row}) }); len(rows) > 0 {
		s.warn("possible_totals", "", tasks.Text{
			"en": "These rows are labelled as totals, but their numbers are not the sums of the rows above, so they were read as data: %s. If they are totals, delete them.",
			"es": "Estas filas están rotuladas como totales, pero sus números no son las sumas de las filas anteriores, así que se leyeron como datos: %s. Si son totales, elimínelas.",
			"ru": "Эти строки подписаны как итоговые, но их числа не равны суммам строк выше, поэтому они прочитаны как данные: %s. Если это итоги, удалите их.",
		}, rowList(rows))
	}
}

func (p *Plan) addTotalsRow(number int64) {
	if number == p.TotalsRow {
		return
	}
	earlier := min(number, p.TotalsRow)
	if p.TotalsRow = max(number, p.TotalsRow); earlier != 0 {
		at, _ := slices.BinarySearch(p.Subtotals, earlier)
		p.Subtotals = slices.Insert(p.Subtotals, at, earlier)
	}
}

func (p *Plan) countFilled(cells []grid.Cell) (filled int) {
	for i, cell := range cells {
		if !cell.Blank() && !p.inReport(i+1) {
			filled++
		}
	}
	return filled
}

func tooManyTotals(first int64) *tasks.Failure {
	return grid.Refuse("too_many_totals", tasks.Text{
		"en": "The file has more than %d rows of subtotals, starting with row %d. Remove them, as with Data > Subtotal > Remove All, or export the data without them.",
		"es": "El archivo tiene más de %d filas de subtotales, a partir de la fila %d. Quítelas, por ejemplo con Datos > Subtotal > Quitar todos, o exporte los datos sin ellas.",
		"ru": "В файле больше %d строк с промежуточными итогами, начиная со строки %d. Уберите их, например командой «Данные > Промежуточный итог > Убрать все», или выгрузите данные без них.",
	}, maxTotalsRows, first)
}
