package xlsx

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	mainNamespace    = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	packageNamespace = "http://schemas.openxmlformats.org/package/2006"
	linkNamespace    = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	contentType      = "application/vnd.openxmlformats-officedocument.spreadsheetml"
)

// Number formats.
const (
	FormatText      = "@"
	FormatDate      = "yyyy-mm-dd"
	FormatTimestamp = "yyyy-mm-dd hh:mm:ss"
	formatSubsecond = "yyyy-mm-dd hh:mm:ss.000"
)

// The styles of every workbook. Those of its number formats follow.
const (
	plainStyle = iota
	headerStyle
	textStyle
	firstNumberStyle
)

const (
	textFormatID  = 49
	firstFormatID = 164
	// Excel takes a little over 200 number formats in a workbook.
	maxPaddedFormats = 190
	maxSheetName     = 31
)

type padding struct{ whole, fraction int }

// styles hands out a style for each number format as it comes up.
type styles struct {
	formats  []string
	paddings map[padding]int
}

func (s *styles) index(format string) int {
	switch format {
	case "":
		return plainStyle
	case FormatText:
		return textStyle
	}
	i := slices.Index(s.formats, format)
	if i < 0 {
		i, s.formats = len(s.formats), append(s.formats, format)
	}
	return firstNumberStyle + i
}

func (s *styles) padded(p padding) int {
	style, known := s.paddings[p]
	if !known && len(s.paddings) < maxPaddedFormats {
		if s.paddings == nil {
			s.paddings = map[padding]int{}
		}
		style = s.index(strings.TrimSuffix(zeros(p.whole)+"."+zeros(p.fraction), "."))
		s.paddings[p] = style
	}
	return style
}

// sheetName makes a name that Excel accepts for the nth sheet.
func (w *Writer) sheetName(n int) string {
	var suffix string
	if n > 1 {
		suffix = fmt.Sprintf(" (%d)", n)
	}
	name := strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`[]:*?/\`, r) {
			return ' '
		}
		return r
	}, w.table.Name)
	return cmp.Or(strings.Trim(cutText(name, maxSheetName-len(suffix)), " '"), "Sheet") + suffix
}

// writeIndex writes the parts that list the sheets and styles, now that they are known.
func (w *Writer) writeIndex() {
	sheets := w.summary.Sheets
	if w.hasListsSheet() {
		sheets++
		w.writeListsSheet(sheets)
	}
	w.writeStyles()

	w.startPart("xl/workbook.xml")
	w.printf(`<workbook xmlns="%s" xmlns:r="%s"><bookViews><workbookView/></bookViews><sheets>`, mainNamespace, linkNamespace)
	for n := 1; n <= w.summary.Sheets; n++ {
		w.printf(`<sheet name="%s" sheetId="%d" r:id="rId%[2]d"/>`, appendEscaped(nil, w.sheetName(n)), n)
	}
	if sheets > w.summary.Sheets {
		w.printf(`<sheet name="%s" sheetId="%d" state="hidden" r:id="rId%[2]d"/>`, listsSheet, sheets)
	}
	w.printf(`</sheets></workbook>`)

	w.startPart("xl/_rels/workbook.xml.rels")
	w.printf(`<Relationships xmlns="%s/relationships">`, packageNamespace)
	for n := 1; n <= sheets; n++ {
		w.printf(`<Relationship Id="rId%d" Type="%s/worksheet" Target="worksheets/sheet%[1]d.xml"/>`, n, linkNamespace)
	}
	w.printf(`<Relationship Id="rId%d" Type="%s/styles" Target="styles.xml"/></Relationships>`, sheets+1, linkNamespace)

	w.startPart("[Content_Types].xml")
	w.printf(`<Types xmlns="%s/content-types">`, packageNamespace)
	w.printf(`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>`)
	w.printf(`<Default Extension="xml" ContentType="application/xml"/>`)
	for n := 1; n <= sheets; n++ {
		w.printf(`<Override PartName="/xl/worksheets/sheet%d.xml" ContentType="%s.worksheet+xml"/>`, n, contentType)
	}
	w.printf(`<Override PartName="/xl/workbook.xml" ContentType="%s.sheet.main+xml"/>`, contentType)
	w.printf(`<Override PartName="/xl/styles.xml" ContentType="%s.styles+xml"/></Types>`, contentType)

	w.startPart("_rels/.rels")
	w.printf(`<Relationships xmlns="%s/relationships">`, packageNamespace)
	w.printf(`<Relationship Id="rId1" Type="%s/officeDocument" Target="xl/workbook.xml"/></Relationships>`, linkNamespace)
	w.flush()
}

func (w *Writer) writeStyles() {
	formats := w.styles.formats
	w.startPart("xl/styles.xml")
	w.printf(`<styleSheet xmlns="%s">`, mainNamespace)
	if len(formats) > 0 {
		w.printf(`<numFmts count="%d">`, len(formats))
		for i, format := range formats {
			w.printf(`<numFmt numFmtId="%d" formatCode="%s"/>`, firstFormatID+i, format)
		}
		w.printf(`</numFmts>`)
	}
	const font = `<sz val="11"/><name val="Calibri"/>`
	w.printf(`<fonts count="2"><font>%s</font><font><b/>%[1]s</font></fonts>`, font)
	w.printf(`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>`)
	w.printf(`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>`)
	w.printf(`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>`)

	const style = `<xf numFmtId="%d" fontId="%d" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>`
	w.printf(`<cellXfs count="%d">`, firstNumberStyle+len(formats))
	w.printf(style, 0, 0)
	w.printf(style, textFormatID, 1)
	w.printf(style, textFormatID, 0)
	for i := range formats {
		w.printf(style, firstFormatID+i, 0)
	}
	w.printf(`</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`)
}
