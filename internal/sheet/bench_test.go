package sheet

import (
	"archive/zip"
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/xuri/excelize/v2"

	"github.com/taskcenter-go/taskcenter/tasks"
)

const benchRows = 1_000_000

type line struct {
	Code   string           `col:"code,required"`
	Name   string           `col:"name,required"`
	Centre string           `col:"cost_center"`
	Amount *decimal.Decimal `col:"amount"`
	From   time.Time        `col:"valid_from,date"`
	Active *bool            `col:"active"`
}

func benchLine(i int) line {
	return line{
		fmt.Sprintf("L%08d", i), fmt.Sprintf("Budget line %d", i), fmt.Sprintf("CC%02d", i%50+1),
		new(decimal.New(int64(i*37%10_000_000), -2)), time.Date(2024, 1, 1+i%700, 0, 0, 0, 0, time.UTC), new(i%3 > 0),
	}
}

// benchFile keeps large files on disk, so that the process's memory is the reader's own.
func benchFile(b *testing.B, write func(io.Writer)) Source {
	file, err := os.Create(filepath.Join(b.TempDir(), "bench"))
	must(b, err)
	b.Cleanup(func() { must(b, file.Close()) })
	buffered := bufio.NewWriter(file)
	write(buffered)
	must(b, buffered.Flush())
	size, err := file.Seek(0, io.SeekCurrent)
	must(b, err)
	return Source{Name: file.Name(), Size: size, Open: func(_ context.Context, offset int64) (io.ReadCloser, error) {
		return io.NopCloser(io.NewSectionReader(file, offset, size-offset)), nil
	}}
}

func openAt(b *testing.B, source Source, offset int64) io.Reader {
	r, err := source.Open(b.Context(), offset)
	must(b, err)
	return r
}

func benchEncoder(b *testing.B, format tasks.Format) (*Layout, *Encoder) {
	layout, err := bindTo[line](b).Layout(tasks.FileOptions{Format: format}, "", nil)
	must(b, err)
	encoder, err := bindTo[line](b).Encoder(layout)
	must(b, err)
	return layout, encoder
}

func benchSegments(b *testing.B, encoder *Encoder) Source {
	return benchFile(b, func(w io.Writer) {
		for i := range benchRows {
			buf, err := encoder.Append(nil, reflect.ValueOf(new(benchLine(i))).Elem())
			must(b, err)
			_, _ = w.Write(buf)
		}
	})
}

func benchScan(b *testing.B, source Source, spool io.Writer) *Plan {
	plan, err := Scan(b.Context(), source, Request{Columns: bindTo[line](b).Columns()}, spool)
	must(b, err)
	return plan
}

func benchDecode(b *testing.B, plan *Plan, source Source) {
	decoder, err := bindTo[line](b).Decoder(plan)
	must(b, err)
	reader := plan.Reader(openAt(b, source, plan.Start.Offset), plan.Start)
	var got line
	for range benchRows {
		record, err := reader.Next()
		got = line{}
		if err != nil || decoder.Decode(&record, reflect.ValueOf(&got).Elem()) != nil {
			b.Fatalf("row %d was not read: %v", record.Row, err)
		}
	}
	if want := benchLine(benchRows - 1); got.Name != want.Name || !got.Amount.Equal(*want.Amount) || !got.From.Equal(want.From) {
		b.Fatalf("the last row is %+v", got)
	}
}

// Each benchmark's operation is a million rows.
func BenchmarkCSV(b *testing.B) {
	layout, encoder := benchEncoder(b, tasks.FormatCSV)
	segments := benchSegments(b, encoder)
	source := benchFile(b, func(w io.Writer) {
		_, err := layout.Assemble(b.Context(), w, openAt(b, segments, 0))
		must(b, err)
	})
	plan := benchScan(b, source, io.Discard)
	b.Run("scan", func(b *testing.B) {
		for b.Loop() {
			benchScan(b, source, io.Discard)
		}
	})
	b.Run("decode", func(b *testing.B) {
		for b.Loop() {
			benchDecode(b, plan, source)
		}
	})
	b.Run("reject one in a hundred", func(b *testing.B) {
		for b.Loop() {
			rejection := refusedRow(0)
			must(b, plan.WriteRejected(b.Context(), io.Discard, openAt(b, source, plan.Start.Offset), Report{Locale: "es"}, func() (tasks.RowError, bool, error) {
				rejection.Row += 100
				return rejection, rejection.Row <= benchRows, nil
			}))
		}
	})
	b.Run("encode", func(b *testing.B) {
		page := make([]line, 1000)
		for i := range page {
			page[i] = benchLine(i * 997)
		}
		var buf []byte
		for b.Loop() {
			for i := range benchRows {
				buf, _ = encoder.Append(buf[:0], reflect.ValueOf(&page[i%len(page)]).Elem())
			}
		}
	})
}

