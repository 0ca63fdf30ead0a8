package xlsx

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/xlsxtest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

var testLimits = tasks.FileLimits{MaxRecordBytes: 1 << 20, MaxColumns: 1000, MaxUnpackedBytes: 4 << 20}

// readSheet shows each row as "number:a|b".
func readSheet(t *testing.T, file []byte, index int) (lines []string, err error) {
	book, err := Open(t.Context(), bytes.NewReader(file), int64(len(file)), testLimits)
	if err != nil {
		return nil, err
	}
	defer book.Close()
	rows, err := book.Rows(t.Context(), book.Sheets[index])
	for err == nil {
		var row grid.Row
		if row, err = rows.Next(); err == nil {
			var texts []string
			for _, cell := range row.Cells {
				texts = append(texts, cell.Text)
			}
			lines = append(lines, fmt.Sprint(row.Number, ":", strings.Join(texts, "|")))
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return lines, err
}

func wantSheet(t *testing.T, file []byte, index int, want ...string) {
	t.Helper()
	if got, err := readSheet(t, file, index); err != nil || !slices.Equal(got, want) {
		t.Errorf("\n got %q, %v\nwant %q", got, err, want)
	}
}

const (
	variedStrings = `<si><t>plain &amp; &#x41;&#66;</t></si><si/>
<si><r><rPr><b/></rPr><t>ri</t></r> <r><t xml:space="preserve">ch </t></r><rPh><t>guide</t></rPh></si>
<si><t>a_x000D_` + "\r\n" + `b _x005F_x0041_ _xD83D__xDE00_</t></si>`
	variedRows = `<!-- <row> --><x:row r = '2' spans="1:3">
  <x:c t="s"><x:v>0</x:v></x:c> <c t="s"><v>1</v></c><c t="s"><v> 2 </v></c><c r="e2" t="s"><v>3</v></c>
</x:row ><row/><row><c r="B4" t="inlineStr"><is><t>x<![CDATA[<&>]]>y</t></is></c><c r="A4" s="1"><f>1</f><v>0.5</v><extLst><v>9</v></extLst></c></row>`
)

func variedBook(rows, shared, format string) xlsxtest.Book {
	return xlsxtest.Book{Sheets: []xlsxtest.Sheet{{Name: "S", Rows: rows}}, Strings: shared, Formats: []string{format}}
}

func TestWaysToSpellASheet(t *testing.T) {
	want := []string{"2:plain & AB||rich ||a\r\nb _x0041_ 😀", "3:", "4:12:00:00|x<&>y"}
	book := variedBook(variedRows, variedStrings, "[>=1]h:mm")
	wantSheet(t, book.Bytes(), 0, want...)

	parts := map[string]string{}
	for name, content := range book.Parts() {
		parts[strings.ToUpper(strings.ReplaceAll(name, "/", `\`))], _ = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(content)
	}
	wantSheet(t, xlsxtest.Zip(parts), 0, want...)
}

func TestNumberFormats(t *testing.T) {
	for code, want := range map[string]string{
		"General": "45416.5", "@": "45416.5", "0%": "45416.5", "0.00E+00": "45416.5", "# ?/?": "45416.5", "0": "45416.5",
		`[$EUR]\ #,##0.00`: "45416.50", `[Red]0.0" days"`: "45416.5", `0.0\ \m\s`: "45416.5", "0.00 USD": "45416.50", `_-* #,##0_-;\-* #,##0_-`: "45416.5",
		"000-0000": "0045416.5", `General" hours"`: "45416.5",
		"dd/mm/yyyy": "2024-05-04 12:00:00", `[$-419]d\ mmmm\ yyyy\ "г.";@`: "2024-05-04 12:00:00", "MMM": "2024-05-04 12:00:00",
		"yyyy-mm-dd hh:mm:ss.000": "2024-05-04 12:00:00", "h:mm AM/PM": "2024-05-04 12:00:00", "[h]:mm": "1089996:00:00",
	} {
		if cell, err := numberCell("45416.5", parseFormat(code), false); err != nil || cell.Text != want {
			t.Errorf("%s gave %q, %v; want %q", code, cell.Text, err, want)
		}
	}
}

func TestSharedStringsSpillToDisk(t *testing.T) {
	var table stringTable
	defer table.close()
	text := func(i int) string { return fmt.Sprint(i, strings.Repeat("x", i%7*1500), i) }
	const count = 9000
	for i := range count {
		if err := table.add(text(i)); err != nil {
			t.Fatal(err)
		}
	}
	if err := table.turnPage(); err != nil || table.spill == nil {
		t.Fatalf("nothing was spilled: %v", err)
	}
	for step := range count {
		i := step * 7919 % count
		if got, err := table.get(i); err != nil || got != text(i) {
			t.Fatalf("string %d is %.20q, %v", i, got, err)
		}
	}
}

// FuzzSheet checks that any XML is read or refused as the user's file.
func FuzzSheet(f *testing.F) {
	f.Add(variedRows, variedStrings, `[h]:mm;"x"0.0`)
	f.Add(xlsxtest.Row(xlsxtest.Number("60.5", 1), `<c t="b"><v>1</v></c>`, `<c t="d"><v>2024-01-01T00:00:00</v></c>`, `<c><v>1E400</v></c>`), "", "yy")
	f.Fuzz(func(t *testing.T, rows, shared, format string) {
		lines, err := readSheet(t, variedBook(rows, shared, format).Bytes(), 0)
		var failure *tasks.Failure
		if text := strings.Join(lines, ""); err != nil && !errors.As(err, &failure) || strings.ToValidUTF8(text, "") != text {
			t.Fatalf("got %q, %v", lines, err)
		}
	})
}

// FuzzODS checks the same of an OpenDocument spreadsheet, and that it stays within the limits.
func FuzzODS(f *testing.F) {
	f.Add(odsTestStyles, odsTestRows)
	f.Add("", `<table-row number-rows-repeated="999"><table-cell number-columns-repeated="9" value-type="time" time-value="PT1H"><p><s c="99"/></p></table-cell></table-row>`)
	f.Fuzz(func(t *testing.T, styles, rows string) {
		lines, err := readSheet(t, xlsxtest.ODS(styles, `<table>`+rows+`</table>`), 0)
		var failure *tasks.Failure
		text := strings.Join(lines, "")
		if err != nil && !errors.As(err, &failure) || strings.ToValidUTF8(text, "") != text || int64(len(text)) > 4*testLimits.MaxUnpackedBytes {
			t.Fatalf("got %.200q, %v", text, err)
		}
	})
}

// FuzzXML checks the scanner against encoding/xml, wherever a chunk ends.
func FuzzXML(f *testing.F) {
	f.Add(variedRows, uint8(3))
	f.Add(variedStrings+`<?pi x?><a b='>"'/>`, uint8(60))
	f.Fuzz(func(t *testing.T, inner string, cut uint8) {
		document := "<r>" + inner + "</r>"
		var want []byte
		decoder, depth := xml.NewDecoder(strings.NewReader(document)), 0
		for more := true; more; more = depth > 0 {
			token, err := decoder.Token()
			switch token := token.(type) {
			case xml.StartElement:
				depth++
			case xml.EndElement:
				depth--
			case xml.CharData:
				want = append(want, token...)
			}
			// encoding/xml takes directives, and turns surrogates into U+FFFD.
			if _, directive := token.(xml.Directive); err != nil || directive || depth >= maxDepth || bytes.ContainsRune(want, 0xFFFD) {
				return
			}
		}
		s := newScanner(strings.NewReader(strings.Repeat(" ", 4<<10-int(cut))+document), 1<<24)
		s.root("r")
		if got := s.text(); s.err != nil || got != string(want) {
			t.Fatalf("got %q, %v; want %q", got, s.err, want)
		}
	})
}
