package sheet

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

const unitedStates = `"locale":"en-US"`

// budget makes a case for an import of budget lines.
func budget(name, options, file string) fileCase {
	return fileCase{name: name, columns: "code! name! amount:decimal from:date", options: options, file: file}
}

func TestAFileCanContradictItsLocale(t *testing.T) {
	runCases(t, []fileCase{
		budget("commas and a point", colombia, "code,name,amount,from\nA,x,10.25,03/04/2024").fails("ambiguous_date", "`date_order`", "03/04/2024", "10.25"),
		budget("commas alone", colombia, "code,name,from\nA,x,03/04/2024").fails("ambiguous_date", `separated by ","`),
		budget("a point alone", colombia, "code;name;amount;from\nA;x;10.25;03/04/2024").fails("ambiguous_date", "10.25"),
		budget("a point that the option names", colombia+`,"decimal":"."`, "code;name;amount;from\nA;x;10.25;03/04/2024").fails("ambiguous_date"),
		budget("the option helps", colombia+`,"date_order":"mdy"`, "code,name,amount,from\nA,x,10.25,03/04/2024").gives("A|x|10.25|2024-03-04"),
		budget("dates go against it", colombia, "code;name;amount;from\nA;x;1.500;05/26/2024").fails("ambiguous_decimal", "05/26/2024"),
		budget("a spare column goes against it", colombia, "code;name;from;made\nA;x;03/04/2024;05/26/2024").fails("ambiguous_date", `"made", row 2 is`),
		budget("a spare column of codes", colombia, "code;name;amount;from;level\nA;x;;03/04/2024;1.1\nB;y;;;1.1.2").gives("A|x||2024-04-03", "B|y||").warns("date_order_assumed 3 April"),
		budget("dotted dates in the United States", unitedStates, "code,name,from\nA,x,03.04.2024").fails("ambiguous_date", "with a point"),
		budget("thousands in quotes", colombia, "code,name,amount\nA,x,\"1,500\"\nB,y,\"25,000\"").fails("ambiguous_decimal", "`decimal`"),
		budget("a column that shows its mark", colombia, "code,name,amount\nA,x,\"1,500\"\nB,y,\"8,25\"").gives("A|x|1.5|", "B|y|8.25|"),
		budget("semicolons", unitedStates, "code;name;amount\nA;x;1,125").fails("ambiguous_decimal", "`decimal`", `separated by ";"`),
		budget("semicolons, no locale", "", "code;name;amount\nA;x;1,125").fails("ambiguous_decimal", "`decimal`"),
		budget("nothing reads two ways", unitedStates, "code;name;amount;from\nA;x;1,12;25.04.2024").gives("A|x|1.12|2024-04-25"),
		budget("only the locale says so", colombia, "code;name;from\nA;x;03/04/2024").gives("A|x||2024-04-03").
			warns("date_order_assumed Dates were read day first: 03/04/2024 is 3 April 2024"),
		budget("the header says so", unitedStates, "code,name,from (dd/mm/yyyy)\nA,x,03/04/2024").gives("A|x||2024-04-03"),
		budget("cells outweigh the header", unitedStates, "code,name,from (dd/mm/yyyy)\nA,x,03/04/2024\nB,y,03/26/2024").gives("A|x||2024-03-04", "B|y||2024-03-26"),
		{name: "another column agrees", columns: "a:decimal b:integer", options: colombia, file: "a;b\n8,25;1.500", rows: list("8.25|1500")},
		{name: "a sensitive example", columns: "a:date* b", options: colombia, file: "a;b\n03/04/2024;x", rows: list("2024-04-03|x"), warnings: list("date_order_assumed first: see row 2.")},
		column("both marks", TypeDecimal, colombia, "10,25", "7.5", "3.125", "4.75").fails("ambiguous_decimal", "10,25", "7.5"),
		column("both orders", TypeDate, colombia, "04/05/2024", "25/05/2024", "05/26/2024").fails("ambiguous_date", "25/05/2024", "05/26/2024"),
		column("both marks, and few that read two ways", TypeDecimal, colombia, "1,25", "1,5", "2,5", "7.5", "3.125").
			gives("1.25", "1.5", "2.5", "5!invalid_number", "6!ambiguous_decimal"),
	})
}

