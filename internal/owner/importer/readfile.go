package importer

import (
	"context"
	"errors"
	"io"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/txn"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
)

// ReadFile is seam.Run's. It reads every row, even in a repair, and a pause cuts it short.
func ReadFile(job txn.Job, places []int, visit func(number int64, row []string) error) error {
	at := job.Checkpoint()
	decoder, err := job.Def.Binding.Decoder(at.Plan)
	if err != nil {
		return errs.DefinitionChanged(err)
	}
	return job.UntilStopped(func(ctx context.Context) error {
		file, err := job.Files.Get(ctx, at.DataKey, at.Plan.Start.Offset, -1)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		reader, cells := at.Plan.Reader(file, at.Plan.Start), make(sheet.TextRow, len(job.Def.Entry.Columns))
		for ctx.Err() == nil {
			record, err := reader.Next()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			row := cells
			if !decoder.DecodeColumns(&record, places, row) {
				row = nil
			}
			if err := visit(record.Row, row); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
}
