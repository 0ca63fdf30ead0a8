package sheet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/taskcenter-go/taskcenter/internal/settings"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// inEveryForm gives a table of comma-separated lines as a CSV, a transcoded CSV and a workbook.
func inEveryForm(t *testing.T, lines []string, request Request, test func(*testing.T, []byte, Request)) {
	text := []byte(strings.Join(lines, "\r\n"))
	t.Run("csv", func(t *testing.T) { test(t, text, request) })
	t.Run("xlsx", func(t *testing.T) {
		rows := make([]string, len(lines))
		for i, line := range lines {
			rows[i] = row(strings.Split(line, ",")...)
		}
		test(t, oneSheet(rows...).Bytes(), request)
	})
	request.Options.Encoding = "windows-1252"
	t.Run("transcoded", func(t *testing.T) { test(t, text, request) })
}

func invoices(groups int) []string {
	lines := list("invoice,item")
	for group := range groups {
		for item := range 1 + group%4 {
			lines = append(lines, fmt.Sprintf("F%d,item %d", group, item))
		}
		if group%7 == 0 {
			lines = append(lines, "", ",carried on")
		}
	}
	return lines
}

func TestResumeAndSplit(t *testing.T) {
	request := Request{Columns: columnsOf("invoice item"), GroupBy: list("invoice")}
	inEveryForm(t, invoices(2000), request, func(t *testing.T, data []byte, request Request) {
		file := mustScan(t, data, request)
		all := file.records(t, file.Start)
		if len(all) != 5286 || file.Rows != 5286 || len(file.Marks) >= maxMarks {
			t.Fatalf("read %d of %d rows, with %d marks", len(all), file.Rows, len(file.Marks))
		}
		for _, n := range []int{0, 1, 2, 5, 1000} {
			starts := file.Split(n)
			if starts[0] != file.Start || n <= 5 && len(starts) != max(n, 1) {
				t.Fatalf("Split(%d) = %v", n, starts)
			}
			for i, start := range starts[1:] {
				if all[start.Index].Continues || all[start.Index].At != start || start.Index <= starts[i].Index {
					t.Fatalf("Split(%d) starts a range at %v", n, start)
				}
				if n > 5 {
					continue
				}
				if share := float64(start.Index-starts[i].Index) / float64(file.Rows) * float64(n); share < 0.85 || share > 1.15 {
					t.Errorf("Split(%d) gives a range %.2f times its share", n, share)
				}
				if !reflect.DeepEqual(file.records(t, start), all[start.Index:]) {
					t.Fatalf("reading from %v gives other records", start)
				}
			}
		}
		reader := file.Reader(bytes.NewReader(file.data[file.Start.Offset:]), file.Start)
		for range 2 {
			_, err := reader.Next()
			must(t, err)
		}
		if !reflect.DeepEqual(file.records(t, reader.Position()), all[2:]) {
			t.Errorf("reading from the reader's position gives other records")
		}
	})
}

func TestGroups(t *testing.T) {
	request := Request{Columns: columnsOf("a b item"), GroupBy: list("a", "b")}
	file := mustScan(t, []byte("a,b,item\n,,0\n1,23,x\n 1 ,23,y\n,,z\n1,23,x\n12,3,x\n12,,x\n"), request)
	var continues []bool
	for _, record := range file.records(t, file.Start) {
		continues = append(continues, record.Continues)
	}
	equal(t, continues, false, false, true, true, true, false, false)
	equal(t, mustScan(t, []byte("a,b,item\n1,1,x\n1,1,y\n"), request).Split(4), Position{Offset: 9, Row: 2})

	_, err := scanFile(t, []byte("a,b,item\n1,1,x\n2,2,x\n3,3,x\n2,2,x\n1,1,x\n"), request)
	wantFailure(t, err, "split_group", "Row 5 ", "row 3,", `Sort the file by "a", "b"`)
	_, err = Probe(t.Context(), sourceOf("", []byte("a,b,item\n1,1,x\n2,2,x\n1,1,x\n")), request, 500)
	wantFailure(t, err, "split_group")
	_, err = scanFile(t, []byte("a,item\n1,x\n"), request)
	wantFailure(t, err, "missing_column", `"b"`)
}

