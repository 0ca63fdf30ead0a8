package sheet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/taskcenter-go/taskcenter/internal/sheet/delimited"
	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/internal/sheet/xlsx"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Layout is how an export is written. It is stored in checkpoints, so its JSON is stable.
type Layout struct {
	FileFormat tasks.Format   `json:"format"`
	Columns    []LayoutColumn `json:"columns"`
	NoHeader   bool           `json:"no_header,omitempty"`
	TimeZone   string         `json:"time_zone,omitempty"`
	// Language is empty for a file meant for programs.
	Language  string `json:"language,omitempty"`
	Decimal   string `json:"decimal"`
	DateOrder string `json:"date_order,omitempty"`
	Delimiter string `json:"delimiter,omitempty"`
	Encoding  string `json:"encoding,omitempty"`
	Sheet     string `json:"sheet,omitempty"`
}

// LayoutColumn is a column of an export.
type LayoutColumn struct {
	Name   string `json:"name"`
	Header string `json:"header"`
	// Extra marks a run-time column.
	Extra bool `json:"extra,omitempty"`
}

// Layout fixes an export's columns and conventions. The extra columns stand
// where the struct has its map. Bad options are a *tasks.Failure.
func (b *Binding) Layout(options tasks.FileOptions, timeZone string, extra []tasks.Column) (*Layout, error) {
	if failure := CheckOptions(options); failure != nil {
		return nil, failure
	}
	if _, err := loadZone(timeZone); err != nil {
		return nil, err
	}
	columns, err := b.layoutColumns(extra, options.Locale)
	if err != nil {
		return nil, err
	}
	local, _ := value.LookUpLocale(options.Locale)
	l := &Layout{
		FileFormat: cmp.Or(options.Format, tasks.FormatCSV),
		Columns:    columns,
		NoHeader:   options.HeaderRow != nil && *options.HeaderRow == 0,
		TimeZone:   timeZone,
		Language:   local.Language,
		Decimal:    cmp.Or(options.Decimal, local.Decimal, "."),
	}
	if l.FileFormat == tasks.FormatXLSX {
		l.Sheet = storable(cmp.Or(options.Sheet, defaultSheetName.In(options.Locale)), maxName)
		if len(columns) > xlsx.MaxColumns {
			return nil, grid.TooManyColumns(1, xlsx.MaxColumns)
		}
		return l, nil
	}
	if l.Decimal == "," {
		local.Delimiter = ';'
	}
	l.Delimiter = string(cmp.Or(parseDelimiter(options.Delimiter), local.Delimiter))
	l.DateOrder, l.Encoding = options.DateOrder, options.Encoding
	return l, nil
}

func (b *Binding) layoutColumns(extra []tasks.Column, locale string) ([]LayoutColumn, error) {
	if len(extra) > 0 && b.extra == nil {
		return nil, fmt.Errorf(`%v has no map tagged col:"*" for its run-time columns`, b.row)
	}
	var columns, added []LayoutColumn
	place := 0
	for i, column := range b.columns {
		columns = append(columns, LayoutColumn{Name: column.Name, Header: column.header(locale)})
		if b.extra != nil && slices.Compare(b.fields[i].path, b.extra.path) < 0 {
			place++
		}
	}
	seen := map[string]bool{}
	for _, column := range extra {
		if seen[column.Name] {
			return nil, fmt.Errorf("the run-time column %q is listed twice", column.Name)
		}
		seen[column.Name] = true
		header := storable(cmp.Or(column.Title.In(locale), column.Name), maxMessage)
		added = append(added, LayoutColumn{Name: column.Name, Header: header, Extra: true})
	}
	if len(columns)+len(added) == 0 {
		return nil, errors.New("the export has no columns")
	}
	return slices.Insert(columns, place, added...), nil
}

// Format is the result's.
func (l *Layout) Format() tasks.Format { return l.FileFormat }

func (l *Layout) header() (titles []string) {
	if l.NoHeader {
		return nil
	}
	for _, column := range l.Columns {
		titles = append(titles, column.Header)
	}
	return titles
}

// Assemble writes the file from all its segments, in order, in constant memory.
// The notes are for the task's log.
func (l *Layout) Assemble(ctx context.Context, w io.Writer, segments io.Reader) (notes []tasks.Text, err error) {
	segments = grid.WithContext(ctx, segments)
	if l.FileFormat == tasks.FormatXLSX {
		notes, err = l.assembleWorkbook(w, segments)
	} else {
		err = l.assembleDelimited(w, segments)
	}
	if err != nil && asFailure(err) == nil {
		return nil, fmt.Errorf("assemble the export: %w", err)
	}
	return notes, err
}

func (l *Layout) assembleDelimited(w io.Writer, segments io.Reader) error {
	encoding := lookUpEncoding(l.Encoding)
	var start []byte
	name, _ := htmlindex.Name(encoding)
	if name == "utf-8" && l.Language != "" || strings.HasPrefix(name, "utf-16") {
		start = []byte(delimited.ByteOrderMark)
	}
	if !l.NoHeader {
		start = delimited.AppendHeader(start, l.header(), parseDelimiter(l.Delimiter))
	}
	text := io.MultiReader(strings.NewReader(string(start)), segments)
	if encoding != unicode.UTF8 {
		text = transform.NewReader(text, encoding.NewEncoder())
	}
	_, err := io.CopyBuffer(w, struct{ io.Reader }{text}, make([]byte, 256<<10))
	var unencodable interface{ Replacement() byte }
	if errors.As(err, &unencodable) {
		return grid.Refuse("bad_encoding", tasks.Text{
			"en": "The rows have characters that %s cannot hold. Export without the `encoding` option, or as XLSX.",
			"es": "Las filas tienen caracteres que %s no admite. Exporte sin la opción `encoding` o como XLSX.",
			"ru": "В строках есть символы, которых нет в кодировке %s. Выполните экспорт без параметра `encoding` или в XLSX.",
		}, l.Encoding)
	}
	return err
}

func (l *Layout) assembleWorkbook(w io.Writer, segments io.Reader) ([]tasks.Text, error) {
	out := xlsx.NewWriter(w, xlsx.Table{Name: l.Sheet, Header: l.header()})
	for rows := grid.NewPackedReader(segments, 0); ; {
		row, err := rows.Next()
		if isEnd(err) {
			break
		}
		if err == nil {
			err = out.Write(row.Cells)
		}
		if err != nil {
			return nil, err
		}
	}
	summary, err := out.Close()
	var notes []tasks.Text
	if summary.Sheets > 1 {
		notes = append(notes, tasks.Text{
			"en": "A sheet holds %d rows and 4 GiB, so the result has %d sheets.",
			"es": "Una hoja admite %d filas y 4 GiB, así que el resultado tiene %d hojas.",
			"ru": "Лист вмещает %d строк и 4 ГиБ, поэтому листов в результате: %d.",
		}.With(xlsx.MaxRows, summary.Sheets))
	}
	if summary.Cut > 0 {
		notes = append(notes, tasks.Text{
			"en": "Texts cut to the %d characters that a cell holds: %d, the first in %s. CSV keeps them whole.",
			"es": "Textos recortados a los %d caracteres que admite una celda: %d, el primero en %s. CSV los conserva completos.",
			"ru": "Текстов, обрезанных до %d символов, которые вмещает ячейка: %d, первый — в %s. В CSV они сохраняются целиком.",
		}.With(xlsx.MaxText, summary.Cut, summary.FirstCut))
	}
	return notes, err
}
