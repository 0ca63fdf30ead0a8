package importer

import (
	"errors"
	"io"
	"reflect"

	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	// The first block is small, so that the database has work at once.
	firstBlockRows = 1000
	// These bound the memory of the blocks that one import reads ahead.
	maxBlockBytes = 4 << 20
	maxGroupRows  = 100_000
	maxGroupBytes = 32 << 20
)

// block is a part of a file, decoded ahead of the database.
type block struct {
	records []sheet.Record
	// rows is a []Row with the rows of the units that parsed, and recordOf gives each
	// one's place in records.
	rows     any
	recordOf []int
	// handedOut is past the last row that a handler has had, and may have changed.
	handedOut int
	// units has one more entry than the block has units, which marks the end.
	units []unit
	// after is where the next block starts, unless this is the last.
	after sheet.Position
	last  bool
	// release returns its memory to the budget.
	release func()
}

// unit is what commits or is rejected whole: a row, or a group.
type unit struct {
	record, row int
	// unreadable holds the errors of a unit that the handler never sees.
	unreadable []tasks.RowError
}

func (b *block) size() int { return len(b.units) - 1 }

func (b *block) recordsOf(unit int) []sheet.Record {
	return b.records[b.units[unit].record:b.units[unit+1].record]
}

// handOut prepares rows from..to for a handler. Those that a handler has had before
// are decoded again, since it may have changed them.
func (b *block) handOut(from, to int, decoder *sheet.Decoder) {
	for i := from; i < min(to, b.handedOut); i++ {
		row := reflect.ValueOf(b.rows).Index(i)
		row.SetZero()
		decoder.Decode(&b.records[b.recordOf[i]], row)
	}
	b.handedOut = max(b.handedOut, to)
}

// blockReader cuts one range of a file into blocks.
type blockReader struct {
	reader  *sheet.Reader
	decoder *sheet.Decoder
	rowType reflect.Type
	only    rowSet
	end     int64
	// ahead is the next record, unless the range is done.
	ahead sheet.Record
	done  bool
}

// advance moves ahead to the next record that the import takes.
func (r *blockReader) advance() (err error) {
	for {
		r.ahead, err = r.reader.Next()
		if errors.Is(err, io.EOF) || (err == nil && r.ahead.At.Index >= r.end) {
			r.done = true
			return nil
		}
		if err != nil || r.only.has(r.ahead.Row) {
			return err
		}
	}
}

// read returns whole units, up to about the given size.
func (r *blockReader) read(rows int, bytes int64) (*block, error) {
	b := &block{}
	if !r.done {
		room := int(min(int64(rows), r.end-r.ahead.At.Index))
		b.records, b.units = make([]sheet.Record, 0, room), make([]unit, 0, room+1)
	}
	for start := r.ahead.At.Offset; !r.done && len(b.records) < rows && r.ahead.At.Offset-start < bytes; {
		b.units = append(b.units, unit{record: len(b.records)})
		if err := r.readUnit(b); err != nil {
			return nil, err
		}
	}
	b.units = append(b.units, unit{record: len(b.records)})
	b.after, b.last = r.ahead.At, r.done
	r.decode(b)
	return b, nil
}

func (r *blockReader) readUnit(b *block) error {
	first, from := r.ahead, len(b.records)
	for {
		b.records = append(b.records, r.ahead)
		if err := r.advance(); err != nil || r.done || !r.ahead.Continues {
			return err
		}
		if len(b.records)-from >= maxGroupRows || r.ahead.At.Offset-first.At.Offset > maxGroupBytes {
			return &tasks.Failure{Code: "group_too_large", Message: groupTooLarge.With(first.Row, maxGroupRows, maxGroupBytes>>20)}
		}
	}
}

func (r *blockReader) decode(b *block) {
	rows := reflect.MakeSlice(reflect.SliceOf(r.rowType), len(b.records), len(b.records))
	b.recordOf = make([]int, 0, len(b.records))
	for u := range b.size() {
		unit := &b.units[u]
		unit.row = len(b.recordOf)
		var faults []tasks.RowError
		for i := unit.record; i < b.units[u+1].record; i++ {
			if fault := r.decoder.Decode(&b.records[i], rows.Index(len(b.recordOf))); fault != nil {
				faults = append(faults, *fault)
			}
			b.recordOf = append(b.recordOf, i)
		}
		if faults != nil {
			unit.unreadable = rejectUnit(b.recordsOf(u), faults)
			rows.Slice(unit.row, len(b.recordOf)).Clear()
			b.recordOf = b.recordOf[:unit.row]
		}
	}
	b.units[b.size()].row = len(b.recordOf)
	b.rows = rows.Interface()
}

// rejectUnit adds to a unit's faults, which are in row order, an error for each
// of its other rows.
func rejectUnit(records []sheet.Record, faults []tasks.RowError) []tasks.RowError {
	if len(records) == len(faults) {
		return faults
	}
	all := make([]tasks.RowError, len(records))
	for i := range records {
		all[i] = tasks.RowError{Row: records[i].Row, Code: codeGroupRejected, Message: groupRejected}
		if len(faults) > 0 && faults[0].Row == records[i].Row {
			all[i], faults = faults[0], faults[1:]
		}
	}
	return all
}
