package sheet

import (
	"context"
	"io"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/sheet/xlsx"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// maxSheetsTried bounds the search for a sheet whose header fits.
const maxSheetsTried = 30

// chooseSheet returns the index of the sheet that the option names, or -1. With no
// option it is the first visible one, unless only another has the import's columns.
func (s *scan) chooseSheet(ctx context.Context, book *xlsx.Book) int {
	if name := s.Options.Sheet; name != "" {
		if found := positionsOf(s.sheets, name); len(found) == 1 {
			return found[0] - 1
		}
		return slices.IndexFunc(book.Sheets, func(sheet xlsx.Sheet) bool { return sheet.Name == name })
	}
	var visible []int
	for i, sheet := range book.Sheets {
		if !sheet.Hidden && len(visible) < maxSheetsTried {
			visible = append(visible, i)
		}
	}
	if len(visible) == 0 {
		return 0
	}
	first := visible[0]
	// Columns that are found by position fit any sheet.
	if option := s.Options.HeaderRow; len(visible) == 1 || option != nil && *option == 0 || s.mapsByPosition() {
		return first
	}
	named := map[int]int{}
	most := 0
	for _, i := range visible {
		named[i] = s.countSheetColumns(ctx, book, i)
		most = max(most, named[i])
	}
	// Instructions may name one column, in a list of them all.
	fitting := slices.DeleteFunc(visible, func(i int) bool { return named[i] == 0 || named[i] == 1 && most > 1 })
	switch {
	case len(fitting) == 1 && fitting[0] != first:
		s.warn("sheet_assumed", "sheet", tasks.Text{
			"en": "Sheet %q was read, because it has the import's columns and the first sheet, %q, does not. The `sheet` option picks another.",
			"es": "Se leyó la hoja %q porque tiene las columnas de la importación y la primera hoja, %q, no. Con la opción `sheet` se elige otra.",
			"ru": "Прочитан лист %q: на нём есть столбцы этого импорта, а на первом листе, %q, их нет. Параметр `sheet` позволяет выбрать другой.",
		}, excerpt(s.sheets[fitting[0]]), excerpt(s.sheets[first]))
		return fitting[0]
	case len(fitting) > 1 && fitting[0] == first:
		var others []string
		for _, i := range fitting[1:] {
			others = append(others, s.sheets[i])
		}
		s.warn("sheet_assumed", "sheet", tasks.Text{
			"en": "Only sheet %q was read, though others have the import's columns too: %s. Import each of them with the `sheet` option.",
			"es": "Solo se leyó la hoja %q, aunque otras también tienen las columnas de la importación: %s. Importe cada una con la opción `sheet`.",
			"ru": "Прочитан только лист %q, хотя столбцы этого импорта есть и на других: %s. Импортируйте каждый из них с параметром `sheet`.",
		}, excerpt(s.sheets[first]), quoteList(others))
	}
	return first
}

// countSheetColumns counts the columns that a sheet's header supplies. It is 0 where
// a required one is missing. Any other fault is for the real scan to report, so that
// it never leads to a different sheet.
func (s *scan) countSheetColumns(ctx context.Context, book *xlsx.Book, index int) int {
	rows, err := book.Rows(ctx, book.Sheets[index])
	trial := newScan(s.Request, io.Discard)
	if err == nil {
		trial.plan.FileFormat, trial.worksheet, trial.rows = tasks.FormatXLSX, rows, &spoolingReader{rows: rows, spool: trial.spool}
		err = trial.findTable()
	}
	if err == nil {
		return len(trial.plan.Columns)
	}
	if failure := asFailure(err); failure != nil && slices.Contains([]string{"missing_column", "mapping_not_found", "empty_file", "header_not_found"}, failure.Code) {
		return 0
	}
	return len(s.Columns)
}
