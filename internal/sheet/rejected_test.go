package sheet

import (
	"bytes"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/tasks"
)

func refusedRow(row int64) tasks.RowError {
	return tasks.RowError{Row: row, Code: "rejected", Message: tasks.Text{"en": "No.", "es": "Mal."}}
}

func TestRejectedFile(t *testing.T) {
	request := Request{Columns: columnsOf("ref valor:decimal pin*"), Options: optionsOf(t, colombia+`,"encoding":"windows-1252","header_row":2`)}
	file := mustScan(t, []byte("Informe\nRef;Valor;pin;=x\nA;1;1;\n\nPi\xF1a;-35,5;2;=1+1\n'@b;x\nC;1;2;3;4;5\n"), request)
	inColumn := refusedRow(6)
	inColumn.Column = "valor"
	rejected := file.rejectedFile(t, "es-CO", refusedRow(5), inColumn, refusedRow(6), refusedRow(7), refusedRow(99))
	equal(t, strings.Split(string(rejected), "\r\n"),
		"\uFEFFRef;Valor;pin;'=x;Fila de origen;Motivo del rechazo",
		"Piña;-35,5;2;'=1+1;5;Mal.",
		"'@b;x;;;6;Valor: Mal. Mal.",
		"C;1;2;3;7;Mal.;4;5",
		";;;;99;Mal.", "")

	// The options of the first upload may come along, or not.
	for _, options := range []tasks.FileOptions{request.Options, {}} {
		request.Options = options
		again := mustScan(t, bytes.Replace(rejected, []byte(";x;"), []byte(";2,5;"), 1), request)
		equal(t, again.lines(t), "Piña|-35.5|2", "@b|2.5|", "4!too_many_cells")
	}
	second := mustScan(t, rejected, Request{Columns: request.Columns, Options: optionsOf(t, colombia)}).rejectedFile(t, "en", refusedRow(4))
	equal(t, strings.Split(string(second), "\r\n"), "\uFEFFRef;Valor;pin;'=x;Source row;Rejection reason", "C;1;2;3;4;No.;4;5", "")
}

func TestALongRowStaysRejectedThroughASpreadsheet(t *testing.T) {
	header := list("ref", "valor", "Source row", "Rejection reason")
	runCases(t, []fileCase{
		{name: "csv", columns: "ref valor", file: strings.Join(header, ",") + ",\nA,1,2,No.,5\nB,2,3,No.,\n,,4,No.,\n", rows: list("2!too_many_cells", "B|2")},
		{name: "xlsx", columns: "ref valor", file: string(oneSheet(row(header...), row("A", "1", "2", "No.", "5"), row("B", "2")).Bytes()), rows: list("2!too_many_cells", "B|2")},
	})
}

func TestRejectedRowsKeepTheirConventions(t *testing.T) {
	for name, c := range map[string]struct{ columnType, options, file, correction, want string }{
		"shown by another row":    {TypeDecimal, "", "1.500\n8,25", "", "1500"},
		"set by an option":        {TypeDecimal, colombia + `,"decimal":"."`, "1.500", "", "1.5"},
		"corrected like the rest": {TypeDecimal, colombia, "???\n8.25", "1.500", "1.5"},
		"order of another row":    {TypeDate, "", "04/05/2024\n05/26/2024", "", "2024-04-05"},
		"stray date":              {TypeDate, colombia, "05/26/2024\n25/05/2024", "", "2!invalid_date"},
	} {
		t.Run(name, func(t *testing.T) {
			request := Request{Columns: columnsOf("v:" + c.columnType), Options: optionsOf(t, c.options)}
			data := []byte("v;x\n" + c.file)
			for range 2 {
				data = mustScan(t, data, request).rejectedFile(t, "ru", refusedRow(2))
				request.Options.Decimal = ""
			}
			data = bytes.Replace(data, []byte("???"), []byte(c.correction), 1)
			equal(t, mustScan(t, data, request).lines(t), c.want)
		})
	}
}

func TestRejectedFileWithNoHeader(t *testing.T) {
	request := Request{Columns: columnsOf("a b"), Options: optionsOf(t, `"header_row":0,"mapping":{"a":3,"b":1}`)}
	rejected := mustScan(t, []byte("1,2,3\n4,5,6\n"), request).rejectedFile(t, "", refusedRow(2))
	equal(t, list(string(rejected)), "b,,a,Source row,Rejection reason\r\n4,5,6,2,No.\r\n")
	equal(t, mustScan(t, rejected, request).lines(t), "6|4")
	equal(t, mustScan(t, rejected, Request{Columns: request.Columns}).lines(t), "6|4")
}

func TestRejectedWorkbook(t *testing.T) {
	request := Request{Columns: columnsOf("code amount:decimal day:date ok:boolean"), Options: optionsOf(t, colombia+`,"sheet":"Hoja1"`)}
	book := oneSheet(row("code", "amount", "day", "ok"),
		row(number("725", fiveDigits), number("2566.3716814159293", twoDecimals), number("43830", shortDate), `<c t="b"><v>1</v></c>`, "beside"),
		row("accepted"), row("=1+1", "1.500", "04/05/2024"), row(`<c t="e"><v>#REF!</v></c>`), row(`<c><f>A1</f></c>`))
	book.Properties = `date1904="1"`
	rejected := mustScan(t, book.Bytes(), request).rejectedFile(t, "ru", refusedRow(2), refusedRow(4), refusedRow(5), refusedRow(6))
	again := mustScan(t, rejected, request)
	equal(t, again.lines(t), "00725|2566.3716814159293|2024-01-01|true", "=1+1|1500|2024-05-04|", "4!cell_error", "5!cell_error")
	rows, err := openWithExcelize(t, rejected).GetRows("Hoja1")
	must(t, err)
	equal(t, rows[0][4:], "", "Исходная строка", "Причина отклонения [amount=comma] [day=dmy]")
	equal(t, rows[1][4:], "beside", "2", "No.")
}
