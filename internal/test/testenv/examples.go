package testenv

import (
	"context"
	"path/filepath"
	"sync"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/dev"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// ExampleConfig is for Example functions, which have no testing.TB. All of a
// package's examples share its servers.
var ExampleConfig = sync.OnceValue(func() tasks.Config {
	databaseURL, drop, err := createDatabase("")
	if err != nil {
		panic(err)
	}
	atExit(func() { _ = drop() })
	redis, err := dev.StartRedis(context.Background(), dev.Options{Dir: filepath.Join(shared.dir, "redis"), Disposable: true})
	if err != nil {
		panic(err)
	}
	atExit(redis.Crash)
	return tasks.Config{DatabaseURL: databaseURL, RedisURL: redis.URL(), BlobURL: blob.FolderURL(filepath.Join(shared.dir, "files"))}
})
