package sheet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // Actors' zones must resolve in a bare container too.
	"unicode"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	unicodeenc "golang.org/x/text/encoding/unicode"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Request says what to look for in a file.
type Request struct {
	Columns []Column
	// GroupBy names the columns whose cells, where equal in adjacent rows, make a group.
	GroupBy []string
	// Options has its Locale already defaulted to the actor's.
	Options  tasks.FileOptions
	TimeZone string
	// Limits takes the default for each zero field.
	Limits tasks.FileLimits
	// WholeFile refuses a rejected-rows file.
	WholeFile bool
	// Corrects is nil unless the file is the correction of an earlier import.
	Corrects *Correction

	// startOnly says that the scan will stop after the first rows.
	startOnly bool
}

func defaultLimits(l tasks.FileLimits) tasks.FileLimits {
	return tasks.FileLimits{
		MaxFileBytes:     cmp.Or(l.MaxFileBytes, 2<<30),
		MaxRecordBytes:   cmp.Or(l.MaxRecordBytes, 1<<20),
		MaxColumns:       cmp.Or(l.MaxColumns, 1000),
		MaxUnpackedBytes: cmp.Or(l.MaxUnpackedBytes, 8<<30),
	}
}

// CheckOptions finds what is wrong with options, whatever the file.
func CheckOptions(o tasks.FileOptions) *tasks.Failure {
	_, knownLocale := value.LookUpLocale(o.Locale)
	switch {
	case !slices.Contains([]tasks.Format{"", tasks.FormatCSV, tasks.FormatXLSX}, o.Format):
		return badOption("format", o.Format, "csv, xlsx")
	case !knownLocale:
		return badOption("locale", o.Locale, "en-US, es-CO, ru")
	case lookUpEncoding(o.Encoding) == nil:
		return badOption("encoding", o.Encoding, "utf-8, windows-1252, windows-1251")
	case o.Delimiter != "" && parseDelimiter(o.Delimiter) == 0:
		return badOption("delimiter", o.Delimiter, `",", ";", "|", "tab"`)
	case !slices.Contains([]string{"", ".", ","}, o.Decimal):
		return badOption("decimal", o.Decimal, `".", ","`)
	case !slices.Contains([]string{"", value.DMY, value.MDY, value.YMD}, o.DateOrder):
		return badOption("date_order", o.DateOrder, "dmy, mdy, ymd")
	case o.HeaderRow != nil && *o.HeaderRow < 0:
		return badOption("header_row", *o.HeaderRow, "0, 1, 2")
	case o.MaxErrors != nil && *o.MaxErrors < 0:
		return badOption("max_errors", *o.MaxErrors, "0, 10, 1000")
	}
	for _, name := range slices.Sorted(maps.Keys(o.Mapping)) {
		if position := o.Mapping[name].Position; position < 0 {
			return badOption("mapping", position, "1, 2, 3")
		}
	}
	return nil
}

func (r *Request) check() error {
	if failure := CheckOptions(r.Options); failure != nil {
		return failure
	}
	for _, name := range slices.Sorted(maps.Keys(r.Options.Mapping)) {
		if columnIndex(r.Columns, name) < 0 {
			return unknownColumn(name, r.Columns)
		}
	}
	for _, name := range r.GroupBy {
		if columnIndex(r.Columns, name) < 0 {
			return fmt.Errorf("rows are grouped by %q, which is not a column", name)
		}
	}
	for _, column := range r.Columns {
		if _, err := newLimits(&column); err != nil {
			return fmt.Errorf("column %q: %w", column.Name, err)
		}
	}
	return nil
}

// lookUpEncoding knows the web's names and IANA's, and returns nil for others.
func lookUpEncoding(name string) encoding.Encoding {
	if name == "" {
		return unicodeenc.UTF8
	}
	found, err := htmlindex.Get(name)
	if err != nil {
		found, _ = ianaindex.IANA.Encoding(name)
	}
	if found == encoding.Replacement {
		return nil
	}
	return found
}

// parseDelimiter returns 0 for what cannot be a delimiter.
func parseDelimiter(s string) byte {
	switch {
	case s == "\t" || s == `\t` || strings.EqualFold(s, "tab"):
		return '\t'
	case len(s) != 1 || s[0] > unicode.MaxASCII || strings.ContainsAny(s, "\x00\r\n \"'.+-"):
		return 0
	case unicode.IsLetter(rune(s[0])) || unicode.IsDigit(rune(s[0])):
		return 0
	}
	return s[0]
}

// loadZone takes UTC for "".
func loadZone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		return nil, grid.Refuse("invalid_time_zone", tasks.Text{
			"en": "The time zone %q is not known. Use a name such as America/Bogota or Europe/Moscow.",
			"es": "La zona horaria %q no existe. Use un nombre como America/Bogota o Europe/Moscow.",
			"ru": "Часовой пояс %q неизвестен. Укажите название вроде Europe/Moscow или America/Bogota.",
		}, excerpt(name))
	}
	return zone, nil
}

func badOption(option string, given any, examples string) *tasks.Failure {
	return grid.Refuse("invalid_option", tasks.Text{
		"en": "The `%s` option cannot be %q. It takes values such as %s.",
		"es": "La opción `%s` no puede ser %q. Admite valores como %s.",
		"ru": "Параметр `%s` не может быть равен %q. Примеры значений: %s.",
	}, option, excerpt(fmt.Sprint(given)), examples)
}

func unknownColumn(name string, columns []Column) *tasks.Failure {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return grid.Refuse("invalid_option", tasks.Text{
		"en": "The `mapping` option names %q, which is not a column of this import. Its columns are %s.",
		"es": "La opción `mapping` nombra %q, que no es una columna de esta importación. Sus columnas son %s.",
		"ru": "В параметре `mapping` указан столбец %q, которого нет в этом импорте. Его столбцы: %s.",
	}, excerpt(name), quoteList(names))
}
