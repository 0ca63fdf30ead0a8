package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
)

func TestParamsTakeTheSchemasType(t *testing.T) {
	schema := `{"properties":{"any":true,"code":{"type":"string"},"note":{"type":["string","null"]},"year":{"type":"integer"}}}`
	flags := paramFlags{
		Params: `{"big":12345678901234567890,"year":1}`,
		Param:  []string{"code=123", "note=true", "year=2026", "any=[1, 2]", "other=a=b,c"},
	}
	const want = `{"any":[1,2],"big":12345678901234567890,"code":"123","note":"true","other":"a=b,c","year":2026}`
	if got, err := flags.encode([]byte(schema)); string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestSuggestedNameStaysInItsFolder(t *testing.T) {
	folder := t.TempDir()
	for name, want := range map[string]string{
		"../../etc/cron.d/x": "_.._etc_cron.d_x", ".bashrc": "bashrc", "-rf": "rf", "..": "result", "": "result",
		"a\x1b[2J\n.csv": "a_[2J_.csv", "Año 1.xlsx": "Año 1.xlsx",
	} {
		if got := unusedPath(folder, name); got != filepath.Join(folder, want) {
			t.Errorf("%q is saved as %s", name, got)
		}
	}
}

func TestBrokenDownloadKeepsTheOldFile(t *testing.T) {
	sh := newShell(t)
	path := filepath.Join(sh.dir, sh.write("out.csv", "old"))
	err := writeWhole(path, io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF)))
	if files, _ := os.ReadDir(sh.dir); !errors.Is(err, io.ErrUnexpectedEOF) || sh.read("out.csv") != "old" || len(files) != 1 {
		t.Errorf("got %v, and files %v", err, files)
	}
}
