package tablefile

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/taskcenter-go/taskcenter/internal/owner/table"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Check compares every table with the database, and changes nothing. Like that of
// [Read], its error has a line for each mistake.
func (f *File) Check(ctx context.Context, databaseURL string) error {
	_, err := table.Expand(ctx, tasks.Config{DatabaseURL: databaseURL}, f.Service())
	return f.Locate(err)
}

// Locate puts the path and the line before each error about a declaration. It returns any other as it is.
func (f *File) Locate(err error) error {
	misfit, ok := errors.AsType[*table.DeclarationError](err)
	if !ok {
		return err
	}
	if joined, several := err.(interface{ Unwrap() []error }); several {
		var located []error
		for _, each := range joined.Unwrap() {
			located = append(located, f.Locate(each))
		}
		return errors.Join(located...)
	}
	name, column := misfit.Table, misfit.Column
	line := cmp.Or(f.lines[place{name, column, misfit.Field}], f.lines[place{name, column, ""}], f.lines[place{table: name}])
	return fmt.Errorf("%s:%d: %w", f.path, line, misfit)
}
