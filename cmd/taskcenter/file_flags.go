package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// formatFlags are the file options that serve both reading and writing.
type formatFlags struct {
	Format    tasks.Format `group:"File" placeholder:"csv|xlsx" help:"Format of the file."`
	Locale    string       `group:"File" help:"Locale of its numbers and dates, such as es-CO, if not the token's."`
	Encoding  string       `group:"File" help:"Character set of a CSV, such as windows-1252."`
	Delimiter string       `group:"File" placeholder:"CHAR" help:"Delimiter of a CSV; 'tab' for a tab."`
	Decimal   string       `group:"File" placeholder:".|," help:"Decimal mark."`
	DateOrder string       `group:"File" placeholder:"dmy|mdy|ymd" help:"Order of a date's parts."`
	Sheet     string       `group:"File" placeholder:"NAME" help:"Sheet of a workbook."`
}

func (f formatFlags) options() tasks.FileOptions {
	if f.Delimiter == "tab" || f.Delimiter == `\t` {
		f.Delimiter = "\t"
	}
	return tasks.FileOptions{
		Format: f.Format, Locale: f.Locale, Encoding: f.Encoding, Delimiter: f.Delimiter,
		Decimal: f.Decimal, DateOrder: f.DateOrder, Sheet: f.Sheet,
	}
}

// formatFor is the format that was asked for, or else the one that the name of
// the output implies.
func formatFor(asked tasks.Format, output string) (tasks.Format, error) {
	implied := tasks.Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(output), ".")))
	switch {
	case implied != tasks.FormatCSV && implied != tasks.FormatXLSX:
		return asked, nil
	case asked != "" && asked != implied:
		return "", withCode(exitUsage, fmt.Errorf("--format is %s, but the output is named %s", asked, output))
	}
	return implied, nil
}

type readFlags struct {
	formatFlags `embed:""`

	HeaderRow        *int     `group:"File" placeholder:"N" help:"Row of the headers, from 1; 0 for none."`
	StripApostrophes bool     `group:"File" help:"Read 'text' as text, and '00725 as 00725."`
	Map              []string `group:"File" sep:"none" placeholder:"COLUMN=HEADER" help:"Read a column from this header, from a position (code=#2), or not at all (code=). Repeat it."`
}

func (f readFlags) options() (tasks.FileOptions, error) {
	options := f.formatFlags.options()
	options.HeaderRow, options.StripApostrophes = f.HeaderRow, f.StripApostrophes
	options.Mapping = map[string]tasks.ColumnRef{}
	for _, entry := range f.Map {
		column, header, ok := strings.Cut(entry, "=")
		if _, repeated := options.Mapping[column]; !ok || column == "" || repeated {
			return options, withCode(exitUsage, fmt.Errorf("--map %s: give each column once, as COLUMN=HEADER", entry))
		}
		options.Mapping[column] = f.columnRef(header)
	}
	if len(f.Map) == 0 {
		options.Mapping = nil
	}
	return options, nil
}

// columnRef takes a bare number for a header, such as 2026, unless the file has none.
func (f readFlags) columnRef(header string) tasks.ColumnRef {
	digits, marked := strings.CutPrefix(header, "#")
	headless := f.HeaderRow != nil && *f.HeaderRow == 0
	if position, err := strconv.Atoi(digits); err == nil && position > 0 && (marked || headless) {
		return tasks.ColumnRef{Position: position}
	}
	return tasks.ColumnRef{Header: header}
}

// namingFlags rewrites a message of the center, which names an option in backticks.
var namingFlags = strings.NewReplacer(
	"`format`", "--format", "`locale`", "--locale", "`encoding`", "--encoding", "`delimiter`", "--delimiter",
	"`decimal`", "--decimal", "`date_order`", "--date-order", "`sheet`", "--sheet", "`header_row`", "--header-row",
	"`mapping`", "--map", "`strip_apostrophes`", "--strip-apostrophes", "`max_errors`", "--max-errors", "`dry_run`", "--dry-run",
).Replace

// asFlags gives the arguments that read a file with these options.
func asFlags(options tasks.FileOptions) (args []string) {
	add := func(flag, value string) {
		if value != "" {
			args = append(args, flag+"="+value)
		}
	}
	add("--locale", options.Locale)
	add("--encoding", options.Encoding)
	add("--delimiter", strings.ReplaceAll(options.Delimiter, "\t", "tab"))
	add("--decimal", options.Decimal)
	add("--date-order", options.DateOrder)
	add("--sheet", options.Sheet)
	add("--header-row", whenSet(options.HeaderRow, "%d"))
	if options.StripApostrophes {
		args = append(args, "--strip-apostrophes")
	}
	for _, column := range slices.Sorted(maps.Keys(options.Mapping)) {
		ref := options.Mapping[column]
		add("--map", column+"="+ref.Header+when(ref.Position > 0, "#"+strconv.Itoa(ref.Position)))
	}
	return args
}
