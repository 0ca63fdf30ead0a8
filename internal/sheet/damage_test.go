package sheet

import (
	"fmt"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestDamagedCells(t *testing.T) {
	formatted := oneSheet(row("v"), row(`<c s="1" t="inlineStr"><is><t>#N/A</t></is></c>`))
	formatted.Formats = list("#49")
	runCases(t, []fileCase{
		column("shortened codes", TypeText, "", "7,70123E+12", "7.70123e+12", "1E+15", "1,20E+04", "1,20E-02", "12E3", "1E-05", "'7,70123E+12", "7.70123E12", "1E12").
			gives("2!lost_digits", "3!lost_digits", "4!lost_digits", "5!lost_digits", "6!lost_digits", "12E3", "1E-05", "7,70123E+12", "10!lost_digits", "1E12"),
		column("shortened numbers", TypeInteger, "", "7.70123E+12", "1.5E+03", "1e+18").gives("2!lost_digits", "1500", "1000000000000000000"),
		column("errors", TypeText, "", "#N/A", "#REF!", "#Н/Д", "#¡VALOR!", "#¿NOMBRE?", "#ДЕЛ/0!", "Err:502", "########", "#12", "#NA", "'#N/A").
			gives("2!cell_error", "3!cell_error", "4!cell_error", "5!cell_error", "6!cell_error", "7!cell_error", "8!cell_error", "9!cell_error", "#12", "#NA", "#N/A"),
		column("an error for a number", TypeDecimal, "", "#DIV/0!").gives("2!cell_error"),
		cells("long numbers as codes", TypeText, number("4.0702810900000001E+19", general), number("4111111111111110", general), number("123456789012345", general)).
			gives("2!lost_digits", "3!lost_digits", "123456789012345"),
		cells("a long amount", TypeDecimal, number("1E+20", general)).gives("100000000000000000000"),
		cells("damage saved as text", TypeText, "#Н/Д", "7,70123E+12").gives("2!cell_error", "3!lost_digits"),
		{name: "a cell that is formatted as text", columns: "v", file: string(formatted.Bytes()), rows: list("#N/A")},
		cells("a Strict time", TypeTimestamp, `<c t="d"><v>2024-04-01T08:29:59.99999979045242400</v></c>`, `<c t="d"><v>2024-04-01T08:29:59.123456</v></c>`).
			gives("2024-04-01T08:30:00Z", "2024-04-01T08:29:59.123456Z"),
		cells("a Strict time alone", TypeText, `<c t="d"><v>08:29:59.99999979045242400</v></c>`).gives("08:30:00"),
	})
}

func TestDatesThatWereConvertedInPart(t *testing.T) {
	fourthOfMay, lateInMay := number("45416", shortDate), number("45437", shortDate)
	withOption := cells("no option helps", TypeDate, fourthOfMay, "05/26/2024")
	withOption.options = `"date_order":"mdy"`
	runCases(t, []fileCase{
		cells("month first", TypeDate, fourthOfMay, "05/26/2024").fails("swapped_dates", "2024-05-04", "05/26/2024", "From Text/CSV"),
		cells("day first", TypeTimestamp, "26/05/2024 10:00", fourthOfMay).fails("swapped_dates"),
		withOption.fails("swapped_dates"),
		cells("a day past 12", TypeDate, fourthOfMay, lateInMay, "26/05/2024").gives("2024-05-04", "2024-05-25", "2024-05-26"),
		cells("text that shows its order", TypeDate, fourthOfMay, "2024-05-26").gives("2024-05-04", "2024-05-26"),
	})
}

func TestTotals(t *testing.T) {
	const start = "code;name;amount\nA;x;10\nB;y;20\n"
	after := func(name, rest string, rows ...string) fileCase {
		return budget(name, colombia, start+rest).gives(append(list("A|x|10|", "B|y|20|"), rows...)...)
	}
	runCases(t, []fileCase{
		after("in the middle", "Subtotal;Ventas;30\nC;z;5", "4!totals_row", "C|z|5|"),
		after("with a count", "Total;2 registros;30", "4!totals_row"),
		after("with a row number", "3;Итого:;30", "4!totals_row"),
		after("label last", "9;Ventas Total;30", "4!totals_row"),
		after("in stars", "**;** TOTAL **;30,00", "4!totals_row"),
		after("nested", "S;Subtotal a;30\nC;z;5\nS;Subtotal b;5\nT;Total 1;35\nD;w;1\nT;Total 2;1\nG;Grand total;36",
			"4!totals_row", "C|z|5|", "6!totals_row", "7!totals_row", "D|w|1|", "9!totals_row", "10!totals_row"),
		budget("a count and no sum", "", "code,name\nA,x\nB,y\nTotal,2 registros").gives("A|x||", "B|y||", "4!totals_row"),
		after("a grand total", "9;Gran total del mes;30", "4!totals_row"),
		after("a ledger that balances", "C;z;-30\nT;Total:;0", "C|z|-30|", "5!totals_row"),
		budget("a company in an unused column", "", "code,name,amount\nA,x,0\nB,y,0\nC,Total,0").gives("A|x|0|", "B|y|0|", "C|Total|0|"),
		after("a company", "C;Total;99\nD;z;1\nTotal;Total;7", "C|Total|99|", "D|z|1|", "Total|Total|7|"),
		after("a longer word", "C;Totalitas;30", "C|Totalitas|30|"),
		after("no longer the sum", "Total;;99", "4!totals_row"),
		after("a clear label with no sum", "S;Subtotal;99\nC;z;5\nS;Subtotal;5", "S|Subtotal|99|", "C|z|5|", "6!totals_row").warns("possible_totals data: 4."),
		budget("a company with the amount above", "", "code,name,amount\nA,x,10\nB,Total SA,10").gives("A|x|10|", "B|Total SA|10|"),
		budget("rounded as shown", colombia, "code;name;amount\nA;x;33,33\nB;y;33,33\nC;z;33,33\nT;Total;100,00").gives("A|x|33.33|", "B|y|33.33|", "C|z|33.33|", "5!totals_row"),
		budget("thousands", colombia, "code;name;amount\nA;x;1.500\nB;y;0,5\nT;Total;1.500,5").gives("A|x|1500|", "B|y|0.5|", "4!totals_row"),
		budget("above the rows", russia, "code;name;amount\nИ;Итого;30\nA;x;10\nB;y;20").gives("2!totals_row", "A|x|10|", "B|y|20|"),
		budget("a plain label above the rows", "", "code,name,amount\nT,Total,30\nA,x,10\nB,y,20").gives("2!totals_row", "A|x|10|", "B|y|20|"),
		{name: "beside an average", columns: "a price:decimal n:integer", file: "a,price,n\nx,2,1\ny,4,5\nTotal sold,3,6", rows: list("x|2|1", "y|4|5", "4!totals_row")},
		{name: "has no key", columns: "a# b n:integer", file: "a,b,n\nx,x,1\nx2,x,1\ny,Subtotal,2\ny,y,5", rows: list("x|x|1", "x2|x|1", "4!totals_row", "y|y|5")},
		budget("in a workbook", "", string(oneSheet(row("code", "name", "amount"), row("A", "x", number("1.125", general)), row("B", "y", number("2", general)),
			row("T", "Total due", number("3.125", general))).Bytes())).gives("A|x|1.125|", "B|y|2|", "4!totals_row"),
		budget("too many", "", "code,name,amount\n"+strings.Repeat("A,x,1\nS,Subtotal,1\n", maxTotalsRows+1)).fails("too_many_totals", "row 3"),
	})
}

func TestDamageStaysRejectedInTheRejectedFile(t *testing.T) {
	lines := list("code,name,amount", "1,2,3", "A,#N/A,10", "7.7E+12,y,20", "S,Subtotal,30", "1,2,3")
	inEveryForm(t, lines, Request{Columns: columnsOf("code name amount:decimal")}, func(t *testing.T, data []byte, request Request) {
		for range 3 {
			file := mustScan(t, data, request)
			var rejections []tasks.RowError
			var codes []string
			for _, row := range file.read(t) {
				if row.Error == nil {
					t.Fatalf("row %d was accepted", row.Row)
				}
				rejections, codes = append(rejections, *row.Error), append(codes, row.Error.Code)
			}
			equal(t, list(fmt.Sprint(codes)), "[cell_error lost_digits totals_row repeated_header]")
			data = file.rejectedFile(t, "ru", rejections...)
		}
	})
}
