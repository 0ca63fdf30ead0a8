package blob_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/sync/errgroup"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// partSize is where the S3 store changes to a multipart upload.
const partSize = 7 << 20

func forEachStore(t *testing.T, test func(t *testing.T, store blob.Store)) {
	t.Run("folder", func(t *testing.T) { test(t, open(t, testenv.Folder(t))) })
	t.Run("s3", func(t *testing.T) { test(t, open(t, testenv.S3(t))) })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, url string) blob.Store {
	t.Helper()
	store, err := blob.Open(t.Context(), url)
	must(t, err)
	return store
}

func noise(size int64) io.Reader { return io.LimitReader(rand.NewChaCha8([32]byte{}), size) }

func put(t *testing.T, store blob.Store, key, content string) {
	t.Helper()
	_, err := store.Put(t.Context(), key, strings.NewReader(content), int64(len(content)))
	must(t, err)
}

func get(ctx context.Context, store blob.Store, key string, offset, length int64) (string, error) {
	body, err := store.Get(ctx, key, offset, length)
	if err != nil {
		return "", err
	}
	defer body.Close()
	var content strings.Builder
	_, err = io.Copy(&content, body)
	return content.String(), err
}

func wantKeys(t *testing.T, store blob.Store, prefix string, want ...string) {
	t.Helper()
	if got, err := store.List(t.Context(), prefix); err != nil || !slices.Equal(got, want) {
		t.Errorf("List(%q) = %q, %v; want %q", prefix, got, err, want)
	}
}

func TestRoundTrip(t *testing.T) {
	forEachStore(t, func(t *testing.T, store blob.Store) {
		for _, c := range []struct{ size, stated int64 }{{0, 0}, {0, -1}, {5, 5}, {5, -1}, {partSize, -1}, {partSize + 1, partSize + 1}} {
			content, err := io.ReadAll(noise(c.size))
			must(t, err)
			if n, err := store.Put(t.Context(), "a/file", bytes.NewReader(content), c.stated); n != c.size || err != nil {
				t.Fatalf("%+v: Put = %d, %v", c, n, err)
			}
			if size, err := store.Size(t.Context(), "a/file"); size != c.size || err != nil {
				t.Errorf("%+v: Size = %d, %v", c, size, err)
			}
			if got, err := get(t.Context(), store, "a/file", 0, -1); got != string(content) || err != nil {
				t.Errorf("%+v: got %d other bytes, %v", c, len(got), err)
			}
		}
	})
}

func TestRanges(t *testing.T) {
	forEachStore(t, func(t *testing.T, store blob.Store) {
		put(t, store, "digits", "0123456789")
		for span, want := range map[[2]int64]string{{0, 1}: "0", {0, 0}: "", {3, 4}: "3456", {7, -1}: "789", {9, 1}: "9", {10, -1}: ""} {
			if got, err := get(t.Context(), store, "digits", span[0], span[1]); got != want || err != nil {
				t.Errorf("Get%v = %q, %v; want %q", span, got, err, want)
			}
		}
		for _, span := range [][2]int64{{11, -1}, {8, 3}, {-1, 2}} {
			if _, err := get(t.Context(), store, "digits", span[0], span[1]); err == nil || !strings.Contains(err.Error(), "has 10 bytes") {
				t.Errorf("Get%v gave %v", span, err)
			}
		}
	})
}

func TestBadBodyStoresNothing(t *testing.T) {
	broken := errors.New("broken")
	failing := func(size int64, err error) io.Reader { return io.MultiReader(noise(size), iotest.ErrReader(err)) }
	forEachStore(t, func(t *testing.T, store blob.Store) {
		put(t, store, "kept", "before")
		for name, c := range map[string]struct {
			body io.Reader
			size int64
			want error
		}{
			"error":                {failing(10, broken), -1, broken},
			"error after the size": {failing(10, broken), 10, broken},
			"cut off":              {failing(10, io.ErrUnexpectedEOF), -1, io.ErrUnexpectedEOF},
			"cut off in part two":  {failing(partSize+10, io.ErrUnexpectedEOF), -1, io.ErrUnexpectedEOF},
			"short":                {noise(9), 10, io.ErrUnexpectedEOF},
			"long":                 {noise(11), 10, nil},
		} {
			_, err := store.Put(t.Context(), "kept", c.body, c.size)
			if err == nil || c.want != nil && !errors.Is(err, c.want) || errors.Is(err, blob.ErrUnavailable) {
				t.Errorf("%s: Put gave %v", name, err)
			}
			if got, err := get(t.Context(), store, "kept", 0, -1); got != "before" {
				t.Errorf("%s: the object now has %d bytes, %v", name, len(got), err)
			}
		}
		wantKeys(t, store, "", "kept")
	})
}

