package importer

import (
	"reflect"

	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// scanBytes estimates the memory that checking a file takes. Most of it is a
// workbook's shared strings, which compress well.
func scanBytes(file *tasks.FileInfo) int64 { return min(1<<20+20*file.Size, 64<<20) }

// blockBytes estimates the memory of a block with so many rows and bytes of text.
func blockBytes(plan *sheet.Plan, rowType reflect.Type, rows, text int64) int64 {
	// Text is held as cells, and twice more while a handler sends it.
	const copies, perRecord, perCell = 3, 128, 32
	rows = min(rows, text)
	return copies*text + rows*(perRecord+int64(rowType.Size())) + min(rows*int64(plan.Width), text)*perCell
}
