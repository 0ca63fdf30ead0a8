package sheet

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func utf16(t *testing.T, order unicode.Endianness, mark unicode.BOMPolicy) string {
	encoded, err := unicode.UTF16(order, mark).NewEncoder().String("ref\tdesc\r\nA\tЩётка\r\n")
	must(t, err)
	return encoded
}

func TestEncodings(t *testing.T) {
	runCases(t, []fileCase{
		{name: "mark before a quote", columns: "codigo! nombre", file: "\xEF\xBB\xBF\"codigo\";nombre\nA1;Tuerca", rows: list("A1|Tuerca")},
		{name: "not UTF-8", columns: "descripcion", file: "Descripci\xF3n\nPi\xF1a", failure: list("bad_encoding", "Line 1 ", "`encoding`")},
		{name: "windows-1252", columns: "descripcion", options: `"encoding":"windows-1252"`, file: "Descripci\xF3n\nPi\xF1a", rows: list("Piña")},
		{name: "windows-1251", columns: "город", options: `"encoding":"cp1251"`, file: "\xC3\xEE\xF0\xEE\xE4\n\xCE\xEC\xF1\xEA", rows: list("Омск")},
		{name: "DOS code page", columns: "a", options: `"encoding":"cp850"`, file: "a\nPi\xA4a", rows: list("Piña")},
		{name: "byte that the encoding lacks", columns: "a", options: `"encoding":"windows-1251"`, file: "a\nb\n\x98", failure: list("bad_encoding", "Line 3 ")},
		{name: "bad byte far down, after a cell of two lines", columns: "a", file: "a\n\"x\r\ny\"\n" + strings.Repeat("b\n", 50_000) + "\"c\n\xF1\"", failure: list("bad_encoding", "Line 50005 ")},
		{name: "mark beats option", columns: "a", options: `"encoding":"windows-1252"`, file: "\uFEFFa\nPiña", rows: list("Piña")},
		{name: "UTF-16LE", columns: "ref desc", file: utf16(t, unicode.LittleEndian, unicode.UseBOM), rows: list("A|Щётка")},
		{name: "UTF-16BE", columns: "ref desc", file: utf16(t, unicode.BigEndian, unicode.UseBOM), rows: list("A|Щётка")},
		{name: "UTF-16 cut in a character", columns: "ref desc", file: utf16(t, unicode.LittleEndian, unicode.UseBOM) + "B", failure: list("bad_encoding", "Line 3 ")},
		{name: "UTF-16 with no mark", columns: "ref desc", file: utf16(t, unicode.LittleEndian, unicode.IgnoreBOM), failure: list("bad_encoding", "Line 1 ", "UTF-16")},
		{name: "Cyrillic UTF-16 with no mark", columns: "код", file: ":\x04>\x044\x04\n\x00", failure: list("bad_encoding", "Line 1 ")},
		{name: "UTF-16 by option", columns: "ref desc", options: `"encoding":"utf-16le"`, file: utf16(t, unicode.LittleEndian, unicode.IgnoreBOM), rows: list("A|Щётка")},
		{name: "unknown encoding", columns: "a", options: `"encoding":"klingon"`, file: "a\n", failure: list("invalid_option", "encoding", "klingon")},
	})
}

