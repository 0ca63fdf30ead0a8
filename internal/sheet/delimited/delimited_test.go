package delimited

import (
	"encoding/csv"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
)

func readAll(text string) (rows [][]string, err error) {
	reader := NewReader(strings.NewReader(text), Config{Delimiter: ',', Row: 1, Line: 1, MaxRecordBytes: 1 << 24, MaxColumns: 1 << 24})
	for {
		row, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err != nil {
			return nil, err
		}
		var cells []string
		for _, cell := range row.Cells {
			cells = append(cells, cell.Text)
		}
		rows = append(rows, cells)
	}
}

// FuzzReader checks that the result does not depend on where a chunk ends, and
// that it is encoding/csv's for the files that both take.
func FuzzReader(f *testing.F) {
	for _, seed := range []string{"a,b\r\n\"c\"\"\r\n\" ,\r\r\n", "a,\"b\nc\",d\n\n,\n", `2" x,"a" b,"c"d"`, `"OOO "Luz"","Luz" y "Sol",""a" b"`, "ñ,\"open", "\xF1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rows, err := readAll(text)
		const firstChunk = 4 << 10
		for cut := range min(len(text), 24) {
			shifted, shiftedErr := readAll(strings.Repeat("x", firstChunk-cut-1) + "\n" + text)
			if (err == nil) != (shiftedErr == nil) || err == nil && !slices.EqualFunc(shifted[1:], rows, slices.Equal) {
				t.Fatalf("cut at %d, %q (%v) became %q (%v)", cut, rows, err, shifted, shiftedErr)
			}
		}
		standard := csv.NewReader(strings.NewReader(text))
		standard.FieldsPerRecord = -1
		want, standardErr := standard.ReadAll()
		if standardErr != nil || !utf8.ValidString(text) || strings.Contains(text, "\r") {
			return
		}
		empty := func(row []string) bool { return len(row) == 1 && row[0] == "" }
		if err != nil || !slices.EqualFunc(slices.DeleteFunc(rows, empty), slices.DeleteFunc(want, empty), slices.Equal) {
			t.Fatalf("got %q (%v), want %q", rows, err, want)
		}
	})
}

// FuzzGuard checks that a written text is inert, and comes back.
func FuzzGuard(f *testing.F) {
	for _, seed := range []string{"=1+1", "'=1", "' '-", "\t@x", "＝1", `="007"`, "'a", "a;=1", "#N/A", "'7,70123E+12", "'"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		rows, err := readAll(string(AppendHeader(nil, []string{text, "next"}, ',')))
		if err != nil || len(rows) != 1 || !reflect.DeepEqual(rows[0][1:], []string{"next"}) {
			t.Fatalf("got %q, %v", rows, err)
		}
		cell := grid.Trim(rows[0][0])
		if strings.IndexAny(cell, "=+-@") == 0 || grid.Trim(Unguard(cell)) != grid.Trim(text) {
			t.Fatalf("wrote %q, and read %q", cell, Unguard(cell))
		}
	})
}
