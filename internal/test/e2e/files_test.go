package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/sheet/xlsxtest"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
)

// Each file goes through a preview and an import, which must agree, and then the table is read.
func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	row, head := xlsxtest.Row, xlsxtest.Row("code", "name", "valid_from")
	book := func(sheets ...xlsxtest.Sheet) string {
		return string(xlsxtest.Book{Sheets: sheets, Formats: []string{"#14"}}.Bytes())
	}
	sheet := func(name string, rows ...string) xlsxtest.Sheet {
		return xlsxtest.Sheet{Name: name, Rows: strings.Join(rows, "")}
	}
	const (
		colombia, russia = `"locale":"es-CO"`, `"locale":"ru"`
		amounts, dates   = "code;name;amount\n", "code;name;valid_from\n"
	)
	twoRows := book(sheet("S", row("code", "name", "Amount"), row("", "", "Plan", "Actual"), row("A", "x", "1", "2")))
	ods := xlsxtest.ODS("", `<table name="S"><table-row><table-cell><p>code</p></table-cell><table-cell><p>name</p></table-cell></table-row>`+
		`<table-row><table-cell number-columns-repeated="2"><p>A</p></table-cell></table-row></table>`)

	s := newServers(t).start(t)
	s.startWorker(budget)
	// want has the table's rows, then "!" and the code of each rejected row, then "?" and
	// that of each warning. For a refused file it is the failure's code.
	for i, c := range []struct{ options, file, want string }{
		{colombia, "code,name,amount,valid_from\nA,x,10.25,03/04/2024", "ambiguous_date"},
		{colombia, "code,name,amount\nA,x,\"1,500\"\nB,y,\"25,000\"", "ambiguous_decimal"},
		{colombia, "code,name,amount\nA,x,\"1,500\"\nB,y,\"8,25\"", "A|x|1.5 B|y|8.25"},
		{`"locale":"en-US"`, amounts + "A;x;1,125", "ambiguous_decimal"},
		{"", amounts + "A;x;1,125", "ambiguous_decimal"},
		{colombia, dates + "A;x;03/04/2024", "A|x|2024-04-03 ?date_order_assumed"},
		{colombia, amounts + "A;x;10,25\nB;x;7.5\nC;x;3.125\nD;x;4.75", "ambiguous_decimal"},
		{`"locale":"es-ES"`, amounts + "A;x;8.25\nB;x;8.5\nC;x;1.500\nD;x;2.5\nE;x;3.5", "A|x|8.25 B|x|8.5 D|x|2.5 E|x|3.5 !ambiguous_decimal"},
		{"", "code;name\n7,70123E+12;x\n12E3;#12\nB;#N/A\nC;#Н/Д", "12E3|#12 !lost_digits !cell_error !cell_error"},
		{"", book(sheet("S", head, row(xlsxtest.Number("4.0702810900000001E+19", 0), "x"), row("B", "y"))), "B|y !lost_digits"},
		{colombia, amounts + "A;x;10\nB;y;20\nSubtotal;Ventas;30\nC;Total;7\n3;Итого:;37", "A|x|10 B|y|20 C|Total|7 !totals_row !totals_row"},
		{russia, amounts + "1;2;3\nA;x;5", "A|x|5 ?column_numbers"},
		{colombia, amounts + "B;y;1\nA;first half\nsecond half;5", "A|first half B|y|1 second half|5 ?short_rows"},
		{"", "code;name\n'A';'00725'", "'A'|'00725' ?apostrophes"},
		{`"strip_apostrophes":true`, "code;name\n'00725;'t Hart", "00725|'t Hart"},
		{"", twoRows, "A|x ?unread_columns"},
		{`"mapping":{"amount":"Amount Actual","cost_center":null,"valid_from":null,"active":null}`, twoRows, "A|x|2"},
		{russia, "Код;Наименование;Сумма, руб.\nA;x;5,5", "A|x|5.5"},
		{colombia, book(sheet("S", head, row("A", "x", xlsxtest.Number("45416", 1)), row("B", "y", "05/26/2024"))), "swapped_dates"},
		{"", amounts + "A;x; $ -   \nB;y;-", "A|x|0 B|y|0 ?dash_as_zero"},
		{"", dates + "A;x;  .  .    \nB;x;0000-00-00\nC;x;01.01.0001 0:00:00\nD;x;-", "A|x B|x C|x D|x"},
		{"", dates + "A;x;2024-03-15T15:30:00Z\nB;x;2024-03-15T22:30:00-05:00", "A|x|2024-03-15 B|x|2024-03-16 ?day_in_time_zone"},
		{colombia, amounts + "A;x;COP 1.200,50", "A|x|1200.5"},
		{colombia, amounts + "A;x;US$ 35\nB;y;S/ 35", "mixed_currencies"},
		{`"locale":"en-IN"`, "code,name,amount\nA,x,\"12,34,567.50\"", "A|x|1234567.5"},
		{russia, amounts + `A;"ООО "Ромашка"";1 200,50 RUB`, `A|ООО "Ромашка"|1200.5`},
		{"", "\"code,name\"\n\"A,x\"", "lines_in_one_cell"},
		{"", "c\x00o\x00d\x00e\x00,\x00n\x00a\x00m\x00e\x00", "bad_encoding"},
		{"", `<meta charset="utf-8"><table>`, "unsupported_format"},
		{"", string(xlsxtest.Zip(map[string]string{"lines.csv": amounts})), "unsupported_format"},
		{"", book(sheet("Help", row("Read me")), sheet("Data", head, row("A", "x"))), "A|x ?sheet_assumed"},
		{"", string(ods), "A|A"},
	} {
		if got := s.importFile(fmt.Sprint("company ", i), c.options, c.file); got != c.want {
			t.Errorf("%.80q with {%s}\n gave %s\n want %s", c.file, c.options, got, c.want)
		}
	}
}

