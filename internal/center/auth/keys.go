package auth

import (
	"context"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"
)

const (
	maxKeySetBytes = 1 << 20
	// A token with an unknown key id waits this long for its turn to refresh the set.
	refreshWait = 2 * time.Second
)

var publicKeyAlgorithms = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}

var errNoUsableKey = errors.New("the key set has no usable signing key")

// FetchKeys returns the signing keys of a JWKS. It skips the keys that it cannot
// use, and fails only if that leaves none.
func FetchKeys(ctx context.Context, url string) ([]jwkset.JWK, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := providerClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", request.URL.Redacted(), response.Status)
	}
	var set struct{ Keys []json.RawMessage }
	if err := json.NewDecoder(io.LimitReader(response.Body, maxKeySetBytes)).Decode(&set); err != nil {
		return nil, fmt.Errorf("%s is not a key set: %w", request.URL.Redacted(), err)
	}
	var keys []jwkset.JWK
	reasons := []error{errNoUsableKey}
	for _, encoded := range set.Keys {
		if key, err := parseKey(encoded); err != nil {
			reasons = append(reasons, err)
		} else {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return nil, errors.Join(reasons...)
	}
	return keys, nil
}

// parseKey ignores certificates and their thumbprints. They add no trust to a key
// that came from the configured URL, and providers encode them in different ways.
func parseKey(encoded []byte) (jwkset.JWK, error) {
	var fields jwkset.JWKMarshal
	if err := json.Unmarshal(encoded, &fields); err != nil {
		return jwkset.JWK{}, err
	}
	fields.X5C, fields.X5T, fields.X5TS256, fields.X5U = nil, "", "", ""
	key, err := jwkset.NewJWKFromMarshal(fields, jwkset.JWKMarshalOptions{}, jwkset.JWKValidateOptions{})
	if err != nil {
		return key, fmt.Errorf("key %q: %w", fields.KID, err)
	}
	switch key.Key().(type) {
	case *rsa.PublicKey, *ecdsa.PublicKey, ed25519.PublicKey:
		if fields.USE != jwkset.UseEnc {
			return key, nil
		}
	}
	return key, fmt.Errorf("key %q is not for signatures", fields.KID)
}

// keyCache keeps the keys of a JWKS, also while its provider is down.
type keyCache struct {
	url    string
	logger *slog.Logger
	keys   keyfunc.Keyfunc
	// Tokens with made-up key ids must not become a flood at the provider.
	unknownKeys *rate.Limiter
}

func newKeyCache(url string, logger *slog.Logger) (*keyCache, error) {
	keys, err := keyfunc.New(keyfunc.Options{Storage: jwkset.NewMemoryStorage()})
	return &keyCache{url: url, logger: logger, keys: keys, unknownKeys: rate.NewLimiter(rate.Every(time.Second), 10)}, err
}

func (c *keyCache) refresh(ctx context.Context) {
	keys, err := FetchKeys(ctx, c.url)
	// A set with no keys withdraws them all.
	if err == nil || errors.Is(err, errNoUsableKey) {
		err = errors.Join(err, c.keys.Storage().KeyReplaceAll(ctx, keys))
	}
	if err != nil && ctx.Err() == nil {
		c.logger.ErrorContext(ctx, "the JWKS could not be read", "error", err)
	}
}

func (c *keyCache) refreshEvery(ctx context.Context, interval time.Duration) {
	for ticks := time.Tick(interval); ; {
		select {
		case <-ticks:
			c.refresh(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// find refreshes the set for a key id that it lacks.
func (c *keyCache) find(ctx context.Context, token *jwt.Token) (any, error) {
	key, err := c.keys.KeyfuncCtx(ctx)(token)
	if errors.Is(err, jwkset.ErrKeyNotFound) {
		turn, cancel := context.WithTimeout(ctx, refreshWait)
		defer cancel()
		if c.unknownKeys.Wait(turn) == nil {
			c.refresh(ctx)
			key, err = c.keys.KeyfuncCtx(ctx)(token)
		}
	}
	if err != nil {
		if known, _ := c.keys.Storage().KeyReadAll(ctx); len(known) == 0 {
			return nil, ErrUnavailable
		}
	}
	return key, err
}
