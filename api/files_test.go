package api

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// unsized hides a body's length, so that it is sent in chunks.
func unsized(text string) io.Reader { return io.MultiReader(strings.NewReader(text)) }

// holds checks how many uploads there are, as files and as rows.
func (c *center) holds(want int) {
	c.t.Helper()
	keys, err := c.files.List(c.t.Context(), "_uploads")
	must(c.t, err)
	var rows int
	must(c.t, c.pool.QueryRow(c.t.Context(), `SELECT count(*) FROM center.uploads`).Scan(&rows))
	if len(keys) != want || rows != want {
		c.t.Errorf("the center holds files %v and %d rows, want %d", keys, rows, want)
	}
}

func TestUploads(t *testing.T) {
	t.Parallel()
	for name, store := range map[string]func(testing.TB) string{"folder": testenv.Folder, "s3": testenv.S3} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := start(t, Config{BlobURL: store(t), FileLimits: tasks.FileLimits{MaxFileBytes: 100_000}})
			user := c.as(ana)
			content := strings.Repeat("0123456789", 10_000)
			sum := sha256.Sum256([]byte(content))
			signed := user.with("Content-Digest", "sha-256=:"+base64.StdEncoding.EncodeToString(sum[:])+":")

			for _, body := range []any{content, unsized(content)} {
				id := signed.post("uploads?filename="+url.QueryEscape("C:\\docs\\año\r\n\u202e.csv"), body).is(http.StatusCreated).
					has("name", "año.csv", "size", len(content), "sha256", fmt.Sprintf("%x", sum)).text("id")
				c.holds(1)
				user.delete("uploads/" + id).is(http.StatusNoContent)
			}
			signed.post("uploads", "other").fails(http.StatusBadRequest, "digest_mismatch")
			user.post("uploads", content+"!").fails(http.StatusRequestEntityTooLarge, "file_too_large", "100000")
			user.post("uploads", unsized(content+"!")).fails(http.StatusRequestEntityTooLarge, "file_too_large")
			user.with("Content-Type", "multipart/form-data; boundary=x").post("uploads", "--x").fails(415, "multipart", "--data-binary")
			user.with("Content-Encoding", "gzip").post("uploads", "x").fails(415, "compressed_body")

			for header, part := range map[string]string{
				"Content-Length: 50000":      content[:20_000],
				"Transfer-Encoding: chunked": "5\r\nhello\r\n",
			} {
				conn, status := c.dial("POST /api/v1/uploads", header)
				send(t, conn, part)
				must(t, conn.CloseWrite())
				if got := status(); got != http.StatusBadRequest {
					t.Errorf("a cut-off upload with %s got %v", header, got)
				}
			}
			c.holds(0)
		})
	}
}

func TestAnUploadCutOffInItsFirstBytesSaysSo(t *testing.T) {
	t.Parallel()
	conn, _ := start(t, Config{}).dial("POST /api/v1/uploads", "Content-Length: 50000")
	send(t, conn, "code,name")
	must(t, conn.CloseWrite())
	if answer, err := io.ReadAll(conn); !strings.Contains(string(answer), "cut_off") {
		t.Errorf("got %q, %v", answer, err)
	}
}

func TestFileName(t *testing.T) {
	t.Parallel()
	for given, want := range map[string]string{
		"":                                 "upload",
		"../..":                            "upload",
		"../../etc/passwd":                 "passwd",
		"a\x00\xff.csv":                    "a\uFFFD.csv",
		strings.Repeat("я", 300) + ".xlsx": strings.Repeat("я", 250) + ".xlsx",
	} {
		if got := fileName(given); got != want {
			t.Errorf("fileName(%q) = %q, want %q", given, got, want)
		}
	}
}

func TestDownloads(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	o, user := c.owner(), c.as(ana)
	task := o.has(ana, tasks.StatusRunning)
	path := "tasks/" + task.ID + "/result"
	user.get(path).fails(http.StatusNotFound, "no_file")
	user.post(path+"/link", nil).is(http.StatusNotFound)

	task = in(tasks.StatusCompleted, task)
	task.ResultFile, task.Source = o.file("отчёт \"1\"\r\nX: y.csv", "0123456789"), o.file("page.html", "<script>")
	o.emit(task, wire.Event{})
	whole := user.get(path).is(http.StatusOK).reads("0123456789").sends("Content-Type", "text/csv", "Accept-Ranges", "bytes", "X", "")
	if kind, params, _ := mime.ParseMediaType(whole.Header.Get("Content-Disposition")); kind != "attachment" || params["filename"] != `отчёт "1"X: y.csv` {
		t.Errorf("the disposition is %s", whole.Header.Get("Content-Disposition"))
	}
	user.get("tasks/"+task.ID+"/source").reads("<script>").sends("Content-Type", "application/octet-stream", "X-Content-Type-Options", "nosniff")
	user.do(http.MethodHead, path, nil).is(http.StatusOK).sends("Content-Length", "10")
	for asked, want := range map[string]string{"2-4": "234", "7-": "789", "-2": "89", "8-99": "89"} {
		user.with("Range", "bytes="+asked).with("If-Range", whole.Header.Get("ETag")).get(path).is(http.StatusPartialContent).reads(want)
	}
	user.with("Range", "bytes=2-4").get(path).sends("Content-Range", "bytes 2-4/10")
	user.with("Range", "bytes=2-4").with("If-Range", `"stale"`).get(path).is(http.StatusOK)
	for _, asked := range []string{"10-", "-0", "5-2"} {
		user.with("Range", "bytes="+asked).get(path).fails(416, "bad_range").sends("Content-Range", "bytes */10")
	}

	t.Log("a link opens one file, and nothing else")
	link := user.post(path+"/link", nil).is(http.StatusOK).text("url")
	_, ticket, _ := strings.Cut(link, "=")
	c.anonymous().get("/" + link).is(http.StatusOK).reads("0123456789")
	c.anonymous().get("tasks/"+task.ID+"/source?ticket="+ticket).fails(http.StatusUnauthorized, "link_expired")
	c.anonymous().get("tasks?ticket=" + ticket).is(http.StatusUnauthorized)
	c.anonymous().with("Cookie", sessionCookie+"="+ticket).get("tasks").is(http.StatusUnauthorized)
	_, err := c.pool.Exec(t.Context(), `UPDATE center.passes SET expires_at = expires_at - $1::interval`, linkLifetime)
	must(t, err)
	c.anonymous().get("/" + link).is(http.StatusUnauthorized)

	task.Expired = true
	o.emit(task, wire.Event{})
	user.get(path).fails(http.StatusGone, "expired")
}

