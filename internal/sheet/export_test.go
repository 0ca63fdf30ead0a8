package sheet

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/xuri/excelize/v2"

	"github.com/taskcenter-go/taskcenter/tasks"
)

type item struct {
	Name   string           `col:"name"`
	Amount *decimal.Decimal `col:"amount"`
	Count  int64            `col:"count"`
	Day    time.Time        `col:"day,date"`
	At     *time.Time       `col:"at"`
	Active *bool            `col:"active"`
}

func amount(s string) *decimal.Decimal { return new(decimal.RequireFromString(s)) }

var items = []item{
	{"Щётка", amount("4.5"), 1, time.Date(2024, 5, 4, 0, 0, 0, 0, time.UTC), new(time.Date(2024, 5, 4, 20, 30, 0, 0, time.UTC)), new(true)},
	{Name: "=1+1", Amount: amount("-35.50"), Count: 123456789012345, Active: new(false)},
	{Name: "a;b,\"c\"\nd", Amount: amount("0.005"), Count: 9000000000000017},
	{Name: "00725"},
}

func openWithExcelize(t *testing.T, data []byte) *excelize.File {
	t.Helper()
	book, err := excelize.OpenReader(bytes.NewReader(data))
	must(t, err)
	t.Cleanup(func() { must(t, book.Close()) })
	return book
}

func TestExportCSV(t *testing.T) {
	for options, want := range map[string]string{
		"": "name,amount,count,day,at,active\r\nЩётка,4.5,1,2024-05-04,2024-05-04T15:30:00-05:00,true\r\n" +
			"'=1+1,-35.50,123456789012345,,,false\r\n\"a;b,\"\"c\"\"\nd\",0.005,9000000000000017,,,\r\n00725,,0,,,\r\n",
		russia:                         "\uFEFFname;amount;count;day;at;active\r\nЩётка;4,5;1;2024-05-04;2024-05-04 15:30:00;ИСТИНА\r\n'=1+1;-35,50;",
		colombia:                       "\uFEFFname;amount;count;day;at;active\r\nЩётка;4,5;1;2024-05-04;2024-05-04 15:30:00;VERDADERO\r\n",
		`"locale":"en-US"`:             "\uFEFFname,amount,count,day,at,active\r\nЩётка,4.5,1,",
		`"decimal":",","header_row":0`: "Щётка;4,5;1;",
		russia + `,"header_row":0,"delimiter":",","date_order":"dmy","encoding":"windows-1251"`: "\xD9\xB8\xF2\xEA\xE0,\"4,5\",1,04/05/2024,04/05/2024 15:30:00,",
		`"encoding":"utf-16"`: "\xFF\xFEn\x00",
	} {
		if file, _ := export(t, items, optionsOf(t, options), "America/Bogota"); !strings.HasPrefix(string(file), want) {
			t.Errorf("%s:\n got %q\nwant %q", options, file, want)
		}
	}
}

func TestExportRefusesWhatItsEncodingLacks(t *testing.T) {
	layout, err := bindTo[item](t).Layout(tasks.FileOptions{Encoding: "windows-1252"}, "", nil)
	must(t, err)
	_, err = layout.Assemble(t.Context(), io.Discard, strings.NewReader("Щётка\r\n"))
	wantFailure(t, err, "bad_encoding", "windows-1252")
}

func TestExportWorkbook(t *testing.T) {
	long := strings.Repeat("x", 32766) + "😀"
	file, notes := export(t, append(items[:4:4], item{Name: "caja\x0Bgrande _x0041_"}, item{Name: long}), optionsOf(t, colombia+`,"format":"xlsx"`), "America/Bogota")
	if len(notes) != 1 || !strings.Contains(notes[0].String(), "1, the first in Datos!A7") {
		t.Fatalf("the notes are %v", notes)
	}
	checkLanguages(t, notes[0])

	book := openWithExcelize(t, file)
	const numeric, text = excelize.CellTypeUnset, excelize.CellTypeInlineString
	for cell, want := range map[string]struct {
		kind  excelize.CellType
		shown string
	}{
		"A2": {text, "Щётка"}, "B2": {numeric, "4.5"}, "D2": {numeric, "2024-05-04"}, "E2": {numeric, "2024-05-04 15:30:00"}, "F2": {excelize.CellTypeBool, "TRUE"},
		"A3": {text, "=1+1"}, "B3": {numeric, "-35.50"}, "C3": {numeric, "123456789012345"}, "C4": {text, "9000000000000017"},
		"A5": {text, "00725"}, "A6": {text, "caja\x0Bgrande _x0041_"}, "A7": {text, long[:32766]},
	} {
		kind, _ := book.GetCellType("Datos", cell)
		shown, _ := book.GetCellValue("Datos", cell)
		if formula, _ := book.GetCellFormula("Datos", cell); kind != want.kind || shown != want.shown || formula != "" {
			t.Errorf("%s has type %v and shows %.40q", cell, kind, shown)
		}
	}
	panes, _ := book.GetPanes("Datos")
	width, _ := book.GetColWidth("Datos", "E")
	if !panes.Freeze || panes.YSplit != 1 || !styleOf(t, book, "A1").Font.Bold || width < 19 || width > 30 {
		t.Errorf("the header's panes are %+v, and a timestamp's width is %v", panes, width)
	}
}

