package sheet

import (
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
)

// surplus tells a writer that ends every data row with a delimiter from rows
// that were shifted into an empty last column. Only the first is harmless.
type surplus struct {
	rows int64
	// fewest is the least number of cells in a row.
	fewest int
	// whole says that some row shows no number cut at its decimal comma.
	whole bool
}

// observe takes a row that has nothing but blanks past the header.
func (s *surplus) observe(p *Plan, cells []grid.Cell) {
	if s.rows++; s.rows == 1 || len(cells) < s.fewest {
		s.fewest = len(cells)
	}
	if s.whole || len(cells) <= len(p.Header) {
		return
	}
	s.whole = p.Delimiter != "," || !slices.ContainsFunc(p.Columns, func(c PlannedColumn) bool {
		head, tail := p.cell(cells, c.Position).Text, cells[c.Position].Text
		return isNumeric(c.Type) && head != "" && tail != "" && value.IsNumber(head+","+tail)
	})
}

// tolerated is the number of cells that every row has, where that is a habit.
func (s *surplus) tolerated(p *Plan) int {
	if s.rows < 2 || !s.whole || p.Report != 0 {
		return 0
	}
	return s.fewest
}

var totalsLabels = []string{"total", "totals", "totales", "grandtotal", "totalgeneral", "grantotal", "subtotal", "итого", "итог", "всего", "общииитог", "подытог"}

// isSubtotal finds totals wherever they stand in a file of groups, where they
// would pass for one more row of the group above.
func (p *Plan) isSubtotal(cells []grid.Cell) bool {
	return len(p.GroupBy) > 0 && p.looksLikeTotals(cells)
}

func (p *Plan) holdsSeveral(cells []grid.Cell) bool {
	filled := 0
	for i := 0; i < len(cells) && filled < 2; i++ {
		if !cells[i].Blank() && !p.inReport(i+1) {
			filled++
		}
	}
	return filled == 2
}

// looksLikeTotals tells whether a row is a label such as "Total" and, besides
// that, only numbers.
func (p *Plan) looksLikeTotals(cells []grid.Cell) bool {
	labelled, sums := false, 0
	for i := range cells {
		text := p.cell(cells, i+1).Text
		switch {
		case text == "" || p.inReport(i+1):
		case sums == 0 && slices.Contains(totalsLabels, value.Fold(text)):
			labelled = true
		case labelled && (value.IsNumber(text) || cells[i].Kind == grid.Unsaved):
			sums++
		default:
			return false
		}
	}
	return sums > 0
}
