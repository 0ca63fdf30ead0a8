// Package xlsxtest builds workbooks from raw XML, for tests.
package xlsxtest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"
)

const (
	links         = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	namespace     = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
	relationships = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
)

// Sheet is a worksheet. Rows is the XML inside sheetData, and After what follows it.
type Sheet struct{ Name, State, Rows, After string }

// Book is a workbook.
type Book struct {
	Sheets []Sheet
	// Strings is the XML inside sst.
	Strings string
	// Formats are those of styles 1, 2 and so on: a code, or "#" and a built-in id.
	Formats []string
	// Properties are the attributes of workbookPr.
	Properties string
}

// Parts returns the book's XML by part name, to be tampered with.
func (b Book) Parts() map[string]string {
	parts := map[string]string{
		"_rels/.rels":          relationships + `<Relationship Id="w" Type="` + links + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/sharedStrings.xml": `<sst>` + b.Strings + `</sst>`,
	}
	var sheets, related, formats, styles strings.Builder
	for i, sheet := range b.Sheets {
		fmt.Fprintf(&sheets, `<sheet name="%s" state="%s" r:id="r%d"/>`, sheet.Name, sheet.State, i)
		fmt.Fprintf(&related, `<Relationship Id="r%d" Type="%s/worksheet" Target="worksheets/sheet%d.xml"/>`, i, links, i+1)
		parts[fmt.Sprintf("xl/worksheets/sheet%d.xml", i+1)] = `<?xml version="1.0"?>` + "\n<worksheet><sheetData>" + sheet.Rows + `</sheetData>` + sheet.After + `</worksheet>`
	}
	for i, code := range b.Formats {
		id := strings.TrimPrefix(code, "#")
		if id == code || strings.Trim(id, "0123456789") != "" {
			id = fmt.Sprint(164 + i)
			fmt.Fprintf(&formats, `<numFmt numFmtId="%s" formatCode="%s"/>`, id, html.EscapeString(code))
		}
		fmt.Fprintf(&styles, `<xf numFmtId="%s"><alignment/></xf>`, id)
	}
	parts["xl/workbook.xml"] = `<workbook ` + namespace + ` xmlns:r="` + links + `"><workbookPr ` + b.Properties + `/><sheets>` + sheets.String() + `</sheets></workbook>`
	parts["xl/_rels/workbook.xml.rels"] = relationships + related.String() +
		`<Relationship Id="s" Type="` + links + `/sharedStrings" Target="sharedStrings.xml"/>` +
		`<Relationship Id="f" Type="` + links + `/styles" Target="/xl/styles.xml"/></Relationships>`
	parts["xl/styles.xml"] = `<styleSheet ` + namespace + `><numFmts>` + formats.String() + `</numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>` +
		`<cellXfs><xf numFmtId="0"/>` + styles.String() + `</cellXfs></styleSheet>`
	return parts
}

// Bytes returns the book as a file.
func (b Book) Bytes() []byte { return Zip(b.Parts()) }

// Zip packs parts without compressing them.
func Zip(parts map[string]string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		part, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		if err == nil {
			_, err = part.Write([]byte(parts[name]))
		}
		if err != nil {
			panic(err)
		}
	}
	if err := archive.Close(); err != nil {
		panic(err)
	}
	return file.Bytes()
}

// Row makes the next row. A cell that starts with "<" is XML, and any other is text.
func Row(cells ...string) string {
	var row strings.Builder
	for _, cell := range cells {
		if !strings.HasPrefix(cell, "<") {
			cell = `<c t="inlineStr"><is><t>` + html.EscapeString(cell) + `</t></is></c>`
		}
		row.WriteString(cell)
	}
	return "<row>" + row.String() + "</row>"
}

// Number makes a cell with a stored value and a style.
func Number(stored string, style int) string {
	return fmt.Sprintf(`<c s="%d"><v>%s</v></c>`, style, stored)
}
