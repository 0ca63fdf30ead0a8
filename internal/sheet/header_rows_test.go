package sheet

import (
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/sheet/xlsxtest"
)

func TestRowsThatNumberTheColumns(t *testing.T) {
	runCases(t, []fileCase{
		budget("plain", russia, "code;name;amount\n1;2;3\n100;Касса;5").gives("100|Касса|5|").warns("column_numbers Row 2 only numbers the columns (1, 2, 3)"),
		budget("in brackets, and again on the next page", "", "code,name\n(1),(2)\nA,x\n(1),(2)").gives("A|x||", "4!repeated_header").warns("column_numbers Row 2"),
		budget("after letters", russia, "code;name;amount;from;x\nА;Б;1;2;3\nA;x;5;2024-01-31;").gives("A|x|5|2024-01-31").warns("column_numbers Row 2"),
		budget("with a gap", russia, "code;name;amount;from\n1;2;4;5\nA;x;5;").gives("A|x|5|").warns("column_numbers Row 2"),
		budget("above no rows", russia, "code;name;amount\n1;2;3").warns("column_numbers Row 2"),
		budget("among numbers", russia, "code;name;amount\n1;2;3\n4;5;6").gives("1|2|3|", "4|5|6|"),
		budget("letters and an amount", "", "code,name,amount\nA,B,1\nC,x,2").gives("A|B|1|", "C|x|2|"),
	})
}

func TestShortRowsAndQuotes(t *testing.T) {
	runCases(t, []fileCase{
		budget("a line break", colombia, "code;name;amount\nB;y;1\nA;first half\nsecond half;5").gives("B|y|1|", "A|first half||", "second half|5||").warns("short_rows empty: 3, 4."),
		budget("cut short", colombia, "code;name;amount\nB;y;1\nA;Tu").gives("B|y|1|", "A|Tu||").warns("short_rows empty: 3."),
		budget("no header", `"header_row":0`, "A;x;1\nB;x;1\nC;x").gives("A|x|1|", "B|x|1|", "C|x||").warns("short_rows empty: 3."),
		budget("short as a rule", colombia, "code;name;amount\nA;x\nB;x\nC;x\nD;x;1").gives("A|x||", "B|x||", "C|x||", "D|x|1|"),
		budget("only the header is long", colombia, "code;name;;\nA;x;;\nB;x").gives("A|x||", "B|x||"),
		budget("quotes that are not doubled", russia, `code;name;amount
A;"ООО "Ромашка"";5
B;"ООО "Ромашка";5
C;""Луч" ООО";5
D;"Омск; ООО "Луч"";5
E;"Tubo 2" PVC";5
F;"a \"b\" c";5`).gives(`A|ООО "Ромашка"|5|`, `B|ООО "Ромашка"|5|`, `C|"Луч" ООО|5|`, `D|Омск; ООО "Луч"|5|`, `E|Tubo 2" PVC|5|`, `F|a "b" c|5|`),
		budget("a quote that swallows a cell", russia, "code;name;amount\nA;\"open;\"5\"").fails("unclosed_quote", "line 2"),
		budget("quotes that split a cell", russia, "code;name;amount\nA;\"ООО \"Луч\";Омск\";5").fails("unclosed_quote", "line 2"),
		budget("whole lines in quotes", colombia, "\"code,name\"\n\"A,x\"").fails("lines_in_one_cell", "Text to Columns"),
		budget("whole lines and empty cells", colombia, "\"code;name\",,\n\"A;x\",,").fails("lines_in_one_cell"),
		budget("whole rows in quotes", "", "code,name\n\"A,x\"\n\"B,y\"").fails("lines_in_one_cell"),
		budget("whole lines in a workbook", "", string(oneSheet(row("code,name"), row("A,x")).Bytes())).fails("lines_in_one_cell"),
		budget("a wrong delimiter", `"delimiter":","`, "code;name\nA;x").fails("missing_column", "`delimiter`", `";"`),
		budget("a title that lists columns", "", "\"code, name\"\ncode,name\nA,x").gives("A|x||"),
	})
}

func TestApostrophes(t *testing.T) {
	const strip = `"strip_apostrophes":true`
	runCases(t, []fileCase{
		budget("around every cell", "", "'code';'name'\n'A';'00725'").gives("'A'|'00725'||").warns(`apostrophes ("'A'")`),
		budget("before a code", "", "code;name\n'00725;'t Hart").gives("'00725|'t Hart||").warns(`apostrophes ("'00725")`),
		budget("in a name", "", "code;name\nA;'t Hart\nB;'90s").gives("A|'t Hart||", "B|'90s||"),
		budget("taken off", strip, "'code';'name';'amount'\n'A';'O''Brien';'-5'\n'00725;'t Hart;''\n'ES91 2100;''t Hart';'7").gives("A|O'Brien|-5|", "00725|'t Hart||", "ES91 2100|'t Hart|7|"),
	})
	request := Request{Columns: columnsOf("a b:integer"), Options: optionsOf(t, strip)}
	rejected := mustScan(t, []byte("a,b\n'007,'-5'"), request).rejectedFile(t, "en", refusedRow(2))
	equal(t, mustScan(t, rejected, Request{Columns: request.Columns}).lines(t), "007|-5")
}