func styleOf(t *testing.T, book *excelize.File, cell string) *excelize.Style {
	id, err := book.GetCellStyle(book.GetSheetName(0), cell)
	must(t, err)
	style, err := book.GetStyle(id)
	must(t, err)
	return style
}

type byCentre struct {
	Code    string         `col:"code"`
	Centres map[string]any `col:"*"`
	Total   int            `col:"total"`
}

func TestRunTimeColumns(t *testing.T) {
	rows := []byCentre{{"A", map[string]any{"x": amount("1.5"), "y": "=t", "unlisted": 1}, 3}, {Code: "B"}, {Centres: map[string]any{"x": 2, "y": nil}}}
	extra := []tasks.Column{{Name: "y"}, {Name: "x", Title: tasks.Text{"en": "North", "es": "+Norte"}}}
	file, _ := export(t, rows, optionsOf(t, colombia), "", extra...)
	equal(t, list(string(file)), "\uFEFFcode;y;'+Norte;total\r\nA;'=t;1,5;3\r\nB;;;0\r\n;;2;0\r\n")

	binding := bindTo[byCentre](t)
	layout, err := binding.Layout(tasks.FileOptions{}, "", extra)
	must(t, err)
	encoder, err := binding.Encoder(layout)
	must(t, err)
	if buf, err := encoder.Append([]byte("kept"), reflect.ValueOf(&byCentre{Centres: map[string]any{"x": []int{}}}).Elem()); err == nil || string(buf) != "kept" {
		t.Errorf("a slice gave %q, %v", buf, err)
	}
	if _, err := binding.Layout(tasks.FileOptions{}, "", append(extra, extra[0])); err == nil {
		t.Error("a column was taken twice")
	}
	if _, err := bindTo[item](t).Layout(tasks.FileOptions{}, "", extra); err == nil {
		t.Error("run-time columns were taken with no map for them")
	}
}

func TestTemplates(t *testing.T) {
	columns := columnsOf("code! day:date")
	columns[0].Title = tasks.Text{"en": "Code", "es": "Código"}
	columns = append(columns, Column{Name: "kind", Type: TypeEnum, Enum: list("a&b", "c")})
	var text, workbook bytes.Buffer
	must(t, Template(&text, columns, tasks.FormatCSV, "es-CO"))
	must(t, Template(&workbook, columns, tasks.FormatXLSX, "es-CO"))
	equal(t, list(text.String()), "\uFEFFCódigo;day;kind\r\n")
	wantFailure(t, Template(io.Discard, columns, "pdf", ""), "invalid_option")

	book := openWithExcelize(t, workbook.Bytes())
	lists, err := book.GetDataValidations("Datos")
	if err != nil || len(lists) != 1 || lists[0].Formula1 != `"a&b,c"` || styleOf(t, book, "A2").NumFmt != 49 {
		t.Fatalf("the template does not prepare its columns: %v, %v", lists, err)
	}
	must(t, book.SetSheetRow("Datos", "A2", &[]any{"007", time.Date(2024, 5, 4, 0, 0, 0, 0, time.UTC), "C"}))
	filled, err := book.WriteToBuffer()
	must(t, err)
	equal(t, mustScan(t, filled.Bytes(), Request{Columns: columns}).lines(t), "007|2024-05-04|c")
}

func TestATemplateOffersALongListFromAHiddenSheet(t *testing.T) {
	choices := list(`Nuts, "bolts"`, "=1+1", "code")
	for i := range 200 {
		choices = append(choices, fmt.Sprint("Category ", i))
	}
	columns := append(columnsOf("code"), Column{Name: "kind", Type: TypeEnum, Enum: choices})
	var workbook bytes.Buffer
	must(t, Template(&workbook, columns, tasks.FormatXLSX, "en"))
	book := openWithExcelize(t, workbook.Bytes())
	lists, err := book.GetDataValidations("Data")
	if visible, _ := book.GetSheetVisible("_lists"); err != nil || len(lists) != 1 || lists[0].Formula1 != "'_lists'!$B$1:$B$203" || visible {
		t.Fatalf("the template has the lists %v, %v", lists, err)
	}
	listed, err := book.GetCols("_lists")
	must(t, err)
	equal(t, listed[1], choices...)

	must(t, book.SetSheetRow("Data", "A2", &[]any{"007", "Category 7"}))
	filled, err := book.WriteToBuffer()
	must(t, err)
	file := mustScan(t, filled.Bytes(), Request{Columns: columns})
	equal(t, file.lines(t), "007|Category 7")
	checkWarnings(t, file.Warnings, nil)
}

// libreOffice lets one soffice run at a time. On a new installation, one can crash
// when several start at once, even with separate profiles.
var libreOffice sync.Mutex

