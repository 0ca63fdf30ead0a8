package sheet

import (
	"io"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/internal/sheet/xlsx"
	"github.com/taskcenter-go/taskcenter/tasks"
)

var inputFormats = map[string]string{
	TypeText:      xlsx.FormatText,
	TypeEnum:      xlsx.FormatText,
	TypeDate:      xlsx.FormatDate,
	TypeTimestamp: xlsx.FormatTimestamp,
}

// Template writes a file with only a header, to be filled in. In a workbook,
// text columns keep leading zeros and enumerations offer their values.
func Template(w io.Writer, columns []Column, format tasks.Format, locale string) error {
	if failure := CheckOptions(tasks.FileOptions{Format: format}); failure != nil {
		return failure
	}
	table := xlsx.Table{Name: defaultSheetName.In(locale)}
	for _, column := range columns {
		table.Header = append(table.Header, column.header(locale))
		table.Inputs = append(table.Inputs, xlsx.Input{Format: inputFormats[column.Type], Choices: slices.Concat(column.Enum, column.Suggestions)})
	}
	var out rowWriter
	if format == tasks.FormatXLSX {
		out = xlsx.NewWriter(w, table)
	} else {
		local, _ := value.LookUpLocale(locale)
		out = newCSVCopier(w, table.Header, local.Delimiter, locale != "")
	}
	_, err := out.Close()
	return err
}
