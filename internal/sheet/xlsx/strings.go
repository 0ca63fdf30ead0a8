package xlsx

import (
	"context"
	"errors"
	"math"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
)

const (
	maxSharedStrings = 20_000_000
	pageSize         = 4 << 10
	// The first 32 MiB of text stay in memory, and 4 MiB of the rest.
	residentPages = 32 << 20 / pageSize
	cachedPages   = 4 << 20 / pageSize
)

// stringTable holds the shared strings end to end, in pages.
type stringTable struct {
	ends     []uint32
	size     int64
	filling  []byte
	resident []string
	spill    *grid.Scratch
	cache    []cachedPage
}

type cachedPage struct {
	number int
	text   string
}

func (b *Book) readStrings(ctx context.Context) (err error) {
	if b.stringsPart == "" {
		return nil
	}
	b.unread, err = b.archive.open(ctx, b.stringsPart, "sst")
	for err == nil && b.unread != nil && !b.LazyStrings {
		err = b.readString()
	}
	return err
}

// readString adds the next shared string, or finishes the table.
func (b *Book) readString() error {
	s := b.unread
	if s.child(1) {
		if s.name == "si" {
			s.fail(b.strings.add(richText(s)))
		}
		return nil
	}
	b.unread = nil
	s.fail(b.strings.turnPage())
	if errors.Is(s.err, errTokenTooLong) {
		s.err = textTooLarge(b.limits.MaxRecordBytes)
	}
	return asDamaged(b.stringsPart, s.finish())
}

func (b *Book) sharedString(index int) (string, error) {
	for b.unread != nil && !b.strings.isResident(index) {
		if err := b.readString(); err != nil {
			return "", err
		}
	}
	return b.strings.get(index)
}

// isResident reports whether a string can be had while the table is still being filled.
func (t *stringTable) isResident(index int) bool {
	return index >= 0 && index < len(t.ends) && int(t.ends[index]) <= len(t.resident)*pageSize
}

// richText joins the runs of a string, without its phonetic guides.
func richText(s *scanner) string {
	var text joiner
	for depth := s.depth(); s.child(depth); {
		switch s.name {
		case "t":
			s.join(&text, unescape(s.text()))
		case "r":
			for s.child(depth + 1) {
				if s.name == "t" {
					s.join(&text, unescape(s.text()))
				}
			}
		}
	}
	return text.String()
}

func (t *stringTable) add(text string) error {
	if t.size += int64(len(text)); t.size > math.MaxUint32 || len(t.ends) == maxSharedStrings {
		return tooMuchText()
	}
	t.ends = append(t.ends, uint32(t.size))
	for text != "" {
		n := min(len(text), pageSize-len(t.filling))
		if t.filling, text = append(t.filling, text[:n]...), text[n:]; len(t.filling) == pageSize {
			if err := t.turnPage(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *stringTable) turnPage() (err error) {
	page := t.filling
	t.filling = t.filling[:0]
	if len(t.resident) < residentPages {
		t.resident = append(t.resident, string(page))
		return nil
	}
	if t.spill == nil {
		if t.spill, err = grid.NewScratch(); err != nil {
			return err
		}
		t.cache = make([]cachedPage, cachedPages)
	}
	_, err = t.spill.Write(page)
	return err
}

func (t *stringTable) get(index int) (string, error) {
	if index < 0 || index >= len(t.ends) {
		return "", errors.New("a cell names a shared string that does not exist")
	}
	var start int64
	if index > 0 {
		start = int64(t.ends[index-1])
	}
	end := int64(t.ends[index])
	var joined []byte
	for start < end {
		page, err := t.page(int(start / pageSize))
		if err != nil {
			return "", err
		}
		page = page[start%pageSize:]
		page = page[:min(int64(len(page)), end-start)]
		if start += int64(len(page)); start == end && joined == nil {
			return page, nil
		}
		joined = append(joined, page...)
	}
	return string(joined), nil
}

func (t *stringTable) page(number int) (string, error) {
	if number < residentPages {
		return t.resident[number], nil
	}
	slot := &t.cache[number%cachedPages]
	if slot.number != number {
		page := t.filling[:min(pageSize, t.size-int64(number)*pageSize)]
		if _, err := t.spill.ReadAt(page, int64(number-residentPages)*pageSize); err != nil {
			return "", err
		}
		*slot = cachedPage{number, string(page)}
	}
	return slot.text, nil
}

func (t *stringTable) close() error {
	if t.spill == nil {
		return nil
	}
	return t.spill.Close()
}
