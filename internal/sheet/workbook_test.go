package sheet

import (
	"bytes"
	"maps"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/sheet/xlsxtest"
)

var (
	row    = xlsxtest.Row
	number = xlsxtest.Number
)

func oneSheet(rows ...string) xlsxtest.Book {
	return xlsxtest.Book{
		Sheets:  []xlsxtest.Sheet{{Name: "Hoja1", Rows: strings.Join(rows, "")}},
		Formats: list("0.00", "#14", "00000", "yyyy-mm-dd hh:mm", "#46", `"R-"0000`, `00\.00\.00`, "000-000", `0" kg"`, `000\ 000`),
	}
}

// The styles of oneSheet.
const (
	general = iota
	twoDecimals
	shortDate
	fiveDigits
	dateAndTime
	duration
	prefixed
	dotted
	dashed
	kilograms
	spaced
)

func cells(name, columnType string, cells ...string) fileCase {
	rows := list(row("v"))
	for _, cell := range cells {
		rows = append(rows, row(cell))
	}
	return fileCase{name: name, columns: "v:" + columnType, options: colombia, file: string(oneSheet(rows...).Bytes())}
}

func TestWorkbookValues(t *testing.T) {
	mac := oneSheet(row("v"), row(number("43830", shortDate)), row(number("0", shortDate)))
	mac.Properties = `date1904="true"`
	uncalculated := oneSheet(row("v"), row(`<c><f>3*4</f><v>0</v></c>`), row(`<c><f>3*4</f><v>12</v></c>`), row(number("0", general))).Parts()
	uncalculated["xl/workbook.xml"] = strings.Replace(uncalculated["xl/workbook.xml"], "</sheets>", `</sheets><calcPr fullCalcOnLoad="1"/>`, 1)
	runCases(t, []fileCase{
		{name: "formulas left to the reader", columns: "v:integer", file: string(xlsxtest.Zip(uncalculated)), rows: list("2!formula_without_result", "12", "0")},
		cells("noise of arithmetic", TypeDecimal, `<c><f>1.1+2.2</f><v>3.3000000000000003</v></c>`, `<c><f>1/3</f><v>0.33333333333333331</v></c>`, `<c><f>3-3</f><v>0</v></c>`).
			gives("3.3", "0.3333333333333333", "0"),
		cells("codes under a mask", TypeText, number("725", prefixed), number("10203", dotted), number("1234567", dashed), number("1.5", dashed)).
			gives("R-0725", "01.02.03", "1234-567", "000001.5"),
		cells("amounts with a unit", TypeDecimal, number("5", kilograms), number("123456", spaced)).gives("5", "123456"),
		cells("stored values", TypeDecimal, number("8.1999999999999993", general), number("3.14159", twoDecimals), number("1.500", general), number("1.7876956E7", general)).
			gives("8.2", "3.14159", "1.5", "17876956"),
		cells("text among numbers", TypeDecimal, number("8.25", general), "1.500", number("45416", shortDate), number("1", duration), `<c t="b"><v>1</v></c>`).
			gives("8.25", "1500", "4!invalid_number", "5!invalid_number", "6!invalid_number").warns("decimal_assumed 1500"),
		cells("formulas", TypeInteger, `<c><f>3*4</f><v>12</v></c>`, `<c t="e"><f>NA()</f><v>#N/A</v></c>`, `<c><f>3*4</f></c>`, `<c><f>3*4</f><v/></c>`, `<c t="str"><f>""</f><v></v></c>`).
			gives("12", "3!cell_error", "4!formula_without_result", "5!formula_without_result"),
		cells("numbers as text", TypeText, number("1952.0", general), number("7.401002802181E12", general), number("725", fiveDigits), number("1.1", twoDecimals), number("9000000000000017", general), number("45416", shortDate)).
			gives("1952", "7401002802181", "00725", "1.10", "9000000000000017", "2024-05-04"),
		cells("apostrophes are not guards", TypeText, "'=1").gives("'=1").warns("apostrophes '=1"),
		cells("booleans", TypeBoolean, `<c t="b"><v>0</v></c>`, number("1", twoDecimals), number("2", general)).gives("false", "true", "4!invalid_boolean"),
		cells("dates", TypeDate, number("43830", shortDate), number("59", shortDate), number("60", shortDate), number("61", shortDate), number("43830", general), number("0", shortDate), "04/05/2024", `<c t="d"><v>2024-05-04T00:00:00.000Z</v></c>`).
			gives("2019-12-31", "1900-02-28", "4!invalid_date", "1900-03-01", "6!invalid_date", "", "2024-05-04", "2024-05-04").warns("date_order_assumed 4 May"),
		cells("timestamps", TypeTimestamp, number("42488.479166666664", dateAndTime), number("42488.9999999999", dateAndTime)).in("Europe/Moscow").
			gives("2016-04-28T11:30:00+03:00", "2016-04-29T00:00:00+03:00"),
		{name: "1904", columns: "v:date", file: string(mac.Bytes()), rows: list("2024-01-01", "1904-01-01")},
	})
}