func TestSubtotalsJoinNoGroup(t *testing.T) {
	request := Request{Columns: columnsOf("invoice item n:decimal"), GroupBy: list("invoice")}
	inEveryForm(t, list("invoice,item,n", "F1,x,1", ",y,2", ",Subtotal,3", "F2,z,4", ",Subtotal,4", "Total,,7"), request, func(t *testing.T, data []byte, request Request) {
		file := mustScan(t, data, request)
		equal(t, file.lines(t), "F1|x|1", "F1|y|2", "4!totals_row", "F2|z|4", "6!totals_row", "7!totals_row")
		var continues []bool
		for _, record := range file.records(t, file.Start) {
			continues = append(continues, record.Continues)
		}
		equal(t, continues, false, true, false, false, false, false)
	})
}

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.err }

func wantOutage(t *testing.T, err, cause error) {
	t.Helper()
	if !errors.Is(err, cause) || asFailure(err) != nil || isEnd(err) {
		t.Errorf("got %v, want %v passed on", err, cause)
	}
}

func TestOutagesAreNotTheFilesFault(t *testing.T) {
	outage := fmt.Errorf("connection lost: %w", io.EOF)
	inEveryForm(t, invoices(2500), Request{Columns: columnsOf("invoice item")}, func(t *testing.T, data []byte, request Request) {
		for _, size := range []int{0, 20, len(data) - 1} {
			for cause, rest := range map[error]io.Reader{outage: iotest.ErrReader(outage), io.ErrUnexpectedEOF: strings.NewReader("")} {
				source := Source{Size: int64(len(data)), Open: func(context.Context, int64) (io.ReadCloser, error) {
					return io.NopCloser(io.MultiReader(bytes.NewReader(data[:size]), rest)), nil
				}}
				_, err := Scan(t.Context(), source, request, io.Discard)
				wantOutage(t, err, cause)
			}
		}
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := Scan(ended, sourceOf("", data), request, io.Discard)
		wantOutage(t, err, context.Canceled)

		file := mustScan(t, data, request)
		if file.Spooled {
			_, err = Scan(t.Context(), sourceOf("", data), request, failingWriter{outage})
			wantOutage(t, err, outage)
		}
		reader := file.Reader(bytes.NewReader(file.data[file.Start.Offset:len(file.data)-2]), file.Start)
		for err = nil; err == nil; {
			_, err = reader.Next()
		}
		if wantOutage(t, err, io.ErrUnexpectedEOF); reader.Position().Index != file.Rows-1 {
			t.Errorf("a stream cut in its last row gave %d of %d rows", reader.Position().Index, file.Rows)
		}
	})
}

func TestLimits(t *testing.T) {
	var defaults tasks.FileLimits
	must(t, settings.Fill(&defaults))
	if got := defaultLimits(tasks.FileLimits{}); got != defaults {
		t.Errorf("zero limits mean %+v, but the settings' defaults are %+v", got, defaults)
	}
	request := Request{Columns: columnsOf("a"), Limits: tasks.FileLimits{MaxRecordBytes: 20, MaxColumns: 3}}
	for code, lines := range map[string][]string{
		"record_too_large": {"a", "x", strings.Repeat("y", 21)},
		"too_many_columns": {"a,b,c,d", "x"},
	} {
		inEveryForm(t, lines, request, func(t *testing.T, data []byte, request Request) {
			_, err := scanFile(t, data, request)
			wantFailure(t, err, code)
		})
	}
	inEveryForm(t, list("a,b,c,,,,,", strings.Repeat("y", 20), "z,,,,,,,"), request, func(t *testing.T, data []byte, request Request) {
		file := mustScan(t, data, request)
		equal(t, file.lines(t), strings.Repeat("y", 20), "z")
		request.Limits.MaxRecordBytes = 0
		equal(t, mustScan(t, file.rejectedFile(t, "en", refusedRow(3)), request).lines(t), "z")
	})
	_, err := Scan(t.Context(), Source{Size: 2<<30 + 1}, request, io.Discard)
	wantFailure(t, err, "file_too_large", "2147483648")
	request.Limits.MaxUnpackedBytes = 100
	_, err = scanFile(t, oneSheet(row("a")).Bytes(), request)
	wantFailure(t, err, "workbook_too_large", "100 bytes")
}