func TestDelimitedStructure(t *testing.T) {
	runCases(t, []fileCase{
		{name: "delimiter that gives the columns", columns: "ref peso_kg:decimal", file: "ref;peso, kg\nA;1,5\nB;2,25", rows: list("A|1.5", "B|2.25")},
		{name: "tabs", columns: "a b", file: "a\tb\n1,2;3\t4\n", rows: list("1,2;3|4")},
		{name: "pipes", columns: "a b", file: "a|b\n1|2\n", rows: list("1|2")},
		{name: "delimiter option", columns: "a b", options: `"delimiter":"~"`, file: "a~b\n1~2\n", rows: list("1|2")},
		{name: "sep line has no row number", columns: "a b:integer", file: "\uFEFFsep=^\r\na^b\r\n1^x\r\n", rows: list("2!invalid_number")},
		{name: "lone column of decimal commas", columns: "a:decimal", options: `"locale":"es"`, file: "a\n1,5\n", rows: list("1.5")},
		{name: "lone column, comma locale", columns: "a:decimal", file: "a\n1,5\n", rows: list("2!too_many_cells")},
		{name: "any line ends", columns: "a", file: "a\r1\r\n2\n3", rows: list("1", "2", "3")},
		{name: "blank rows keep their numbers", columns: "a b:integer", file: "a,b\n\n  \n,\n\"x\ny\",1\nz,?\n,,,\n\x1A", rows: list("x\ny|1", "6!invalid_number")},
		{name: "quotes", columns: "a b", file: "a, b\n\"x, \"\"y\"\"\" , \"1\r\n2\"\n", rows: list("x, \"y\"|1\r\n2")},
		{name: "inch mark", columns: "ref desc", file: "ref;desc\nA;Tubo 2\" PVC\nB;Codo", rows: list(`A|Tubo 2" PVC`, "B|Codo")},
		{name: "text that starts with a quoted word", columns: "ref desc", file: "ref;desc\nA;\"Луч\" ООО\n", rows: list(`A|"Луч" ООО`)},
		{name: "open quote", columns: "ref desc", file: "ref;desc\nA;\"Tubo\nB;Codo", failure: list("unclosed_quote", "line 2 ")},
		{name: "open quote met by an inch mark", columns: "ref desc", file: "ref;desc\nA;\"Tubo\nB;Codo 2\" PVC\n", failure: list("unclosed_quote", "line 2 ")},
		{name: "open quote met by a quoted cell", columns: "ref desc", file: "ref;desc\nA;x\nB;\"Tubo\nC;\"Codo\"\n", failure: list("unclosed_quote", "line 3 ")},
		{name: "two stray quotes", columns: "ref desc n:decimal", file: "ref;desc;n\nA;\"Tubo;10\nB;Codo;20\nC;Tubo 2\";30\n", failure: list("unclosed_quote", "row 2 ")},
		{name: "ditto marks", columns: "ref desc n:decimal", file: "ref;desc;n\nA;Tubo;1\nB;\";2\r\nC;\";3\n", failure: list("unclosed_quote", "row 3 ")},
		{name: "an address of two lines", columns: "ref desc n:decimal", file: "ref,desc,n\nA,\"Calle 5, Apto 2\nCali, CO\",7\n", rows: list("A|Calle 5, Apto 2\nCali, CO|7"), warnings: list("joined_lines row 2")},
		{name: "empty last columns", columns: "ref valor", file: "ref;valor;;\nA;1;;", rows: list("A|1")},
		{name: "short row", columns: "a b c", file: "a,b,c\n1\n", rows: list("1||"), warnings: list("short_rows empty: 2.")},
		{name: "too long", columns: "ref valor:decimal", file: "ref,valor\nA,1,5\nB,2", rows: list("2!too_many_cells", "B|2")},
		{name: "shifted into an empty column", columns: "ref valor:decimal nota", file: "ref,valor,nota\nA,1,5,\nB,2,\n", rows: list("2!too_many_cells", "B|2|")},
		{name: "all shifted into an empty column", columns: "ref valor:decimal nota", file: "ref,valor,nota\nA,1,5,\nB,2,25,\n", rows: list("2!too_many_cells", "3!too_many_cells")},
		{name: "every row ends in a delimiter", columns: "ref valor:decimal", file: "ref,valor\nA,1,\nB,2,\nC,1,5,\n", rows: list("A|1", "B|2", "4!too_many_cells")},
		{name: "NUL", columns: "a b", file: "a,b\nx\x00y,1\nz\x00\x00,2\n", rows: list("2!invalid_text", "z|2")},
		{name: "guards", columns: "a", file: "a\n'=1+1\n''@x\n'quoted'\n\"=\"\"007\"\"\"\n=A1\n'\x00+1\n", rows: list("=1+1", "'@x", "'quoted'", "007", "=A1", "+1"), warnings: list("apostrophes quoted")},
		{name: "totals", columns: "a b:decimal", file: "a,b\nTotal,1\nx,2\nИТОГО:,3\n", rows: list("Total|1", "x|2", "4!totals_row")},
		{name: "totals above a footer", columns: "a b c:decimal", file: "a,b,c\nx,y,2\nTotal,Total,2\nPage 1\n", rows: list("x|y|2", "3!totals_row", "Page 1||"), warnings: list("short_rows empty: 4.")},
		{name: "header again, spelt differently", columns: "a b", file: "a,b\nA:,B:\n1,2\nA,B\n3,4\n\n(a),(b)", rows: list("2!repeated_header", "1|2", "4!repeated_header", "3|4", "7!repeated_header")},
		{name: "second table in another order", columns: "a b", file: "a,b\n1,2\nb,a\n3,4\n", failure: list("two_tables", "Rows 1 and 3 ")},
		{name: "second table with more columns", columns: "a b c", file: "a,b\n1,2\n\na,b,c\n3,4,5\n", failure: list("two_tables", "Rows 1 and 4 ", "header_row")},
		{name: "second table by option", columns: "a b c", options: `"header_row":4`, file: "a,b\n1,2\n\na,b,c\n3,4,5\n", rows: list("3|4|5")},
		{name: "labelled values above the table", columns: "a b c", file: "A:,7,B:,x\nReport\na,b,c\n3,4,5\n", rows: list("3|4|5")},
		{name: "header again", columns: "a b", file: "a,b\n7,8\n\uFEFFa,b\na,4\n", rows: list("7|8", "3!repeated_header", "a|4")},
		{name: "header only", columns: "a", file: "a"},
		{name: "nothing", columns: "a", failure: list("empty_file")},
		{name: "only blanks", columns: "a", file: "\uFEFF\r\n \n", failure: list("empty_file")},
	})
}

