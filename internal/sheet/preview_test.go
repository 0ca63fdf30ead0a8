package sheet

import (
	"fmt"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/sheet/xlsxtest"
)

func TestPreviewStartReadsOnlyTheSharedStringsThatItNeeds(t *testing.T) {
	var rows, texts strings.Builder
	shared := func(index int) string { return xlsxtest.Row(fmt.Sprintf(`<c t="s"><v>%d</v></c>`, index)) }
	rows.WriteString(xlsxtest.Row("ref") + shared(1500))
	for i := range 3 * startRows {
		rows.WriteString(shared(i))
		fmt.Fprintf(&texts, "<si><t>text %d</t></si>", i)
	}
	book := xlsxtest.Book{Sheets: []xlsxtest.Sheet{{Name: "Lines", Rows: rows.String()}}, Strings: texts.String() + "<si></damaged>"}
	request := Request{Columns: columnsOf("ref")}
	preview, err := PreviewStart(t.Context(), sourceOf("", book.Bytes()), request, 2)
	must(t, err)
	equal(t, linesOf(request.Columns, preview.Rows), "text 1500", "text 0")
	if !preview.Partial || preview.Total != 0 {
		t.Errorf("got %+v", preview)
	}
	_, err = Preview(t.Context(), sourceOf("", book.Bytes()), request, 2)
	wantFailure(t, err, "damaged_workbook")
}
