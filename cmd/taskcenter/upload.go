package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

// upload sends a file, or standard input for "-", and returns the upload's id.
func (s *session) upload(ctx context.Context, path string) (id string, err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return "", err
		}
		defer file.Close()
		if stat, err := file.Stat(); err == nil && stat.Mode().IsRegular() {
			s.imported = path
		}
	}
	size, err := s.sizeToSend(ctx, file)
	if err != nil {
		return "", err
	}
	bar := s.transferBar("Uploading", size)
	defer bar.close()
	upload, err := s.Upload(ctx, filepath.Base(file.Name()), io.TeeReader(file, bar), size)
	if err != nil {
		return "", err
	}
	return upload.ID, nil
}

// sizeToSend is -1 for a pipe. It refuses a file that is too large now, since a
// center that stops reading may break the connection before its answer is read.
func (s *session) sizeToSend(ctx context.Context, file *os.File) (int64, error) {
	stat, err := file.Stat()
	switch {
	case err != nil:
		return 0, err
	case stat.IsDir():
		return 0, fmt.Errorf("%s is a folder, not a file", file.Name())
	case !stat.Mode().IsRegular():
		return -1, nil
	}
	// A script may have read the first lines of its standard input.
	offset, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return 0, err
	}
	size := stat.Size() - offset
	center, err := s.Info(ctx)
	if err != nil {
		return 0, err
	}
	if size > center.MaxFileBytes {
		return 0, refusal("file_too_large", "%s has %d bytes, and the center takes at most %d. Split the file.", file.Name(), size, center.MaxFileBytes)
	}
	return size, nil
}

// discard frees the user's quota early, also after Ctrl-C. If it fails, the
// upload expires by itself.
func (s *session) discard(ctx context.Context, uploadID string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	_ = s.Discard(ctx, uploadID)
}
