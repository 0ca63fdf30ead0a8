package sheet

import (
	"bytes"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestRejectedRowsThatCannotStandAlone(t *testing.T) {
	columns := columnsOf("code n:integer")
	for _, format := range []tasks.Format{tasks.FormatCSV, tasks.FormatXLSX} {
		type row struct {
			Code string `col:"code"`
		}
		data, _ := export(t, []row{{"A"}, {"B"}}, tasks.FileOptions{Format: format}, "")
		file := mustScan(t, data, Request{Columns: columns})
		for name, c := range map[string]struct {
			incomplete bool
			request    Request
			refusal    string
		}{
			"the others were saved":       {},
			"the others were not":         {incomplete: true, refusal: "did not save all its other rows"},
			"a retry has since saved all": {incomplete: true, request: Request{Corrects: &Correction{OthersSaved: true}}},
			"it corrects an unsaved task": {incomplete: true, request: Request{Corrects: &Correction{Total: 2, Rejected: 1}}, refusal: "did not save all"},
			"the import needs every row":  {request: Request{WholeFile: true}, refusal: "complete list"},
		} {
			t.Run(string(format)+"/"+name, func(t *testing.T) {
				var rejected bytes.Buffer
				calls := 0
				must(t, file.WriteRejected(t.Context(), &rejected, bytes.NewReader(file.data[file.Start.Offset:]), Report{Locale: "ru", Incomplete: c.incomplete},
					func() (tasks.RowError, bool, error) { calls++; return tasks.RowError{Row: 3}, calls == 1, nil }))
				c.request.Columns = columns
				again, err := scanFile(t, rejected.Bytes(), c.request)
				if c.refusal != "" {
					wantFailure(t, err, "whole_file_needed", c.refusal)
					return
				}
				must(t, err)
				equal(t, again.lines(t), "B|")
			})
		}
		mustScan(t, data, Request{Columns: columns, WholeFile: true})
	}
}

func TestCorrectionOfAnUnsavedImportIsTheWholeFile(t *testing.T) {
	for _, c := range []struct {
		earlier Correction
		rows    int
		refused bool
	}{
		{Correction{Total: 10, Rejected: 2}, 10, false},
		{Correction{Total: 10, Rejected: 2}, 8, false}, // The bad rows were deleted.
		{Correction{Total: 10, Rejected: 2}, 7, true},
		{Correction{Total: 10, Rejected: 7}, 7, true}, // These may be the rejected rows alone.
		{Correction{Total: 10, Rejected: 10}, 3, false},
		{Correction{Total: 10, Rejected: 2, OthersSaved: true}, 2, false},
	} {
		_, err := scanFile(t, []byte("code\n"+strings.Repeat("A\n", c.rows)), Request{Columns: columnsOf("code"), Corrects: &c.earlier})
		if c.refused {
			wantFailure(t, err, "whole_file_needed", "Rows in that file: 10.")
		} else if err != nil {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
