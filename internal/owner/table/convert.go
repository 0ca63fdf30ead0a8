package table

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
	"github.com/taskcenter-go/taskcenter/internal/owner/table/model"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// row is a row of a file on its way into the table.
type row struct {
	number int64
	// cells has an entry for each declared column: a value, "" or absent. They
	// start as the file has them, and become what Postgres reads.
	cells []string
	// fault is why the row is rejected, or nil.
	fault error
	// unlessUnchanged rejects the row if it would be written.
	unlessUnchanged error
	// newNames lists the row's look-ups whose names have yet to be created.
	newNames []newName
	// updates counts the UPDATEs that have passed it over.
	updates int8
	// moved says that it gives an existing row another parent.
	moved bool
}

func isSound(r *row) bool { return r.fault == nil }

func hasValue(cell string) bool { return cell != "" && cell != absent }

func (r *row) reject(fault error) {
	if r.fault == nil {
		r.fault = fault
	}
}

// convert turns the cells of some columns, other than look-ups, into what Postgres
// reads. It rejects the rows with a value that its column cannot hold whole.
func (s *session) convert(ctx context.Context, rows []*row, columns []*model.Column) error {
	for _, c := range columns {
		if checker := s.rechecks[c.Place]; checker != nil {
			convertCells(rows, c, checker.Check)
		}
		if convert := converterOf(c); convert != nil {
			convertCells(rows, c, convert)
		}
		if c.ParsedByPostgres() {
			if err := s.parseInPostgres(ctx, rows, c); err != nil {
				return err
			}
		}
	}
	return nil
}

type converter func(cell string) (string, *tasks.Rejection)

func convertCells(rows []*row, c *model.Column, convert converter) {
	for _, r := range rows {
		if cell := &r.cells[c.Place]; r.fault == nil && hasValue(*cell) {
			if converted, rejection := convert(*cell); rejection != nil {
				r.fault = rejection
			} else {
				*cell = converted
			}
		}
	}
}

// converterOf returns nil for a column whose cells are ready as they are.
func converterOf(c *model.Column) converter {
	t := &c.Stored.Type
	_, scale, limited := t.Numeric()
	switch {
	case c.Reference != nil:
		return nil
	case c.StoredValues != nil:
		return func(word string) (string, *tasks.Rejection) { return c.StoredValues[word], nil }
	case c.Round && (limited || model.IsInteger(t)):
		return func(cell string) (string, *tasks.Rejection) {
			if exact, err := decimal.NewFromString(cell); err == nil {
				cell = exact.Round(int32(scale)).String()
			}
			return cell, nil
		}
	case c.Sheet.Type == sheet.TypeTimestamp:
		return timestampConverter(c)
	case t.Name == "float4" || t.Name == "float8":
		return checked(rejection(c, codeOutOfRange, outOfRange), func(cell string) bool { return fitsFloat(cell, t) })
	case t.Name == "json" || t.Name == "jsonb":
		return checked(rejection(c, codeInvalidValue, notJSON), func(cell string) bool { return json.Valid([]byte(cell)) })
	case t.Name == "uuid":
		invalid := rejection(c, codeInvalidValue, notUUID)
		return func(cell string) (string, *tasks.Rejection) {
			if id, err := uuid.Parse(cell); err == nil {
				return id.String(), nil
			}
			return "", invalid
		}
	case t.Element != nil && (t.Element.IsText() || t.Element.Enum != nil):
		// People write a list of words without the braces.
		return func(cell string) (string, *tasks.Rejection) {
			if cell[0] != '{' && cell[0] != '[' {
				cell = "{" + cell + "}"
			}
			return cell, nil
		}
	}
	return nil
}

func checked(invalid *tasks.Rejection, valid func(cell string) bool) converter {
	return func(cell string) (string, *tasks.Rejection) {
		if !valid(cell) {
			return "", invalid
		}
		return cell, nil
	}
}

// fitsFloat refuses a number that would overflow, or become zero.
func fitsFloat(cell string, t *catalog.Type) bool {
	bits := 64
	if t.Name == "float4" {
		bits = 32
	}
	f, err := strconv.ParseFloat(cell, bits)
	return err == nil && (f != 0 || !strings.ContainsAny(cell, "123456789"))
}

func timestampConverter(c *model.Column) converter {
	const microseconds, nanoseconds = 6, 9
	digits := c.Stored.Type.Modifier
	if digits < 0 {
		digits = microseconds
	}
	tooExact := rejection(c, codeTooManyDecimals, tooManyDecimals)
	return func(cell string) (string, *tasks.Rejection) {
		if _, fraction, _ := strings.Cut(cell, "."); len(fraction)-len("Z") <= digits {
			return cell, nil
		}
		instant, err := time.Parse(time.RFC3339Nano, cell)
		if err != nil || !c.Round {
			return "", tooExact
		}
		return instant.Round(time.Duration(math.Pow10(nanoseconds - digits))).Format(time.RFC3339Nano), nil
	}
}

// parseInPostgres replaces each cell by its value's text, so that equal values
// have equal texts. A cast cuts and rounds silently, so it is done with and without the type's limits.
func (s *session) parseInPostgres(ctx context.Context, rows []*row, c *model.Column) error {
	cells := distinctCells(rows, c)
	t := &c.Stored.Type
	lossy, element := "false", t
	if t.Element != nil {
		element = t.Element
	}
	loss := rejection(c, codeTooManyDecimals, tooManyDecimals)
	if element.IsText() || element.Name == "bit" || element.Name == "varbit" {
		loss = rejection(c, codeTooLong, tooLong)
	}
	if element.Modifier >= 0 && (!c.Round || loss.Code == codeTooLong) {
		lossy = "v::" + t.Plain + " <> v::" + t.SQL + "::" + t.Plain
	}
	parsed, faults := make(map[string]string, len(cells)), map[string]*tasks.Rejection{}
	err := isolate(ctx, s.conn, cells, func(cells []string) error {
		var st statement
		sql := "SELECT v, v::" + t.SQL + "::" + t.Plain + "::text, " + lossy + " FROM (SELECT " + st.list(cells) + " AS v) f"
		_, err := st.run(ctx, s.conn, sql, func(values [][]byte) {
			if parsed[string(values[0])] = string(values[1]); isTrue(values[2]) {
				faults[string(values[0])] = loss
			}
		})
		return err
	}, func(cell string, err error) { faults[cell] = unparsable(c, err) })
	if err == nil {
		convertCells(rows, c, func(cell string) (string, *tasks.Rejection) { return parsed[cell], faults[cell] })
	}
	return err
}

func unparsable(c *model.Column, err error) *tasks.Rejection {
	if refused, ok := errors.AsType[*pgError](err); ok {
		switch refused.Code {
		case checkViolation:
			return rejection(c, codeCheckFailed, checkFailed.With(refused.ConstraintName))
		case "22001":
			return rejection(c, codeTooLong, tooLong)
		case "22003", "22008", "22015":
			return rejection(c, codeOutOfRange, outOfRange)
		}
	}
	return rejection(c, codeInvalidValue, notOfType.With(c.Stored.Type.Plain))
}

// distinctCells lists the values that sound rows have in a column, in the order of their first use.
func distinctCells(rows []*row, c *model.Column) (cells []string) {
	seen := map[string]struct{}{}
	for _, r := range rows {
		if cell := r.cells[c.Place]; r.fault == nil && hasValue(cell) {
			if _, repeated := seen[cell]; !repeated {
				seen[cell], cells = struct{}{}, append(cells, cell)
			}
		}
	}
	return cells
}
