// Package promises_test holds the project to what it has published: its manual,
// and the data that its releases store.
package promises_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/api"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func TestTheFirstImportCompilesAndFitsFortyLines(t *testing.T) {
	t.Parallel()
	program := regexp.MustCompile("(?s)```go\n(package main\n.*?)```").FindStringSubmatch(read(t, "../../../README.md"))[1]
	if lines := strings.Count(program, "\n"); lines > 40 {
		t.Errorf("it has %d lines", lines)
	}
	file := filepath.Join(t.TempDir(), "main.go")
	must(t, os.WriteFile(file, []byte(program), 0o600))
	if output, err := exec.Command("go", "vet", file).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func TestTheManualListsExactlyTheSettings(t *testing.T) {
	var declared, documented []string
	var collect func(reflect.Type)
	collect = func(config reflect.Type) {
		for field := range config.Fields() {
			if variable := field.Tag.Get("env"); variable != "" {
				declared = append(declared, variable+"="+field.Tag.Get("default"))
			} else if field.Type.Kind() == reflect.Struct {
				collect(field.Type)
			}
		}
	}
	collect(reflect.TypeFor[tasks.Config]())
	collect(reflect.TypeFor[api.Config]())
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)` \\| `?([^`|]*)`? \\|").FindAllStringSubmatch(read(t, "../../../docs/configuration.md"), -1) {
		documented = append(documented, row[1]+"="+row[2])
	}
	for _, setting := range declared {
		if !slices.Contains(documented, setting) {
			t.Errorf("%s is not in the manual", setting)
		}
	}
	for _, setting := range documented {
		if !slices.Contains(declared, setting) {
			t.Errorf("%s is only in the manual", setting)
		}
	}
}
