package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"time"
	"unicode/utf8"
)

// maxBodyBytes bounds the body of every route that does not read its own.
const maxBodyBytes = 256 << 10

// bodyReader reads a request's body under a limit. Its errors are problems, and
// it ends in io.EOF only where the body was whole.
type bodyReader struct {
	request *request
	// deadline gives the time by which the next bytes must come.
	deadline func() time.Time
	limit    int64
	tooLarge error
	read     int64
	err      error
}

func (b *bodyReader) Read(p []byte) (n int, err error) {
	if b.err == nil {
		n, b.err = b.next(p)
	}
	return n, b.err
}

func (b *bodyReader) next(p []byte) (int, error) {
	c := b.request.Ctx
	length, conn := bodyLength(c), connOf(c)
	switch {
	case length == 0:
		return 0, io.EOF
	case length > b.limit:
		return 0, b.tooLarge
	case conn.SetReadDeadline(b.deadline()) != nil:
		return 0, errCutOff
	}
	n, err := c.Request().BodyStream().Read(p)
	b.read += int64(n)
	switch {
	case b.read > b.limit:
		return 0, b.tooLarge
	case b.read == length, errors.Is(err, io.EOF) && length < 0 && !conn.Ended():
		c.Locals(bodyRead{}, true)
		return n, io.EOF
	case err == nil:
		return n, nil
	case errors.Is(err, os.ErrDeadlineExceeded):
		return 0, errSlowClient
	}
	return 0, errCutOff
}

// readBody gives the whole body one deadline, so trickling it gains nothing.
func (s *Server) readBody(r *request, limit int64) (err error) {
	if bodyLength(r.Ctx) == 0 {
		return nil
	}
	deadline := time.Now().Add(s.config.ClientTimeout)
	r.body, err = io.ReadAll(&bodyReader{
		request: r, deadline: func() time.Time { return deadline }, limit: limit, tooLarge: errBodyTooLarge.with(limit),
	})
	if err == nil {
		r.Request().ResetBody() // a forwarded request must not read it again
	}
	return err
}

// decode reads a JSON body. It refuses unknown fields: a misspelt dry_run must
// not become a real import.
func (r *request) decode(into any) error {
	body := bytes.TrimPrefix(r.body, []byte("\uFEFF"))
	if !utf8.Valid(body) {
		return errNotJSON.with("invalid UTF-8")
	}
	if err := json.Unmarshal(body, new(json.RawMessage)); err != nil {
		return errNotJSON.with(err.Error())
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return errBadRequestBody.with("the body must be a JSON object")
		}
		return errFieldType.with(mismatch.Field, mismatch.Value)
	}
	if err != nil {
		return errBadRequestBody.with(strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}
