package bus_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, url string) *redis.Client {
	t.Helper()
	client, err := bus.NewClient(url)
	must(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func TestSentinelOverTLSChecksEachHostsOwnName(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("SSL_CERT_FILE works only on Linux")
	}
	byName, _ := testenv.Certificate(t, "localhost")
	byAddress, _ := testenv.Certificate(t, "127.0.0.1")
	var both []byte
	for _, path := range []string{byName, byAddress} {
		content, err := os.ReadFile(path)
		must(t, err)
		both = append(both, content...)
	}
	roots := filepath.Join(t.TempDir(), "roots.pem")
	must(t, os.WriteFile(roots, both, 0o600))
	t.Setenv("SSL_CERT_FILE", roots)
	serve := func(certificate, more string, flags ...string) (port string) {
		address, dir := testenv.FreeAddr(t), t.TempDir()
		_, port, _ = net.SplitHostPort(address)
		config := filepath.Join(dir, "redis.conf")
		must(t, os.WriteFile(config, fmt.Appendf(nil, "bind 127.0.0.1\nport 0\ntls-port %s\ndir %q\ntls-cert-file %q\ntls-key-file %[3]q\n"+
			"tls-ca-cert-file %q\ntls-auth-clients no\ntls-replication yes\n%s\n", port, dir, certificate, roots, more), 0o600))
		server := testenv.Start(t, nil, append([]string{"redis-server", config}, flags...)...)
		testenv.Eventually(t, "Redis listens", func() bool {
			return strings.Contains(server.Output(), "Ready to accept") || strings.Contains(server.Output(), "+monitor")
		})
		return port
	}
	primary := serve(byAddress, `save ""`)
	sentinel := serve(byName, "sentinel monitor main 127.0.0.1 "+primary+" 1", "--sentinel")

	must(t, connect(t, "rediss://localhost:"+sentinel+"?master_name=main").Set(t.Context(), "key", 1, 0).Err())
	err := connect(t, "rediss://127.0.0.1:"+sentinel+"?master_name=main&max_retries=-1&dialer_retries=1").Ping(t.Context()).Err()
	if err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("a sentinel under another name gave %v", err)
	}
}
