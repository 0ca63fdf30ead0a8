package sheet

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"regexp"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/taskcenter-go/taskcenter/internal/sheet/delimited"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// separatorLine is the first line that tells Excel the delimiter. Excel does
// not show it, so it has no row number.
var separatorLine = regexp.MustCompile(`^(?i)"?sep=([^\r\n"])"?[,;\t| ]*(?:\r\n|\r|\n|$)`)

var usualDelimiters = []byte{'\t', ';', '|', ','}

func (s *scan) openDelimited(stream *bufio.Reader, head []byte) error {
	s.plan.FileFormat = tasks.FormatCSV
	config := delimited.Config{Row: 1, Line: 1, MaxRecordBytes: s.Limits.MaxRecordBytes, MaxColumns: s.Limits.MaxColumns}
	skip := 0
	encoding := lookUpEncoding(s.Options.Encoding)
	switch {
	case bytes.HasPrefix(head, []byte(delimited.ByteOrderMark)):
		s.plan.Marked, skip = true, len(delimited.ByteOrderMark)
	case encoding != unicode.UTF8 || bytes.HasPrefix(head, []byte("\xFF\xFE")) || bytes.HasPrefix(head, []byte("\xFE\xFF")):
		s.plan.Marked, s.plan.Spooled, config.Transcoded = true, true, true
		decoded := transform.NewReader(stream, unicode.BOMOverride(encoding.NewDecoder()))
		stream = bufio.NewReaderSize(io.TeeReader(decoded, s.spool), headSize)
		var err error
		if head, err = peekHead(stream); err != nil {
			return err
		}
		if err := checkForeignFormat(head); err != nil {
			return err
		}
	}

	config.Delimiter = parseDelimiter(s.Options.Delimiter)
	if line := separatorLine.FindSubmatch(head[skip:]); line != nil {
		config.Delimiter = cmp.Or(config.Delimiter, parseDelimiter(string(line[1])))
		config.Line++
		skip += len(line[0])
	}
	config.Offset = int64(skip)
	if config.Delimiter == 0 {
		config.Delimiter = s.findDelimiter(head[skip:], config)
	}
	if _, err := stream.Discard(skip); err != nil {
		return err
	}
	s.plan.Delimiter, s.plan.Start = string(config.Delimiter), Position{Offset: config.Offset, Row: 1}
	s.rows = delimited.NewReader(stream, config)
	return nil
}

// findDelimiter picks the delimiter that yields most of the definition's
// columns. Between equals, it is the one that splits most rows evenly.
func (s *scan) findDelimiter(head []byte, config delimited.Config) byte {
	// Bad bytes are for the real reader to report.
	head, config.Transcoded = bytes.ToValidUTF8(head, []byte("?")), false
	best, bestRank := s.locale.Delimiter, []int(nil)
	for _, candidate := range usualDelimiters {
		config.Delimiter = candidate
		peeked := s.peekRows(delimited.NewReader(bytes.NewReader(head), config))
		if len(peeked.rows) == 0 {
			continue
		}
		header, matches := s.bestHeader(peeked.rows)
		width := len(peeked.rows[header].Cells)
		if matches == 0 {
			width = usualWidth(peeked.rows)
		}
		rank := []int{matches, 0}
		for _, row := range peeked.rows {
			if width > 1 && len(row.Cells) == width {
				rank[1]++
			}
		}
		// A lone column is split on the locale's delimiter, as Excel would.
		order := slices.Compare(rank, bestRank)
		if order > 0 || order == 0 && width == 1 && candidate == s.locale.Delimiter {
			best, bestRank = candidate, rank
		}
	}
	return best
}
