package sheet

import (
	"strings"
	"testing"
)

// column makes a case of one typed column.
func column(name, columnType, options string, cells ...string) fileCase {
	return fileCase{name: name, columns: "v:" + columnType, options: options, file: "v\tx\n" + strings.Join(cells, "\t\n") + "\t"}
}

func (c fileCase) gives(rows ...string) fileCase { c.rows = rows; return c }

func (c fileCase) noting(note string) fileCase { c.note = note; return c }

func (c fileCase) warns(warnings ...string) fileCase { c.warnings = warnings; return c }

func (c fileCase) fails(failure ...string) fileCase { c.failure = failure; return c }

func (c fileCase) in(zone string) fileCase { c.zone = zone; return c }

const (
	colombia = `"locale":"es-CO"`
	russia   = `"locale":"ru"`
)

func TestDecimalMark(t *testing.T) {
	runCases(t, []fileCase{
		column("locale", TypeDecimal, colombia, "8,25", "2.480,50", "1.500").gives("8.25", "2480.5", "1500").noting("decimal comma (1.234,5), as in your locale"),
		column("locale alone", TypeDecimal, colombia, "1.500", "1,500").gives("1500", "1.5").warns("decimal_assumed 1.500 is 1500"),
		column("Mexico uses the point", TypeDecimal, `"locale":"es_MX"`, "1.500", "1,500").gives("1.5", "1500").warns("decimal_assumed 1.500 is 1.5"),
		column("against the locale", TypeDecimal, colombia, "8.25", "2480.5").gives("8.25", "2480.5").noting("decimal point (1,234.5), as its values show"),
		column("against the locale, two ways", TypeDecimal, colombia, "8.25", "1.500").fails("ambiguous_decimal", `"v"`, "`decimal`", `row 3 ("1.500")`),
		column("one stray cell", TypeDecimal, colombia, "8.25", "8,25", "9.75").gives("8.25", "3!invalid_number", "9.75"),
		column("option", TypeDecimal, colombia+`,"decimal":"."`, "1.500", "8,25").gives("1.5", "3!invalid_number"),
		column("spaces", TypeDecimal, russia, "7\u00A0250,40", "7\u202F250,40", "7 25,4", "n/a").gives("7250.4", "7250.4", "4!invalid_number", "5!invalid_number"),
		column("a point that Russian has no use for", TypeDecimal, russia, "1,500", "2.125").fails("ambiguous_decimal", `row 3 ("2.125")`, "`decimal`"),
		column("such a point beside a sure comma", TypeDecimal, russia, "1,5", "2.125").fails("ambiguous_decimal", "2.125"),
		column("the point of руб.", TypeDecimal, russia, "1,500 руб.").gives("1.5").warns("decimal_assumed is 1,5"),
		column("no locale, evidence", TypeDecimal, "", "1.500", "8,25").gives("1500", "8.25"),
		column("no locale, no evidence", TypeDecimal, "", "1.500", "1,500").gives("1.5", "1500").noting("by default").warns("decimal_assumed point"),
		column("no locale, one stray cell", TypeDecimal, "", "1.5", "2,5", "3.5").gives("1.5", "3!invalid_number", "3.5"),
		column("no locale, both ways", TypeDecimal, "", "1.5", "2.5", "2,5", "1,500").fails("ambiguous_decimal", "row 2", "row 4"),
		column("integers", TypeInteger, colombia, "1.500", "12,0", "1,5", "1E3").gives("1500", "12", "4!invalid_integer", "1000"),
		{name: "each column by itself", columns: "a:decimal b:decimal", file: "a;b\n1,5;1.5\n1.000;1.000", rows: list("1.5|1.5", "1000|1")},
		{name: "a row that is too long is no evidence", columns: "a:decimal", options: colombia, file: "a;b\n1.500;x\n8.25;x;y", rows: list("1500", "3!too_many_cells"), warnings: list("decimal_assumed comma")},
	})
}

func TestDateOrder(t *testing.T) {
	runCases(t, []fileCase{
		column("locale", TypeDate, colombia, "04/05/2024", "25/05/2024", "31/02/2024").gives("2024-05-04", "2024-05-25", "4!invalid_date").noting("day first"),
		column("United States", TypeDate, `"locale":"en-US"`, "04/05/2024", "2024-04-06").gives("2024-04-05", "2024-04-06").warns("date_order_assumed month first: 04/05/2024 is 5 April 2024"),
		column("Britain", TypeDate, `"locale":"en-GB"`, "04/05/24").gives("2024-05-04").warns("date_order_assumed 4 May"),
		column("against the locale", TypeDate, colombia, "05/26/2024", "05/05/2024").gives("2024-05-26", "2024-05-05"),
		column("against the locale, two ways", TypeDate, colombia, "04/05/2024", "05/26/2024").fails("ambiguous_date", "date_order"),
		column("no locale", TypeDate, "", "04/05/2024").fails("ambiguous_date", "date_order", "04/05/2024"),
		column("no locale, evidence", TypeDate, "", "04.05.2024", "25.05.2024").gives("2024-05-04", "2024-05-25"),
		column("short year may come first", TypeDate, "", "24-05-04").fails("ambiguous_date"),
		column("short year in Japan", TypeDate, `"locale":"ja"`, "24/05/04").fails("ambiguous_date"),
		column("option", TypeDate, `"date_order":"ymd"`, "24-05-04", "04/05/2024").gives("2024-05-04", "3!invalid_date"),
		column("serial", TypeDate, "", "45416").gives("2!invalid_date"),
		column("time of day", TypeDate, "", "2024-05-04 23:30", "2024-05-04T00:00:00Z", "2024-05-04T23:30:00Z").gives("2024-05-04", "2024-05-04", "2024-05-04").noting("times of day"),
		column("actor's zone", TypeTimestamp, colombia, "04/05/2024 3:04 p. m.", "2024-05-04T12:00:00Z", "2024-05-04").in("America/Bogota").
			gives("2024-05-04T15:04:00-05:00", "2024-05-04T07:00:00-05:00", "2024-05-04T00:00:00-05:00").warns("date_order_assumed 4 May"),
		column("skipped hour", TypeTimestamp, "", "2024-03-31 02:30").in("Europe/Madrid").gives("2!invalid_date"),
		column("skipped midnight", TypeTimestamp, "", "2024-09-08").in("America/Santiago").gives("2024-09-08T01:00:00-03:00"),
		column("unknown zone", TypeTimestamp, "", "2024-03-31").in("Mars/Olympus").fails("invalid_time_zone", "Mars/Olympus"),
	})
}

func TestBooleansAndText(t *testing.T) {
	runCases(t, []fileCase{
		column("booleans", TypeBoolean, "", "FALSE", "FALSO", "ЛОЖЬ", "No", "0", "VERDADERO", "ИСТИНА", "Si\u0301", "quizá").
			gives("false", "false", "false", "false", "false", "true", "true", "true", "10!invalid_boolean"),
		column("text", TypeText, "", " 007\u00A0", "Pin\u0303a", "И\u0306од", "a\u00A0b  c", "№ 5 ㎡").gives("007", "Piña", "Йод", "a b  c", "№ 5 ㎡"),
		{name: "required", columns: "a! b", file: "a,b\n ,1", rows: list("2!required")},
	})
}