func TestTemplatesAndPreviews(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	c.owner()
	spanish := ana
	spanish.Locale = "es-CO"
	user := c.as(spanish)
	preview := func(content string, options object) *reply {
		return user.post("uploads/"+user.upload("f", content)+"/preview", object{"service": "budget", "definition": "lines.import", "options": options})
	}

	const template = "definitions/budget/lines.import/template"
	preview(string(user.get(template).is(http.StatusOK).body)+"A1;1.234,5\r\nA2;x\r\n", nil).is(http.StatusOK).has(
		"headers", []string{"Código", "amount"}, "mapping", object{"code": 1, "amount": 2}, "options.locale", "es-CO", "total", 2,
		"rows.0.values", object{"code": "A1", "amount": "1234.5"}, "rows.1.error.row", 3, "rows.1.error.value", "x", "problem", nil)
	preview(string(user.get(template+"?format=xlsx").is(http.StatusOK).body), nil).has("options.format", "xlsx", "headers.0", "Código")
	user.get(template+"?locale=nowhere!").fails(http.StatusBadRequest, "invalid_parameter", "locale")
	user.get(template+"?format=ods").fails(http.StatusBadRequest, "invalid_parameter", "xlsx")
	user.get("definitions/budget/period.close/template").fails(http.StatusNotFound, "not_an_import")

	if unmapped := preview("ref,total\nA1,1\n", nil).is(http.StatusOK).has("headers", []string{"ref", "total"}); unmapped.at("problem") == nil {
		t.Errorf("a file without its required column gives %s", unmapped.body)
	}
	preview(sampleCSV, object{"mapping": object{"nope": 1}}).fails(422, "invalid_option", "nope")
}

func TestRetention(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	o, user := c.owner(), c.as(ana)
	pass := func(age time.Duration) {
		_, err := c.pool.Exec(t.Context(), `WITH u AS (UPDATE center.uploads SET created_at = created_at - $1::interval)
			UPDATE center.tasks SET created_at = created_at - $1::interval, finished_at = finished_at - $1::interval`, age)
		must(t, err)
		must(t, c.deleteExpired(t.Context()))
	}
	const day = 24 * time.Hour
	used := user.upload("used.csv", sampleCSV)
	user.upload("unused.csv", sampleCSV)
	first, _ := o.accept(user.with(idempotencyHeader, "k"), importOf(used, nil))
	second, _ := o.accept(user, importOf(used, nil))
	running := o.has(ana, tasks.StatusRunning)
	user.delete("uploads/"+used).fails(http.StatusConflict, "upload_in_use")
	pass(day / 2)
	c.holds(2)

	for i, task := range []tasks.Task{first, second} {
		pass(day)
		c.holds(1)
		task = in(tasks.StatusCompleted, task)
		task.Expired = true
		o.emit(task, wire.Event{Logs: []wire.LogLine{{Level: "info", Message: tasks.Text{"en": fmt.Sprint(i)}}}})
	}
	pass(170 * day)
	c.holds(0)
	user.get("tasks/"+first.ID+"/logs").has("items.0.message", "0")

	pass(11 * day)
	user.get("tasks").has("items.*.id", []string{running.ID})
	user.get("tasks/summary").has("active", 1, "completed", 0)
	var left int
	must(t, c.pool.QueryRow(t.Context(), `SELECT (SELECT count(*) FROM center.details) + (SELECT count(*) FROM center.commands)`).Scan(&left))
	if left != 0 {
		t.Errorf("%d log lines and commands outlived their tasks", left)
	}
}

func TestCurlSavesADownloadUnderItsName(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("curl is not installed")
	}
	c := start(t, Config{})
	o := c.owner()
	for _, name := range []string{"lines.csv", "año 2024; v2.csv", "отчёт.csv"} {
		task := newTask(ana, tasks.StatusCompleted)
		task.Source = o.file(name, "code")
		o.emit(task, wire.Event{})
		curl := exec.Command("curl", "-q", "--noproxy", "*", "-fsSOJ", "--oauth2-bearer", c.token(ana, time.Hour), c.url+apiRoot+"/tasks/"+task.ID+"/source")
		curl.Dir = t.TempDir()
		must(t, curl.Run())
		if saved, _ := os.ReadDir(curl.Dir); len(saved) != 1 || saved[0].Name() != name {
			t.Errorf("%q was saved as %v", name, saved)
		}
	}
}
