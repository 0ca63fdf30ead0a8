package sheet

import (
	"bufio"
	"context"
	"encoding"
	"encoding/binary"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/repeats"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// keyChecker finds the rows whose key columns hold an earlier row's values.
type keyChecker struct {
	repeats.Finder
	columns []keyColumn
	// perGroup says that the key is made of grouping columns, so that the rows of a group share it.
	perGroup bool
	key      []byte
	value    parsed
}

type keyColumn struct {
	parser
	position int
}

func isKey(c Column) bool { return c.Key }

// newKeyChecker reads keys by the conventions that the plan has so far. Where
// the file has no key column, it finds nothing.
func (s *scan) newKeyChecker() *keyChecker {
	k := &keyChecker{perGroup: true}
	for _, planned := range s.plan.Columns {
		if column := s.Columns[columnIndex(s.Columns, planned.Name)]; column.Key {
			column.Required = false
			k.columns = append(k.columns, keyColumn{newParser(column, planned, s.zone), planned.Position})
			k.perGroup = k.perGroup && slices.Contains(s.GroupBy, column.Name)
		}
	}
	return k
}

// add takes the row that groups saw last. A row has no key where its cells may
// have shifted, where a key cell cannot be read, or where all of them are empty.
func (k *keyChecker) add(p *Plan, row grid.Row, index int64, groups *grouper) error {
	if groups.continued && k.perGroup || p.overflows(row.Cells) || p.isTotals(row) {
		return nil
	}
	key, empty := k.key[:0], true
	for i := range k.columns {
		column := &k.columns[i]
		if column.parse(groups.cell(p, row.Cells, column.position), &k.value) != nil {
			return nil
		}
		if !k.value.empty {
			key, empty = column.appendKey(key, &k.value), false
		}
		key = append(key, 0) // No value holds a NUL.
	}
	if k.key = key; empty {
		return nil
	}
	return k.Add(repeats.Row{Index: index, Number: row.Number, Offset: row.Offset}, key)
}

func (c *keyColumn) appendKey(key []byte, v *parsed) []byte {
	switch {
	case c.FoldKey != nil:
		return append(key, c.FoldKey(c.format(v))...)
	case isNumeric(c.Type):
		return v.number.AppendCanonical(key)
	case isTemporal(c.Type):
		return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(append(key, 1), uint64(v.time.Unix())), uint32(v.time.Nanosecond()))
	}
	return append(key, c.format(v)...)
}

// addAll takes a file's rows from its first.
func (k *keyChecker) addAll(p *Plan, rows grid.Reader) error {
	var groups grouper
	for index := int64(0); ; {
		row, err := rows.Next()
		if isEnd(err) {
			return nil
		}
		if err == nil && !p.blank(row.Cells) {
			groups.continues(p, row)
			err = k.add(p, row, index, &groups)
			index++
		}
		if err != nil {
			return err
		}
	}
}

// outdated tells whether the scan ended with other conventions than it read the keys by.
func (k *keyChecker) outdated(s *scan) bool {
	return slices.ContainsFunc(s.stats, func(stats columnStats) bool {
		planned := stats.planned
		return stats.dependsOnConvention() && slices.ContainsFunc(k.columns, func(c keyColumn) bool {
			return c.Name == planned.Name && (c.convention != planned.Convention || planned.RejectAmbiguous)
		})
	})
}

// markRepeats writes the file to the spool with a prefix on each row that repeats
// a key, so that reading can resume anywhere and still know them. A file that has
// no such row, and needs no spool otherwise, is not copied. open reads what the
// plan's offsets refer to.
func (s *scan) markRepeats(ctx context.Context, open func(offset int64) (io.ReadCloser, error), spool io.Writer) error {
	p := &s.plan
	if s.keys.outdated(s) {
		s.keys.Close()
		s.keys = s.newKeyChecker()
		data, err := open(p.Start.Offset)
		if err != nil {
			return err
		}
		s.closers = append(s.closers, data)
		if err := s.keys.addAll(p, p.rows(grid.WithContext(ctx, data), p.Start)); err != nil {
			return rereadError(err)
		}
	}
	out := newSpoolWriter(spool)
	var in *bufio.Reader
	var copied int64
	copyTo := func(offset int64) error {
		if in == nil {
			data, err := open(0)
			if err != nil {
				return err
			}
			s.closers = append(s.closers, data)
			in = bufio.NewReaderSize(&exactReader{r: grid.WithContext(ctx, data), left: p.Size}, headSize)
		}
		for copied < offset {
			piece, err := in.Peek(int(min(offset-copied, headSize)))
			if err != nil {
				return err
			}
			if _, err := out.Write(piece); err != nil {
				return err
			}
			n, _ := in.Discard(len(piece))
			copied += int64(n)
		}
		return nil
	}
	marks := p.Marks
	shiftMarks := func(upTo int64) {
		for ; len(marks) > 0 && marks[0].Offset <= upTo; marks = marks[1:] {
			marks[0].Offset += out.size - copied
		}
	}
	var prefix []byte
	err := s.keys.Each(ctx, func(repeat repeats.Repeat) error {
		if err := copyTo(repeat.Offset); err != nil {
			return err
		}
		shiftMarks(repeat.Offset)
		p.Repeats++
		prefix = grid.AppendRepeat(prefix[:0], repeat.Earlier)
		_, err := out.Write(prefix)
		return err
	})
	if err == nil && (p.Spooled || p.Repeats > 0) {
		err = copyTo(p.Size)
		shiftMarks(p.Size)
		p.Spooled, p.Size = true, out.size
	}
	if err != nil {
		return fmt.Errorf("look for repeated keys: %w", err)
	}
	return out.flush()
}

// markSampleRepeats needs only the sample, since a repeat is of an earlier row.
func (s *scan) markSampleRepeats(ctx context.Context) error {
	keys := s.newKeyChecker()
	defer keys.Close()
	if err := keys.addAll(&s.plan, &peekedRows{rows: s.sample, err: io.EOF}); err != nil {
		return err
	}
	return keys.Each(ctx, func(repeat repeats.Repeat) error {
		s.sample[repeat.Index].Repeats = repeat.Earlier
		return nil
	})
}

func duplicateKey(earlier int64, key tasks.Text) *fault {
	return &fault{"duplicate", tasks.Text{
		"en": "Row %d has the same %s.",
		"es": "La fila %d tiene el mismo valor en %s.",
		"ru": "В строке %d уже есть такое же значение %s.",
	}.With(earlier, key)}
}

// remarshal compares the keys of a type with text methods as the type writes
// them, so that two spellings of a UUID are one key.
func remarshal(t reflect.Type) func(string) string {
	return func(text string) string {
		v := reflect.New(t)
		if unmarshal(v.Elem(), text) != nil {
			return text
		}
		marshaler, _ := reflect.TypeAssert[encoding.TextMarshaler](v)
		written, err := marshaler.MarshalText()
		if err != nil {
			return text
		}
		return string(written)
	}
}
