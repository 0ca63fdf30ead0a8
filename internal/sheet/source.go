package sheet

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/taskcenter-go/taskcenter/internal/sheet/delimited"
	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/xlsx"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Source is a stored file.
type Source struct {
	Name string
	Size int64
	Open func(ctx context.Context, offset int64) (io.ReadCloser, error)
}

// headSize is how much of a file is looked at to tell its format and delimiter.
const headSize = 64 << 10

// exactReader fails a stream that does not have the expected length: the end of
// input does not prove that the input was whole.
type exactReader struct {
	r    io.Reader
	left int64
}

func (e *exactReader) Read(p []byte) (int, error) {
	n, err := e.r.Read(p)
	switch e.left -= int64(n); {
	case e.left < 0:
		return 0, errors.New("read the file: it is longer than expected")
	case err == io.EOF && e.left > 0:
		return n, fmt.Errorf("read the file: %d bytes are missing: %w", e.left, io.ErrUnexpectedEOF)
	case err != nil && err != io.EOF:
		return n, fmt.Errorf("read the file: %w", err)
	}
	return n, err
}

// peekHead returns the start of a stream, without consuming it.
func peekHead(r *bufio.Reader) ([]byte, error) {
	head, err := r.Peek(r.Size())
	if isEnd(err) {
		err = nil
	}
	return head, err
}

// open starts to read the file's rows, in the format that its bytes show.
func (s *scan) open(ctx context.Context, source Source) error {
	if limit := s.Limits.MaxFileBytes; source.Size > limit {
		return grid.Refuse("file_too_large", tasks.Text{
			"en": "The file has %d bytes, and the limit is %d. Split it into smaller files.",
			"es": "El archivo tiene %d bytes y el límite es de %d. Divídalo en archivos más pequeños.",
			"ru": "Размер файла — %d байт, а предел — %d. Разделите его на файлы поменьше.",
		}, source.Size, limit)
	}
	body, err := source.Open(ctx, 0)
	if err != nil {
		return fmt.Errorf("open the file: %w", err)
	}
	s.closers = append(s.closers, body)
	exact := &exactReader{r: grid.WithContext(ctx, body), left: source.Size}
	stream := bufio.NewReaderSize(exact, int(min(source.Size+1, headSize)))
	head, err := peekHead(stream)
	if err != nil {
		return err
	}
	switch {
	case len(head) == 0:
		return emptyFile()
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("PK\x05\x06")):
		return s.openWorkbook(ctx, stream, source.Size)
	case bytes.HasPrefix(head, []byte("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1")):
		return refuseCompound(stream, source.Name)
	}
	if err := checkForeignFormat(head); err != nil {
		return err
	}
	if s.Options.Format == tasks.FormatXLSX || hasExtension(source.Name, ".xlsx") && s.Options.Format == "" && isBinary(head) {
		return xlsx.Damaged(errors.New("it is not a zip archive"))
	}
	return s.openDelimited(stream, head)
}

func hasExtension(name, extension string) bool { return strings.EqualFold(path.Ext(name), extension) }

func isBinary(head []byte) bool {
	return bytes.IndexByte(head, 0) >= 0 || !utf8.Valid(head[:bytes.LastIndexByte(head, '\n')+1])
}

// foreignFormats are what people upload in place of a table. Many systems export
// a web page or XML under the name .xls.
var foreignFormats = []struct {
	start *regexp.Regexp
	name  string
}{
	{regexp.MustCompile(`^(?i)<(?:!--|(?:!doctype|html|head|meta|title|link|style|script|body|table|thead|tbody|tr|div|span|font|center|form|h[1-6]|p|br)(?:\s|/|>[^,;|]))`), "HTML"},
	{regexp.MustCompile(`^(?i)(?:mime-version:|from: <saved by|content-type: *(?:multipart|text)/)`), "MHTML"},
	{regexp.MustCompile(`^(?i)<(?:\?xml|\?mso-|(?:ss:)?workbook\s)`), "XML"},
	{regexp.MustCompile(`^%PDF-`), "PDF"},
	{regexp.MustCompile(`^\{\\rtf`), "RTF"},
	{regexp.MustCompile(`^(?:\{\s*"|\[\s*\{)`), "JSON"},
}

var archives = []struct {
	offset      int
	magic, name string
}{
	{0, "\x1F\x8B", "gzip (.gz)"},
	{0, "Rar!\x1A", "RAR (.rar)"},
	{0, "7z\xBC\xAF", "7-Zip (.7z)"},
	{0, "\xFD7zXZ", "XZ (.xz)"},
	{0, "\x28\xB5\x2F\xFD", "Zstandard (.zst)"},
	{4, "1AY&SY", "bzip2 (.bz2)"},
	{256, "\x00ustar", "tar (.tar)"},
}

// checkForeignFormat refuses, by name, a file that is neither a workbook nor delimited text.
func checkForeignFormat(head []byte) error {
	for _, archive := range archives {
		if bytes.HasPrefix(head[min(archive.offset, len(head)):], []byte(archive.magic)) {
			return xlsx.Archive(archive.name)
		}
	}
	start := bytes.TrimLeft(head, " \t\r\n"+delimited.ByteOrderMark)
	for _, format := range foreignFormats {
		if format.start.Match(start[:min(len(start), 256)]) {
			return xlsx.Unsupported(format.name)
		}
	}
	return nil
}

// refuseCompound tells apart the two things that come in Microsoft's compound
// file: an old workbook, and a new one that is encrypted.
func refuseCompound(r io.Reader, name string) error {
	start, err := io.ReadAll(io.LimitReader(r, 4<<20))
	if err != nil {
		return err
	}
	holds := func(stream string) bool {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(stream))
		return bytes.Contains(start, wide)
	}
	if holds("EncryptedPackage") || hasExtension(name, ".xlsx") && !holds("Workbook") {
		return xlsx.Encrypted()
	}
	return xlsx.Unsupported("Excel 97-2003 (.xls)")
}

func emptyFile() *tasks.Failure {
	return grid.Refuse("empty_file", tasks.Text{
		"en": "The file is empty: it has no header and no rows.",
		"es": "El archivo está vacío: no tiene encabezado ni filas.",
		"ru": "Файл пуст: в нём нет ни заголовка, ни строк.",
	})
}
