package sheet

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// tester is what testing.TB and *rapid.T have in common.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func sourceOf(name string, data []byte) Source {
	return Source{Name: name, Size: int64(len(data)), Open: func(_ context.Context, offset int64) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(data[offset:])), nil
	}}
}

// columnsOf reads a list such as "ref! price:decimal pin*": "!" is required, "*" sensitive and "#" a key.
func columnsOf(list string) (columns []Column) {
	for entry := range strings.FieldsSeq(list) {
		name, columnType, typed := strings.Cut(strings.TrimRight(entry, "!*#"), ":")
		if !typed {
			columnType = TypeText
		}
		columns = append(columns, Column{Name: name, Type: columnType, Required: strings.Contains(entry, "!"), Sensitive: strings.Contains(entry, "*"), Key: strings.Contains(entry, "#")})
	}
	return columns
}

func optionsOf(t tester, members string) (options tasks.FileOptions) {
	t.Helper()
	must(t, json.Unmarshal([]byte("{"+members+"}"), &options))
	return options
}

func throughJSON[T any](t tester, v *T) *T {
	t.Helper()
	data, err := json.Marshal(v)
	must(t, err)
	if bytes.Contains(bytes.ReplaceAll(data, []byte(`\\`), nil), []byte(`\u0000`)) {
		t.Fatalf("jsonb cannot hold %s", data)
	}
	back := new(T)
	must(t, json.Unmarshal(data, back))
	return back
}

// scanned is a file as the engine has it after the scan.
type scanned struct {
	*Plan
	columns []Column
	data    []byte
}

func scanFile(t tester, data []byte, request Request) (*scanned, error) {
	t.Helper()
	var spool bytes.Buffer
	plan, err := Scan(context.Background(), sourceOf("upload", data), request, &spool)
	if err != nil {
		return nil, err
	}
	if plan.Spooled {
		data = spool.Bytes()
	} else if spool.Len() > 0 {
		t.Fatalf("a file that needs no spool wrote %d bytes to it", spool.Len())
	}
	return &scanned{throughJSON(t, plan), request.Columns, data}, nil
}

func mustScan(t tester, data []byte, request Request) *scanned {
	t.Helper()
	file, err := scanFile(t, data, request)
	must(t, err)
	return file
}

func (f *scanned) records(t tester, at Position) (records []Record) {
	t.Helper()
	for reader := f.Reader(bytes.NewReader(f.data[at.Offset:]), at); ; {
		record, err := reader.Next()
		if isEnd(err) {
			return records
		}
		must(t, err)
		records = append(records, record)
	}
}

func (f *scanned) read(t tester) (rows []PreviewRow) {
	t.Helper()
	decoder, err := newDecoder(f.columns, f.Plan)
	must(t, err)
	for _, record := range f.records(t, f.Start) {
		rows = append(rows, decoder.preview(&record))
	}
	return rows
}

// lines shows each row as "a|b", or as "3!code" if rejected.
func (f *scanned) lines(t tester) []string {
	t.Helper()
	return linesOf(f.columns, f.read(t))
}

func linesOf(columns []Column, rows []PreviewRow) (lines []string) {
	for _, row := range rows {
		if row.Error != nil {
			lines = append(lines, fmt.Sprintf("%d!%s", row.Row, row.Error.Code))
			continue
		}
		values := make([]string, len(columns))
		for i, column := range columns {
			if v := row.Values[column.Name]; v != nil {
				values[i] = *v
			}
		}
		lines = append(lines, strings.Join(values, "|"))
	}
	return lines
}

func (f *scanned) rejectedFile(t tester, locale string, rejections ...tasks.RowError) []byte {
	t.Helper()
	var file bytes.Buffer
	must(t, f.WriteRejected(context.Background(), &file, bytes.NewReader(f.data[f.Start.Offset:]), Report{Locale: locale}, func() (e tasks.RowError, more bool, _ error) {
		if more = len(rejections) > 0; more {
			e, rejections = rejections[0], rejections[1:]
		}
		return e, more, nil
	}))
	return file.Bytes()
}

func equal[T comparable](t tester, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("\n got %#v\nwant %#v", got, want)
	}
}

func checkLanguages(t tester, text tasks.Text) {
	t.Helper()
	if len(text) != 3 || text["en"] == text["es"] || text["en"] == text["ru"] || strings.Contains(fmt.Sprint(map[string]string(text)), "%!") {
		t.Fatalf("not well said in three languages: %#v", text)
	}
	named := optionName.FindAllString(text["en"], -1)
	for _, message := range text {
		if !slices.Equal(optionName.FindAllString(message, -1), named) || strings.Count(message, "`") != 2*len(named) {
			t.Fatalf("backticks are for the same options in each language, and nothing else: %#v", text)
		}
	}
}