// endless repeats a line, and counts what is read.
type endless struct {
	line string
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.line[e.read%len(e.line):])
	e.read += n
	return n, nil
}

func TestHugeFilesAreNotReadThrough(t *testing.T) {
	probe := func(start string) (rows int64, read int, err error) {
		rest := &endless{line: strings.Repeat("x,y\n", 100)}
		source := Source{Size: 1 << 30, Open: func(context.Context, int64) (io.ReadCloser, error) {
			return io.NopCloser(io.MultiReader(strings.NewReader(start), rest)), nil
		}}
		rows, err = Probe(t.Context(), source, Request{Columns: columnsOf("a b")}, 500)
		return rows, rest.read, err
	}
	if rows, read, err := probe("a,b\n"); rows != 500 || read > 256<<10 || err != nil {
		t.Errorf("counted %d rows in %d bytes: %v", rows, read, err)
	}
	_, read, err := probe("a,b\n1,\"open\n")
	if wantFailure(t, err, "record_too_large", "line 2 "); read > 4<<20 {
		t.Errorf("read %d bytes after an open quote", read)
	}
}

func TestCheckOptions(t *testing.T) {
	for _, member := range list(`"format":"xls"`, `"locale":"not a locale"`, `"encoding":"iso-2022-kr"`, `"delimiter":"\""`, `"delimiter":";;"`,
		`"decimal":"comma"`, `"date_order":"dym"`, `"header_row":-1`, `"max_errors":-1`) {
		name, _, _ := strings.Cut(member, ":")
		wantFailure(t, CheckOptions(optionsOf(t, member)), "invalid_option", strings.ReplaceAll(name, `"`, "`"))
	}
	if failure := CheckOptions(optionsOf(t, `"locale":"es_CO","encoding":"UTF8","delimiter":"tab","header_row":0,"max_errors":0`)); failure != nil {
		t.Error(failure)
	}
}

func TestPreviewShowsItsFindingsBesideAProblem(t *testing.T) {
	book := oneSheet(row("Report"), row("ref", "Precio"), row("A", "1"), row("B", ""), row("C", "3"))
	request := Request{Columns: columnsOf("ref price:decimal!")}
	preview, err := Preview(t.Context(), sourceOf("", book.Bytes()), request, 2)
	must(t, err)
	wantFailure(t, preview.Problem, "missing_column")
	equal(t, preview.Headers, "ref", "Precio")
	equal(t, preview.Sheets, "Hoja1")
	if !reflect.DeepEqual(preview.Options, optionsOf(t, `"format":"xlsx","sheet":"Hoja1","header_row":2`)) || !reflect.DeepEqual(preview.Mapping, map[string]int{"ref": 1}) {
		t.Errorf("got %+v", preview)
	}

	request.Options.Mapping = map[string]tasks.ColumnRef{"price": {Header: "Precio"}}
	preview, err = Preview(t.Context(), sourceOf("", book.Bytes()), request, 2)
	must(t, err)
	equal(t, linesOf(request.Columns, throughJSON(t, preview).Rows), "A|1", "4!required")
	if preview.Problem != nil || preview.Total != 3 || preview.Rows[1].Values["price"] != nil {
		t.Errorf("got %+v", preview)
	}
}
