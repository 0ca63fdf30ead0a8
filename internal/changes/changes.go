// Package changes is the stored form of what an import changed. An owner keeps one
// compressed block for each transaction, and at the task's end joins them into a
// file, which the center reads.
package changes

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// Null stands for a value that is NULL, or that a row did not have.
const Null = "\x00"

// Entry is the change of one row.
type Entry struct {
	// Row is the number in the file, or 0.
	Row int64
	// Action is empty for a change that is undone but not listed.
	Action string
	// Note is the JSON of a kept row's reason or, in an unlisted change, the recorder's own.
	Note   string
	Fields []Field
}

// Field is a column of an entry.
type Field struct {
	// Name is what users know it by, and is empty if they do not see it. Stored is
	// the table's column, and is empty if the field is only for show.
	Name, Stored   string
	Before, After  string
	Key, Sensitive bool
}

// Changed reports whether users see the field among the entry's changes.
func (f *Field) Changed() bool { return f.Name != "" && !f.Key && f.Before != f.After }

const (
	keyFlag = 1 << iota
	sensitiveFlag
)

func appendText(buf []byte, text string) []byte {
	return append(binary.AppendUvarint(buf, uint64(len(text))), text...)
}

// likePrevious stands for the number of fields, which is stored plus one, in an entry that has only its values.
const likePrevious = 0

// Append encodes an entry. Entries that follow each other make a block.
func Append(buf []byte, e *Entry) []byte {
	buf = binary.AppendUvarint(binary.AppendUvarint(buf, uint64(e.Row)), uint64(len(e.Fields))+1)
	buf = appendText(appendText(buf, e.Action), e.Note)
	for i := range e.Fields {
		f, flags := &e.Fields[i], byte(0)
		if f.Key {
			flags |= keyFlag
		}
		if f.Sensitive {
			flags |= sensitiveFlag
		}
		buf = appendText(appendText(appendText(appendText(append(buf, flags), f.Name), f.Stored), f.Before), f.After)
	}
	return buf
}

// AppendAfter is Append for a block whose last entry is previous, unless that is nil.
// Where the two differ only in their rows and values, it leaves the names out.
func AppendAfter(buf []byte, e, previous *Entry) []byte {
	if previous == nil || !e.isLike(previous) {
		return Append(buf, e)
	}
	buf = append(binary.AppendUvarint(buf, uint64(e.Row)), likePrevious)
	for i := range e.Fields {
		buf = appendText(appendText(buf, e.Fields[i].Before), e.Fields[i].After)
	}
	return buf
}

func (e *Entry) isLike(other *Entry) bool {
	like := e.Action == other.Action && e.Note == other.Note && len(e.Fields) == len(other.Fields)
	for i := 0; like && i < len(e.Fields); i++ {
		a, b := &e.Fields[i], &other.Fields[i]
		like = a.Name == b.Name && a.Stored == b.Stored && a.Key == b.Key && a.Sensitive == b.Sensitive
	}
	return like
}

var errDamaged = errors.New("the record of changes is damaged")

type decoder struct {
	rest    string
	damaged bool
}

func (d *decoder) number() (n uint64) {
	for shift := 0; d.rest != "" && shift < 64; shift += 7 {
		b := d.rest[0]
		d.rest, n = d.rest[1:], n|uint64(b&0x7f)<<shift
		if b < 0x80 {
			return n
		}
	}
	d.damaged = true
	return 0
}

func (d *decoder) text() (text string) {
	length := d.number()
	if length > uint64(len(d.rest)) {
		d.damaged = true
		return ""
	}
	text, d.rest = d.rest[:length], d.rest[length:]
	return text
}

// entry replaces the previous entry by the next.
func (d *decoder) entry(e *Entry) {
	e.Row = int64(d.number())
	fields := d.number()
	if fields == likePrevious {
		for i := range e.Fields {
			e.Fields[i].Before, e.Fields[i].After = d.text(), d.text()
		}
		return
	}
	e.Action, e.Note, e.Fields = d.text(), d.text(), e.Fields[:0]
	for ; fields > 1 && !d.damaged; fields-- {
		flags := d.number()
		e.Fields = append(e.Fields, Field{
			Name: d.text(), Stored: d.text(), Before: d.text(), After: d.text(), Key: flags&keyFlag != 0, Sensitive: flags&sensitiveFlag != 0,
		})
	}
}

// Each visits a block's entries. The entry and its Fields are reused, and must not be changed.
func Each(block []byte, visit func(*Entry) error) error {
	var e Entry
	for d := (decoder{rest: string(block)}); d.rest != ""; {
		d.entry(&e)
		if d.damaged {
			return errDamaged
		}
		if err := visit(&e); err != nil {
			return err
		}
	}
	return nil
}

// The options are constants, so neither constructor fails.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(2), zstd.WithWindowSize(1<<18))
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil)
		return decoder
	})
)

// Compress packs a block for storage.
func Compress(block []byte) []byte { return compressor().EncodeAll(block, nil) }

// Decompress undoes Compress.
func Decompress(packed []byte) ([]byte, error) { return decompressor().DecodeAll(packed, nil) }

// WriteBlock adds a compressed block to a file.
func WriteBlock(file io.Writer, packed []byte) error {
	_, err := file.Write(append(binary.AppendUvarint(nil, uint64(len(packed))), packed...))
	return err
}

// ReadFile visits the listed entries of a file.
func ReadFile(file io.Reader, visit func(*Entry) error) error {
	for in := bufio.NewReader(file); ; {
		length, err := binary.ReadUvarint(in)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		packed, err := io.ReadAll(io.LimitReader(in, int64(length)))
		if err != nil {
			return err
		}
		block, err := Decompress(packed)
		if err != nil || uint64(len(packed)) != length {
			return errors.Join(errDamaged, err)
		}
		err = Each(block, func(e *Entry) error {
			if e.Action == "" {
				return nil
			}
			return visit(e)
		})
		if err != nil {
			return err
		}
	}
}
