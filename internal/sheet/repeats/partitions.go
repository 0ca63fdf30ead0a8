package repeats

import (
	"encoding/binary"
	"fmt"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
)

const (
	partitionCount = 256
	chunkSize      = 16 << 10
)

// partitions holds lists of records, each as a few kilobytes in memory and the
// rest as chunks of one temporary file. A small input never makes that file.
type partitions struct {
	tails  [partitionCount][]byte
	chunks [partitionCount][]chunk
	file   *grid.Scratch
	size   int64
	buf    []byte
}

type chunk struct {
	offset int64
	size   int
}

// add appends a record of three numbers and a key.
func (p *partitions) add(partition int, r Row, key []byte) error {
	tail := binary.AppendUvarint(p.tails[partition], uint64(r.Index))
	tail = binary.AppendUvarint(tail, uint64(r.Number))
	tail = binary.AppendUvarint(tail, uint64(r.Offset))
	tail = append(binary.AppendUvarint(tail, uint64(len(key))), key...)
	if p.tails[partition] = tail; len(tail) < chunkSize {
		return nil
	}
	if p.file == nil {
		var err error
		if p.file, err = grid.NewScratch(); err != nil {
			return err
		}
	}
	if _, err := p.file.Write(tail); err != nil {
		return fmt.Errorf("store the file's keys: %w", err)
	}
	p.chunks[partition] = append(p.chunks[partition], chunk{p.size, len(tail)})
	p.size += int64(len(tail))
	if p.tails[partition] = tail[:0]; cap(tail) > 2*chunkSize {
		p.tails[partition] = nil
	}
	return nil
}

// each visits a partition's records in the order in which they were added. A
// key is valid only during its call.
func (p *partitions) each(partition int, visit func(Row, []byte) error) error {
	for _, c := range p.chunks[partition] {
		if cap(p.buf) < c.size {
			p.buf = make([]byte, 2*c.size)
		}
		if _, err := p.file.ReadAt(p.buf[:c.size], c.offset); err != nil {
			return fmt.Errorf("read the file's keys: %w", err)
		}
		if err := eachRecord(p.buf[:c.size], visit); err != nil {
			return err
		}
	}
	return eachRecord(p.tails[partition], visit)
}

func eachRecord(data []byte, visit func(Row, []byte) error) error {
	for len(data) > 0 {
		var fields [4]int64
		for i := range fields {
			n, size := binary.Uvarint(data)
			fields[i], data = int64(n), data[size:]
		}
		if err := visit(Row{Index: fields[0], Number: fields[1], Offset: fields[2]}, data[:fields[3]]); err != nil {
			return err
		}
		data = data[fields[3]:]
	}
	return nil
}

// reset forgets all records.
func (p *partitions) reset() {
	if p.file != nil {
		_ = p.file.Close() // Its content is of no further use.
	}
	*p = partitions{}
}
