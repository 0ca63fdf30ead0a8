package xlsx

import (
	"fmt"
	"slices"
	"strings"
)

// listsSheet is the hidden sheet with the choices that do not fit in their drop-down's
// formula. Each stands in the same column as the cells that it is for.
const listsSheet = "_lists"

// inlineList returns the choices as the XML of a formula, if Excel can take them so: in
// up to 255 characters, split at commas.
func (in Input) inlineList() (formula string, fits bool) {
	list := strings.Join(in.Choices, ",")
	return `"` + string(appendEscaped(nil, list)) + `"`, len(list) <= 255 && strings.Count(list, ",") < len(in.Choices) && !strings.Contains(list, `"`)
}

func (in Input) needsListsSheet() bool {
	_, fits := in.inlineList()
	return len(in.Choices) > 0 && !fits
}

func (w *Writer) hasListsSheet() bool {
	return slices.ContainsFunc(w.table.Inputs, Input.needsListsSheet)
}

// writeDropDowns offers each column's choices. Any other text can still be typed.
func (w *Writer) writeDropDowns() {
	var lists []byte
	for column, input := range w.table.Inputs {
		if len(input.Choices) == 0 {
			continue
		}
		letters := ColumnName(column + 1)
		formula, fits := input.inlineList()
		if !fits {
			formula = fmt.Sprintf("'%s'!$%s$1:$%[2]s$%d", listsSheet, letters, len(input.Choices))
		}
		lists = fmt.Appendf(lists, `<dataValidation type="list" allowBlank="1" sqref="%s2:%[1]s%d"><formula1>%s</formula1></dataValidation>`,
			letters, MaxRows, formula)
	}
	if lists != nil {
		w.printf(`<dataValidations>%s</dataValidations>`, lists)
	}
}

func (w *Writer) writeListsSheet(number int) {
	longest := 0
	for _, input := range w.table.Inputs {
		if input.needsListsSheet() {
			longest = max(longest, len(input.Choices))
		}
	}
	w.startPart(fmt.Sprintf("xl/worksheets/sheet%d.xml", number))
	w.printf(`<worksheet xmlns="%s"><sheetData>`, mainNamespace)
	w.row = 0
	for i := range longest {
		w.startRow()
		for column, input := range w.table.Inputs {
			if i < len(input.Choices) && input.needsListsSheet() {
				w.writeText(column, input.Choices[i], textStyle)
			}
		}
		w.printf(`</row>`)
	}
	w.printf(`</sheetData></worksheet>`)
}
