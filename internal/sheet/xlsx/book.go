// Package xlsx streams the rows of a workbook in and out. It also reads
// OpenDocument spreadsheets, which share the archive, the XML and the number formats.
//
// It stands in for excelize, whose row iterator hides both cell types and
// damage, and whose writer builds the archive in memory.
package xlsx

import (
	"context"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// Sheet is a worksheet of a [Book].
type Sheet struct {
	Name   string
	Hidden bool
	// part holds a sheet of an XLSX, and index finds one of an ODS.
	part  string
	index int
}

// Book is an open workbook. What is wrong with it is a *tasks.Failure.
type Book struct {
	// Sheets are in the order of their tabs. There is at least one.
	Sheets []Sheet
	// LazyStrings reads the shared strings only as far as cells need them, so damage
	// past that goes unnoticed. It is for a look at the first rows.
	LazyStrings bool

	archive  *archive
	limits   tasks.FileLimits
	date1904 bool
	// uncalculated says that the writer left formulas to the reader, with 0 for a result.
	uncalculated bool
	stylesPart   string
	stringsPart  string
	formats      []numberFormat
	strings      stringTable
	// unread stands before the shared strings that are not in strings yet, if any.
	unread *scanner
	// loaded says that formats and strings have been read.
	loaded  bool
	loadErr error
	// ods is nil for an XLSX.
	ods *odsBook
}

// Open reads the list of a workbook's sheets. No limit may be zero.
func Open(ctx context.Context, r io.ReaderAt, size int64, limits tasks.FileLimits) (*Book, error) {
	archive, err := openArchive(r, size, limits)
	if err != nil {
		return nil, err
	}
	b := &Book{archive: archive, limits: limits}
	if archive.has("mimetype") {
		return b, b.openODS(ctx)
	}
	part, err := b.findWorkbook(ctx)
	if err != nil {
		return nil, err
	}
	if err := b.readWorkbook(ctx, part); err != nil {
		return nil, err
	}
	return b, nil
}

// Close removes the book's temporary file, if it has one.
func (b *Book) Close() error { return b.strings.close() }

func (b *Book) findWorkbook(ctx context.Context) (string, error) {
	part := "xl/workbook.xml"
	switch {
	case b.archive.has("index/document.iwa"):
		return "", Unsupported("Numbers (.numbers)")
	case b.archive.has("word/document.xml"):
		return "", Unsupported("Word (.docx)")
	case b.archive.has("xl/workbook.bin"):
		return "", Unsupported("Excel Binary (.xlsb)")
	case b.archive.has("_rels/.rels"):
		links, err := b.readLinks(ctx, "")
		if err != nil {
			return "", err
		}
		for _, link := range links {
			if link.kind == "officeDocument" {
				part = link.part
			}
		}
	case !b.archive.has(part):
		return "", Archive("ZIP (.zip)")
	}
	return part, nil
}

// link is a relationship from one part to another.
type link struct{ kind, part string }

// readLinks returns the relationships of a part, or of the package for "", by id.
func (b *Book) readLinks(ctx context.Context, from string) (map[string]link, error) {
	folder, name := path.Split(from)
	links := map[string]link{}
	err := b.archive.read(ctx, folder+"_rels/"+name+".rels", "Relationships", func(s *scanner) {
		for s.child(1) {
			target := strings.ReplaceAll(s.attribute("Target"), `\`, "/")
			if !path.IsAbs(target) {
				target = path.Join(folder, target)
			}
			links[s.attribute("Id")] = link{kind: path.Base(s.attribute("Type")), part: target}
		}
	})
	return links, err
}

func (b *Book) readWorkbook(ctx context.Context, part string) error {
	links, err := b.readLinks(ctx, part)
	if err != nil {
		return err
	}
	// Some writers leave out the links to these two parts.
	if usual := path.Join(path.Dir(part), "styles.xml"); b.archive.has(usual) {
		b.stylesPart = usual
	}
	if usual := path.Join(path.Dir(part), "sharedStrings.xml"); b.archive.has(usual) {
		b.stringsPart = usual
	}
	for _, link := range links {
		switch {
		case link.kind == "styles":
			b.stylesPart = link.part
		case link.kind == "sharedStrings" && b.archive.has(link.part):
			b.stringsPart = link.part
		}
	}
	return b.archive.read(ctx, part, "workbook", func(s *scanner) {
		for s.child(1) {
			switch s.name {
			case "workbookPr":
				b.date1904 = isTrue(s.attribute("date1904"))
			case "calcPr":
				b.uncalculated = isTrue(s.attribute("fullCalcOnLoad"))
			case "sheets":
				b.readSheets(s, links)
			}
		}
		if len(b.Sheets) == 0 {
			s.fail(errors.New("it lists no worksheet"))
		}
	})
}

func (b *Book) readSheets(s *scanner, links map[string]link) {
	for s.child(2) {
		link, found := links[s.attribute("id")]
		if !found {
			s.fail(errors.New("a sheet has no part"))
		}
		// No user can unhide a veryHidden sheet, so it is the workbook's own data.
		if state := s.attribute("state"); link.kind == "worksheet" && state != "veryHidden" {
			b.Sheets = append(b.Sheets, Sheet{Name: unescape(s.attribute("name")), Hidden: state != "" && state != "visible", part: link.part})
		}
	}
}

func isTrue(flag string) bool { return flag == "1" || strings.EqualFold(flag, "true") }