func TestWorkbookStructure(t *testing.T) {
	book := string(xlsxtest.Book{Sheets: []xlsxtest.Sheet{
		{Name: "Listas", State: "hidden", Rows: row("a") + row("hidden")},
		{Name: "Datos", Rows: row("a") + row("shown")},
		{Name: "Año", Rows: row("z")},
		{Name: "Vacía"},
	}}.Bytes())
	merged := oneSheet(row("a", "b"), row("1", "2"), strings.Replace(row("", "3"), "<row", `<row hidden="1"`, 1))
	merged.Sheets[0].After = `<mergeCells><mergeCell ref="A2:A3"/></mergeCells>`
	sparse := oneSheet(`<row r="3"><c r="B3" t="str"><v>a</v></c><c r="D3" t="str"><v>b</v></c></row><row r="4"><c r="B4" s="2"/></row>`,
		`<row r="9"><c r="D9" t="str"><v>x</v></c></row><row r="10"><c r="B10"><v>1</v></c><c r="AA10"><v>2</v></c><c r="XFD10" s="1"/></row>`)
	runCases(t, []fileCase{
		{name: "first visible sheet", columns: "a", file: book, rows: list("shown"), note: `Sheet "Datos" was read`},
		{name: "chosen sheet", columns: "a", options: `"sheet":"listas"`, file: book, rows: list("hidden")},
		{name: "wrong sheet", columns: "a", options: `"sheet":"ano"`, file: book, failure: list("missing_column", "`sheet` option", "Datos")},
		{name: "empty sheet", columns: "a", options: `"sheet":"Vacía"`, file: book, failure: list("empty_file", "Datos")},
		{name: "no such sheet", columns: "a", options: `"sheet":"x"`, file: book, failure: list("sheet_not_found", "Listas", "Datos")},
		{name: "gaps", columns: "a b:integer", file: string(sparse.Bytes()), rows: list("9!invalid_number", "1|"), note: `not imported: "AA"`},
		{name: "merged", columns: "a b", file: string(merged.Bytes()), rows: list("1|2", "|3"), warnings: list("hidden_rows 1, such as row 3", "merged_cells row 3")},
		{name: "no header", columns: "a b", options: `"header_row":0`, file: string(oneSheet(row("1"), row("2"), row("3", "4")).Bytes()), rows: list("1|", "2|", "3|4")},
	})
}