func TestUnitsInHeaders(t *testing.T) {
	sum := func(header string) fileCase {
		return fileCase{name: header, columns: "код сумма:decimal", options: russia, file: "Код;" + header + "\nA;5;7"[:4+2*strings.Count(header, ";")]}
	}
	runCases(t, []fileCase{
		sum("Сумма, руб.").gives("A|5"),
		sum("Сумма (в рублях)").gives("A|5"),
		sum("Сумма [US$]").gives("A|5"),
		sum("Сумма, кг").gives("A|5"),
		sum("Сумма, тыс. руб.").gives("A|5").warns("scaled_unit тыс. руб."),
		sum("Сумма (прошлый год)").gives("A|").warns("unread_columns прошлый год"),
		sum("Сумма (USD);Сумма").gives("A|7"),
		sum("Сумма (USD);Сумма (EUR)").fails("duplicate_column"),
		{name: "left out on purpose", columns: "a b", options: `"mapping":{"b":null}`, file: "a,x\n1,2", rows: list("1|")},
	})
}

func TestHeadersOfSeveralRows(t *testing.T) {
	const plan = `"mapping":{"amount":"Amount Plan"}`
	book := oneSheet(row("code", "name", "Amount"), row("", "", "Plan", "Actual"), row("A", "x", "1", "2"))
	book.Sheets[0].After = `<mergeCells><mergeCell ref="A1:A2"/><mergeCell ref="B1:B2"/><mergeCell ref="C1:D1"/></mergeCells>`
	three := func(name, options, file string) fileCase {
		return fileCase{name: name, columns: "code! name! amount:decimal", options: options, file: file}
	}
	runCases(t, []fileCase{
		three("not mapped", "", string(book.Bytes())).gives("A|x|").warns(`unread_columns "Amount Plan", "Amount Actual"`),
		three("mapped", `"mapping":{"amount":"Amount Actual"}`, string(book.Bytes())).gives("A|x|2").noting("rows 1 to 2"),
		three("saved as CSV, under a title", plan, "Report\ncode,name,Amount,\n,,Plan,Actual\nA,x,1,2\nB,y,?,").gives("A|x|1", "5!invalid_number"),
		three("names in the lower row", plan, ",,Amount,\ncode,name,Plan,Actual\nA,x,1,2").gives("A|x|1"),
		three("mapped by the lower row", `"mapping":{"amount":"Plan"}`, ",,Amount,\ncode,name,Plan,Actual\nA,x,1,2").gives("A|x|1"),
		three("titles over titles", plan, "Item,,Amount,\ncode,name,Plan,Actual\nA,x,1,2").gives("A|x|1"),
		three("years", `"mapping":{"amount":"Amount 2025"}`, "code,name,Amount,\n,,2024,2025\nA,x,1,2").gives("A|x|2"),
		three("three rows", `"mapping":{"amount":"Amount Q2 Plan"}`, "code,name,Amount,,,\n,,Q1,,Q2,\n,,Plan,Actual,Plan,Actual\nA,x,1,2,3,4").gives("A|x|3"),
		three("data beside an untitled column", "", "code,name,amount,\nA,x,1,note").gives("A|x|1"),
	})
}

func TestChoiceOfSheet(t *testing.T) {
	help := xlsxtest.Sheet{Name: "Help", Rows: row("Fill in the next sheet") + row("code", "The line's code") + row("name", "Its name")}
	table := func(name, state string) xlsxtest.Sheet {
		return xlsxtest.Sheet{Name: name, State: state, Rows: row("code", "name") + row("A", name)}
	}
	book := func(sheets ...xlsxtest.Sheet) string { return string(xlsxtest.Book{Sheets: sheets}.Bytes()) }
	odsRow := func(cells ...string) string {
		return `<table-row><table-cell><p>` + strings.Join(cells, `</p></table-cell><table-cell><p>`) + `</p></table-cell></table-row>`
	}
	ods := xlsxtest.ODS("", `<table name="Help">`+odsRow("Read me")+`</table><table name="Data">`+odsRow("code", "name")+odsRow("A", "x")+`</table><table name="Empty"/>`)
	runCases(t, []fileCase{
		budget("instructions first", "", book(help, table("Data", ""), table("Old", "hidden"))).gives("A|Data||").warns(`sheet_assumed Sheet "Data" was read`),
		{name: "no column is required", columns: "code name", file: book(help, table("Data", "")), rows: list("A|Data"), warnings: list(`sheet_assumed "Help"`)},
		budget("instructions last", "", book(table("Data", ""), help)).gives("A|Data||"),
		budget("two that fit", "", book(help, table("May", ""), table("June", ""))).fails("missing_column", "`sheet`", "May", "June"),
		budget("the first of two that fit", "", book(table("May", ""), table("June", ""))).gives("A|May||").warns(`sheet_assumed too: "June"`),
		budget("a fault in the first", "", book(xlsxtest.Sheet{Name: "New", Rows: row("code", "name", "name")}, table("Old", ""))).fails("duplicate_column"),
		budget("very hidden", `"sheet":"Secret"`, book(help, table("Secret", "veryHidden"))).fails("sheet_not_found", `one of "Help".`),
		budget("OpenDocument", "", string(ods)).gives("A|x||").warns(`sheet_assumed Sheet "Data"`),
	})
}
