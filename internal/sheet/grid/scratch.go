package grid

import (
	"fmt"
	"os"
)

// Scratch is a temporary file that is gone once closed.
type Scratch struct {
	*os.File
	unlinked bool
}

// NewScratch unlinks the file at once where the system allows it, so that a
// crash leaves nothing behind.
func NewScratch() (*Scratch, error) {
	file, err := os.CreateTemp("", "taskcenter-*")
	if err != nil {
		return nil, fmt.Errorf("create a temporary file: %w", err)
	}
	return &Scratch{File: file, unlinked: os.Remove(file.Name()) == nil}, nil
}

// Close implements io.Closer.
func (s *Scratch) Close() error {
	if err := s.File.Close(); err != nil || s.unlinked {
		return err
	}
	return os.Remove(s.Name())
}