// Its operation is ten million rows.
func BenchmarkKeys(b *testing.B) {
	const rows = 10 * benchRows
	for _, c := range []struct {
		name, columns string
		distinct      int
	}{{"no key", "code name", rows}, {"distinct", "code# name", rows}, {"pairs", "code# name", rows / 2}, {"all alike", "code# name", 1}} {
		b.Run(c.name, func(b *testing.B) {
			source := benchFile(b, func(w io.Writer) {
				fmt.Fprintln(w, "code,name")
				for i := range rows {
					fmt.Fprintf(w, "L%08d,Budget line\n", i%c.distinct)
				}
			})
			for b.Loop() {
				plan, err := Scan(b.Context(), source, Request{Columns: columnsOf(c.columns)}, io.Discard)
				must(b, err)
				equal(b, []int64{plan.Repeats}, int64(rows-c.distinct))
			}
		})
	}
}

func BenchmarkWriteXLSX(b *testing.B) {
	layout, encoder := benchEncoder(b, tasks.FormatXLSX)
	segments := benchSegments(b, encoder)
	for b.Loop() {
		_, err := layout.Assemble(b.Context(), io.Discard, openAt(b, segments, 0))
		must(b, err)
	}
}

// writeSharedWorkbook stores its two million distinct texts as Excel does, in the shared table.
func writeSharedWorkbook(b *testing.B, w io.Writer) {
	archive := zip.NewWriter(w)
	for name, content := range oneSheet().Parts() {
		part, err := archive.Create(name)
		must(b, err)
		out := bufio.NewWriter(part)
		switch name {
		case "xl/sharedStrings.xml":
			fmt.Fprint(out, "<sst>")
			for i := range benchRows {
				l := benchLine(i)
				fmt.Fprintf(out, "<si><t>%s</t></si><si><t>%s</t></si><si><t>%s</t></si>", l.Code, l.Name, l.Centre)
			}
			fmt.Fprint(out, "</sst>")
		case "xl/worksheets/sheet1.xml":
			fmt.Fprint(out, "<worksheet><sheetData>", row("code", "name", "cost_center", "amount", "valid_from", "active"))
			for i := range benchRows {
				fmt.Fprintf(out, `<row r="%d" spans="1:6"><c r="A%[1]d" t="s"><v>%d</v></c><c r="B%[1]d" t="s"><v>%[3]d</v></c><c r="C%[1]d" t="s"><v>%[4]d</v></c>`+
					`<c r="D%[1]d"><v>%.17[5]g</v></c><c r="E%[1]d" s="2"><v>%[6]d</v></c><c r="F%[1]d" t="b"><v>%[7]d</v></c></row>`,
					i+2, 3*i, 3*i+1, 3*i+2, benchLine(i).Amount.InexactFloat64(), 45292+i%700, min(i%3, 1))
			}
			fmt.Fprint(out, "</sheetData></worksheet>")
		default:
			fmt.Fprint(out, content)
		}
		must(b, out.Flush())
	}
	must(b, archive.Close())
}

func BenchmarkReadXLSX(b *testing.B) {
	source := benchFile(b, func(w io.Writer) { writeSharedWorkbook(b, w) })
	b.Run("scan and decode", func(b *testing.B) {
		for b.Loop() {
			var plan *Plan
			spool := benchFile(b, func(w io.Writer) { plan = benchScan(b, source, w) })
			benchDecode(b, plan, spool)
		}
	})
	b.Run("excelize", func(b *testing.B) {
		for b.Loop() {
			book, err := excelize.OpenFile(source.Name, excelize.Options{RawCellValue: true})
			must(b, err)
			rows, err := book.Rows("Hoja1")
			must(b, err)
			count := 0
			for rows.Next() {
				if cells, err := rows.Columns(excelize.Options{RawCellValue: true}); err == nil && len(cells) == 6 && cells[0] != "" {
					count++
				}
			}
			must(b, book.Close())
			equal(b, []int{count}, benchRows+1)
		}
	})
}
