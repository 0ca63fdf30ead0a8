package sheet

import (
	"errors"
	"fmt"
	"io"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
)

// Record is a data row of a file.
type Record struct {
	// Row is the number that a spreadsheet shows.
	Row int64
	// Continues says that the row is in the same group as the one before.
	Continues bool
	// At is where reading gives this record again. Reading can resume there
	// unless the record Continues.
	At Position

	// cells has one for each of the plan's columns.
	cells []grid.Cell
	// fault is set where the row as a whole cannot be taken.
	fault *fault
	// repeats is the number of an earlier row with the same key, or 0.
	repeats int64
}

// Up to slabRows rows share an allocation. Each keeps the text of all the others
// in memory, so they are also limited to about slabBytes.
const slabRows, slabBytes = 128, 256 << 10

// Reader yields the records of a scanned file.
type Reader struct {
	plan   *Plan
	rows   grid.Reader
	at     Position
	groups grouper
	slab   []grid.Cell
	// slabStart is the offset of the slab's first row.
	slabStart int64
}

// Reader reads from r, which is the source, or the spool if Spooled, opened at at.Offset.
func (p *Plan) Reader(r io.Reader, at Position) *Reader {
	return &Reader{plan: p, rows: p.rows(r, at), at: at}
}

// Position is the place after the last record that Next returned.
func (r *Reader) Position() Position { return r.at }

// Next returns io.EOF only after the plan's last row. Records stay valid after later calls.
func (r *Reader) Next() (Record, error) {
	p := r.plan
	for r.at.Index < p.Rows {
		row, err := r.rows.Next()
		if err != nil {
			return Record{}, rereadError(err)
		}
		if p.blank(row.Cells) {
			continue
		}
		if len(r.slab) < len(p.Columns) || row.Offset-r.slabStart > slabBytes {
			rows := min(slabRows, p.Rows-r.at.Index, 1+slabBytes/(row.End-row.Offset+1))
			r.slab, r.slabStart = make([]grid.Cell, len(p.Columns)*int(rows)), row.Offset
		}
		record := r.record(row, r.slab[:len(p.Columns)])
		r.slab = r.slab[len(p.Columns):]
		r.at = Position{Offset: row.End, Row: row.Number + 1, Index: r.at.Index + 1}
		return record, nil
	}
	return Record{}, io.EOF
}

// record picks a row's cells into the given space.
func (r *Reader) record(row grid.Row, cells []grid.Cell) Record {
	p := r.plan
	record := Record{
		Row: row.Number, Continues: r.groups.continues(p, row), cells: cells, repeats: row.Repeats,
		At: Position{Offset: row.Offset, Row: row.Number, Index: r.at.Index},
	}
	for i := range cells {
		cells[i] = p.cell(row.Cells, p.Columns[i].Position)
		if record.Continues && cells[i].Text == "" {
			cells[i] = r.groups.cell(p, row.Cells, p.Columns[i].Position)
		}
	}
	record.fault = p.rowFault(row, cells)
	return record
}

// rowFault tells why a row is no data at all, or is nil. cells are those of the plan's columns.
func (p *Plan) rowFault(row grid.Row, cells []grid.Cell) *fault {
	switch {
	case p.tooLong(row.Cells):
		return &tooManyCells
	case p.isTotals(row):
		return &totalsRow
	case p.repeatsHeader(row, cells):
		return &repeatedHeader
	}
	return nil
}

// rereadError reports a fault in a file that Scan found sound. It is the
// store's and not the user's, so it is neither io.EOF nor a Failure.
func rereadError(err error) error {
	if failure := asFailure(err); failure != nil {
		return fmt.Errorf("the stored file differs from the one that was scanned (%s)", failure.Code)
	}
	if isEnd(err) {
		return fmt.Errorf("the stored file has fewer rows than the one that was scanned: %w", io.ErrUnexpectedEOF)
	}
	return err
}

// isEnd tells the end of a stream from a broken connection that wraps io.EOF.
func isEnd(err error) bool { return errors.Is(err, io.EOF) && errors.Unwrap(err) == nil }
