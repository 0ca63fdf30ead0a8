package main

import (
	"archive/zip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/test/bench/workload"
)

func benchXLSX(ctx context.Context, s *site) ([]finding, error) {
	const limit = 200 * megabyte
	rows := s.rows(million)
	file, err := s.writeWorkbook(rows)
	if err != nil {
		return nil, err
	}
	results, err := inTurn(ctx, s.Reps, s.reading("excelize", file), s.reading("sheet", file), s.importLines("whole import", file, ""))
	if err != nil {
		return nil, err
	}
	peer, ours := results[0], results[1]
	ratio := peer.over(ours)
	return []finding{{
		work:      "reading an XLSX, " + count(rows) + " rows and distinct strings",
		reference: strings.TrimSuffix("excelize `Rows`, "+rate(rows, peer)+", "+megabytes(peer.peak().worker), ", "), product: rate(rows, ours),
		ratio: ratio, memory: ours.peak(), targets: []target{atLeast(ratio, 2), memoryUnder(ours.peak(), limit)},
	}, memoryOf("importing that XLSX", results[2], limit)}, nil
}

// reading times a child process that reads the workbook with one library.
func (s *site) reading(library string, file lineFile) contender {
	return contender{library, func(ctx context.Context) (sample, error) {
		cmd := exec.CommandContext(ctx, s.program("helper"), library, file.path)
		cmd.Env, cmd.Stderr = []string{"TMPDIR=" + s.folder}, os.Stderr
		began := time.Now()
		out, err := cmd.Output()
		took := time.Since(began)
		var reading workload.Reading
		if err == nil {
			err = json.Unmarshal(out, &reading)
		}
		if err != nil {
			return sample{}, err
		}
		return sample{took, memory{worker: reading.PeakRSS}}, same("what was read", reading.Total, file.good)
	}}
}

const (
	spreadsheetML = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
	relations     = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	relationsOpen = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	partType      = "application/vnd.openxmlformats-officedocument.spreadsheetml."
)

var workbookFrame = map[string]string{
	"[Content_Types].xml": `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
		`<Override PartName="/xl/workbook.xml" ContentType="` + partType + `sheet.main+xml"/>` +
		`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + partType + `worksheet+xml"/>` +
		`<Override PartName="/xl/styles.xml" ContentType="` + partType + `styles+xml"/>` +
		`<Override PartName="/xl/sharedStrings.xml" ContentType="` + partType + `sharedStrings+xml"/></Types>`,
	"_rels/.rels": relationsOpen + `<Relationship Id="rId1" Type="` + relations + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
	"xl/workbook.xml": `<workbook ` + spreadsheetML + ` xmlns:r="` + relations + `">` +
		`<sheets><sheet name="Lines" sheetId="1" r:id="rId1"/></sheets></workbook>`,
	"xl/_rels/workbook.xml.rels": relationsOpen +
		`<Relationship Id="rId1" Type="` + relations + `/worksheet" Target="worksheets/sheet1.xml"/>` +
		`<Relationship Id="rId2" Type="` + relations + `/styles" Target="styles.xml"/>` +
		`<Relationship Id="rId3" Type="` + relations + `/sharedStrings" Target="sharedStrings.xml"/></Relationships>`,
	"xl/styles.xml": `<styleSheet ` + spreadsheetML + `><cellXfs count="2"><xf numFmtId="0"/><xf numFmtId="14" applyNumberFormat="1"/></cellXfs></styleSheet>`,
}

// writeWorkbook keeps all text in the shared table, as Excel does and as no
// streaming writer can. The table has the headers, topics, centres and then codes.
func (s *site) writeWorkbook(rows int) (lineFile, error) {
	file := lineFile{path: s.path("lines.xlsx")}
	headers := strings.Split(lineColumns, ",")
	common := append(append([]string{}, headers...), topics...)
	firstCenter := len(common)
	for center := range 50 {
		common = append(common, fmt.Sprintf("CC%02d", center+1))
	}
	parts := map[string]func(io.Writer){
		"xl/sharedStrings.xml": func(w io.Writer) {
			fmt.Fprintf(w, `<sst %s uniqueCount="%d">`, spreadsheetML, len(common)+rows)
			for _, text := range common {
				fmt.Fprintf(w, `<si><t>%s</t></si>`, text)
			}
			for _, l := range lines(rows) {
				fmt.Fprintf(w, `<si><t>%s</t></si>`, l.code)
			}
			fmt.Fprint(w, `</sst>`)
		},
		"xl/worksheets/sheet1.xml": func(w io.Writer) {
			fmt.Fprintf(w, `<worksheet %s><dimension ref="A1:F%d"/><sheetData><row r="1">`, spreadsheetML, rows+1)
			for i := range headers {
				fmt.Fprintf(w, `<c r="%c1" t="s"><v>%d</v></c>`, 'A'+i, i)
			}
			fmt.Fprint(w, `</row>`)
			epoch, digit := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC), map[bool]int{true: 1}
			for i, l := range lines(rows) {
				file.good.Add(l.cents)
				fmt.Fprintf(w, `<row r="%[1]d"><c r="A%[1]d" t="s"><v>%[2]d</v></c><c r="B%[1]d" t="s"><v>%[3]d</v></c><c r="C%[1]d" t="s"><v>%[4]d</v></c>`+
					`<c r="D%[1]d"><v>%[5]s</v></c><c r="E%[1]d" s="1"><v>%[6]d</v></c><c r="F%[1]d" t="b"><v>%[7]d</v></c></row>`,
					i+2, len(common)+i, len(headers)+l.topic, firstCenter+l.center-1, l.amount(), int(l.validFrom.Sub(epoch).Hours()/24), digit[l.active])
			}
			fmt.Fprint(w, `</sheetData></worksheet>`)
		},
	}
	for name, text := range workbookFrame {
		parts[name] = func(w io.Writer) { fmt.Fprint(w, text) }
	}
	err := writeFile(file.path, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		for name, write := range parts {
			part, err := archive.Create(name)
			if err != nil {
				return err
			}
			fmt.Fprint(part, `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>`)
			write(part)
		}
		return archive.Close()
	})
	return file, err
}