var optionName = regexp.MustCompile("`(format|locale|encoding|delimiter|decimal|date_order|sheet|header_row|mapping|strip_apostrophes|max_errors)`")

func wantFailure(t tester, err error, code string, mentions ...string) {
	t.Helper()
	failure := asFailure(err)
	if failure == nil || failure.Code != code {
		t.Fatalf("got %v, want the failure %s", err, code)
		return
	}
	checkLanguages(t, failure.Message)
	for _, mention := range mentions {
		if !strings.Contains(failure.Message.String(), mention) {
			t.Fatalf("%q does not mention %q", failure.Message, mention)
		}
	}
}

// fileCase is a file and its right result: rows, or a failure's code and what its message mentions.
type fileCase struct {
	name, columns, options, zone, file string
	rows, failure                      []string
	note                               string
	// warnings has, for each one that is expected, its code, a space and a part of its message.
	warnings []string
}

func list(items ...string) []string { return items }

// runCases also checks that the preview agrees with the run.
func runCases(t *testing.T, cases []fileCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			request := Request{Columns: columnsOf(c.columns), Options: optionsOf(t, c.options), TimeZone: c.zone}
			file, err := scanFile(t, []byte(c.file), request)
			preview, previewErr := Preview(t.Context(), sourceOf("upload", []byte(c.file)), request, 100)
			if c.failure != nil {
				wantFailure(t, err, c.failure[0], c.failure[1:]...)
				if previewErr == nil {
					previewErr = preview.Problem
				}
				wantFailure(t, previewErr, c.failure[0], c.failure[1:]...)
				return
			}
			must(t, err)
			must(t, previewErr)
			equal(t, file.lines(t), c.rows...)
			equal(t, linesOf(request.Columns, preview.Rows), c.rows...)
			for _, row := range preview.Rows {
				if row.Error != nil {
					checkLanguages(t, row.Error.Message)
				}
			}
			for _, note := range file.Notes {
				checkLanguages(t, note)
			}
			if notes := fmt.Sprint(file.Notes); !strings.Contains(notes, c.note) {
				t.Errorf("the notes %s lack %q", notes, c.note)
			}
			checkWarnings(t, file.Warnings, c.warnings)
			checkWarnings(t, preview.Warnings, c.warnings)
			checkUneditedCopy(t, c.file, request, c.rows)
			request.Options = preview.Options
			equal(t, mustScan(t, []byte(c.file), request).lines(t), c.rows...)
		})
	}
}

func checkWarnings(t tester, got []tasks.Warning, want []string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got the warnings %v, want %q", got, want)
	}
	for i, warning := range got {
		checkLanguages(t, warning.Message)
		code, part, _ := strings.Cut(want[i], " ")
		message := warning.Message.String()
		if warning.Code != code || !strings.Contains(message, part) || strings.Trim(optionName.FindString(message), "`") != warning.Option {
			t.Fatalf("got the warning %v, want %q", warning, want[i])
		}
	}
}

func bindTo[T any](t tester) *Binding {
	t.Helper()
	binding, err := Bind(reflect.TypeFor[T](), nil)
	must(t, err)
	return binding
}

// importAs reads a file as a run does.
func importAs[T any](t tester, data []byte, options tasks.FileOptions, zone string) (rows []T, rejections []tasks.RowError) {
	t.Helper()
	binding := bindTo[T](t)
	file := mustScan(t, data, Request{Columns: binding.Columns(), Options: options, TimeZone: zone})
	decoder, err := binding.Decoder(file.Plan)
	must(t, err)
	for _, record := range file.records(t, file.Start) {
		var row T
		if rejection := decoder.Decode(&record, reflect.ValueOf(&row).Elem()); rejection != nil {
			rejections = append(rejections, *rejection)
		} else {
			rows = append(rows, row)
		}
	}
	return rows, rejections
}

// export writes a file as a run does.
func export[T any](t tester, rows []T, options tasks.FileOptions, zone string, extra ...tasks.Column) ([]byte, []tasks.Text) {
	t.Helper()
	binding := bindTo[T](t)
	layout, err := binding.Layout(options, zone, extra)
	must(t, err)
	layout = throughJSON(t, layout)
	encoder, err := binding.Encoder(layout)
	must(t, err)
	var segments []byte
	for i := range rows {
		segments, err = encoder.Append(segments, reflect.ValueOf(&rows[i]).Elem())
		must(t, err)
	}
	var file bytes.Buffer
	notes, err := layout.Assemble(context.Background(), &file, bytes.NewReader(segments))
	must(t, err)
	return file.Bytes(), notes
}
