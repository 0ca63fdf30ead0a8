package main

import (
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/test/oidctest"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
)

func TestDoctor(t *testing.T) {
	t.Parallel()
	databaseURL, redisURL, folder, idp := testenv.Postgres(t), testenv.Redis(t), t.TempDir(), oidctest.Start(t)
	sh := newShell(t,
		"TASKS_DATABASE_URL="+databaseURL, "TASKS_REDIS_URL="+redisURL, "TASKS_BLOB_URL="+blob.FolderURL(folder),
		"TASKS_JWKS_URL="+idp.JWKSEndpoint(), "TASKS_OIDC_ISSUER="+idp.Issuer(), "TASKS_OIDC_CLIENT_ID="+idp.ClientID)
	expect := func(code int, flags []string, patterns ...string) string {
		t.Helper()
		report := sh.run(code, append([]string{"doctor"}, flags...)...).stdout
		for _, pattern := range patterns {
			if !regexp.MustCompile(pattern).MatchString(report) {
				t.Errorf("doctor %q does not say %s:\n%s", flags, pattern, report)
			}
		}
		return report
	}
	expect(0, nil, "ok +postgres\n", "ok +redis\n", "ok +blob\n", "ok +settings\n", "ok +token keys\n", "ok +sign-in\n")
	if left, _ := os.ReadDir(folder); len(left) != 1 {
		t.Errorf("beside its staging folder, the store has %v", left)
	}

	t.Log("every fault is reported in one run, and the first run created no schema")
	server, err := bus.NewClient(redisURL)
	must(t, err)
	defer server.Close()
	must(t, server.ConfigSet(t.Context(), "maxmemory-policy", "allkeys-lru").Err())
	expect(exitError, []string{
		"--skip-migrations", "--jwt-secret=short", "--jwks-url=" + idp.Issuer(), "--oidc-issuer=" + idp.Issuer() + "/",
		"--blob-url=" + blob.FolderURL(sh.dir+"/"+sh.write("file", "")),
	},
		"FAIL +postgres: .*\n.*taskcenter migrate", "FAIL +redis settings: .*allkeys-lru.*\n.*noeviction", "FAIL +blob: store an object.*\n.*TASKS_BLOB_URL",
		"FAIL +settings: TASKS_JWT_SECRET", "FAIL +token keys: .*404.*\n.*jwks_uri", "FAIL +sign-in: .*\n.*final slash")

	t.Log("an owner with too few rights")
	must(t, server.ACLSetUser(t.Context(), "tasks", "on", ">hunter2", "~*", "&taskcenter:*", "+@all").Err())
	_, err = testenv.Connect(t, databaseURL).Exec(t.Context(), `CREATE ROLE doctors_patient LOGIN PASSWORD 'hunter2'`)
	must(t, err)
	as := func(user, address string) string {
		parsed, err := url.Parse(address)
		must(t, err)
		parsed.User = url.UserPassword(user, "hunter2")
		return parsed.String()
	}
	report := expect(exitError, []string{"--owner", "--redis-url=" + as("tasks", redisURL), "--database-url=" + as("doctors_patient", databaseURL)},
		"FAIL +postgres: .*permission denied.*\n.*CREATE on the database", "FAIL +queue: .*NOPERM.*\n.*&asynq:")
	if strings.Contains(report, "hunter2") || strings.Contains(report, "sign-in") {
		t.Errorf("the report is:\n%s", report)
	}

	sh = newShell(t)
	expect(exitError, nil, "TASKS_DATABASE_URL is not set", "TASKS_REDIS_URL is not set", "TASKS_BLOB_URL is not set")
}