func TestDamagedWorkbooks(t *testing.T) {
	const sheet = "xl/worksheets/sheet1.xml"
	book := oneSheet(row("a"), row("first"), row(`<c t="s"><v>0</v></c>`), row(number("1", shortDate)))
	book.Strings = "<si><t>shared</t></si>"
	sound := book.Parts()
	request := Request{Columns: columnsOf("a")}
	equal(t, mustScan(t, book.Bytes(), request).lines(t), "first", "shared", "1900-01-01")

	refused := func(name string, file []byte) {
		t.Helper()
		_, err := scanFile(t, file, request)
		if failure := asFailure(err); failure == nil || failure.Code != "damaged_workbook" {
			t.Errorf("%s: got %v", name, err)
		}
	}
	for name, content := range sound {
		for size := 0; size < len(content); size += 1 + len(content)/40 {
			parts := maps.Clone(sound)
			parts[name] = content[:size]
			refused(name+" cut short", xlsxtest.Zip(parts))
		}
		if parts := maps.Clone(sound); name != "_rels/.rels" {
			delete(parts, name)
			refused(name+" missing", xlsxtest.Zip(parts))
		}
	}
	for _, change := range [][2]string{
		{"<v>0</v>", "<v>1</v>"}, {"<v>1</v>", "<v>x</v>"}, {`s="2"`, `s="77"`}, {"</row>", "</raw>"}, {"</row><row>", `</row><row r="1">`},
		{"first", "a&b"}, {"first", "\xF1"}, {"<worksheet>", "<!DOCTYPE x><worksheet>"}, {`<c t="s">`, `<c r="A9" t="s">`},
		{"</row><row>", "</row></sheetData></worksheet><row>"},
	} {
		parts := maps.Clone(sound)
		parts[sheet] = strings.Replace(parts[sheet], change[0], change[1], 1)
		refused(change[1], xlsxtest.Zip(parts))
	}
	file := book.Bytes()
	refused("archive cut short", file[:len(file)/2])
	refused("wrong checksum", bytes.Replace(file, []byte("first"), []byte("fırs"), 1))
}

func TestOtherFormats(t *testing.T) {
	const compound = "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"
	wide := func(s string) string { return strings.Join(strings.Split(s, ""), "\x00") + "\x00" }
	zipOf := func(name string) string { return string(xlsxtest.Zip(map[string]string{name: "x"})) }
	runCases(t, []fileCase{
		{name: "xls", file: compound + wide("Workbook"), failure: list("unsupported_format", ".xls)", "save it as")},
		{name: "encrypted", file: compound + wide("EncryptedPackage"), failure: list("encrypted_file", "password")},
		{name: "odt", file: zipOf("mimetype"), failure: list("unsupported_format", ".odt")},
		{name: "xlsb", file: zipOf("xl/workbook.bin"), failure: list("unsupported_format", ".xlsb")},
		{name: "zip", file: zipOf("lines.csv"), failure: list("unsupported_format", ".zip", "Unpack")},
		{name: "gzip", file: "\x1F\x8B\x08", failure: list("unsupported_format", ".gz", "Unpack")},
		{name: "7-Zip", file: "7z\xBC\xAF\x27\x1C", failure: list("unsupported_format", ".7z", "Unpack")},
		{name: "HTML from its meta tag", file: "\uFEFF" + strings.Repeat(" \n", 200) + `<meta charset="utf-8"><table>`, failure: list("unsupported_format", "HTML")},
		{name: "HTML from its style", file: "<style>td{}</style>", failure: list("unsupported_format", "HTML")},
		{name: "HTML in UTF-16", file: "\xFF\xFE" + wide("<html><body>"), failure: list("unsupported_format", "HTML")},
		{name: "MHTML", file: "MIME-Version: 1.0\r\nX-Document-Type: Workbook", failure: list("unsupported_format", "MHTML")},
		{name: "titles in angle brackets", columns: "title date", file: "<TITLE>,<DATE>\nx,y", rows: list("x|y")},
		{name: "HTML", file: "\r\n<HTML><table>", failure: list("unsupported_format", "HTML")},
		{name: "PDF", file: "%PDF-1.7", failure: list("unsupported_format", "PDF")},
		{name: "text said to be XLSX", options: `"format":"xlsx"`, file: "a\n1", failure: list("damaged_workbook")},
	})
	_, err := Probe(t.Context(), sourceOf("a.XLSX", []byte("\x00\x01\xFF")), Request{Columns: columnsOf("a")}, 1)
	wantFailure(t, err, "damaged_workbook")
}
