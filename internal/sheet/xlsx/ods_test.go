package xlsx

import (
	"errors"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/sheet/xlsxtest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	odsTestStyles = `<number:number-style style:name="N1"><number:number number:decimal-places="0" number:min-integer-digits="5"/></number:number-style>
<number:number-style style:name="N2"><number:text>R-</number:text><number:number number:min-integer-digits="4"/></number:number-style>
<style:style style:name="zeros" style:family="table-cell" style:data-style-name="N1"/>
<style:style style:name="child" style:family="table-cell" style:parent-style-name="zeros"/>
<style:style style:name="code" style:family="table-cell" style:data-style-name="N2"/>`
	odsTestRows = `<table:table-column table:default-cell-style-name="child"/><table:table-row>
<table:table-cell office:value-type="float" office:value="725"><text:p>00725</text:p></table:table-cell>
<table:table-cell table:style-name="code" office:value-type="float" office:value="7"/>
<table:table-cell table:number-columns-repeated="2" office:value-type="boolean" office:boolean-value="true"/>
<table:table-cell table:number-columns-repeated="16000"/></table:table-row>
<table:table-row table:number-rows-repeated="3"><table:table-cell/></table:table-row>
<table:table-row-group><table:table-row table:number-rows-repeated="2">
<table:table-cell office:value-type="string"><office:annotation><text:p>comment</text:p></office:annotation><text:p>a<text:s text:c="2"/><text:span>b</text:span></text:p><text:p>&amp;</text:p></table:table-cell>
<table:covered-table-cell office:value-type="float" office:value="9"/>
<table:table-cell office:value-type="date" office:date-value="2024-04-01T08:29:59.999999790"/>
<table:table-cell table:formula="of:=1.1+2.2" office:value-type="float" office:value="3.3000000000000003"/>
<table:table-cell office:value-type="time" office:time-value="PT15H04M05S"/></table:table-row></table:table-row-group>`
)

func TestODS(t *testing.T) {
	file := xlsxtest.ODS(odsTestStyles, `<table:table table:name="A">`+odsTestRows+`</table:table>`+
		`<table:table table:name="B"><table:table-row><table:table-cell><text:p>b</text:p></table:table-cell></table:table-row></table:table>`)
	const row = ":a  b\n&||2024-04-01 08:30:00|3.3|15:04:05"
	wantSheet(t, file, 0, "1:00725|R-0007|TRUE|TRUE", "5"+row, "6"+row)
	wantSheet(t, file, 1, "1:b")
}

func TestRowsThatExpandPastTheLimits(t *testing.T) {
	ods := func(rows, columns string) []byte {
		return xlsxtest.ODS("", `<table><table-row number-rows-repeated="`+rows+`"><table-cell number-columns-repeated="`+columns+`"><p>text</p></table-cell></table-row></table>`)
	}
	for name, c := range map[string]struct {
		file []byte
		code string
	}{
		"one shared string":      {variedBook(strings.Repeat(xlsxtest.Row(`<c t="s"><v>0</v></c>`), 600), "<si><t>"+strings.Repeat("x", 900_000)+"</t></si>", "0").Bytes(), "workbook_too_large"},
		"cells far to the right": {variedBook(strings.Repeat(xlsxtest.Row(`<c r="ALL"><v>0</v></c>`), 3000), "", "0").Bytes(), "workbook_too_large"},
		"repeated rows":          {ods("1000000", "10"), "workbook_too_large"},
		"repeated cells":         {ods("1", "5000"), "too_many_columns"},
		"many repeated cells":    {ods("1", "2000000000"), "record_too_large"},
	} {
		lines, err := readSheet(t, c.file, 0)
		if failure, _ := errors.AsType[*tasks.Failure](err); failure == nil || failure.Code != c.code {
			t.Errorf("%s: got %v, want %s", name, err, c.code)
		}
		if size := len(strings.Join(lines, "")); int64(size) > testLimits.MaxUnpackedBytes {
			t.Errorf("%s: %d bytes were read first", name, size)
		}
	}
}
