package auth

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// OIDC signs browsers in by the code flow with PKCE. It finds the provider at
// first use, so the center starts while the provider is down.
type OIDC struct {
	Issuer, ClientID string
	// ClientSecret is empty for a public client.
	ClientSecret string
	Scopes       []string
	Claims       Claims

	provider atomic.Pointer[provider]
}

// Attempt is the state that a browser keeps while it signs in.
type Attempt struct {
	State    string `json:"state"`
	Nonce    string `json:"nonce"`
	Verifier string `json:"verifier"`
}

// SignIn is the outcome of an attempt.
type SignIn struct {
	Actor tasks.Actor
	// IDToken is for [OIDC.SignOutURL].
	IDToken string
}

// provider is what the discovery document says.
type provider struct {
	endpoint      oauth2.Endpoint
	JWKSURL       string `json:"jwks_uri"`
	EndSessionURL string `json:"end_session_endpoint"`
}

// Start returns the provider's page for a new attempt.
func (o *OIDC) Start(ctx context.Context, redirectURL string) (string, Attempt, error) {
	provider, err := o.discover(ctx)
	if err != nil {
		return "", Attempt{}, err
	}
	attempt := Attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	page := o.client(provider, redirectURL).AuthCodeURL(attempt.State, oidc.Nonce(attempt.Nonce), oauth2.S256ChallengeOption(attempt.Verifier))
	return page, attempt, nil
}

// Finish exchanges the code of an attempt for its user.
func (o *OIDC) Finish(ctx context.Context, redirectURL, code string, attempt Attempt) (SignIn, error) {
	provider, err := o.discover(ctx)
	if err != nil {
		return SignIn{}, err
	}
	tokens, err := o.client(provider, redirectURL).Exchange(oidc.ClientContext(ctx, providerClient), code, oauth2.VerifierOption(attempt.Verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.Response.StatusCode < http.StatusInternalServerError {
		return SignIn{}, fmt.Errorf("the provider refused the code: %s %s", refusal.Response.Status, refusal.ErrorCode)
	}
	if err != nil {
		return SignIn{}, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	idToken, _ := tokens.Extra("id_token").(string)
	claims, err := o.verify(ctx, provider, idToken, attempt.Nonce)
	if err != nil {
		return SignIn{}, err
	}
	actor, err := o.Claims.actor(claims)
	return SignIn{Actor: actor, IDToken: idToken}, err
}

// verify fetches the keys each time: sign-ins are rare, and need the provider anyway.
func (o *OIDC) verify(ctx context.Context, provider *provider, idToken, nonce string) (claims map[string]any, err error) {
	keys, err := FetchKeys(ctx, provider.JWKSURL)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	var keySet oidc.StaticKeySet
	for _, key := range keys {
		keySet.PublicKeys = append(keySet.PublicKeys, key.Key())
	}
	identity, err := oidc.NewVerifier(o.Issuer, &keySet, &oidc.Config{ClientID: o.ClientID, SupportedSigningAlgs: publicKeyAlgorithms}).Verify(ctx, idToken)
	if err != nil {
		return nil, err
	}
	if identity.Nonce != nonce {
		return nil, errors.New("the ID token is for another sign-in")
	}
	var payload json.RawMessage
	if err := identity.Claims(&payload); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(payload))
	decoder.UseNumber()
	err = decoder.Decode(&claims)
	return claims, err
}

// SignOutURL is the page that ends the provider's own session and then leads to
// returnURL, or "" where it has none. The ID token is optional.
func (o *OIDC) SignOutURL(ctx context.Context, idToken, returnURL string) (string, error) {
	provider, err := o.discover(ctx)
	if err != nil || provider.EndSessionURL == "" {
		return "", err
	}
	page, err := url.Parse(provider.EndSessionURL)
	if err != nil || page.Scheme != "https" && page.Scheme != "http" {
		return "", fmt.Errorf("the provider's end_session_endpoint %q is not a web address", provider.EndSessionURL)
	}
	query := page.Query()
	query.Set("client_id", o.ClientID)
	query.Set("post_logout_redirect_uri", returnURL)
	if idToken != "" {
		query.Set("id_token_hint", idToken)
	}
	page.RawQuery = query.Encode()
	return page.String(), nil
}

// Check fetches what a sign-in needs: the discovery document and the keys.
func (o *OIDC) Check(ctx context.Context) error {
	provider, err := o.discover(ctx)
	if err == nil {
		_, err = FetchKeys(ctx, provider.JWKSURL)
	}
	return err
}

func (o *OIDC) discover(ctx context.Context) (*provider, error) {
	if known := o.provider.Load(); known != nil {
		return known, nil
	}
	document, err := oidc.NewProvider(oidc.ClientContext(ctx, providerClient), o.Issuer)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	found := &provider{endpoint: document.Endpoint()}
	if err := document.Claims(found); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	o.provider.Store(found)
	return found, nil
}

func (o *OIDC) client(provider *provider, redirectURL string) *oauth2.Config {
	return &oauth2.Config{ClientID: o.ClientID, ClientSecret: o.ClientSecret, Endpoint: provider.endpoint, RedirectURL: redirectURL, Scopes: o.Scopes}
}
