package xlsx

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
)

func write(t *testing.T, table Table, maxRows int64, rows ...[]grid.Cell) ([]byte, Summary) {
	var file bytes.Buffer
	w := NewWriter(&file, table)
	w.maxRows = maxRows
	for _, row := range rows {
		if err := w.Write(row); err != nil {
			t.Fatal(err)
		}
	}
	summary, err := w.Close()
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes(), summary
}

func TestASheetRollsOverBeforeItIsTooLarge(t *testing.T) {
	var file bytes.Buffer
	w := NewWriter(&file, Table{Header: []string{"n"}})
	w.maxBytes = 100_000
	text := strings.Repeat("x", 30_000)
	for i := range 7 {
		if err := w.Write([]grid.Cell{{Text: strconv.Itoa(i) + text}}); err != nil {
			t.Fatal(err)
		}
	}
	if summary, err := w.Close(); err != nil || summary.Sheets != 3 {
		t.Fatalf("got %+v, %v", summary, err)
	}
	wantSheet(t, file.Bytes(), 0, "1:n", "2:0"+text, "3:1"+text, "4:2"+text)
	wantSheet(t, file.Bytes(), 1, "1:n", "2:3"+text, "3:4"+text, "4:5"+text)
	wantSheet(t, file.Bytes(), 2, "1:n", "2:6"+text)
}

func TestAFullSheetRollsOver(t *testing.T) {
	var rows [][]grid.Cell
	for i := range 4 {
		rows = append(rows, []grid.Cell{{Text: strconv.Itoa(i), Kind: grid.Number}})
	}
	file, summary := write(t, Table{Name: "'A/B & a name too long for a sheet", Header: []string{"n"}}, 3, rows...)
	wantSheet(t, file, 0, "1:n", "2:0", "3:1")
	wantSheet(t, file, 1, "1:n", "2:2", "3:3")
	book, err := excelize.OpenReader(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	if names := book.GetSheetList(); summary.Sheets != 2 || !slices.Equal(names, []string{"A B & a name too long for a sh", "A B & a name too long for (2)"}) {
		t.Errorf("%d sheets, named %q", summary.Sheets, names)
	}
}

// FuzzText checks that any text comes back from a workbook.
func FuzzText(f *testing.F) {
	for _, seed := range []string{" a\r\n\x00\x0B<&>]]>\"", "_x000D_", "_x0041\x01", "_x005F_x0041_", "\uFFFF😀"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = cutText(strings.ToValidUTF8(text, ""), MaxText)
		file, _ := write(t, Table{}, MaxRows, []grid.Cell{{Text: text}})
		wantSheet(t, file, 0, "1:"+text)
	})
}
