// Package auth finds out who a user is, from a bearer token or from an OpenID
// provider.
package auth

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/taskcenter-go/taskcenter/internal/token"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// SafeSecretBytes is the length of an HMAC secret that RFC 7518 asks for.
const SafeSecretBytes = 32

// An issuer's clock may be this far ahead. Expiry gets no such allowance.
const clockSkew = time.Minute

var providerClient = &http.Client{Timeout: 5 * time.Second}

// The reasons to refuse a token, beside a [ClaimError].
var (
	ErrExpired     = errors.New("the token has expired")
	ErrAudience    = errors.New("the token is for another audience")
	ErrIssuer      = errors.New("the token is from another issuer")
	ErrInvalid     = errors.New("the token is not valid")
	ErrUnavailable = errors.New("the identity provider does not answer")
)

// Tokens says which bearer tokens are accepted. It needs a Secret, a JWKSURL or both.
type Tokens struct {
	Secret, JWKSURL string
	// JWKSRefresh is how soon a withdrawn key stops working. A new key is
	// fetched when it is first seen.
	JWKSRefresh time.Duration
	Audience    string
	// Issuer is not checked where it is empty.
	Issuer string
	Claims Claims
}

// Verifier checks bearer tokens.
type Verifier struct {
	tokens Tokens
	parser *jwt.Parser
	keys   *keyCache
}

// NewVerifier keeps the key set current until ctx ends. The provider need not be up.
func NewVerifier(ctx context.Context, tokens Tokens, logger *slog.Logger) (*Verifier, error) {
	verifier := &Verifier{tokens: tokens}
	methods := []string{}
	if tokens.Secret != "" {
		methods = append(methods, "HS256", "HS384", "HS512")
	}
	if tokens.JWKSURL != "" {
		if _, err := url.ParseRequestURI(tokens.JWKSURL); err != nil {
			return nil, fmt.Errorf("TASKS_JWKS_URL is not valid: %w", err)
		}
		methods = append(methods, publicKeyAlgorithms...)
		var err error
		if verifier.keys, err = newKeyCache(tokens.JWKSURL, logger); err != nil {
			return nil, err
		}
		verifier.keys.refresh(ctx)
		go verifier.keys.refreshEvery(ctx, tokens.JWKSRefresh)
	}
	verifier.parser = jwt.NewParser(jwt.WithValidMethods(methods), jwt.WithExpirationRequired(), jwt.WithLeeway(clockSkew),
		jwt.WithAudience(tokens.Audience), jwt.WithJSONNumber())
	return verifier, nil
}

// Verify returns a token's user, and when the token expires.
func (v *Verifier) Verify(ctx context.Context, bearer string) (tasks.Actor, time.Time, error) {
	claims := jwt.MapClaims{}
	parsed, err := v.parser.ParseWithClaims(bearer, claims, func(token *jwt.Token) (any, error) { return v.key(ctx, token) })
	if err != nil {
		return tasks.Actor{}, time.Time{}, classify(err)
	}
	expiry, _ := claims.GetExpirationTime() // the parser has required it
	if !expiry.After(time.Now()) {
		return tasks.Actor{}, time.Time{}, ErrExpired
	}
	if issuer, _ := claims.GetIssuer(); v.tokens.Issuer != "" && issuer != v.tokens.Issuer {
		return tasks.Actor{}, time.Time{}, ErrIssuer
	}
	names := v.tokens.Claims
	if token.HasDefaultClaims(parsed) {
		names = defaultClaims
		names.Attributes = v.tokens.Claims.Attributes
	}
	actor, err := names.actor(claims)
	// A later time could not be written as RFC 3339, nor waited for.
	const longest = 100 * 365 * 24 * time.Hour
	return actor, time.Now().Add(min(time.Until(expiry.Time), longest)).Round(time.Second), err
}

// key picks by algorithm, so a public key is never used as an HMAC secret.
func (v *Verifier) key(ctx context.Context, token *jwt.Token) (any, error) {
	if _, symmetric := token.Method.(*jwt.SigningMethodHMAC); symmetric {
		return []byte(v.tokens.Secret), nil
	}
	return v.keys.find(ctx, token)
}

func classify(err error) error {
	switch {
	case errors.Is(err, ErrUnavailable):
		return ErrUnavailable
	case errors.Is(err, jwt.ErrTokenExpired):
		return ErrExpired
	case errors.Is(err, jwt.ErrTokenInvalidAudience):
		return ErrAudience
	}
	return fmt.Errorf("%w: %w", ErrInvalid, err)
}