func TestHeaders(t *testing.T) {
	runCases(t, []fileCase{
		{name: "case, accents, spaces and punctuation", columns: "codigo centro_de_costo счет", file: "СЧЁТ; Centro de Costo: ;CO\u0301DIGO*;notes\n1;2;3;4", rows: list("3|2|1"), note: `not imported: "notes"`},
		{name: "titles above", columns: "a! b:integer", file: "Report, 2024\na;of the year\n\na;b\n1;x\n", rows: list("5!invalid_number"), note: "header is on row 4"},
		{name: "header row given", columns: "a", options: `"header_row":3`, file: "a\n\na\n1\n", rows: list("1")},
		{name: "header row far down", columns: "a b", options: `"header_row":201`, file: strings.Repeat("x,y,z\n", 200) + "a;b\n1;2\n", rows: list("1|2")},
		{name: "header row is blank", columns: "a", options: `"header_row":2`, file: "x\n\na\n1\n", failure: list("header_not_found", "Row 2")},
		{name: "header row is past the end", columns: "a", options: `"header_row":9`, file: "a\n1\n", failure: list("header_not_found", "Row 9")},
		{name: "optional column is absent", columns: "a b", file: "a,bee\n1,2", rows: list("1|"), note: `Not read from the file: "b"`, warnings: list(`unread_columns "bee"`)},
		{name: "required column is absent", columns: "a b!", file: "a,bee\n1,2", failure: list("missing_column", `for "b"`, `"bee"`, "mapping")},
		{name: "no column is there", columns: "a b", file: "x,y\n1,2", failure: list("missing_column", `"a", "b"`)},
		{name: "twice", columns: "ref valor", file: "ref;valor;valor\nA;1;2", failure: list("duplicate_column", "2 (B", "3 (C", "mapping")},
		{name: "twice, spelt differently", columns: "ref valor", file: "ref;valor;Valor.\nA;1;2", failure: list("duplicate_column")},
		{name: "twice, mapped by header", columns: "ref valor", options: `"mapping":{"valor":"valor"}`, file: "ref;valor;valor\nA;1;2", failure: list("duplicate_column")},
		{name: "twice, picked by position", columns: "ref valor", options: `"mapping":{"valor":3}`, file: "ref;valor;valor\nA;1;2", rows: list("A|2")},
		{name: "spare column twice", columns: "ref", file: "ref;x;x\nA;1;2", rows: list("A")},
		{name: "a percentage beside the column", columns: "tax", file: "Tax %;Tax\n19;38", rows: list("38")},
		{name: "columns that differ by a sign", columns: "tax tax%", file: "TAX%;tax\n19;38", rows: list("38|19")},
		{name: "one header feeds two columns", columns: "a b c", options: `"mapping":{"a":"Raro","b":"raro","c":null}`, file: "c;RARO\n1;2", rows: list("2|2|")},
		{name: "mapped header is absent", columns: "a b", options: `"mapping":{"b":"z"}`, file: "a,b\n1,2", failure: list("mapping_not_found", `"z"`)},
		{name: "mapped position is absent", columns: "a b", options: `"mapping":{"b":3}`, file: "a,b\n1,2", failure: list("mapping_not_found", "column 3")},
		{name: "mapping of no column", columns: "a", options: `"mapping":{"z":1}`, file: "a\n1", failure: list("invalid_option", `"z"`)},
		{name: "required column left unread", columns: "a! b", options: `"mapping":{"a":null}`, file: "a,b\n1,2", failure: list("missing_column", "leaves it unread")},
		{name: "no header, in order", columns: "a b:decimal c", options: `"header_row":0`, file: "A;1,5\nB;2,25\n", rows: list("A|1.5|", "B|2.25|")},
		{name: "no header, by position", columns: "a b c", options: `"header_row":0,"mapping":{"a":2,"b":1}`, file: "1,2,3\n", rows: list("2|1|"), warnings: list(`unread_columns "C"`)},
		{name: "no header, first row too long", columns: "a b:decimal", options: `"header_row":0`, file: "A,1,5\nB,2\nC,3\n", rows: list("1!too_many_cells", "B|2", "C|3")},
		{name: "positions, first row is data", columns: "a b:integer", options: `"mapping":{"a":1,"b":2}`, file: "x,1\ny,2\n", rows: list("x|1", "y|2"), warnings: list("header_assumed no header")},
		{name: "positions, first row is a header", columns: "a b:integer", options: `"mapping":{"a":1,"b":2}`, file: "Ref,Qty\ny,2\n", rows: list("y|2"), warnings: list("header_assumed Row 1 was taken")},
		{name: "positions, first row is unclear", columns: "a b", options: `"mapping":{"a":1,"b":2}`, file: "x,y\nz,w\n", failure: list("header_unknown", "header_row")},
	})
}
