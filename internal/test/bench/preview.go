package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/taskcenter-go/taskcenter/internal/rest"
)

// benchPreview asks for the partial and the whole preview at once, as the import dialog does.
func benchPreview(ctx context.Context, s *site) (findings []finding, err error) {
	const limit = 300 * time.Millisecond
	rows := s.scaled(million, 2000)
	text, err := s.writeLines("lines", rows)
	if err != nil {
		return nil, err
	}
	workbook, err := s.writeWorkbook(rows)
	if err != nil {
		return nil, err
	}
	for i, file := range []lineFile{text, workbook} {
		var first, whole series
		peak, err := s.withStack(ctx, budget, func(ctx context.Context, st *stack) error {
			c := st.as(clerk)
			upload, err := c.upload(ctx, file.path)
			for round := 0; round < s.Reps && err == nil; round++ {
				var both errgroup.Group
				both.Go(func() error { return c.timePreview(ctx, upload, int64(rows), &whole) })
				both.Go(func() error { return c.timePreview(ctx, upload, 0, &first) })
				err = both.Wait()
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		findings = append(findings, finding{
			work:      fmt.Sprintf("the first rows of %s of %s rows", []string{"a CSV", "an XLSX"}[i], count(rows)),
			reference: "the whole preview, " + duration(whole.median()), product: duration(first.median()),
			memory: peak, targets: []target{judge(first.median() <= limit, "≤ %s", duration(limit))},
		})
	}
	return findings, nil
}

// timePreview adds a sample. For a total of 0 it asks for a partial preview.
func (c *client) timePreview(ctx context.Context, upload string, total int64, samples *series) error {
	const shown = 20
	began := time.Now()
	preview, err := c.Preview(ctx, upload, rest.PreviewRequest{Service: "budget", Definition: "lines.import", Rows: shown, Partial: total == 0})
	if err != nil {
		return err
	}
	*samples = append(*samples, sample{took: time.Since(began)})
	return errors.Join(same("rows shown", len(preview.Rows), shown), same("total", preview.Total, total), same("partial", preview.Partial, total == 0))
}
