package tablefile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/internal/owner/registry"
	"github.com/taskcenter-go/taskcenter/internal/owner/schedules"
	"github.com/taskcenter-go/taskcenter/internal/owner/table"
	"github.com/taskcenter-go/taskcenter/internal/settings"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Check compares every table and schedule with the database, and changes nothing. Like
// that of [Read], its error has a line for each mistake.
func (f *File) Check(ctx context.Context, databaseURL string) error {
	config := tasks.Config{DatabaseURL: databaseURL}
	service, err := table.Expand(ctx, config, f.Service())
	if err != nil || len(f.schedules) == 0 {
		return f.Locate(err)
	}
	if err := settings.Fill(&config); err != nil {
		return err
	}
	definitions, err := registry.New(service, config)
	if err != nil {
		return err
	}
	var mistakes []error
	for _, s := range f.schedules {
		// Reading has checked all but the parameters, whose types come from the database.
		if _, err := schedules.New([]tasks.Schedule{s.Schedule}, definitions); err != nil {
			mistakes = append(mistakes, fmt.Errorf("%s:%d: %w", f.path, cmp.Or(s.lines["params"], s.lines[""]), err))
		}
	}
	return errors.Join(append(mistakes, f.checkQueries(ctx, config.DatabaseURL))...)
}

func (f *File) checkQueries(ctx context.Context, databaseURL string) error {
	queried := slices.DeleteFunc(slices.Clone(f.schedules), func(s schedule) bool { return s.query == "" })
	if len(queried) == 0 {
		return nil
	}
	// Unlike a single connection, a pool accepts the URL's pool settings.
	pool, err := pgxpool.New(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer pool.Close()
	return pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		var mistakes []error
		for _, s := range queried {
			if err := s.checkQuery(ctx, conn.Conn()); err != nil {
				mistakes = append(mistakes, fmt.Errorf("%s:%d: schedule %q: %w", f.path, s.lines["query"], s.Name, err))
			}
		}
		return errors.Join(mistakes...)
	})
}

// Locate puts the path and the line before each error about a table. It returns any other as it is.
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
