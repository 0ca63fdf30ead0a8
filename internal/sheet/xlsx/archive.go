package xlsx

import (
	"archive/zip"
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/klauspost/compress/flate"
	"golang.org/x/text/encoding/unicode"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	// These bound what is held in memory: the archive's directory, and each
	// part other than the sheets and shared strings.
	maxDirectoryBytes = 16 << 20
	maxIndexBytes     = 64 << 20
)

// archive finds parts by name regardless of case, as Excel does.
type archive struct {
	parts  map[string]*zip.File
	limits tasks.FileLimits
}

func openArchive(r io.ReaderAt, size int64, limits tasks.FileLimits) (*archive, error) {
	metered := &meteredReader{ReaderAt: r, left: maxDirectoryBytes}
	zipped, err := zip.NewReader(metered, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, asDamaged("zip", err)
	}
	metered.off = true
	zipped.RegisterDecompressor(zip.Deflate, flate.NewReader)

	a := &archive{parts: make(map[string]*zip.File, len(zipped.File)), limits: limits}
	left := uint64(limits.MaxUnpackedBytes)
	for _, file := range zipped.File {
		// archive/zip fails a part that grows past the size it declares.
		if file.UncompressedSize64 > left {
			return nil, tooLargeUnpacked(limits.MaxUnpackedBytes)
		}
		if file.Flags&1 != 0 {
			return nil, Encrypted()
		}
		left -= file.UncompressedSize64
		a.parts[partKey(file.Name)] = file
	}
	return a, nil
}

type meteredReader struct {
	io.ReaderAt
	left int
	off  bool
}

func (m *meteredReader) ReadAt(p []byte, offset int64) (int, error) {
	if !m.off {
		if m.left -= len(p); m.left < 0 {
			return 0, errors.New("the archive has too many parts")
		}
	}
	return m.ReaderAt.ReadAt(p, offset)
}

func partKey(name string) string {
	return strings.ToLower(path.Clean("/" + strings.ReplaceAll(name, `\`, "/")))
}

func (a *archive) has(name string) bool { return a.parts[partKey(name)] != nil }

// open returns a scanner that stands on the part's root. A part that is being
// read holds only memory, so it needs no closing.
func (a *archive) open(ctx context.Context, name, root string) (*scanner, error) {
	file := a.parts[partKey(name)]
	if file == nil {
		return nil, asDamaged(name, errors.New("the part is missing"))
	}
	if root != "worksheet" && root != "sst" && root != odsRoot && file.UncompressedSize64 > maxIndexBytes {
		return nil, asDamaged(name, fmt.Errorf("the part is larger than %d bytes", maxIndexBytes))
	}
	body, err := file.Open()
	if err != nil {
		return nil, asDamaged(name, err)
	}
	buffered := bufio.NewReaderSize(grid.WithContext(ctx, body), 16)
	var text io.Reader = buffered
	mark, err := buffered.Peek(2)
	if err != nil {
		return nil, asDamaged(name, err)
	}
	if string(mark) == "\xFF\xFE" || string(mark) == "\xFE\xFF" {
		text = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Reader(buffered)
	}
	// Escapes can make a cell's XML several times as long as its text.
	s := newScanner(text, 8*min(a.limits.MaxRecordBytes, 1<<27)+1<<20)
	s.root(root)
	return s, asDamaged(name, s.err)
}

// read passes a whole part through visit.
func (a *archive) read(ctx context.Context, name, root string, visit func(*scanner)) error {
	s, err := a.open(ctx, name, root)
	if err != nil {
		return err
	}
	visit(s)
	return asDamaged(name, s.finish())
}

// asDamaged turns an error into a refusal of the workbook, unless it comes from
// the context or from a temporary file.
func asDamaged(part string, err error) error {
	var (
		failure *tasks.Failure
		disk    *fs.PathError
	)
	if err == nil || errors.As(err, &failure) || errors.As(err, &disk) ||
		errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return Damaged(fmt.Errorf("%.100q: %w", part, err))
}
