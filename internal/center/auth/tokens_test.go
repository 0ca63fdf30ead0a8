package auth

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha1"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"sync/atomic"
	"testing"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/golang-jwt/jwt/v5"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const secret = "shared with the tests"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newVerifier(t *testing.T, tokens Tokens) *Verifier {
	tokens.Audience = "taskcenter"
	if tokens.Claims.User == "" {
		tokens.Claims = defaultClaims
	}
	return must(NewVerifier(t.Context(), tokens, slog.New(slog.DiscardHandler)))
}

// sign makes a good token, but for the changes. A nil removes a claim.
func sign(method jwt.SigningMethod, key any, keyID string, changes jwt.MapClaims) string {
	claims := jwt.MapClaims{"aud": "taskcenter", "exp": time.Now().Add(time.Hour).Unix(), "sub": "ana", "tenant": "acme"}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	token := jwt.NewWithClaims(method, claims)
	token.Header["kid"] = keyID
	return must(token.SignedString(key))
}

func TestTokens(t *testing.T) {
	t.Parallel()
	verifier := newVerifier(t, Tokens{Secret: secret})
	with := func(claim string, value any) string {
		return sign(jwt.SigningMethodHS256, []byte(secret), "", jwt.MapClaims{claim: value})
	}
	in := func(d time.Duration) int64 { return time.Now().Add(d).Unix() }
	for name, test := range map[string]struct {
		token string
		want  error
	}{
		"one of several audiences":  {with("aud", []string{"crm", "taskcenter"}), nil},
		"an issuer's clock is fast": {with("nbf", in(20*time.Second)), nil},
		"it never really expires":   {with("exp", int64(1)<<50), nil},
		"an array of one tenant":    {with("tenant", []string{"acme"}), nil},
		"not yet valid":             {with("nbf", in(time.Hour)), ErrInvalid},
		"just expired":              {with("exp", in(-time.Second)), ErrExpired},
		"long expired":              {with("exp", in(-time.Hour)), ErrExpired},
		"no expiry":                 {with("exp", nil), ErrInvalid},
		"no audience":               {with("aud", nil), ErrInvalid},
		"another audience":          {with("aud", "invoicing"), ErrAudience},
		"unsigned":                  {sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, "", nil), ErrInvalid},
		"a key with no key set":     {sign(jwt.SigningMethodES256, newKey(), "a", nil), ErrInvalid},
		"another secret":            {sign(jwt.SigningMethodHS256, []byte("other"), "", nil), ErrInvalid},
		"not a token":               {"a.b.c", ErrInvalid},
	} {
		_, expiry, err := verifier.Verify(t.Context(), test.token)
		if !errors.Is(err, test.want) || (err == nil && (expiry.Before(time.Now()) || expiry.Year() > 9999)) {
			t.Errorf("%s: got %v and %v, want %v", name, expiry, err, test.want)
		}
	}
	for claim, value := range map[string]any{"sub": nil, "tenant": "a\x00b", "company": []string{"north", "south"}, "name": map[string]any{"a": 1}} {
		_, _, err := verifier.Verify(t.Context(), with(claim, value))
		if fault, ok := errors.AsType[*ClaimError](err); !ok || fault.Claim != claim {
			t.Errorf("%s = %q: got %v", claim, value, err)
		}
	}
}

func TestClaimNames(t *testing.T) {
	t.Parallel()
	names := defaultClaims
	names.Tenant, names.Roles, names.Attributes = "https://erp.example.com/org", "realm_access.roles", []string{"branch", "absent"}
	verifier := newVerifier(t, Tokens{Secret: secret, Claims: names})
	want := tasks.Actor{Tenant: "9007199254740993", ID: "ana", Roles: []string{"a", "b"}, Attributes: map[string]string{"branch": "7"}}
	for _, roles := range []any{[]string{"a", "b"}, "a b", "a, b"} {
		actor, _, err := verifier.Verify(t.Context(), sign(jwt.SigningMethodHS256, []byte(secret), "", jwt.MapClaims{
			names.Tenant: int64(9007199254740993), "realm_access": map[string]any{"roles": roles}, "branch": 7, "sid": "a login",
		}))
		if err != nil || !reflect.DeepEqual(actor, want) {
			t.Errorf("roles %q: got %+v, %v", roles, actor, err)
		}
	}
}

func newKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

// keyServer publishes one key at a time, and is down until it has one.
type keyServer struct {
	set      atomic.Pointer[[]byte]
	requests atomic.Int64
}

func (k *keyServer) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	k.requests.Add(1)
	if set := k.set.Load(); set != nil {
		_, _ = w.Write(*set)
		return
	}
	w.WriteHeader(http.StatusBadGateway)
}

func (k *keyServer) rotate(t *testing.T, keyID string) (*ecdsa.PrivateKey, string) {
	key, storage := newKey(), jwkset.NewMemoryStorage()
	public := must(jwkset.NewJWKFromKey(&key.PublicKey, jwkset.JWKOptions{Metadata: jwkset.JWKMetadataOptions{KID: keyID}}))
	must(0, storage.KeyWrite(t.Context(), public))
	k.set.Store(new([]byte(must(storage.JSONPublic(t.Context())))))
	return key, sign(jwt.SigningMethodES256, key, keyID, nil)
}

func TestKeyRotation(t *testing.T) {
	t.Parallel()
	keys := &keyServer{}
	server := httptest.NewServer(keys)
	defer server.Close()
	verifier := newVerifier(t, Tokens{JWKSURL: server.URL, JWKSRefresh: time.Hour})
	expect := func(what, token string, want error) {
		t.Helper()
		if _, _, err := verifier.Verify(t.Context(), token); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", what, err, want)
		}
	}
	expect("the provider is down at the start", sign(jwt.SigningMethodES256, newKey(), "a", nil), ErrUnavailable)
	key, first := keys.rotate(t, "a")
	expect("it has come up", first, nil)
	expect("another key under its id", sign(jwt.SigningMethodES256, newKey(), "a", nil), ErrInvalid)
	expect("the public key as a secret", sign(jwt.SigningMethodHS256, must(x509.MarshalPKIXPublicKey(&key.PublicKey)), "a", nil), ErrInvalid)
	expect("the empty secret", sign(jwt.SigningMethodHS256, []byte{}, "a", nil), ErrInvalid)

	_, second := keys.rotate(t, "b")
	expect("a new key", second, nil)
	expect("the key that it replaced", first, ErrInvalid)
	keys.set.Store(nil)
	before := keys.requests.Load()
	expect("a known key while the provider is down", second, nil)
	if keys.requests.Load() != before {
		t.Error("a known key was fetched again")
	}

	_, third := keys.rotate(t, "c")
	verifier = newVerifier(t, Tokens{JWKSURL: server.URL, JWKSRefresh: 20 * time.Millisecond})
	expect("a key that is about to be withdrawn", third, nil)
	keys.rotate(t, "d")
	testenv.Eventually(t, "the withdrawn key stops working", func() bool {
		_, _, err := verifier.Verify(t.Context(), third)
		return errors.Is(err, ErrInvalid)
	})
}

func TestUnusableKeysDoNotSpoilASet(t *testing.T) {
	t.Parallel()
	keys := &keyServer{}
	server := httptest.NewServer(keys)
	defer server.Close()
	private, token := keys.rotate(t, "a")
	var set struct{ Keys []map[string]any }
	must(0, json.Unmarshal(*keys.set.Load(), &set))
	// Older Auth0 tenants encode the hexadecimal digest, not the digest.
	certificate := must(x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, &private.PublicKey, private))
	key := set.Keys[0]
	key["x5c"], key["x5t"] = [][]byte{certificate}, base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%X", sha1.Sum(certificate)))
	unusable := []any{map[string]any{"kty": "RSA", "kid": "b", "n": "!"}, map[string]any{"kty": "oct", "k": "AAAA"}, map[string]any{"kid": 7}, "text"}

	keys.set.Store(new(must(json.Marshal(map[string]any{"keys": append(unusable, key)}))))
	if _, _, err := newVerifier(t, Tokens{JWKSURL: server.URL}).Verify(t.Context(), token); err != nil {
		t.Errorf("the token of the usable key: %v", err)
	}
	key["use"] = "enc"
	keys.set.Store(new(must(json.Marshal(map[string]any{"keys": append(unusable, key)}))))
	if _, err := FetchKeys(t.Context(), server.URL); !errors.Is(err, errNoUsableKey) {
		t.Errorf("a set with no signing key: %v", err)
	}
}
