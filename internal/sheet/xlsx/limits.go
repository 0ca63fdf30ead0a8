package xlsx

import (
	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// rowLimits applies the limits to a sheet's rows as they expand. A small file can
// stand for huge ones, by shared strings, repeat counts or cells far to the right.
type rowLimits struct {
	tasks.FileLimits
	// rowBytes counts the text of the current row, and sheetBytes the rows before it.
	rowBytes, sheetBytes int64
}

// addCells takes size bytes of text, in cells that end at a column.
func (l *rowLimits) addCells(row, column, size int64) error {
	switch l.rowBytes += size; {
	case l.rowBytes > int64(l.MaxRecordBytes):
		return grid.RowTooLarge(row, l.MaxRecordBytes)
	case column-grid.SpareColumns > int64(l.MaxColumns):
		return grid.TooManyColumns(row, l.MaxColumns)
	}
	return nil
}

// endRow takes the current row, which stands for so many equal ones.
func (l *rowLimits) endRow(cells int, copies int64) error {
	const packedCellBytes = 2
	size := l.rowBytes + packedCellBytes*int64(cells)
	if size > (l.MaxUnpackedBytes-l.sheetBytes)/copies {
		return tooLargeUnpacked(l.MaxUnpackedBytes)
	}
	l.rowBytes, l.sheetBytes = 0, l.sheetBytes+copies*size
	return nil
}