func (s *stack) importFile(company, options, file string) string {
	s.t.Helper()
	ctx, client := s.t.Context(), s.inCompany(company).client
	launch := rest.Launch{Service: budget.service, Definition: budget.definition, Params: json.RawMessage(`{}`)}
	s.check(json.Unmarshal([]byte("{"+options+"}"), &launch.Options))
	upload, err := client.Upload(ctx, "lines", strings.NewReader(file), int64(len(file)))
	s.check(err)
	launch.UploadID = upload.ID
	preview, previewErr := client.Preview(ctx, upload.ID, rest.PreviewRequest{Service: launch.Service, Definition: launch.Definition, Options: launch.Options, IgnoreRemembered: true})
	task, err := client.Launch(ctx, launch)
	// A small file is checked at once.
	if refusal, refused := errors.AsType[*rest.Problem](err); refused {
		if previewErr == nil && (preview.Problem == nil || preview.Problem.Message != refusal.Detail) {
			s.t.Errorf("the launch was refused with %v, and its preview had %v", refusal, preview.Problem)
		}
		return refusal.Code
	}
	s.check(errors.Join(err, previewErr))
	testenv.Eventually(s.t, "the import to end", func() bool {
		task, err = client.Task(ctx, task.ID)
		s.check(err)
		return task.AtRest()
	})

	var found []string
	s.check(s.db.QueryRow(ctx, `SELECT array(SELECT concat_ws('|', code, name, trim_scale(amount), valid_from)
		FROM budget.lines WHERE company = $1 ORDER BY code COLLATE "C")`, company).Scan(&found))
	if fmt.Sprint(preview.Warnings) != fmt.Sprint(task.Warnings) {
		s.t.Errorf("the import warns of %v, and its preview of %v", task.Warnings, preview.Warnings)
	}
	for rejected, err := range client.Errors(ctx, task.ID) {
		s.check(err)
		found = append(found, "!"+rejected.Code)
	}
	for _, warning := range task.Warnings {
		found = append(found, "?"+warning.Code)
	}
	return strings.Join(found, " ")
}
