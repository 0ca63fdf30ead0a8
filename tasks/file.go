package tasks

import (
	"encoding/json"
	"errors"
	"io"
	"strconv"
)

// File is the spreadsheet given to an import.
type File struct {
	Name string
	// Body is read once, by the launch.
	Body io.Reader
}

// Format is a kind of spreadsheet file.
type Format string

// The formats that are read and written. An import also reads an OpenDocument
// spreadsheet (.ods), which it treats as XLSX.
const (
	FormatCSV  Format = "csv"
	FormatXLSX Format = "xlsx"
)

// FileOptions says how an import reads its file or an export writes one. The
// zero value lets the file and the actor's locale decide.
type FileOptions struct {
	Format Format `json:"format,omitempty"`
	// Locale defaults to the actor's.
	Locale string `json:"locale,omitempty"`
	// Encoding names the character set of a CSV, such as "windows-1252".
	Encoding  string `json:"encoding,omitempty"`
	Delimiter string `json:"delimiter,omitempty"`
	// Decimal is "." or ",".
	Decimal string `json:"decimal,omitempty"`
	// DateOrder is "dmy", "mdy" or "ymd".
	DateOrder string `json:"date_order,omitempty"`
	// Sheet names a worksheet. The default is the first visible one.
	Sheet string `json:"sheet,omitempty"`
	// HeaderRow counts from 1; 0 says that there is no header, and nil finds it.
	HeaderRow *int `json:"header_row,omitempty"`
	// Mapping tells, by column name, where in the file a column is.
	Mapping map[string]ColumnRef `json:"mapping,omitempty"`
	// StripApostrophes reads 'text' as text and '00725 as 00725. A word that
	// starts with an apostrophe keeps it.
	StripApostrophes bool `json:"strip_apostrophes,omitempty"`
	// MaxErrors fails the import at the first rejected row past this number.
	// Nil takes the definition's [Import.MaxErrors].
	MaxErrors *int64 `json:"max_errors,omitempty"`
	// DryRun runs the import and rolls it back.
	DryRun bool `json:"dry_run,omitempty"`
}

// Warning tells of something that an import assumed about its file, with an
// example from it. The rows were read on that assumption. A sync also warns of
// missing rows that it left as they are.
type Warning struct {
	Code string `json:"code"`
	// Option is the JSON name of the [FileOptions] field that changes it, if one does.
	Option  string `json:"option,omitempty"`
	Message Text   `json:"message"`
}

// ColumnRef points at a column of a file, by Header or by Position, counted
// from 1. The zero value leaves the column unread. In JSON it is a string, a
// number or null.
type ColumnRef struct {
	Header   string
	Position int
}

// MarshalJSON implements json.Marshaler.
func (c ColumnRef) MarshalJSON() ([]byte, error) {
	switch {
	case c.Position != 0:
		return strconv.AppendInt(nil, int64(c.Position), 10), nil
	case c.Header != "":
		return json.Marshal(c.Header)
	}
	return []byte("null"), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *ColumnRef) UnmarshalJSON(data []byte) error {
	*c = ColumnRef{}
	if json.Unmarshal(data, &c.Header) == nil {
		return nil
	}
	if json.Unmarshal(data, &c.Position) != nil || c.Position < 1 {
		return errors.New("a mapping entry is a header, a position counted from 1, or null")
	}
	return nil
}

// Column is a column of an export that is known only at run time.
type Column struct {
	// Name is the key in the row's map field, the one tagged `col:"*"`.
	Name string `json:"name"`
	// Title is the header. It defaults to Name.
	Title Text `json:"title,omitempty"`
}

// FileLimits bounds the files that are accepted. A zero field is read from its
// environment variable, or takes its default.
type FileLimits struct {
	MaxFileBytes     int64 `env:"TASKS_MAX_FILE_BYTES" default:"2147483648" help:"Largest file, in bytes."`
	MaxRecordBytes   int   `env:"TASKS_MAX_RECORD_BYTES" default:"1048576" help:"Largest row of a file, in bytes."`
	MaxColumns       int   `env:"TASKS_MAX_COLUMNS" default:"1000" help:"Most columns in a file."`
	MaxUnpackedBytes int64 `env:"TASKS_MAX_UNPACKED_BYTES" default:"8589934592" help:"Largest unpacked size of an XLSX, in bytes."`
}
