package sheet

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestRepeatedKeys(t *testing.T) {
	runCases(t, []fileCase{
		{name: "text", columns: "code# n", file: "code,n\nA,1\nB,2\n\n A ,3\na,4\nA,5", rows: list("A|1", "B|2", "5!duplicate", "a|4", "7!duplicate")},
		{name: "two columns", columns: "a# b#", file: "a,b\nx,yz\nxy,z\nx,\nx,yz\nx,", rows: list("x|yz", "xy|z", "x|", "5!duplicate", "6!duplicate")},
		{name: "empty keys", columns: "a# b", file: "a,b\n,1\n,2", rows: list("|1", "|2")},
		{name: "absent key column", columns: "a# b", file: "b\n1\n1", rows: list("|1", "|1")},
		{name: "numbers", columns: "n:decimal#", options: `"delimiter":";"`, file: "n\n1.50\n1.5\n15e-1\n100\n1e2\nx\nx", rows: list("1.5", "3!duplicate", "4!duplicate", "100", "6!duplicate", "7!invalid_number", "8!invalid_number")},
		{name: "a mark that only the last row shows", columns: "n:decimal# b", file: "n;b\n1.500;a\n1500;b\n2,5;c", rows: list("1500|a", "3!duplicate", "2.5|c")},
		{name: "dates", columns: "d:date#", file: "d\n03/04/2024\n2024-04-03\n2024-03-04\n03/25/2024", rows: list("2024-03-04", "2024-04-03", "4!duplicate", "2024-03-25")},
		{name: "instants", columns: "d:timestamp#", file: "d\n2024-01-01T12:00:00Z\n2024-01-01T07:00:00-05:00", rows: list("2024-01-01T12:00:00Z", "3!duplicate")},
		{name: "the earlier row is rejected too", columns: "a# n:integer", file: "a,n\nA,x\nA,1", rows: list("2!invalid_number", "3!duplicate")},
		{name: "another encoding", columns: "a#", options: `"encoding":"windows-1252"`, file: "a\nPi\xF1a\nPi\xF1a\nb", rows: list("Piña", "3!duplicate", "b")},
	})
}

func TestRepeatedKeysFromAnyPosition(t *testing.T) {
	type line struct {
		Code string `col:"code,key"`
		N    int    `col:"n"`
	}
	lines := make([]line, 3000)
	for i := range lines {
		lines[i] = line{fmt.Sprint("c", i%1000/(1+i%2)), i}
	}
	for _, format := range []tasks.Format{tasks.FormatCSV, tasks.FormatXLSX} {
		data, _ := export(t, lines, tasks.FileOptions{Format: format}, "")
		file := mustScan(t, data, Request{Columns: bindTo[line](t).Columns()})
		first, all := map[string]int64{}, file.records(t, file.Start)
		for i, record := range all {
			if record.repeats != first[lines[i].Code] {
				t.Fatalf("%s: row %d repeats row %d, want %d", format, record.Row, record.repeats, first[lines[i].Code])
			}
			if record.repeats == 0 {
				first[lines[i].Code] = record.Row
			}
		}
		same := func(a, b Record) bool {
			return a.At == b.At && a.repeats == b.repeats && slices.Equal(a.cells, b.cells)
		}
		for _, at := range append(file.Split(7), all[2999].At) {
			if !slices.EqualFunc(file.records(t, at), all[at.Index:], same) {
				t.Fatalf("%s: reading from %+v differs", format, at)
			}
		}
		_, rejections := importAs[line](t, data, tasks.FileOptions{}, "")
		last := rejections[len(rejections)-1]
		equal(t, list(last.Column, last.Value, last.Message.String()), "code", "c499", `Row 1001 has the same "code".`)
		again := mustScan(t, file.rejectedFile(t, "en", last), Request{Columns: file.columns})
		equal(t, again.lines(t), "c499|2999")
	}
}

func TestKeysAreFolded(t *testing.T) {
	type host struct {
		Address netip.Addr `col:"address,key"`
	}
	_, rejections := importAs[host](t, []byte("address\n::1\n0:0::0001"), tasks.FileOptions{}, "")
	equal(t, list(rejections[0].Code), "duplicate")

	columns := columnsOf("email#")
	columns[0].FoldKey = strings.ToLower
	equal(t, mustScan(t, []byte("email\nA@x.co\na@X.co"), Request{Columns: columns}).lines(t), "A@x.co", "3!duplicate")
}

func TestKeysAndRequiredCellsInGroups(t *testing.T) {
	const file = "invoice,line\n,0\n1,1\n,2\n,1\n2,1\n2,2\n02,3"
	for columns, want := range map[string][]string{
		"invoice:integer! line":   list("2!required", "1|1", "1|2", "1|1", "2|1", "2|2", "2|3"),
		"invoice:integer!# line":  list("2!required", "1|1", "1|2", "1|1", "2|1", "2|2", "8!duplicate"),
		"invoice:integer!# line#": list("2!required", "1|1", "1|2", "5!duplicate", "2|1", "2|2", "2|3"),
	} {
		request := Request{Columns: columnsOf(columns), GroupBy: list("invoice")}
		equal(t, mustScan(t, []byte(file), request).lines(t), want...)
		preview, err := Preview(t.Context(), sourceOf("upload", []byte(file)), request, 20)
		must(t, err)
		equal(t, linesOf(request.Columns, preview.Rows), want...)
	}
}
