package xlsx

import (
	"context"
	"errors"
	"io"
	"strings"
)

const (
	odsContent = "content.xml"
	odsRoot    = "document-content"
	// odsTableDepth is that of a sheet, inside the root, the body and the spreadsheet.
	odsTableDepth = 4
)

// odsBook is what a [Book] needs to read an OpenDocument spreadsheet, which has
// all its sheets in one part.
type odsBook struct {
	styles odsStyles
	// xml is inside or before the sheet at index passed-1, so that reading sheets in order takes one pass.
	xml    *scanner
	passed int
}

func (b *Book) openODS(ctx context.Context) error {
	if err := b.checkODS(ctx); err != nil {
		return err
	}
	b.ods = &odsBook{styles: newODSStyles()}
	if b.archive.has("styles.xml") {
		if err := b.archive.read(ctx, "styles.xml", "document-styles", func(s *scanner) {
			for s.child(1) {
				b.ods.styles.read(s)
			}
		}); err != nil {
			return err
		}
	}
	return b.archive.read(ctx, odsContent, odsRoot, func(s *scanner) {
		for s.child(1) && s.name != "body" {
			b.ods.styles.read(s)
		}
		for nextODSTable(s) {
			b.Sheets = append(b.Sheets, Sheet{Name: s.attribute("name"), Hidden: b.ods.styles.hidden[s.attribute("style-name")], index: len(b.Sheets)})
			if len(b.Sheets) > maxODSStyles || len(b.Sheets[len(b.Sheets)-1].Name) > maxODSName {
				s.fail(errors.New("it has too many sheets, or one with too long a name"))
			}
		}
		if errors.Is(s.err, errTokenTooLong) {
			s.err = textTooLarge(b.limits.MaxRecordBytes)
		}
		if len(b.Sheets) == 0 {
			s.fail(errors.New("it has no sheet"))
		}
	})
}

// checkODS refuses OpenDocument's other kinds of file, and encrypted ones.
func (b *Book) checkODS(ctx context.Context) error {
	part, err := b.archive.parts[partKey("mimetype")].Open()
	if err != nil {
		return asDamaged("mimetype", err)
	}
	kind, err := io.ReadAll(io.LimitReader(part, 100))
	if err != nil {
		return asDamaged("mimetype", err)
	}
	if !strings.HasPrefix(string(kind), "application/vnd.oasis.opendocument.spreadsheet") {
		return Unsupported("OpenDocument (.odt, .odp)")
	}
	const manifest = "META-INF/manifest.xml"
	if !b.archive.has(manifest) {
		return nil
	}
	return b.archive.read(ctx, manifest, "manifest", func(s *scanner) {
		for s.within(1) {
			if s.name == "encryption-data" {
				s.fail(Encrypted())
			}
		}
	})
}

func nextODSTable(s *scanner) bool {
	for s.within(1) {
		if s.name == "table" && s.depth() == odsTableDepth {
			return true
		}
	}
	return false
}

func (b *Book) odsRows(ctx context.Context, sheet Sheet) (_ Rows, err error) {
	o := b.ods
	if o.xml == nil || o.xml.err != nil || o.passed > sheet.index {
		if o.xml, err = b.archive.open(ctx, odsContent, odsRoot); err != nil {
			return nil, err
		}
		o.passed = 0
	}
	for ; o.passed <= sheet.index; o.passed++ {
		if !nextODSTable(o.xml) {
			o.xml.fail(errCutShort)
			return nil, asDamaged(odsContent, o.xml.err)
		}
	}
	return &odsRows{book: b, xml: o.xml, limits: rowLimits{FileLimits: b.limits}}, nil
}
