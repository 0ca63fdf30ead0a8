package sheet

import (
	"io"
	"math"

	"github.com/taskcenter-go/taskcenter/internal/sheet/delimited"
	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Plan is all that reading a scanned file needs. It is stored in checkpoints,
// so its JSON is stable.
type Plan struct {
	// Rows counts the data rows, without blank ones.
	Rows int64 `json:"rows"`
	// LastRow is the number of the last of them. Only a fresh plan is sure to have it.
	LastRow int64 `json:"-"`
	// Spooled says that rows are read from the spool, not from the source.
	Spooled bool     `json:"spooled,omitempty"`
	Start   Position `json:"start"`
	// Notes are for the task's log. Reading does not need them.
	Notes []tasks.Text `json:"notes,omitempty"`
	// Warnings say what was assumed. Reading does not need them either.
	Warnings []tasks.Warning `json:"warnings,omitempty"`

	// FileFormat is XLSX for every kind of workbook.
	FileFormat tasks.Format `json:"format"`
	// Size is that of the spool if Spooled, and else of the source.
	Size      int64  `json:"size"`
	Delimiter string `json:"delimiter,omitempty"`
	// Marked says that the file named its encoding, or an option did.
	Marked   bool   `json:"marked,omitempty"`
	Sheet    string `json:"sheet,omitempty"`
	TimeZone string `json:"time_zone,omitempty"`
	// Header has an entry for each column of the file. Where the file has no
	// header, they are the names of the definition's columns.
	Header []string `json:"header"`
	// Width is the most cells that a row may have. Those past Header must be blank.
	Width int `json:"width"`
	// MaxColumns is the limit past which blank cells were dropped.
	MaxColumns int `json:"max_columns"`
	// Report is the position of the two columns that a rejected-rows file adds, or 0.
	Report  int             `json:"report,omitempty"`
	Columns []PlannedColumn `json:"columns"`
	// GroupBy holds the positions of the grouping columns.
	GroupBy []int `json:"group_by,omitempty"`
	// StripApostrophes is the file option.
	StripApostrophes bool `json:"strip_apostrophes,omitempty"`
	// TotalsRow is the number of the last row of totals, or 0. Subtotals has the
	// others in order, apart because older workers know only the first field.
	TotalsRow int64   `json:"totals_row,omitempty"`
	Subtotals []int64 `json:"subtotals,omitempty"`
	// NumberedColumns says that a row under the header numbers the columns.
	NumberedColumns bool `json:"numbered_columns,omitempty"`
	// OtherHeaders has the numbers of rows that name the same columns again.
	OtherHeaders []int64 `json:"other_headers,omitempty"`
	// Repeats counts the rows that the spool marks as repeating a key.
	Repeats int64 `json:"repeats,omitempty"`
	// Marks are evenly spaced places at which the file can be split.
	Marks []Position `json:"marks,omitempty"`
}

// PlannedColumn says where a column of the definition is, and how it is written.
type PlannedColumn struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Position counts from 1.
	Position int `json:"position"`
	// Convention is the decimal mark or the date order.
	Convention string `json:"convention,omitempty"`
	// Pinned says that some of the rows, taken alone, could be read with another.
	Pinned bool `json:"pinned,omitempty"`
	// RejectAmbiguous says that the convention is too unsure for cells that read two ways.
	RejectAmbiguous bool `json:"reject_ambiguous,omitempty"`
}

// Position is a place between rows.
type Position struct {
	Offset int64 `json:"offset"`
	// Row is the number of the next row, as a spreadsheet shows it.
	Row int64 `json:"row"`
	// Index counts the data rows before it.
	Index int64 `json:"index"`
}

// Format is the upload's.
func (p *Plan) Format() tasks.Format { return p.FileFormat }

// Split returns the starts of up to n ranges of like size, the first being
// Start. No range is empty, and none cuts a group.
func (p *Plan) Split(n int) []Position {
	starts := []Position{p.Start}
	parts := int64(min(n, len(p.Marks)+1))
	for part := int64(1); part < parts; part++ {
		target, nearest := p.Rows*part/parts, p.Start
		for _, mark := range p.Marks {
			if max(mark.Index-target, target-mark.Index) < max(nearest.Index-target, target-nearest.Index) {
				nearest = mark
			}
		}
		if nearest.Index > starts[len(starts)-1].Index {
			starts = append(starts, nearest)
		}
	}
	return starts
}

const maxMarks = 64

// marker keeps between half of maxMarks and all of them, however long the file.
type marker struct {
	marks  []Position
	stride int64
	last   int64
}

// offer is called at the start of each group.
func (m *marker) offer(at Position) {
	if at.Index-m.last <= m.stride {
		return
	}
	if m.marks, m.last = append(m.marks, at), at.Index; len(m.marks) < maxMarks {
		return
	}
	for i := range maxMarks / 2 {
		m.marks[i] = m.marks[2*i+1]
	}
	m.marks, m.stride = m.marks[:maxMarks/2], 2*m.stride+1
}

// rows reads the source, or the spool, from at. Scan has checked the rows' size.
func (p *Plan) rows(r io.Reader, at Position) grid.Reader {
	r = &exactReader{r: r, left: p.Size - at.Offset}
	var rows interface {
		grid.Reader
		Window() *grid.Window
	}
	if p.FileFormat == tasks.FormatXLSX {
		rows = grid.NewPackedReader(r, at.Offset)
	} else {
		rows = delimited.NewReader(r, delimited.Config{
			Delimiter: parseDelimiter(p.Delimiter), Offset: at.Offset, Row: at.Row, Line: at.Row,
			MaxRecordBytes: math.MaxInt, MaxColumns: p.MaxColumns,
		})
	}
	if p.Repeats > 0 {
		return grid.RepeatReader{Rows: rows, Window: rows.Window()}
	}
	return rows
}

// cell returns the one at a position, counted from 1, as it was meant: trimmed,
// without a guard against formulas, and marked if a spreadsheet has damaged it.
func (p *Plan) cell(cells []grid.Cell, position int) grid.Cell {
	if position > len(cells) {
		return grid.Cell{}
	}
	cell := cells[position-1]
	if cell.Text = grid.Trim(cell.Text); cell.Text != "" && (cell.Text[0] == '\'' || cell.Text[0] == '=') {
		return p.unguarded(cell)
	}
	if p.FileFormat == tasks.FormatCSV {
		cell.Kind = value.KindOf(cell.Text)
	}
	return cell
}

func (p *Plan) unguarded(cell grid.Cell) grid.Cell {
	if p.StripApostrophes {
		if text := grid.Trim(value.StripApostrophes(cell.Text)); text != cell.Text {
			return grid.Cell{Text: text, Kind: value.KindOf(text)}
		}
	}
	if p.FileFormat == tasks.FormatCSV {
		cell.Text = grid.Trim(delimited.Unguard(cell.Text))
	}
	return cell
}

// blank takes no account of the columns that a rejected-rows file adds.
func (p *Plan) blank(cells []grid.Cell) bool {
	if p.Report == 0 || len(cells) < p.Report {
		return grid.Blank(cells)
	}
	return grid.Blank(cells[:p.Report-1]) && grid.Blank(cells[min(len(cells), p.Report+1):])
}

// overflows tells whether a row holds something past the header's last column.
func (p *Plan) overflows(cells []grid.Cell) bool {
	return len(cells) > len(p.Header) && !grid.Blank(cells[len(p.Header):])
}

func (p *Plan) tooLong(cells []grid.Cell) bool { return len(cells) > p.Width || p.overflows(cells) }
