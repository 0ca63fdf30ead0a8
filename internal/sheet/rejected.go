package sheet

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/internal/sheet/xlsx"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// The titles of the two columns that a rejected-rows file adds. A later upload
// is recognised by them.
var (
	rowTitle    = tasks.Text{"en": "Source row", "es": "Fila de origen", "ru": "Исходная строка"}
	reasonTitle = tasks.Text{"en": "Rejection reason", "es": "Motivo del rechazo", "ru": "Причина отклонения"}
)

// findReport returns the position of the added columns in a header, or 0.
func findReport(header []grid.Cell) int {
	for i := len(header) - 2; i >= 0; i-- {
		for language, title := range rowTitle {
			if strings.EqualFold(grid.Trim(header[i].Text), title) {
				reason, _, _ := strings.Cut(header[i+1].Text, "[")
				if value.Fold(reason) == value.Fold(reasonTitle[language]) {
					return i + 1
				}
			}
		}
	}
	return 0
}

func (p *Plan) inReport(position int) bool {
	return p.Report != 0 && (position == p.Report || position == p.Report+1)
}

// wasRejectedAs tells whether a row of a rejected-rows file has this reason. Some
// faults show only beside the other rows, which that file lacks.
func (p *Plan) wasRejectedAs(row grid.Row, f *fault) bool {
	if p.Report == 0 || len(row.Cells) <= p.Report {
		return false
	}
	for _, message := range f.message {
		if strings.Contains(row.Cells[p.Report].Text, message) {
			return true
		}
	}
	return false
}

// Report says how a rejected-rows file is to be written.
type Report struct {
	Locale string
	// Incomplete says that the import has not saved all the rows that it did not reject.
	Incomplete bool
}

// WriteRejected writes the rejected rows as they were uploaded, each with its
// number and reason. data is the source, or the spool if Spooled, from
// Start.Offset. next yields the errors by ascending row, and false at the end.
func (p *Plan) WriteRejected(ctx context.Context, w io.Writer, data io.Reader, report Report, next func() (tasks.RowError, bool, error)) error {
	out, locale := p.rejectedWriter(w, report), report.Locale
	rows := p.rows(grid.WithContext(ctx, data), p.Start)
	var (
		row   grid.Row
		ended bool
		cells []grid.Cell
	)
	rejection, more, err := next()
	for more && err == nil {
		number := rejection.Row
		var reasons []string
		for ; more && err == nil && rejection.Row == number; rejection, more, err = next() {
			if reason := p.reason(rejection, locale); len(reasons) < maxListed && !slices.Contains(reasons, reason) {
				reasons = append(reasons, reason)
			}
		}
		if more && err == nil && rejection.Row < number {
			return fmt.Errorf("rejected row %d came after row %d", rejection.Row, number)
		}
		for row.Number < number && !ended {
			var readErr error
			if row, readErr = rows.Next(); readErr != nil {
				if ended = isEnd(readErr); !ended {
					return rereadError(readErr)
				}
			}
		}
		// An owner's last step can name a row that the file does not have. Its reason is kept.
		var original []grid.Cell
		if row.Number == number {
			original = row.Cells
		}
		cells = p.appendRejected(cells[:0], original, number, strings.Join(reasons, " "))
		if err := out.Write(cells); err != nil {
			return fmt.Errorf("write the rejected rows: %w", err)
		}
	}
	if err != nil {
		return err
	}
	if _, err := out.Close(); err != nil {
		return fmt.Errorf("write the rejected rows: %w", err)
	}
	return nil
}

func (p *Plan) rejectedWriter(w io.Writer, report Report) rowWriter {
	locale := report.Locale
	var header []string
	for i, title := range p.Header {
		if !p.inReport(i + 1) {
			header = append(header, title)
		}
	}
	reason := append([]string{reasonTitle.In(locale)}, p.pins()...)
	if report.Incomplete {
		reason = append(reason, incompleteMark)
	}
	header = append(header, rowTitle.In(locale), strings.Join(reason, " "))
	if p.FileFormat == tasks.FormatXLSX {
		return xlsx.NewWriter(w, xlsx.Table{Name: p.Sheet, Header: header})
	}
	return newCSVCopier(w, header, parseDelimiter(p.Delimiter), p.Marked || locale != "")
}

func (p *Plan) reason(rejection tasks.RowError, locale string) string {
	messages := []string{rejection.Message.In(locale)}
	for _, other := range rejection.Also {
		messages = append(messages, p.reason(other, locale))
	}
	message := strings.Join(messages, " ")
	if rejection.Column == "" {
		return message
	}
	title := rejection.Column
	for _, column := range p.Columns {
		if header := p.Header[column.Position-1]; column.Name == rejection.Column && header != "" {
			title = header
		}
	}
	return title + ": " + message
}

// appendRejected puts the extra cells of a row that is too long after the
// reason. There they are kept, and keep the row too long until it is corrected.
func (p *Plan) appendRejected(cells, original []grid.Cell, number int64, reason string) []grid.Cell {
	for i := range p.Header {
		switch {
		case p.inReport(i + 1):
		case i < len(original):
			cells = append(cells, original[i])
		default:
			cells = append(cells, grid.Cell{})
		}
	}
	cells = append(cells, grid.Cell{Text: strconv.FormatInt(number, 10), Kind: grid.Number}, grid.Cell{Text: reason})
	if p.tooLong(original) {
		cells = append(cells, original[len(p.Header):]...)
	}
	return cells
}
