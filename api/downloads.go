package api

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"
	"unicode"

	"github.com/gofiber/fiber/v2"
	"github.com/valyala/fasthttp"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const linkLifetime = 5 * time.Minute

// Any other file is sent as plain bytes, which no browser runs.
var contentTypes = map[string]string{
	".csv":  "text/csv",
	".tsv":  "text/tab-separated-values",
	".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
	".ods":  "application/vnd.oasis.opendocument.spreadsheet",
	".json": "application/json",
	".pdf":  "application/pdf",
	".zip":  "application/zip",
}

// taskFile names one of a task's files, as its route does.
type taskFile string

const (
	resultFile taskFile = "result"
	sourceFile taskFile = "source"
)

func (f taskFile) of(task *store.Task) (*tasks.FileInfo, error) {
	file := task.ResultFile
	if f == sourceFile {
		file = task.Source
	}
	switch {
	case task.Expired:
		return nil, errExpired
	case file == nil:
		return nil, errNoFile
	}
	return file, nil
}

// attach makes the response a download, whatever its name and content.
func (r *request) attach(name string) {
	r.Set(fiber.HeaderContentType, cmp.Or(contentTypes[strings.ToLower(path.Ext(name))], fiber.MIMEOctetStream))
	r.Set(fiber.HeaderContentDisposition, contentDisposition(fileName(name), r.Get(fiber.HeaderUserAgent)))
	r.Set(fiber.HeaderContentSecurityPolicy, "sandbox")
}

// contentDisposition names a file in both of RFC 6266's forms. The plain one is
// kept to ASCII, which some proxies insist on, except for curl: it reads no other
// form, and saves the bytes as they are.
func contentDisposition(name, userAgent string) string {
	plain := strings.Map(func(c rune) rune {
		if c == '"' || c > unicode.MaxASCII && !strings.HasPrefix(userAgent, "curl/") {
			return '_'
		}
		return c
	}, name)
	return `attachment; filename="` + plain + `"; filename*=UTF-8''` + strings.ReplaceAll(url.QueryEscape(name), "+", "%20")
}

func (s *Server) download(which taskFile) taskHandler {
	return func(r *request, task *store.Task) error {
		file, err := which.of(task)
		if err != nil {
			return err
		}
		// A retry writes a new result under the same key.
		etag := `"` + store.KeyOf(file.Key, fmt.Sprint(file.Size, task.FinishedAt.UnixMicro())) + `"`
		offset, length, partial, err := r.byteRange(file.Size, etag)
		if err != nil {
			return err
		}
		release, err := s.takeStream(r)
		if err != nil {
			return err
		}
		content, err := s.files.Get(r.noDeadline, file.Key, offset, length)
		if err != nil {
			release()
			if errors.Is(err, blob.ErrNotFound) {
				return errExpired
			}
			return err
		}
		r.attach(file.Name)
		r.Set(fiber.HeaderAcceptRanges, "bytes")
		r.Set(fiber.HeaderETag, etag)
		if partial {
			r.Status(http.StatusPartialContent).Set(fiber.HeaderContentRange, fmt.Sprintf("bytes %d-%d/%d", offset, offset+length-1, file.Size))
		}
		// fasthttp reads it after the handler has returned, and then closes it.
		r.Response().SetBodyStream(releasingReader{content, release}, int(length))
		return nil
	}
}

// byteRange reads the Range header. As RFC 9110 allows, several ranges, another
// unit or a stale If-Range get the whole file.
func (r *request) byteRange(size int64, etag string) (offset, length int64, partial bool, err error) {
	header := r.Get(fiber.HeaderRange)
	if !strings.HasPrefix(header, "bytes=") || strings.Contains(header, ",") || r.Get(fiber.HeaderIfRange, etag) != etag {
		return 0, size, false, nil
	}
	first, last, err := fasthttp.ParseByteRange([]byte(header), int(size))
	if err != nil || last < first {
		r.Set(fiber.HeaderContentRange, fmt.Sprintf("bytes */%d", size))
		return 0, 0, false, errRange.with(size)
	}
	return int64(first), int64(last - first + 1), true, nil
}

type releasingReader struct {
	io.ReadCloser

	release func()
}

func (r releasingReader) Close() error {
	r.release()
	return r.ReadCloser.Close()
}

// link lets a page that holds only a bearer token hand a download to the browser.
func (s *Server) link(which taskFile) taskHandler {
	return func(r *request, task *store.Task) error {
		if _, err := which.of(task); err != nil {
			return err
		}
		target := apiRoot + "/tasks/" + task.ID + "/" + string(which)
		credential := store.Credential{Actor: r.actor(), ExpiresAt: now().Add(min(linkLifetime, time.Until(r.credential.ExpiresAt)))}
		ticket, err := s.store.IssueCredential(r.ctx, target, credential)
		if err != nil {
			return err
		}
		return r.JSON(rest.DownloadLink{URL: target[1:] + "?ticket=" + ticket, ExpiresAt: credential.ExpiresAt})
	}
}
