package sheet

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/sheet/xlsxtest"
)

func editorOf(t *testing.T, data string, request Request) *Editor {
	t.Helper()
	editor, err := OpenEditor(t.Context(), sourceOf("data", []byte(data)), request)
	must(t, err)
	t.Cleanup(editor.Close)
	return editor
}

// copyOf writes a copy, and scans it as its import would.
func copyOf(t *testing.T, editor *Editor, request Request, wanted Copy) (*scanned, string) {
	t.Helper()
	var data bytes.Buffer
	must(t, editor.Write(t.Context(), &data, wanted))
	request.Options = editor.Options(request.Options)
	return mustScan(t, data.Bytes(), request), data.String()
}

// checkUneditedCopy fails unless a whole copy reads as its original does. Rows of a
// file with no header move down, so their numbers are not compared, and a formula
// with no result is copied as #N/A.
func checkUneditedCopy(t *testing.T, data string, request Request, want []string) {
	t.Helper()
	if len(want) == 0 {
		return
	}
	unnumbered := func(lines []string) (plain []string) {
		for _, line := range lines {
			plain = append(plain, strings.Replace(rejectedRowNumber.ReplaceAllString(line, "!"), "!formula_without_result", "!cell_error", 1))
		}
		return plain
	}
	copied, _ := copyOf(t, editorOf(t, data, request), request, Copy{})
	equal(t, unnumbered(copied.lines(t)), unnumbered(want)...)
}

var rejectedRowNumber = regexp.MustCompile(`^\d+!`)

func only(numbers ...int64) map[int64]bool {
	set := map[int64]bool{}
	for _, number := range numbers {
		set[number] = true
	}
	return set
}

func typed(column, text string) Edit { return Edit{Cells: map[string]string{column: text}} }

func TestACorrectedCopyIsReadLikeItsOriginal(t *testing.T) {
	// Only the rows that are not copied show the decimal comma and the month-first dates.
	const file = "Informe\nRef;Valor;Day\nPi\xF1a;8,25;05/26/2024\n\nB;1.500;soon\nC;mucho;04/05/2024\nD;x;\n"
	request := Request{Columns: columnsOf("ref amount:decimal day:date"), Options: optionsOf(t, `"encoding":"windows-1252","header_row":2,"mapping":{"amount":"Valor"}`)}
	editor := editorOf(t, file, request)
	rows, err := editor.Rows(t.Context(), only(5, 99))
	must(t, err)
	equal(t, list(fmt.Sprint(rows)), "[{5 0 map[amount:1.500 day:soon ref:B] []}]")

	edits := map[int64]Edit{5: typed("day", "02/03/2024"), 6: typed("amount", "2.000"), 7: {LeaveOut: true}}
	part, _ := copyOf(t, editor, request, Copy{Only: only(5, 6, 7), Edits: edits})
	equal(t, part.lines(t), "B|1500|2024-02-03", "C|2000|2024-04-05")

	// A whole copy passes where a part would not, however many rows are left out, and its rows keep their numbers.
	request.WholeFile, request.Corrects = true, &Correction{Total: 4, Rejected: 3}
	delete(edits, 6)
	whole, data := copyOf(t, editor, request, Copy{Edits: edits, Locale: "ru"})
	equal(t, whole.lines(t), "Piña|8.25|2024-05-26", "B|1500|2024-02-03", "6!invalid_number")

	// A copy can be corrected in its turn.
	request.Options = editor.Options(request.Options)
	second, _ := copyOf(t, editorOf(t, data, request), request, Copy{Edits: map[int64]Edit{3: {LeaveOut: true}, 6: typed("amount", "3.000")}})
	equal(t, second.lines(t), "B|1500|2024-02-03", "C|3000|2024-04-05")
}

func TestTypedTextStaysText(t *testing.T) {
	request := Request{Columns: columnsOf("ref note")}
	for _, file := range []string{"ref,note\nA,x\n", string(oneSheet(row("ref", "note"), row("A", "x")).Bytes())} {
		editor := editorOf(t, file, request)
		for _, text := range []string{"=1+1", "'=1+1", `="007"`, "007", "-5", "a,b;\"c\"\nd", "<b>&amp;", "_x0041_", "#N/A"} {
			copied, data := copyOf(t, editor, request, Copy{Edits: map[int64]Edit{2: typed("note", text)}})
			equal(t, copied.lines(t), "A|"+text)
			if strings.Contains(data, ",=") && editor.Format() == "csv" {
				t.Errorf("%q is a formula in %q", text, data)
			}
		}
	}
}

func TestAWorkbooksNumbersAreShownAsTheyWouldBeTyped(t *testing.T) {
	request := Request{Columns: columnsOf("ref amount:decimal"), Options: optionsOf(t, colombia+`,"sheet":"Final"`)}
	editor := editorOf(t, string(xlsxtest.Book{Sheets: []xlsxtest.Sheet{
		{Name: "Draft", Rows: row("ref", "amount") + row("X", "1")},
		{Name: "Final", Rows: row("ref", "amount") + row("A", xlsxtest.Number("1.125", 0)) + row("B", xlsxtest.Number("2.125", 0))},
	}}.Bytes()), request)
	rows, err := editor.Rows(t.Context(), only(2))
	must(t, err)
	equal(t, list(rows[0].Cells["amount"]), "1,125")
	copied, _ := copyOf(t, editor, request, Copy{Edits: map[int64]Edit{2: typed("amount", "1,126")}})
	equal(t, copied.lines(t), "A|1.126", "B|2.125")
}

func TestACopyOfAFileWithNoHeaderOrWithLongRows(t *testing.T) {
	request := Request{Columns: columnsOf("ref amount:decimal"), Options: optionsOf(t, `"header_row":0,"mapping":{"ref":2,"amount":1}`)}
	copied, _ := copyOf(t, editorOf(t, "1,A\nx,B\n", request), request, Copy{Edits: map[int64]Edit{2: typed("amount", "2")}})
	equal(t, copied.lines(t), "A|1", "B|2")

	request.Options = optionsOf(t, "")
	editor := editorOf(t, "ref,amount\nA,1\nB,2,5\nC,3,5\n", request)
	rows, err := editor.Rows(t.Context(), only(3))
	must(t, err)
	equal(t, rows[0].Extra, "5")
	mended := typed("amount", "2.5")
	mended.DropExtra = true
	copied, _ = copyOf(t, editor, request, Copy{Only: only(3, 4), Edits: map[int64]Edit{3: mended, 4: typed("ref", "D")}})
	equal(t, copied.lines(t), "B|2.5", "3!too_many_cells")
}

func TestNoEditMovesARowToAnotherGroup(t *testing.T) {
	request := Request{Columns: columnsOf("invoice item"), GroupBy: list("invoice")}
	editor := editorOf(t, "invoice,item\n1,a\n,b\n2,c\n,d\n,e\n", request)
	rows, err := editor.Rows(t.Context(), only(3, 5))
	must(t, err)
	equal(t, []int64{rows[0].Group, rows[1].Group}, 2, 4)

	copied, _ := copyOf(t, editor, request, Copy{Edits: map[int64]Edit{4: {LeaveOut: true}}})
	equal(t, copied.lines(t), "1|a", "1|b", "2|d", "2|e")
	wantFailure(t, editor.Write(t.Context(), new(bytes.Buffer), Copy{Edits: map[int64]Edit{4: typed("invoice", " ")}}), "group_without_key", "4", "invoice")
	wantFailure(t, editor.Write(t.Context(), new(bytes.Buffer), Copy{Only: only(2), Edits: map[int64]Edit{2: {LeaveOut: true}}}), "no_rows_left")
}
