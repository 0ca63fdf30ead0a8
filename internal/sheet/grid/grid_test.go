package grid

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
)

// FuzzPacked checks that cells come back as they were packed, and that a row
// cut short is never the end of the stream.
func FuzzPacked(f *testing.F) {
	f.Add("a,,\x00,"+strings.Repeat("b", 9000), uint32(300))
	f.Fuzz(func(t *testing.T, texts string, number uint32) {
		var cells []Cell
		for text := range strings.SplitSeq(texts, ",") {
			cells = append(cells, Cell{Text: text, Kind: Kind(len(text) % 6)})
		}
		one := AppendRow(nil, int64(number), cells)
		reader := NewPackedReader(bytes.NewReader(slices.Concat(one, one[:1+int(number)%(len(one)-1)])), 7)
		row, err := reader.Next()
		if err != nil || row.Number != int64(number) || row.End != int64(7+len(one)) || !slices.Equal(row.Cells, cells) {
			t.Fatalf("got %+v, %v", row, err)
		}
		if _, err := reader.Next(); err == nil || errors.Is(err, io.EOF) {
			t.Fatalf("a row cut short gave %v", err)
		}
		for junk := NewPackedReader(strings.NewReader(texts), 0); err == nil; {
			_, err = junk.Next()
		}
	})
}

func TestCleanSkipsOnlyWhatIsAlreadyClean(t *testing.T) {
	for r := range rune(0x3000) {
		text := "и" + string(r) + "a"
		if want := norm.NFC.String(noBreakSpaces.Replace(text)); Clean(text) != want {
			t.Errorf("%U gave %q, want %q", r, Clean(text), want)
		}
	}
}
