package dashboard

import (
	"net/http"
	"net/http/httptest"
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

func TestPageUsesOnlyRelativeURLsThatExist(t *testing.T) {
	handler := Handler()
	page := get(handler, "/")
	if policy := page.Header().Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
	links := regexp.MustCompile(`(?:href|src)="([^"]*)"`).FindAllStringSubmatch(page.Body.String(), -1)
	if !strings.Contains(page.Body.String(), "/core/dom.js") {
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
	for _, path := range []string{"/package.json", "/assets/" + version + "/missing.js", "/assets/" + version + "/core"} {
		if response := get(handler, path); response.Code != http.StatusNotFound {
			t.Errorf("%s: status %d", path, response.Code)
		}
	}
}

func TestTranslationsKeepTheirPlaceholders(t *testing.T) {
	files, _ := readAssets()
	messages := func(language string) map[string]string {
		byKey := map[string]string{}
		for _, entry := range strings.Split(string(files["messages/"+language+".js"]), "\n\"")[1:] {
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
