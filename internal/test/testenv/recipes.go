package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

// Recipe returns the first code block under a heading of docs/servers.md, so
// that a test runs what the manual says.
func Recipe(t testing.TB, heading string) string {
	t.Helper()
	goMod, err := exec.CommandContext(t.Context(), "go", "env", "GOMOD").Output()
	if err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile(filepath.Join(filepath.Dir(string(goMod)), "docs", "servers.md"))
	if err != nil {
		t.Fatal(err)
	}
	block := regexp.MustCompile("(?s)\n#+ " + regexp.QuoteMeta(heading) + "\n.*?```\\w*\n(.*?)```").FindSubmatch(page)
	if block == nil {
		t.Fatalf("the manual has no recipe under %q", heading)
	}
	return string(block[1])
}
