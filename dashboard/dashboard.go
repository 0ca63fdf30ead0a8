// Package dashboard serves the Task Center's user interface, and asynqmon.
package dashboard

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"regexp"
	"sync"
	"time"
)

const pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

//go:generate go run -C bundler .

var (
	//go:embed bundle
	embedded embed.FS
	//go:embed index.html
	pageSource string

	// The system's own table of types varies, and a module needs the right one.
	contentTypes = map[string]string{
		".html": "text/html; charset=utf-8",
		".js":   "text/javascript; charset=utf-8",
		".css":  "text/css; charset=utf-8",
		".svg":  "image/svg+xml",
	}

	acceptsGzip = regexp.MustCompile(`(?i)(^|,)\s*gzip\s*(;\s*q=(1|0\.\d*[1-9])[.\d]*\s*)?(,|$)`)
)

// asset is a file that is compressed once, when it is first asked for.
type asset struct {
	plain   []byte
	gzipped func() []byte
}

func newAsset(content []byte) asset {
	return asset{content, sync.OnceValue(func() []byte {
		var packed bytes.Buffer
		w := must(gzip.NewWriterLevel(&packed, gzip.BestCompression))
		must(w.Write(content))
		must(0, w.Close())
		return packed.Bytes()
	})}
}

// Handler serves the stand-alone page at "/", and the script that defines the
// custom elements at "/assets/taskcenter.js". Every URL in them is relative, so
// it works under a path prefix that the caller strips.
func Handler() http.Handler {
	files, version := readAssets()
	serve := func(w http.ResponseWriter, r *http.Request, name string, file asset, caching string) {
		header, content := w.Header(), file.plain
		if acceptsGzip.MatchString(r.Header.Get("Accept-Encoding")) {
			content = file.gzipped()
			header.Set("Content-Encoding", "gzip")
		}
		header.Add("Vary", "Accept-Encoding")
		header.Set("Content-Type", contentTypes[path.Ext(name)])
		header.Set("Cache-Control", caching)
		header.Set("Content-Security-Policy", pagePolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("ETag", `W/"`+version+`"`)
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
	}
	page := newAsset(renderPage(version))
	entry := newAsset([]byte(`import "./` + version + `/elements.js";` + "\n"))

	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		serve(w, r, "index.html", page, "no-cache")
	})
	mux.HandleFunc("GET /assets/taskcenter.js", func(w http.ResponseWriter, r *http.Request) {
		serve(w, r, "taskcenter.js", entry, "no-cache")
	})
	mux.HandleFunc("GET /assets/{version}/{name...}", func(w http.ResponseWriter, r *http.Request) {
		name := r.PathValue("name")
		content, ok := files[name]
		switch {
		case !ok:
			http.NotFound(w, r)
		case r.PathValue("version") == version:
			serve(w, r, name, content, "public, max-age=31536000, immutable")
		default: // during a rolling deploy, the page may be another build's
			serve(w, r, name, content, "no-store")
		}
	})
	return mux
}

// readAssets returns the files by name, and a digest of them and the page.
var readAssets = sync.OnceValues(func() (files map[string]asset, version string) {
	files = map[string]asset{}
	digest := sha256.New()
	digest.Write([]byte(pageSource))
	assets := must(fs.Sub(embedded, "bundle"))
	must(0, fs.WalkDir(assets, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(assets, name)
		files[name] = newAsset(content)
		digest.Write([]byte(name))
		digest.Write(content)
		return err
	}))
	return files, hex.EncodeToString(digest.Sum(nil)[:6])
})

// renderPage names the shared chunks in the page, so that a browser fetches
// them beside the script that imports them.
func renderPage(version string) []byte {
	chunks := must(fs.Glob(must(fs.Sub(embedded, "bundle")), "chunk-*.js"))
	var page bytes.Buffer
	must(0, template.Must(template.New("page").Parse(pageSource)).Execute(&page, map[string]any{
		"Assets": "assets/" + version, "Chunks": chunks,
	}))
	return page.Bytes()
}

// must is for work on embedded files, which fails only in a broken build.
func must[T any](value T, err error) T {
	if err != nil {
		panic("dashboard: " + err.Error())
	}
	return value
}
