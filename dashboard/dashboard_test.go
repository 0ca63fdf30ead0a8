package dashboard

import (
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"
)

func get(handler http.Handler, path string, header ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodGet, path, nil)
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, request)
	return response
}

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// Checksums tell this without compiling esbuild. A new source changes the one that imports it.
func TestTheBundleIsCurrent(t *testing.T) {
	files, _ := readAssets()
	unlisted := maps.Clone(files)
	for line := range strings.Lines(read(t, "bundle.sum")) {
		sum, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		delete(unlisted, strings.TrimPrefix(name, "bundle/"))
		if fmt.Sprintf("%x", sha256.Sum256([]byte(read(t, name)))) != sum {
			t.Errorf("%s has changed: run `go generate ./dashboard`", name)
		}
	}
	for name := range unlisted {
		t.Errorf("bundle/%s is left over: run `go generate ./dashboard`", name)
	}
}

func TestAssetsAreUnder100kBCompressed(t *testing.T) {
	handler := Handler()
	files, version := readAssets()
	paths := []string{"/", "/assets/taskcenter.js"}
	for name := range files {
		paths = append(paths, "/assets/"+version+"/"+name)
	}
	total := 0
	for _, path := range paths {
		response := get(handler, path, "Accept-Encoding", "gzip")
		if response.Code != http.StatusOK || response.Header().Get("Content-Type") == "" {
			t.Fatalf("%s: status %d, type %q", path, response.Code, response.Header().Get("Content-Type"))
		}
		total += response.Body.Len()
	}
	t.Logf("%d files, %d bytes as served", len(paths), total)
	if total >= 100_000 {
		t.Errorf("the assets take %d bytes", total)
	}
}

func TestOnlyAClientThatAcceptsGzipGetsIt(t *testing.T) {
	handler := Handler()
	plain := get(handler, "/").Body.String()
	for accepted, want := range map[string]bool{
		"gzip, deflate, br": true, "br;q=1.0, GZIP;q=0.5": true, "gzip;q=1": true,
		"": false, "identity": false, "gzip;q=0": false, "br, gzip; q=0.00": false,
	} {
		response := get(handler, "/", "Accept-Encoding", accepted)
		gzipped, body := response.Header().Get("Content-Encoding") == "gzip", response.Body.Bytes()
		if gzipped {
			body = must(io.ReadAll(must(gzip.NewReader(response.Body))))
		}
		if gzipped != want || string(body) != plain || response.Header().Get("Vary") != "Accept-Encoding" {
			t.Errorf("%q gets the headers %v, and %q", accepted, response.Header(), body)
		}
	}
}

func TestPageUsesOnlyRelativeURLsThatExist(t *testing.T) {
	handler := Handler()
	page := get(handler, "/")
	if policy := page.Header().Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
	links := regexp.MustCompile(`(?:href|src)="([^"]*)"`).FindAllStringSubmatch(page.Body.String(), -1)
	if !strings.Contains(page.Body.String(), "/chunk-") {
		t.Fatal("the page does not preload its modules")
	}
	for _, link := range links {
		if !strings.HasPrefix(link[1], "assets/") || get(handler, "/"+link[1]).Code != http.StatusOK {
			t.Errorf("%s is not a relative URL of an asset", link[1])
		}
	}
}

func TestCaching(t *testing.T) {
	handler := Handler()
	_, version := readAssets()
	for path, want := range map[string]string{
		"/":                                   "no-cache",
		"/assets/taskcenter.js":               "no-cache",
		"/assets/" + version + "/elements.js": "public, max-age=31536000, immutable",
		"/assets/another-build/elements.js":   "no-store",
	} {
		response := get(handler, path)
		if got := response.Header().Get("Cache-Control"); response.Code != http.StatusOK || got != want {
			t.Errorf("%s: status %d and caching %q, want %q", path, response.Code, got, want)
		}
		if again := get(handler, path, "If-None-Match", response.Header().Get("ETag")); again.Code != http.StatusNotModified {
			t.Errorf("%s: status %d for a copy that is current", path, again.Code)
		}
	}
	for _, path := range []string{"/package.json", "/assets/" + version + "/missing.js", "/assets/" + version + "/messages"} {
		if response := get(handler, path); response.Code != http.StatusNotFound {
			t.Errorf("%s: status %d", path, response.Code)
		}
	}
}

func TestTranslationsKeepTheirPlaceholders(t *testing.T) {
	messages := func(language string) map[string]string {
		byKey := map[string]string{}
		for _, entry := range strings.Split(read(t, "assets/messages/"+language+".js"), "\n  \"")[1:] {
			key, message, _ := strings.Cut(entry, `"`)
			byKey[key] = message
		}
		return byKey
	}
	placeholder := regexp.MustCompile(`\{\w+\}`)
	english := messages("en")
	for _, language := range []string{"es", "ru"} {
		translated := messages(language)
		if len(translated) == 0 || len(translated) != len(english) {
			t.Fatalf("%s has %d messages, and English %d", language, len(translated), len(english))
		}
		for key, message := range translated {
			for _, name := range placeholder.FindAllString(message+english[key], -1) {
				if !strings.Contains(english[key], name) || !strings.Contains(message, name) {
					t.Errorf("%s: %s and its English differ in %s", language, key, name)
				}
			}
		}
	}
}
