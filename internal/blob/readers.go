package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
)

// putBody is the body of a Put. It ends with io.EOF only when it was complete, and
// keeps its own error, to distinguish that from an error of the store.
type putBody struct {
	ctx  context.Context
	body io.Reader
	size int64
	read int64
	err  error
}

func (s *putBody) Read(p []byte) (int, error) {
	if s.err = s.ctx.Err(); s.err != nil {
		return 0, s.err
	}
	n, err := s.body.Read(p)
	s.read += int64(n)
	ended := err == io.EOF
	switch {
	case err != nil && !ended:
		s.err = fmt.Errorf("read the file to store: %w", err)
	case s.size >= 0 && s.read > s.size:
		s.err = fmt.Errorf("the file to store is longer than its stated %d bytes", s.size)
	case ended && s.read < s.size:
		s.err = fmt.Errorf("the file to store ended after %d of %d bytes: %w", s.read, s.size, io.ErrUnexpectedEOF)
	default:
		return n, err
	}
	return n, s.err
}

// outcome is what Put returns once the store has answered with err.
func (s *putBody) outcome(err error) (int64, error) {
	switch {
	case s.err != nil:
		return 0, s.err
	case err != nil:
		return 0, storeError(s.ctx, err)
	}
	return s.read, nil
}

// rangeLength resolves the length of a Get against the size of the object.
func rangeLength(key string, size, offset, length int64) (int64, error) {
	if offset < 0 || offset > size || length > size-offset {
		return 0, fmt.Errorf("%s has %d bytes, so it cannot be read from offset %d with length %d", key, size, offset, length)
	}
	if length < 0 {
		return size - offset, nil
	}
	return length, nil
}

// rangeBody is the body of a Get: exactly `left` bytes, or an error.
type rangeBody struct {
	io.ReadCloser
	ctx  context.Context
	left int64
}

func (s *rangeBody) Read(p []byte) (int, error) {
	if s.left == 0 {
		return 0, io.EOF
	}
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := s.ReadCloser.Read(p[:min(int64(len(p)), s.left)])
	s.left -= int64(n)
	if s.left == 0 {
		return n, nil
	}
	if errors.Is(err, io.EOF) {
		err = fmt.Errorf("the file ended %d bytes early", s.left)
	}
	return n, storeError(s.ctx, err)
}
