package blob_test

import (
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/blob"
)

var awkwardParts = []string{
	"", "_", "%5F", ".", "..", "%2E", "/", "a/b", "a%2Fb", `a\b`, "\x00", "\xff", "a b", "a+b", "?x=1#y", "Año", "~",
	strings.Repeat("я", 500), strings.Repeat("я", 501), strings.Repeat("a", 128), strings.Repeat("a", 129),
}

func TestKeyKeepsPlainNames(t *testing.T) {
	if got := blob.Key("acme_1", "Main-Co", "result.csv"); got != "acme_1/Main-Co/result.csv" {
		t.Errorf("got %s", got)
	}
}

func TestKeyIsInjective(t *testing.T) {
	parts := awkwardParts
	for _, part := range awkwardParts {
		parts = append(parts, blob.Key(part))
	}
	seen := map[string]string{}
	for _, part := range parts {
		key := blob.Key(part)
		if other, taken := seen[key]; taken && other != part {
			t.Errorf("%q and %q both give %s", other, part, key)
		}
		if key == "" || len(key) > 128 || key[0] == '.' || strings.Contains(key, "/") {
			t.Errorf("%q gives %s", part, key)
		}
		seen[key] = part
	}
}
