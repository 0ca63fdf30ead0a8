package blob

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"math"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

const (
	// staging holds files while they are written. No key starts with a dot.
	staging = ".staging"
	// abandonedAfter is how long a staged file can go unmodified before it
	// is deleted, as left over from a crash.
	abandonedAfter = 24 * time.Hour

	copyBytes = 256 << 10
	// A long Put syncs this often, so that little is left to sync at its end.
	syncBytes = 4 << 20

	// The umask decides whether a center and workers of one group share files.
	folderMode, fileMode = 0o770, 0o660
)

type folder struct {
	root string
	// stagedAt, if set, is the key that a Put writes to, in place of a file in staging.
	stagedAt string
}

func openFolder(location *url.URL) (Store, error) {
	if location.Host != "" || !path.IsAbs(location.Path) || location.RawQuery != "" {
		return nil, errors.New("a folder needs three slashes and an absolute path, as in file:///var/lib/tasks")
	}
	f := folder{root: filepath.Clean(location.Path)}
	// A volume that is not there yet shows in each later call.
	if os.MkdirAll(f.path(staging), folderMode) == nil {
		f.removeAbandoned()
	}
	return f, nil
}

func (f folder) path(key string) string { return filepath.Join(f.root, key) }

func (f folder) removeAbandoned() {
	entries, _ := os.ReadDir(f.path(staging))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(f.path(path.Join(staging, entry.Name())))
		}
	}
}

func (f folder) Put(ctx context.Context, key string, r io.Reader, size int64) (int64, error) {
	if err := checkKey(key); err != nil {
		return 0, err
	}
	body := &putBody{ctx: ctx, body: r, size: size}
	return body.outcome(f.write(key, body))
}

func (f folder) write(key string, body io.Reader) error {
	file, err := f.stage()
	if err != nil {
		return err
	}
	defer removeStaged(file)
	if err := f.fill(file, body); err != nil {
		return err
	}
	if err := f.moveIntoPlace(file.Name(), key); err != nil {
		return err
	}
	return f.syncParents(key)
}

func (f folder) fill(file *os.File, body io.Reader) error {
	step, buffer := int64(math.MaxInt64), make([]byte, copyBytes)
	if f.stagedAt != "" {
		step = syncBytes
	}
	for {
		// Without its ReadFrom, which would use a small buffer.
		copied, err := io.CopyBuffer(struct{ io.Writer }{file}, io.LimitReader(body, step), buffer)
		if err == nil {
			err = file.Sync()
		}
		if err != nil || copied < step {
			return err
		}
	}
}

func (f folder) StagedAt(key string) Store { return folder{root: f.root, stagedAt: key} }

func (f folder) stage() (*os.File, error) {
	name := path.Join(staging, rand.Text())
	if f.stagedAt != "" {
		if err := checkKey(f.stagedAt); err != nil {
			return nil, err
		}
		name = f.stagedAt
	}
	if err := os.MkdirAll(f.path(path.Dir(name)), folderMode); err != nil {
		return nil, err
	}
	return os.OpenFile(f.path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
}

func removeStaged(staged *os.File) {
	_ = staged.Close()
	_ = os.Remove(staged.Name())
}

// moveIntoPlace tries again when a Delete prunes the folder that it has just made.
func (f folder) moveIntoPlace(staged, key string) error {
	const attempts = 100
	var err error
	for range attempts {
		if err = os.MkdirAll(f.path(path.Dir(key)), folderMode); err == nil {
			err = os.Rename(staged, f.path(key))
		}
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrExist) {
			break
		}
	}
	return err
}

// syncParents makes the file's name durable, and those of new folders above it.
func (f folder) syncParents(key string) error {
	for key != "." {
		key = path.Dir(key)
		parent, err := os.Open(f.path(key))
		if err != nil {
			return err
		}
		if err := errors.Join(parent.Sync(), parent.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (f folder) Get(ctx context.Context, key string, offset, length int64) (io.ReadCloser, error) {
	file, size, err := f.open(ctx, key)
	if err != nil {
		return nil, err
	}
	if length, err = rangeLength(key, size, offset, length); err == nil {
		_, err = file.Seek(offset, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &rangeBody{ReadCloser: file, ctx: ctx, left: length}, nil
}

func (f folder) Size(ctx context.Context, key string) (int64, error) {
	file, size, err := f.open(ctx, key)
	if err != nil {
		return 0, err
	}
	return size, file.Close()
}

func (f folder) open(ctx context.Context, key string) (*os.File, int64, error) {
	if err := checkKey(key); err != nil {
		return nil, 0, err
	}
	file, err := os.Open(f.path(key))
	if f.isMissing(err) {
		return nil, 0, notFound(key)
	}
	if err != nil {
		return nil, 0, storeError(ctx, err)
	}
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, 0, errors.Join(storeError(ctx, err), file.Close())
	case info.IsDir():
		return nil, 0, errors.Join(notFound(key), file.Close())
	}
	return file, info.Size(), nil
}

// isMissing distinguishes a missing object from a missing volume, which is an outage.
func (f folder) isMissing(err error) bool {
	if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return false
	}
	root, err := os.Stat(f.root)
	return err == nil && root.IsDir()
}

func (f folder) Delete(ctx context.Context, key string) error {
	return f.remove(ctx, key, false)
}

func (f folder) DeletePrefix(ctx context.Context, prefix string) error {
	return f.remove(ctx, prefix, true)
}

func (f folder) remove(ctx context.Context, key string, isPrefix bool) error {
	if err := checkKey(key); err != nil {
		return err
	}
	info, err := os.Stat(f.path(key))
	if err == nil && info.IsDir() == isPrefix {
		err = os.RemoveAll(f.path(key))
	}
	if err != nil && !f.isMissing(err) {
		return storeError(ctx, err)
	}
	// Rmdir fails at the first folder that still holds something.
	for parent := path.Dir(key); parent != "." && syscall.Rmdir(f.path(parent)) == nil; {
		parent = path.Dir(parent)
	}
	return nil
}

func (f folder) List(ctx context.Context, prefix string) ([]string, error) {
	if err := checkKey(prefix); err != nil && prefix != "" {
		return nil, err
	}
	var keys []string
	err := fs.WalkDir(os.DirFS(f.root), path.Clean(prefix), func(key string, entry fs.DirEntry, err error) error {
		switch {
		case f.isMissing(err):
			return nil
		case err != nil:
			return err
		case key == staging:
			return fs.SkipDir
		case !entry.IsDir() && key != prefix:
			keys = append(keys, key)
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, storeError(ctx, err)
	}
	slices.Sort(keys)
	return keys, nil
}
