package blob_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
)

func TestBadURLs(t *testing.T) {
	for _, name := range []string{"AWS_ACCESS_KEY_ID", "AWS_ACCESS_KEY", "AWS_SECRET_ACCESS_KEY", "AWS_SECRET_KEY"} {
		t.Setenv(name, "")
	}
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", filepath.Join(t.TempDir(), "none"))
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(t.TempDir(), "none"))
	for location, want := range map[string]string{
		"":                                    "not set",
		"/var/lib/tasks":                      "file:///var/lib/tasks",
		"file://relative/folder":              "three slashes",
		"s3://id:hunter2@files":               "AWS_SECRET_ACCESS_KEY",
		"s3://id:hunter2%@files":              "not a URL",
		"s3://No_Such":                        "No_Such",
		"s3://files?endpont=x":                `"endpont" is not known`,
		"s3://files?endpoint=127.0.0.1:9000":  "such as http://",
		"s3://files?endpoint=http://[::1]:90": "no S3 credentials",
		"s3://files?credentials=any":          `only be "role"`,
	} {
		_, err := blob.Open(t.Context(), location)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v, want %q", location, err, want)
		}
	}
}

func TestPutCreatesTheBucketAndKeepsToItsPrefix(t *testing.T) {
	existing := testenv.S3(t)
	whole := open(t, strings.Replace(existing, "?", "-new?", 1))
	part := open(t, strings.Replace(existing, "?", "-new/some/where?", 1))
	wantKeys(t, part, "")
	if _, err := part.Size(t.Context(), "a/file"); !errors.Is(err, blob.ErrNotFound) {
		t.Errorf("Size gave %v", err)
	}
	put(t, part, "a/file", "content")
	put(t, whole, "a/other", "content")
	wantKeys(t, part, "", "a/file")
	wantKeys(t, whole, "", "a/other", "some/where/a/file")
	must(t, part.DeletePrefix(t.Context(), "a"))
	wantKeys(t, whole, "", "a/other")
}

func wantOutage(t *testing.T, store blob.Store) {
	t.Helper()
	ctx := t.Context()
	for name, call := range map[string]func() error{
		"Put":          func() error { _, err := store.Put(ctx, "a/file", noise(1), 1); return err },
		"Get":          func() error { _, err := store.Get(ctx, "a/file", 0, -1); return err },
		"List":         func() error { _, err := store.List(ctx, ""); return err },
		"Delete":       func() error { return store.Delete(ctx, "a/file") },
		"DeletePrefix": func() error { return store.DeletePrefix(ctx, "a") },
	} {
		if err := call(); !errors.Is(err, blob.ErrUnavailable) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestOutage(t *testing.T) {
	t.Run("folder", func(t *testing.T) {
		notAFolder := filepath.Join(t.TempDir(), "volume")
		must(t, os.WriteFile(notAFolder, nil, 0o600))
		wantOutage(t, open(t, blob.FolderURL(notAFolder)))
	})
	t.Run("s3", func(t *testing.T) {
		t.Setenv("AWS_ACCESS_KEY_ID", "id")
		t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
		wantOutage(t, open(t, "s3://files?endpoint=http://"+testenv.FreeAddr(t)))
	})
}

func TestConnectionCutInARead(t *testing.T) {
	bucket, endpoint, _ := strings.Cut(testenv.S3(t), "endpoint=")
	target, err := url.Parse(endpoint)
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(response *http.Response) error {
		if response.StatusCode == http.StatusPartialContent {
			response.Body = struct {
				io.Reader
				io.Closer
			}{io.LimitReader(response.Body, 100_000), response.Body}
		}
		return nil
	}
	server := httptest.NewServer(proxy)
	defer server.Close()
	store := open(t, bucket+"endpoint="+server.URL)
	put(t, store, "file", strings.Repeat("x", 200_000))

	got, err := get(t.Context(), store, "file", 1, -1)
	if got == "" || !errors.Is(err, blob.ErrUnavailable) || errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("read %d bytes, then %v", len(got), err)
	}
}

func TestFolderLeavesNothingBehind(t *testing.T) {
	root := filepath.Join(t.TempDir(), "with space #1")
	abandoned := filepath.Join(root, ".staging", "abandoned")
	must(t, os.MkdirAll(filepath.Dir(abandoned), 0o700))
	must(t, os.WriteFile(abandoned, nil, 0o600))
	must(t, os.Chtimes(abandoned, time.Time{}, time.Now().Add(-48*time.Hour)))

	store := open(t, blob.FolderURL(root))
	put(t, store, "tenant/company/task/file", "content")
	must(t, store.DeletePrefix(t.Context(), "tenant/company/task"))
	if _, err := store.Put(t.Context(), "other/file", iotest.ErrReader(io.ErrClosedPipe), -1); err == nil {
		t.Error("Put took a broken body")
	}
	for _, pattern := range []string{"[^.]*", "*/*"} {
		if left, _ := filepath.Glob(filepath.Join(root, pattern)); len(left) > 0 {
			t.Errorf("left behind: %q", left)
		}
	}
}
