package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"testing"

	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestMonthEndClosesThePeriodAndExportsEachCostCentre(t *testing.T) {
	f := setUp(t, tasks.Config{})
	f.exec(`INSERT INTO budget.lines (tenant, company, code, name, cost_center)
		VALUES ('acme', 'north', '1', 'Rent', 'A'), ('acme', 'north', '2', 'Power', 'B/1'), ('acme', 'north', '3', 'Water', 'B/1')`)
	result := f.check(monthEnd.With(monthEndParams{Period: "2026-10"}), `TRUNCATE budget.closings CASCADE`,
		`SELECT period FROM budget.closings WHERE closed_at IS NOT NULL`)
	f.want("status and closed periods", []any{result.Status, f.list(`SELECT period FROM budget.closings`)}, []any{tasks.StatusCompleted, []string{"2026-10"}})

	archive, err := zip.NewReader(bytes.NewReader(result.File), int64(len(result.File)))
	if err != nil {
		t.Fatal(err)
	}
	var files []string
	for i, file := range archive.File {
		export := result.Children[i+1]
		files = append(files, fmt.Sprint(file.Name, " ", export.Progress.Succeeded, " ", file.UncompressedSize64 == uint64(len(export.File))))
	}
	f.want("files, their rows, and whether they are whole", files, []string{"A.xlsx 1 true", "B%2F1.xlsx 2 true"})
	f.want("a second month end", f.Run(ana, monthEnd.With(monthEndParams{Period: "2026-10"})).Status, tasks.StatusCompleted)
}
