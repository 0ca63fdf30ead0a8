package testenv

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/checks"
	"github.com/taskcenter-go/taskcenter/internal/dev"
)

// Folder returns the file:// URL of a new empty folder.
func Folder(t testing.TB) string {
	t.Helper()
	return blob.FolderURL(t.TempDir())
}

// S3 returns the s3:// URL of a new bucket, and puts the credentials for it in
// this process's environment. The server is the first there is of:
//
//   - the one at TASKS_TEST_S3_ENDPOINT, with the AWS_… credentials as they are;
//   - MinIO;
//   - an S3 in this process, unless TASKS_TEST_REQUIRE_MINIO is set.
func S3(t testing.TB) string {
	t.Helper()
	requireMain(t)
	endpoint, err := sharedS3()
	if err != nil {
		t.Fatal(err)
	}
	bucketURL := "s3://test-" + strings.ToLower(rand.Text()) + "?endpoint=" + endpoint
	store, err := blob.Open(t.Context(), bucketURL)
	if err == nil {
		err = checks.Blob(store).Run(t.Context()) // which creates the bucket
	}
	if err != nil {
		t.Fatal(err)
	}
	return bucketURL
}

// S3IsInProcess reports whether [S3] has had to fall back on the one in this process.
func S3IsInProcess() bool { return inProcess.Load() }

var inProcess atomic.Bool

var sharedS3 = sync.OnceValues(func() (endpoint string, err error) {
	if external := os.Getenv("TASKS_TEST_S3_ENDPOINT"); external != "" {
		return external, nil
	}
	server, err := dev.StartMinIO(context.Background(), dev.Options{Dir: filepath.Join(shared.dir, "minio")})
	if errors.Is(err, dev.ErrNotInstalled) && os.Getenv("TASKS_TEST_REQUIRE_MINIO") == "" {
		fmt.Fprintln(os.Stderr, "MinIO is not installed, so the S3 tests run against gofakes3, in this process.")
		fake := httptest.NewServer(gofakes3.New(s3mem.New()).Server())
		atExit(fake.Close)
		inProcess.Store(true)
		return fake.URL, setCredentials("test", "test")
	}
	if err != nil {
		return "", err
	}
	atExit(server.Crash)
	return "http://" + server.Addr(), setCredentials(server.Credentials())
})

func setCredentials(id, secret string) error {
	return errors.Join(os.Setenv("AWS_ACCESS_KEY_ID", id), os.Setenv("AWS_SECRET_ACCESS_KEY", secret), os.Unsetenv("AWS_SESSION_TOKEN"))
}
