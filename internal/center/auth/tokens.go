// Package auth finds out who a user is, from a bearer token or from an OpenID
// provider.
package auth

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"

	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	providerTimeout = 5 * time.Second
	// An issuer's clock may be this far ahead. Expiry gets no such allowance.
	clockSkew = time.Minute
)

// The reasons to refuse a token, beside a [ClaimError].
var (
	ErrExpired     = errors.New("the token has expired")
	ErrAudience    = errors.New("the token is for another audience")
	ErrIssuer      = errors.New("the token is from another issuer")
	ErrInvalid     = errors.New("the token is not valid")
	ErrUnavailable = errors.New("the identity provider does not answer")
)

// Tokens says which bearer tokens are good. It needs a Secret, a JWKSURL or both.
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
	keys   keyfunc.Keyfunc
}

// NewVerifier keeps the key set current until ctx ends. The provider need not be up.
func NewVerifier(ctx context.Context, tokens Tokens, logger *slog.Logger) (*Verifier, error) {
	verifier := &Verifier{tokens: tokens}
	methods := []string{}
	if tokens.Secret != "" {
		methods = append(methods, "HS256", "HS384", "HS512")
	}
	if tokens.JWKSURL != "" {
		methods = append(methods, "RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
		var err error
		verifier.keys, err = keyfunc.NewDefaultOverrideCtx(ctx, []string{tokens.JWKSURL}, keyfunc.Override{
			HTTPTimeout: providerTimeout, RefreshInterval: tokens.JWKSRefresh,
			// Tokens with made-up key ids must not become a flood at the provider.
			RefreshUnknownKID: rate.NewLimiter(rate.Every(time.Second), 10), RateLimitWaitMax: 2 * time.Second,
			RefreshErrorHandlerFunc: func(string) func(context.Context, error) {
				return func(ctx context.Context, err error) {
					logger.ErrorContext(ctx, "the JWKS could not be read", "error", err)
				}
			},
		})
		if err != nil {
			return nil, fmt.Errorf("TASKS_JWKS_URL is not valid: %w", err)
		}
	}
	verifier.parser = jwt.NewParser(jwt.WithValidMethods(methods), jwt.WithExpirationRequired(), jwt.WithLeeway(clockSkew),
		jwt.WithAudience(tokens.Audience), jwt.WithJSONNumber())
	return verifier, nil
}

// Verify returns a token's user, and when the token expires.
func (v *Verifier) Verify(ctx context.Context, token string) (tasks.Actor, time.Time, error) {
	claims := jwt.MapClaims{}
	_, err := v.parser.ParseWithClaims(token, claims, func(token *jwt.Token) (any, error) { return v.key(ctx, token) })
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
	actor, err := v.tokens.Claims.actor(claims)
	// A later time could not be written as RFC 3339, nor waited for.
	const longest = 100 * 365 * 24 * time.Hour
	return actor, time.Now().Add(min(time.Until(expiry.Time), longest)).Round(time.Second), err
}

// key picks by algorithm, so a public key is never used as an HMAC secret.
func (v *Verifier) key(ctx context.Context, token *jwt.Token) (any, error) {
	if _, symmetric := token.Method.(*jwt.SigningMethodHMAC); symmetric {
		return []byte(v.tokens.Secret), nil
	}
	key, err := v.keys.KeyfuncCtx(ctx)(token)
	if err != nil {
		if known, _ := v.keys.Storage().KeyReadAll(ctx); len(known) == 0 {
			return nil, ErrUnavailable
		}
	}
	return key, err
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
