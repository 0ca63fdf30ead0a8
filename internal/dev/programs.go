package dev

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// ErrNotInstalled says that a server's program was not found.
var ErrNotInstalled = errors.New("not installed")

const oldestPostgres = 15

// postgresHomes are where packages put the server, which is seldom on PATH.
var postgresHomes = []string{
	"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin",
}

// findPostgres returns the folder of the programs of one major version or,
// for 0, of the newest that is installed.
func findPostgres(major int) (string, error) {
	var servers []string
	for _, home := range postgresHomes {
		found, _ := filepath.Glob(filepath.Join(home, "postgres"))
		servers = append(servers, found...)
	}
	if onPath, err := exec.LookPath("postgres"); err == nil {
		servers = append(servers, onPath)
	}
	versions := map[string]int{}
	for _, server := range servers {
		versions[server] = postgresMajor(server)
	}
	servers = slices.DeleteFunc(servers, func(server string) bool {
		return versions[server] < oldestPostgres || major != 0 && versions[server] != major
	})
	switch {
	case len(servers) > 0:
		return filepath.Dir(slices.MaxFunc(servers, func(a, b string) int { return versions[a] - versions[b] })), nil
	case major != 0:
		return "", fmt.Errorf("PostgreSQL %d, which wrote the data, is %w", major, ErrNotInstalled)
	}
	return "", fmt.Errorf("PostgreSQL %d or later is %w; run `apt install postgresql` or `brew install postgresql@17`",
		oldestPostgres, ErrNotInstalled)
}

// postgresMajor reads "postgres (PostgreSQL) 15.4", and gives 0 for anything else.
func postgresMajor(server string) int {
	out, _ := exec.Command(server, "--version").Output() //nolint:noctx // It returns at once.
	var major int
	_, _ = fmt.Sscanf(string(out), "postgres (PostgreSQL) %d", &major)
	return major
}

// dataMajor is the version that wrote a data directory, or 0 for none.
func dataMajor(data string) int {
	text, _ := os.ReadFile(filepath.Join(data, "PG_VERSION"))
	major, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return major
}

func findRedis() (string, error) {
	program, err := exec.LookPath("redis-server")
	if err != nil {
		return "", fmt.Errorf("redis-server is %w; run `apt install redis-server` or `brew install redis`", ErrNotInstalled)
	}
	return program, nil
}

// findMinIO also looks where scripts/install.sh puts it.
func findMinIO() (string, error) {
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	for _, candidate := range []string{"minio", filepath.Join(cache, "taskcenter", "minio", "bin", "minio")} {
		if program, err := exec.LookPath(candidate); err == nil {
			return program, nil
		}
	}
	return "", fmt.Errorf("MinIO is %w; run `scripts/install.sh minio`, which needs micromamba", ErrNotInstalled)
}