func TestCancellationIsNoOutage(t *testing.T) {
	forEachStore(t, func(t *testing.T, store blob.Store) {
		put(t, store, "file", "content")
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, putErr := store.Put(ctx, "other", noise(1), 1)
		_, getErr := get(ctx, store, "file", 0, -1)
		_, listErr := store.List(ctx, "")
		for _, err := range []error{putErr, getErr, listErr} {
			if !errors.Is(err, context.Canceled) || errors.Is(err, blob.ErrUnavailable) {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestPrefixesAreWholeParts(t *testing.T) {
	forEachStore(t, func(t *testing.T, store blob.Store) {
		wantKeys(t, store, "")
		for _, key := range []string{"a/b/1", "a/b/c/2", "a/bc/3", "a-z"} {
			put(t, store, key, key)
		}
		wantKeys(t, store, "a/b", "a/b/1", "a/b/c/2")
		wantKeys(t, store, "a-z")
		wantKeys(t, store, "none")
		for _, key := range []string{"none", "a/b", "a-z/under"} {
			_, getErr := store.Get(t.Context(), key, 0, -1)
			_, sizeErr := store.Size(t.Context(), key)
			if !errors.Is(getErr, blob.ErrNotFound) || !errors.Is(sizeErr, blob.ErrNotFound) {
				t.Errorf("%s: Get gave %v, and Size %v", key, getErr, sizeErr)
			}
		}
		must(t, store.Delete(t.Context(), "none"))
		must(t, store.DeletePrefix(t.Context(), "none"))
		must(t, store.DeletePrefix(t.Context(), "a-z"))
		must(t, store.DeletePrefix(t.Context(), "a/b"))
		wantKeys(t, store, "", "a-z", "a/bc/3")
		must(t, store.Delete(t.Context(), "a/bc/3"))
		wantKeys(t, store, "", "a-z")
	})
}

func TestAnyTextIsAKey(t *testing.T) {
	forEachStore(t, func(t *testing.T, store blob.Store) {
		var keys []string
		for _, part := range awkwardParts {
			keys = append(keys, blob.Key("tenant", part, "file"))
			put(t, store, keys[len(keys)-1], part)
		}
		for i, key := range keys {
			if got, err := get(t.Context(), store, key, 0, -1); got != awkwardParts[i] || err != nil {
				t.Errorf("%s holds %q, %v", key, got, err)
			}
		}
		wantKeys(t, store, "tenant", slices.Sorted(slices.Values(keys))...)

		for _, key := range []string{"", "../out", "/abs", "a//b", "a/", ".staging"} {
			_, putErr := store.Put(t.Context(), key, noise(1), 1)
			for _, err := range []error{putErr, store.Delete(t.Context(), key), store.DeletePrefix(t.Context(), key)} {
				if err == nil || !strings.Contains(err.Error(), "blob.Key") {
					t.Errorf("key %q gave %v", key, err)
				}
			}
		}
	})
}

func TestPutWhileNeighboursAreDeleted(t *testing.T) {
	forEachStore(t, func(t *testing.T, store blob.Store) {
		var group errgroup.Group
		for writer := range 4 {
			group.Go(func() error {
				key := fmt.Sprintf("tenant/company/task%d/file", writer)
				for range 20 {
					if _, err := store.Put(t.Context(), key, noise(1), 1); err != nil {
						return err
					}
					if err := store.Delete(t.Context(), key); err != nil {
						return err
					}
				}
				return nil
			})
		}
		must(t, group.Wait())
		wantKeys(t, store, "")
	})
}

// heapWatch notes the largest live heap while its reader is read.
type heapWatch struct {
	io.Reader
	unmeasured int
	peak       uint64
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func (w *heapWatch) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if w.unmeasured += n; w.unmeasured > 4<<20 {
		w.unmeasured, w.peak = 0, max(w.peak, liveHeap())
	}
	return n, err
}

func TestPutHoldsOnePartInMemory(t *testing.T) {
	forEachStore(t, func(t *testing.T, store blob.Store) {
		if testenv.S3IsInProcess() {
			t.Skip("the in-process S3 keeps its objects in this heap")
		}
		before, body := liveHeap(), &heapWatch{Reader: noise(6 * partSize)}
		_, err := store.Put(t.Context(), "large", body, -1)
		must(t, err)
		if body.peak == 0 || body.peak > before+2*partSize {
			t.Errorf("the heap went from %d to %d bytes", before, body.peak)
		}
	})
}
