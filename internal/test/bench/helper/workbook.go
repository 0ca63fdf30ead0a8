package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"time"

	"github.com/shopspring/decimal"
	"github.com/xuri/excelize/v2"

	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/internal/test/bench/workload"
	"github.com/taskcenter-go/taskcenter/tasks"
)

type line struct {
	Code       string          `col:"code,required"`
	Name       string          `col:"name,required"`
	CostCenter string          `col:"cost_center"`
	Amount     decimal.Decimal `col:"amount"`
	ValidFrom  time.Time       `col:"valid_from,date"`
	Active     bool            `col:"active"`
}

// readWithSheet does all that an import does before its handler: it scans the
// workbook into a spool, reads that back and decodes each row.
func readWithSheet(ctx context.Context, path string) (total workload.Total, err error) {
	binding, err := sheet.Bind(reflect.TypeFor[line](), nil)
	if err != nil {
		return total, err
	}
	spool, err := os.Create(path + ".spool") //nolint:gosec // The harness names the file.
	if err != nil {
		return total, err
	}
	defer spool.Close()
	plan, err := scan(ctx, path, binding, spool)
	if err != nil {
		return total, err
	}
	decoder, err := binding.Decoder(plan)
	if err != nil {
		return total, err
	}
	reader := plan.Reader(io.NewSectionReader(spool, plan.Start.Offset, plan.Size-plan.Start.Offset), plan.Start)
	for {
		record, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return total, nil
		} else if err != nil {
			return total, err
		}
		var l line
		if rejected := decoder.Decode(&record, reflect.ValueOf(&l).Elem()); rejected != nil {
			return total, fmt.Errorf("a row was rejected: %+v", *rejected)
		}
		total.Add(l.Amount.Shift(2).IntPart())
	}
}

func scan(ctx context.Context, path string, binding *sheet.Binding, spool io.Writer) (*sheet.Plan, error) {
	file, err := os.Open(path) //nolint:gosec // The harness names the file.
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	source := sheet.Source{Name: info.Name(), Size: info.Size(), Open: func(_ context.Context, offset int64) (io.ReadCloser, error) {
		return io.NopCloser(io.NewSectionReader(file, offset, info.Size()-offset)), nil
	}}
	return sheet.Scan(ctx, source, sheet.Request{Columns: binding.Columns(), Options: tasks.FileOptions{Locale: "en"}}, spool)
}

// readWithExcelize asks for raw values, which spares excelize the formatting.
func readWithExcelize(path string) (total workload.Total, err error) {
	const amountColumn = 3
	book, err := excelize.OpenFile(path)
	if err != nil {
		return total, err
	}
	defer book.Close()
	rows, err := book.Rows(book.GetSheetName(0))
	if err != nil {
		return total, err
	}
	defer rows.Close()
	for header := true; rows.Next(); header = false {
		cells, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err == nil && !header {
			err = total.AddText(cells[amountColumn])
		}
		if err != nil {
			return total, err
		}
	}
	return total, rows.Error()
}
