// Package blob keeps files in a folder or in an S3 bucket, behind one interface.
package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
)

// Store holds objects under keys made by [Key]. A prefix is a key of whole
// parts: "a" covers "a/b", and neither "ab" nor "a" itself. The first Put
// creates a missing bucket or folder.
type Store interface {
	// Put stores r, which holds size bytes (-1: unknown), and returns how many
	// it stored. It is atomic and durable. If r fails, or holds another number
	// of bytes than size, nothing is stored; r's error is returned wrapped.
	Put(ctx context.Context, key string, r io.Reader, size int64) (int64, error)
	// Get reads length bytes (-1: all) from offset. Fewer bytes than that are
	// an error, never io.EOF or io.ErrUnexpectedEOF.
	Get(ctx context.Context, key string, offset, length int64) (io.ReadCloser, error)
	Size(ctx context.Context, key string) (int64, error)
	// Delete removes an object. A missing one is not an error.
	Delete(ctx context.Context, key string) error
	// DeletePrefix removes the objects under a prefix, which cannot be empty.
	DeletePrefix(ctx context.Context, prefix string) error
	// List returns the sorted keys under a prefix, or all keys for "".
	List(ctx context.Context, prefix string) ([]string, error)
}

// Stager is a Store that can keep an unfinished object under a key, where
// DeletePrefix finds it if the writer dies.
type Stager interface {
	// StagedAt returns the store for one long Put, which writes to key until it is complete.
	StagedAt(key string) Store
}

const urlExamples = "give a URL such as file:///var/lib/tasks or s3://bucket?endpoint=http://127.0.0.1:9000"

// Open checks a file:// or s3:// URL. The store need not be up.
func Open(_ context.Context, blobURL string) (Store, error) {
	if blobURL == "" {
		return nil, errors.New("TASKS_BLOB_URL is not set; " + urlExamples)
	}
	store, err := open(blobURL)
	if err != nil {
		return nil, fmt.Errorf("TASKS_BLOB_URL: %w", err)
	}
	return store, nil
}

func open(blobURL string) (Store, error) {
	// No message repeats the URL, where someone may have put a secret.
	location, err := url.Parse(blobURL)
	switch {
	case err != nil:
		return nil, errors.New("it is not a URL; " + urlExamples)
	case location.User != nil:
		return nil, errors.New("credentials belong in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, not in the URL")
	case location.Scheme == "file":
		return openFolder(location)
	case location.Scheme == "s3":
		return openBucket(location)
	}
	return nil, fmt.Errorf("scheme %q is not known; %s", location.Scheme, urlExamples)
}

// FolderURL is the URL of the store in the folder at an absolute path.
func FolderURL(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }
