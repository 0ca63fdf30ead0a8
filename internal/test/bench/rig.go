package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"

	"github.com/taskcenter-go/taskcenter/internal/dev"
)

// repository is the product's root, seen from this module, where `make bench` runs it.
const repository = "../../.."

// rig is what all cases share: the programs, and durable servers.
type rig struct {
	*options
	dir      string
	postgres *dev.Postgres
	redis    *dev.Redis
	// admin is connected to another database than the one that is measured.
	admin       *pgx.Conn
	redisClient *redis.Client
}

func startRig(ctx context.Context, o *options) (_ *rig, err error) {
	r := &rig{options: o}
	if r.dir, err = os.MkdirTemp("", "taskcenter-bench-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			r.close()
		}
	}()
	log.Print("building")
	if err = r.build(ctx); err != nil {
		return nil, err
	}
	if r.postgres, err = dev.StartPostgres(ctx, dev.Options{Dir: filepath.Join(r.dir, "postgres")}); err != nil {
		return nil, err
	}
	if r.redis, err = dev.StartRedis(ctx, dev.Options{Dir: filepath.Join(r.dir, "redis")}); err != nil {
		return nil, err
	}
	redisOptions, err := redis.ParseURL(r.redis.URL())
	if err != nil {
		return nil, err
	}
	r.redisClient = redis.NewClient(redisOptions)
	r.admin, err = pgx.Connect(ctx, r.postgres.URL("postgres"))
	return r, err
}

func (r *rig) close() {
	if r.admin != nil {
		_ = r.admin.Close(context.Background())
	}
	if r.redisClient != nil {
		_ = r.redisClient.Close()
	}
	if r.redis != nil {
		r.redis.Crash()
	}
	if r.postgres != nil {
		r.postgres.Crash()
	}
	if err := os.RemoveAll(r.dir); err != nil {
		log.Print(err)
	}
}

func (r *rig) program(name string) string { return filepath.Join(r.dir, "bin", name) }

// build makes the product in its own module, so with its own versions of libraries.
func (r *rig) build(ctx context.Context) error {
	for module, packages := range map[string][]string{repository: {"./cmd/taskcenter", "./examples/budget"}, ".": {"./helper"}} {
		args := []string{"build", "-C", module, "-o", r.program("") + "/"}
		if r.Profile != "" {
			overlay, err := r.profilingOverlay(module, packages)
			if err != nil {
				return err
			}
			args = append(args, "-overlay", overlay)
		}
		if out, err := exec.CommandContext(ctx, "go", append(args, packages...)...).CombinedOutput(); err != nil {
			return fmt.Errorf("build %v: %w\n%s", packages, err, out)
		}
	}
	return nil
}

// profilingOverlay has the compiler see testdata/profile.go in each package, so
// the product needs no hook for it.
func (r *rig) profilingOverlay(module string, packages []string) (string, error) {
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	added := map[string]string{}
	for _, pkg := range packages {
		added[filepath.Join(here, module, pkg, "bench_profile.go")] = filepath.Join(here, "testdata", "profile.go")
	}
	overlay, err := json.Marshal(map[string]any{"Replace": added})
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(r.Profile, 0o750); err != nil {
		return "", err
	}
	path := filepath.Join(r.dir, "overlay.json")
	return path, os.WriteFile(path, overlay, 0o600)
}

// describe states the conditions of the run, as the servers report them.
func (r *rig) describe(ctx context.Context) (string, error) {
	var version, fsync string
	err := r.admin.QueryRow(ctx, `SELECT split_part(current_setting('server_version'), ' ', 1), current_setting('fsync')`).Scan(&version, &fsync)
	if err != nil {
		return "", err
	}
	info := r.redisClient.InfoMap(ctx, "server")
	text := fmt.Sprintf("%d cores, %s/%s, %s, PostgreSQL %s (fsync %s), Redis %s. Scale: %g. Repetitions: %d.", runtime.NumCPU(),
		runtime.GOOS, runtime.GOARCH, runtime.Version(), version, fsync, info.Item("Server", "redis_version"), r.Scale, r.Reps)
	if len(r.Set) > 0 {
		text += " Settings: " + strings.Join(r.Set, " ") + "."
	}
	if r.Profile != "" {
		text += " Profiling was on."
	}
	return text, info.Err()
}
