package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/rest"
)

// destination is where a download goes. The zero value is nowhere.
type destination struct {
	// path is a file, "-", or a folder in which the file keeps its own name.
	path     string
	isFolder bool
}

func (d destination) wanted() bool   { return d.path != "" }
func (d destination) isStdout() bool { return d.path == "-" }

func (d destination) orOwnName() destination {
	return cmp.Or(d, destination{path: ".", isFolder: true})
}

// destination checks an output flag, before any work is done for it.
func (s *session) destination(path string) (destination, error) {
	var err error
	switch path {
	case "":
	case "-":
		if s.json {
			err = errors.New("--json and a file cannot share standard output; name a file")
		} else if stdout.interactive() {
			err = errors.New("a file is not written to a terminal; name a file, or use a pipe")
		}
	default:
		if info, err := os.Stat(path); err == nil {
			return destination{path: path, isFolder: info.IsDir()}, nil
		}
		if parent, statErr := os.Stat(filepath.Dir(path)); statErr != nil || !parent.IsDir() {
			err = fmt.Errorf("%s cannot be saved: there is no folder %s", path, filepath.Dir(path))
		}
	}
	if err != nil {
		return destination{}, withCode(exitUsage, err)
	}
	return destination{path: path}, nil
}

// save writes and closes a download, and returns its path.
func (s *session) save(file *rest.File, to destination) (string, error) {
	defer file.Close()
	if to.isStdout() {
		_, err := io.Copy(stdout.file, file)
		return to.path, err
	}
	path := to.path
	if to.isFolder {
		path = unusedPath(to.path, file.Name)
	}
	bar := s.transferBar("Downloading", file.Size)
	err := writeWhole(path, io.TeeReader(file, bar))
	bar.close()
	if err != nil {
		return "", fmt.Errorf("save %s: %w", path, err)
	}
	s.note("Saved %s.", path)
	return path, nil
}

// unusedPath makes a name that users chose harmless: it stays in the folder,
// is not hidden, does not look like a flag, and replaces no file.
func unusedPath(folder, name string) string {
	name = escapeActive(strings.NewReplacer("/", "_", `\`, "_").Replace(name), func(rune) string { return "_" })
	name = cmp.Or(strings.TrimLeft(name, ".- "), "result")
	extension := filepath.Ext(name)
	path := filepath.Join(folder, name)
	for n := 2; ; n++ {
		if _, err := os.Lstat(path); err != nil {
			return path
		}
		path = filepath.Join(folder, fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, extension), n, extension))
	}
}

// writeWhole never leaves half a file under the name. What is not a plain file,
// such as /dev/null or a link, is written through.
func writeWhole(path string, content io.Reader) error {
	mode := os.FileMode(0o666)
	if existing, err := os.Lstat(path); err == nil {
		if mode = existing.Mode(); !mode.IsRegular() {
			return writeFile(path, content, 0o666)
		}
	}
	draft := filepath.Join(filepath.Dir(path), ".taskcenter-"+rand.Text())
	defer os.Remove(draft)
	if err := writeFile(draft, content, mode); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func writeFile(path string, content io.Reader, mode os.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
