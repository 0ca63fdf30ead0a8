// Package bus carries messages between owners and the center over Redis.
// Whatever it carries may be lost, late or duplicated: Postgres is the source of truth.
package bus

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/redis/go-redis/v9"
)

const keyPrefix = "taskcenter:"

// Bus is a connection to Redis.
type Bus struct{ redis *redis.Client }

// Open connects lazily, so it succeeds while Redis is down.
func Open(redisURL string) (*Bus, error) {
	client, err := NewClient(redisURL)
	if err != nil {
		return nil, err
	}
	return New(client), nil
}

// New makes a Bus on a client.
func New(client *redis.Client) *Bus { return &Bus{redis: client} }

// NewClient makes a client with a pool of its own. A URL with a master_name
// parameter names a Sentinel.
func NewClient(redisURL string) (*redis.Client, error) {
	if redisURL == "" {
		return nil, errors.New("TASKS_REDIS_URL is not set; give a URL such as redis://127.0.0.1:6379/0")
	}
	if strings.Contains(redisURL, "master_name=") {
		options, err := redis.ParseFailoverURL(redisURL)
		if err != nil {
			return nil, badURL(err)
		}
		options.ContextTimeoutEnabled = true
		if options.TLSConfig != nil {
			// The parser names the first sentinel. With no name, each host is checked against its own.
			options.TLSConfig.ServerName = ""
		}
		return redis.NewFailoverClient(options), nil
	}
	options, err := redis.ParseURL(redisURL)
	if err != nil {
		return nil, badURL(err)
	}
	options.ContextTimeoutEnabled = true
	return redis.NewClient(options), nil
}

// badURL leaves out the URL itself, which may hold a password.
func badURL(err error) error {
	if parse, ok := errors.AsType[*url.Error](err); ok {
		err = parse.Err
	}
	return fmt.Errorf("TASKS_REDIS_URL is not valid: %w", err)
}

// Close ends the connections, and with them any blocked read.
func (b *Bus) Close() error { return b.redis.Close() }
