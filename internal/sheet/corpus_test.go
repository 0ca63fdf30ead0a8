package sheet

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// corpusFile reads one of the public test files of other projects, which are
// kept outside this repository.
func corpusFile(t *testing.T, name string) string {
	t.Helper()
	folder := os.Getenv("TASKS_TEST_CORPUS")
	if folder == "" {
		t.Skip("TASKS_TEST_CORPUS does not name a folder of real files")
	}
	data, err := os.ReadFile(filepath.Join(folder, name))
	must(t, err)
	return string(data)
}

func TestCorpusCSVSpectrum(t *testing.T) {
	for _, name := range list("comma_in_quotes", "empty_crlf", "escaped_quotes", "newlines_crlf", "quotes_and_newlines") {
		var answer []map[string]string
		must(t, json.Unmarshal([]byte(corpusFile(t, "csv-spectrum/"+name+".json")), &answer))
		names := slices.Sorted(maps.Keys(answer[0]))
		c := fileCase{name: name, columns: strings.Join(names, " "), file: corpusFile(t, "csv-spectrum/"+name+".csv")}
		for _, row := range answer {
			var values []string
			for _, name := range names {
				values = append(values, row[name])
			}
			c.rows = append(c.rows, strings.Join(values, "|"))
		}
		runCases(t, []fileCase{c})
	}
}

func TestCorpusCells(t *testing.T) {
	const noHeader = `"header_row":0`
	for _, c := range []struct {
		file, columns, options string
		count                  int
		// rows are by index.
		rows map[int]string
	}{
		{"readxl/type-me.xlsx", "maybe_boolean:boolean", "", 10, map[int]string{0: "", 1: "false", 2: "true", 3: "5!invalid_boolean", 4: "true", 5: "false", 6: "8!invalid_boolean", 7: "true", 8: "false", 9: "false"}},
		{"readxl/type-me.xlsx", "v:decimal", `"sheet":"numeric_coercion","mapping":{"v":1}`, 7, map[int]string{3: "5!invalid_number", 4: "123456", 5: "123456"}},
		{"readxl/type-me.xlsx", "v:timestamp", `"sheet":"date_coercion","mapping":{"v":1}`, 7, map[int]string{1: "2016-05-23T00:00:00Z", 2: "2016-04-28T11:30:00Z", 5: "7!invalid_date", 6: "8!invalid_date"}},
		{"readxl/type-me.xlsx", "v", `"sheet":"text_coercion","header_row":1,"mapping":{"v":1}`, 6, map[int]string{3: "1.3", 4: "2016-09-24", 5: "36436153"}},
		{"readxl/dates-leap-year-1900-xlsx.xlsx", "dttm:timestamp", "", 7, map[int]string{
			0: "1900-01-01T08:00:00Z", 1: "1900-01-02T08:00:00Z", 2: "1900-02-28T08:00:00Z", 3: "5!invalid_date", 4: "1900-03-01T08:00:00Z", 5: "1903-12-31T08:00:00Z", 6: "1904-01-01T08:00:00Z",
		}},
		{"readxl/currency-formats-xlsx.xlsx", "product cost_EUR:decimal cost_CHF:decimal cost_mixed:decimal", "", 2, map[int]string{0: "apple|0.5|0.5|0.5", 1: "software|10000|10000|10000"}},
		{"readxl/sheet-xml-lookup.xlsx", "country continent year lifeExp:decimal pop:integer gdpPercap:decimal", "", 5, map[int]string{0: "Algeria|Africa|1952|43.077|9279525|2449.0082"}},
		{"readxl/sheet-xml-lookup.xlsx", "pop", `"sheet":"Americas"`, 5, map[int]string{0: "17876956"}},
		{"readxl/richtext-coloured.xlsx", "a b c d", noHeader, 2, map[int]string{0: "abcd|abcd|abcd|abcd", 1: "tvalrval1rval2|rval1rval2|rval1rval2|rval1rval2"}},
		{"readxl/missing-v-node-xlsx.xlsx", "A:integer B:integer A+B:integer", "", 1, map[int]string{0: "2!formula_without_result"}},
		{"calamine/date_1904.xlsx", "a:date b:integer", noHeader, 3, map[int]string{0: "2021-01-01|15", 1: "2021-01-02|16", 2: "3!invalid_date"}},
		{"calamine/date_1904.xlsx", "a", noHeader, 3, map[int]string{2: "255:10:10"}},
		{"calamine/errors.xlsx", "a", noHeader, 7, map[int]string{0: "1!cell_error", 3: "4!cell_error", 6: "7!cell_error"}},
		{"calamine/has_x000D_.xlsx", "a", noHeader, 1, map[int]string{0: "ABC\r\nDEF"}},
		{"roo/hidden_sheets.xlsx", "a", noHeader, 1, map[int]string{0: "visible sheet 1"}},
		{"exceldatareader/Test_Issue_11773_Exponential.xlsx", "cod_articulo codigo_alternativo descripcion ivi:boolean cod_impuesto porc_impuesto:decimal precio_default:decimal", colombia, 348,
			map[int]string{0: "000099||Lechuga Blanca|true|IV|1.13|2566.3716814159293"}},
		{"exceldatareader/Test_git_issue_301_IgnoreCase.xlsx", "col1 j", `"mapping":{"j":10}`, 9, map[int]string{0: "10x10|10x19"}},
		{"exceldatareader/utf16le_bom.csv", "c", "", 2, map[int]string{1: "ʤ"}},
		{"hflabs-city/city.csv", "address kladr_id tax_office geo_lat:decimal population:integer", "", 1117, map[int]string{0: "Респ Адыгея, г Адыгейск|0100000200000|0107|44.878414|12689"}},
		{"hflabs-city/city.csv", "foundation_year:integer", russia, 1117, map[int]string{426: "-497", 427: "-650", 433: "-500"}},
	} {
		t.Run(c.file, func(t *testing.T) {
			lines := corpusLines(t, c.file, c.columns, c.options)
			if len(lines) != c.count {
				t.Fatalf("got %d rows, want %d: %q", len(lines), c.count, lines)
			}
			for index, want := range c.rows {
				equal(t, lines[index:index+1], want)
			}
		})
	}
}

func corpusLines(t *testing.T, file, columns, options string) []string {
	t.Helper()
	return mustScan(t, []byte(corpusFile(t, file)), Request{Columns: columnsOf(columns), Options: optionsOf(t, options)}).lines(t)
}

func TestCorpusTotals(t *testing.T) {
	population := 0
	for _, line := range corpusLines(t, "hflabs-city/city.csv", "population:integer", russia) {
		n, err := strconv.Atoi(line)
		must(t, err)
		population += n
	}
	codes, padded, taxed := map[string]bool{}, 0, 0
	for _, line := range corpusLines(t, "exceldatareader/Test_Issue_11773_Exponential.xlsx", "cod_articulo ivi", colombia) {
		code, tax, _ := strings.Cut(line, "|")
		if codes[code] = true; code[0] == '0' {
			padded++
		}
		if tax == "1" {
			taxed++
		}
	}
	equal(t, list(fmt.Sprint(population, len(codes), padded, taxed, codes["7401002802181"])), "99003569 348 170 291 true")
}