func TestAFewAmbiguousCellsRejectOnlyTheirRows(t *testing.T) {
	for _, c := range []struct{ columnType, sure, unsure, read, readings, typed, want string }{
		{TypeDecimal, "8.25", "1.500", "8.25", "as 1.5 or as 1500", "1500", "1500"},
		{TypeDecimal, "8.25", "1.125", "8.25", "as 1.1250 or as 1125", "1.1250", "1.125"},
		{TypeDate, "05/26/2024", "04/05/2024", "2024-05-26", "as 5 April 2024 or as 4 May 2024", "4 de mayo de 2024", "2024-05-04"},
	} {
		request := Request{Columns: columnsOf("v:" + c.columnType), Options: optionsOf(t, `"locale":"es-ES"`)}
		file := mustScan(t, []byte("v;x\n"+strings.Repeat(c.sure+";\n", 3000)+c.unsure+";\n"+c.unsure+";\n"), request)
		rows := file.read(t)
		equal(t, slices.Compact(file.lines(t)[:3000]), c.read)
		for _, row := range rows[3000:] {
			if row.Error == nil || !strings.Contains(row.Error.Message.String(), c.readings) {
				t.Fatalf("row %d has the error %v", row.Row, row.Error)
			}
			checkLanguages(t, row.Error.Message)
		}

		// Alone in their file, the rows must not pass by the locale.
		rejected := file.rejectedFile(t, "es", *rows[3000].Error)
		_, err := scanFile(t, rejected, request)
		wantFailure(t, err, rows[3000].Error.Code)
		equal(t, mustScan(t, bytes.Replace(rejected, []byte("\n"+c.unsure), []byte("\n"+c.typed), 1), request).lines(t), c.want)
	}
	request := Request{Columns: columnsOf("v:decimal*"), Options: optionsOf(t, colombia)}
	if rejection := mustScan(t, []byte("v\n1.5\n1.5\n1.5\n1.5\n7.125"), request).read(t)[4].Error; strings.Contains(rejection.Message.String(), "125") {
		t.Errorf("a sensitive value is in %v", rejection)
	}
}

func TestPlaceholdersAndCurrencies(t *testing.T) {
	runCases(t, []fileCase{
		column("accounting zero", TypeDecimal, "", " $ -   ", "$-").gives("0", "0"),
		column("accounting zero in roubles", TypeInteger, russia, " -   ₽ ", "-р.").gives("0", "0"),
		column("a lone dash", TypeDecimal, "", "5", "-", "—").gives("5", "0", "0").warns(`dash_as_zero row 3 ("-")`),
		column("a dash in a text", TypeText, "", "-").gives("-"),
		column("no date", TypeDate, russia, "  .  .    ", "0000-00-00", "01.01.0001 0:00:00", "-", "__/__/____", "00/00/0000", "0001-01-01T00:00:00Z", "0000-00-00 00:00:00", "00.01.1900", "01.13.0001").
			gives("", "", "", "", "", "", "", "", "", "11!invalid_date"),
		column("no date where one is required", TypeTimestamp+"!", "", "0000-00-00").gives("2!required"),
		column("no date is no key", TypeDate+"#", "", "-", "-").gives("", ""),
		column("the same day in the zone", TypeDate, "", "2024-03-15T15:30:00Z", "2024-03-15T00:00:00Z").in("America/Bogota").gives("2024-03-15", "2024-03-15"),
		column("another day in the zone", TypeDate, "", "2024-03-15T02:30:00Z").in("America/Bogota").gives("2024-03-14").warns("day_in_time_zone is 14 March 2024"),
		column("pesos", TypeDecimal, colombia, "COP 1.200,50", "$ 35", "7").gives("1200.5", "35", "7"),
		column("dollars", TypeDecimal, colombia, "US$ 35", "35 USD").gives("35", "35"),
		column("soles", TypeDecimal, colombia, "S/ 35").gives("35"),
		column("roubles", TypeDecimal, russia, "1 200,50 RUB", "5 ₽", "7 руб.").gives("1200.5", "5", "7"),
		column("two currencies", TypeDecimal, colombia, "COP 1.200,50", "US$ 35").fails("mixed_currencies", "COP 1.200,50", "US$ 35"),
		column("two signs", TypeDecimal, unitedStates, "$5", "5 €").fails("mixed_currencies"),
		column("two kinds of dollar", TypeDecimal, russia, "$5", "USD 5", "CAD 5").fails("mixed_currencies", "USD 5", "CAD 5"),
		column("India", TypeDecimal, `"locale":"en-IN"`, "12,34,567.50", "₹1,00,000", "12,34,56").gives("1234567.5", "100000", "4!invalid_number"),
	})
}
