package dashboard

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"regexp"
	"strings"

	"github.com/hibiken/asynqmon"
	"github.com/klauspost/compress/gzhttp"
	"github.com/redis/go-redis/v9"
)

var (
	// asynqmon's page links fonts on another host, and a manifest that browsers
	// fetch without the session's cookie.
	unwantedLink = regexp.MustCompile(`<link rel="(?:stylesheet" href="https:|manifest")[^>]*>`)
	inlineScript = regexp.MustCompile(`(?s)<script>(.*?)</script>`)
)

// Queues serves asynqmon, read-only. It shows every tenant's messages and
// authenticates no one: the caller must. rootPath is the path that a browser
// sees, such as "/admin/queues", and requests must arrive with it in place.
func Queues(client redis.UniversalClient, rootPath string) http.Handler {
	monitor := asynqmon.New(asynqmon.Options{RootPath: rootPath, RedisConnOpt: sharedRedis{client}, ReadOnly: true})
	return gzhttp.GzipHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		response := &heldResponse{ResponseWriter: w, status: http.StatusOK}
		monitor.ServeHTTP(response, r)
		body := response.body.Bytes()
		header := w.Header()
		switch {
		case strings.HasSuffix(r.URL.Path, ".svg") && bytes.Contains(body, []byte("<svg")):
			header.Set("Content-Type", contentTypes[".svg"])
		case bytes.HasPrefix(body, []byte("<!doctype html>")):
			body = unwantedLink.ReplaceAll(body, nil)
			header.Set("Content-Type", contentTypes[".html"])
			header.Set("Content-Security-Policy", queuesPolicy(body))
		}
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "private, no-cache")
		w.WriteHeader(response.status)
		_, _ = w.Write(body) // a client that has gone needs no answer
	}))
}

// queuesPolicy allows the page's own inline scripts, and the styles that its
// component library inserts.
func queuesPolicy(page []byte) string {
	scripts := []string{"'self'"}
	for _, match := range inlineScript.FindAllSubmatch(page, -1) {
		digest := sha256.Sum256(match[1])
		scripts = append(scripts, "'sha256-"+base64.StdEncoding.EncodeToString(digest[:])+"'")
	}
	return "default-src 'none'; script-src " + strings.Join(scripts, " ") + "; style-src 'self' 'unsafe-inline'; " +
		"img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
}

// sharedRedis hands asynqmon a client that is already open.
type sharedRedis struct{ client redis.UniversalClient }

func (s sharedRedis) MakeRedisClient() any { return s.client }

// heldResponse keeps a response back, so that it can be edited.
type heldResponse struct {
	http.ResponseWriter

	status int
	body   bytes.Buffer
}

func (h *heldResponse) WriteHeader(status int) { h.status = status }

func (h *heldResponse) Write(data []byte) (int, error) { return h.body.Write(data) }
