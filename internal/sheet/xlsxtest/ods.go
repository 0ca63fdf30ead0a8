package xlsxtest

// ODS makes an OpenDocument spreadsheet from the XML of its styles and its tables.
func ODS(styles, tables string) []byte {
	return Zip(map[string]string{
		"mimetype": "application/vnd.oasis.opendocument.spreadsheet",
		"content.xml": `<office:document-content><office:automatic-styles>` + styles + `</office:automatic-styles>` +
			`<office:body><office:spreadsheet>` + tables + `</office:spreadsheet></office:body></office:document-content>`,
	})
}
