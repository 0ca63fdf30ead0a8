package api

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/test/oidctest"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// behindNginx returns the center as reached over TLS through the manual's configuration.
func (c *center) behindNginx() *center {
	t := c.t
	onPath, _ := exec.LookPath("nginx")
	program, err := exec.LookPath(cmp.Or(onPath, "/usr/sbin/nginx"))
	if err != nil {
		t.Skip("nginx is not installed; run scripts/install.sh nginx")
	}
	dir, address := t.TempDir(), testenv.FreeAddr(t)
	certificate, roots := testenv.Certificate(t, "127.0.0.1")
	location := strings.Replace(testenv.Recipe(t, "nginx"), "http://127.0.0.1:8080", c.url, 1)
	must(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), fmt.Appendf(nil, `
		daemon off; master_process off; pid nginx.pid; events {}
		http {
			access_log off;
			client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
			server { listen %s ssl; ssl_certificate %q; ssl_certificate_key %[2]q; %s }
		}`, address, certificate, location), 0o600))
	testenv.Start(t, nil, program, "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	testenv.Eventually(t, "nginx listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	proxied, client := *c, *c.client
	client.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}
	proxied.url, proxied.client = "https://"+address, &client
	return &proxied
}

func TestBehindNginx(t *testing.T) {
	t.Parallel()
	idp := oidctest.Start(t)
	direct := start(t, recipe(t, "Keycloak", idp))
	c, o := direct.behindNginx(), direct.owner()
	claims := claimShapes["Keycloak"](ana, "")
	claims["groups"] = strings.Repeat("g", 1400) // for a long cookie
	browser := c.signInThrough(idp, claims)

	large := strings.Repeat("code\n", 1<<20)
	browser.post("uploads?filename=sized.csv", large).is(http.StatusCreated).has("size", len(large))
	browser.post("uploads?filename=chunked.csv", io.MultiReader(strings.NewReader(large))).is(http.StatusCreated).has("size", len(large))

	events := browser.listen("")
	task := o.has(ana, tasks.StatusRunning)
	events.expect("task").has("id", task.ID)
	task = in(tasks.StatusCompleted, task)
	task.ResultFile = o.file("result.csv", large)
	o.emit(task, wire.Event{})
	if got := browser.get("tasks/" + task.ID + "/result").is(http.StatusOK).body; string(got) != large {
		t.Errorf("the download has %d bytes, want %d", len(got), len(large))
	}

	signedOut := browser.delete("session").is(http.StatusNoContent)
	if end, _ := browser.visit(signedOut.Header.Get("Location")); end != c.url+"/" || !signedOut.Cookies()[0].Secure {
		t.Errorf("the sign-out ended at %s, with cookies %v", end, signedOut.Cookies())
	}
}
