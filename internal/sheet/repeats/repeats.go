// Package repeats finds the rows whose key an earlier row has.
//
// It works like a database's hash join: keys are spread over partitions on disk
// by their hash, and compared in full, one partition at a time. So the result is
// exact, and memory holds about 1/256 of the distinct keys.
package repeats

import (
	"bytes"
	"context"
	"hash/maphash"
)

// Row says where a row is.
type Row struct {
	// Index counts the data rows before it, and Number is what a spreadsheet shows.
	Index, Number, Offset int64
}

// Repeat is a row whose key came before.
type Repeat struct {
	Index, Offset int64
	// Earlier is the number of the first row with that key.
	Earlier int64
}

var seed = maphash.MakeSeed()

// Finder collects keys. Its zero value is ready, and it must be closed.
type Finder struct {
	keys partitions
	rows int64
	// While the keys ascend, as an export's do, last is the latest, and none is a repeat.
	last     []byte
	unsorted bool
}

// Add takes rows in the file's order.
func (f *Finder) Add(row Row, key []byte) error {
	f.rows = row.Index + 1
	if f.unsorted = f.unsorted || bytes.Compare(key, f.last) <= 0; !f.unsorted {
		f.last = append(f.last[:0], key...)
	}
	return f.keys.add(int(maphash.Bytes(seed, key)%partitionCount), row, key)
}

// Close forgets the keys, after which the finder can be used again.
func (f *Finder) Close() {
	f.keys.reset()
	f.last, f.unsorted = nil, false
}

// Each visits the repeats in the file's order.
func (f *Finder) Each(ctx context.Context, visit func(Repeat) error) error {
	if !f.unsorted {
		return ctx.Err()
	}
	// Repeats turn up in the order of their hashes, so they are partitioned again, by index.
	var found partitions
	defer found.reset()
	span := f.rows/partitionCount + 1
	var seen keySet
	for partition := range partitionCount {
		if err := ctx.Err(); err != nil {
			return err
		}
		seen.clear()
		err := f.keys.each(partition, func(row Row, key []byte) error {
			earlier := seen.add(key, row.Number)
			if earlier == 0 {
				return nil
			}
			row.Number = earlier
			return found.add(int(row.Index/span), row, nil)
		})
		if err != nil {
			return err
		}
	}
	return inOrder(&found, span, visit)
}

func inOrder(found *partitions, span int64, visit func(Repeat) error) error {
	var sorted []Repeat
	for partition := range partitionCount {
		sorted = sorted[:0]
		err := found.each(partition, func(row Row, _ []byte) error {
			if len(sorted) == 0 {
				sorted = append(sorted, make([]Repeat, span)...)
			}
			sorted[row.Index%span] = Repeat{Index: row.Index, Offset: row.Offset, Earlier: row.Number}
			return nil
		})
		for i := 0; i < len(sorted) && err == nil; i++ {
			if sorted[i].Earlier != 0 {
				err = visit(sorted[i])
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// keySet maps keys to row numbers, with no allocation for each key.
type keySet struct {
	// latest has, by hash, the position from 1 of the last entry with that hash.
	latest  map[uint64]int
	entries []entry
	text    []byte
}

type entry struct {
	start, end int
	// previous is the position of an entry with the same hash, or 0.
	previous int
	row      int64
}

func (s *keySet) clear() {
	if s.latest == nil {
		s.latest = map[uint64]int{}
	}
	clear(s.latest)
	s.entries, s.text = s.entries[:0], s.text[:0]
}

// add returns the row that has the key already, or 0.
func (s *keySet) add(key []byte, row int64) int64 {
	return s.addHashed(maphash.Bytes(seed, key), key, row)
}

func (s *keySet) addHashed(hash uint64, key []byte, row int64) int64 {
	latest := s.latest[hash]
	for at := latest; at != 0; at = s.entries[at-1].previous {
		if e := s.entries[at-1]; bytes.Equal(s.text[e.start:e.end], key) {
			return e.row
		}
	}
	s.entries = append(s.entries, entry{start: len(s.text), end: len(s.text) + len(key), previous: latest, row: row})
	s.text, s.latest[hash] = append(s.text, key...), len(s.entries)
	return 0
}