func saveWithLibreOffice(t *testing.T, name string, file []byte, filter, extension string) []byte {
	if _, err := exec.LookPath("soffice"); err != nil {
		t.Skip("soffice is not installed")
	}
	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, name), file, 0o600))
	convert := exec.CommandContext(t.Context(), "soffice", "--headless", "-env:UserInstallation=file://"+filepath.Join(folder, "profile"),
		"--infilter="+filter, "--convert-to", extension, "--outdir", filepath.Join(folder, "saved"), filepath.Join(folder, name))
	libreOffice.Lock()
	output, err := convert.CombinedOutput()
	libreOffice.Unlock()
	saved, readErr := os.ReadFile(filepath.Join(folder, "saved", strings.TrimSuffix(name, filepath.Ext(name))+"."+extension))
	if err != nil || readErr != nil {
		t.Fatalf("%v, %v: %s", err, readErr, output)
	}
	return saved
}

func TestAnODSThatLibreOfficeSaved(t *testing.T) {
	t.Parallel()
	book := excelize.NewFile()
	for i, cells := range [][]any{
		{"code", "amount", "at", "ok"}, {725, 2566.3716, 42488.479166666664, true}, {725, nil, 45416}, {}, {10203, -5},
		{"Щётка  & ñ"}, {"Щётка  & ñ"}, {}, {1e20}, {"x", 45416},
	} {
		must(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &cells))
	}
	for cell, format := range map[string]string{
		"A2": "00000", "B2": "0.00", "C2": "yyyy-mm-dd hh:mm", "A3": `"R-"0000`, "C3": "dd/mm/yy", "A5": `00\.00\.00`, "B5": `0" kg"`, "B10": "dd/mm/yy",
	} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		must(t, err)
		must(t, book.SetCellStyle("Sheet1", cell, cell, style))
	}
	must(t, book.SetCellFormula("Sheet1", "B3", "1.1+2.2"))
	must(t, book.SetCellFormula("Sheet1", "A8", "1/0"))
	original, err := book.WriteToBuffer()
	must(t, err)
	request := Request{Columns: columnsOf("code amount:decimal at:timestamp ok:boolean")}
	file := mustScan(t, saveWithLibreOffice(t, "book.xlsx", original.Bytes(), "Calc MS Excel 2007 XML", "ods"), request)
	equal(t, file.lines(t), "00725|2566.3716|2016-04-28T11:30:00Z|true", "R-0725|3.3|2024-05-04T00:00:00Z|", "01.02.03|-5||", "Щётка  & ñ|||", "Щётка  & ñ|||",
		"8!cell_error", "9!lost_digits", "10!invalid_number")

	rows, err := openWithExcelize(t, file.rejectedFile(t, "en", refusedRow(2))).GetRows("Sheet1")
	must(t, err)
	equal(t, slices.Delete(rows[1], 3, 4), "00725", "2566.3716", "2016-04-28 11:30:00", "2", "No.")
}

// TestLibreOffice has a spreadsheet open the results and save them as
// workbooks, whose cells show what it took each value for.
func TestLibreOffice(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ options, filter, formula, code, rejected string }{
		"result.xlsx": {`"format":"xlsx"`, "Calc MS Excel 2007 XML", "=1+1", "00725", ""},
		// Semicolons, UTF-8, and the locale of Colombia. CSV cannot mark digits as text.
		"result.csv": {colombia, "CSV:59,34,76,1,,9226,false,true", "'=1+1", "725", "count lost_digits"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file, _ := export(t, items, optionsOf(t, c.options), "America/Bogota")
			saved := saveWithLibreOffice(t, name, file, c.filter, "xlsx")
			book := openWithExcelize(t, saved)
			rows, err := book.GetRows(book.GetSheetName(0), excelize.Options{RawCellValue: true})
			must(t, err)
			equal(t, list(rows[1][0], rows[1][1], rows[1][3], fmt.Sprintf("%.12s", rows[1][4]), rows[1][5]), "Щётка", "4.5", "45416", "45416.645833", "1")
			equal(t, list(rows[2][0], rows[2][1], rows[2][2], rows[3][0], rows[3][1], rows[4][0]), c.formula, "-35.5", "123456789012345", items[2].Name, "0.005", c.code)

			again, rejections := importAs[item](t, saved, tasks.FileOptions{}, "America/Bogota")
			var rejected []string
			for _, rejection := range rejections {
				rejected = append(rejected, rejection.Column, rejection.Code)
			}
			if strings.Join(rejected, " ") != c.rejected || describe(again[0]) != describe(items[0]) {
				t.Errorf("saved again, the rows are %v, with the errors %v", again, rejections)
			}
		})
	}
}

// describe makes rows comparable by value.
func describe(i item) string {
	var at, active any
	if i.At != nil {
		at = i.At.UTC()
	}
	if i.Active != nil {
		active = *i.Active
	}
	return fmt.Sprintf("%q %v %d %v %v %v", i.Name, i.Amount, i.Count, i.Day, at, active)
}
