package auth

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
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

	provider atomic.Pointer[oidc.Provider]
}

// Attempt is what one browser must hold between the start of a sign-in and its end.
type Attempt struct {
	State    string `json:"state"`
	Nonce    string `json:"nonce"`
	Verifier string `json:"verifier"`
}

// Start returns the provider's page for a new attempt.
func (o *OIDC) Start(ctx context.Context, redirectURL string) (string, Attempt, error) {
	_, client, err := o.discover(withClient(ctx), redirectURL)
	if err != nil {
		return "", Attempt{}, err
	}
	attempt := Attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	return client.AuthCodeURL(attempt.State, oidc.Nonce(attempt.Nonce), oauth2.S256ChallengeOption(attempt.Verifier)), attempt, nil
}

// Finish trades the code of an attempt for its user. The provider's tokens are dropped.
func (o *OIDC) Finish(ctx context.Context, redirectURL, code string, attempt Attempt) (tasks.Actor, error) {
	ctx = withClient(ctx)
	provider, client, err := o.discover(ctx, redirectURL)
	if err != nil {
		return tasks.Actor{}, err
	}
	tokens, err := client.Exchange(ctx, code, oauth2.VerifierOption(attempt.Verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.Response.StatusCode < http.StatusInternalServerError {
		return tasks.Actor{}, fmt.Errorf("the provider refused the code: %s %s", refusal.Response.Status, refusal.ErrorCode)
	}
	if err != nil {
		return tasks.Actor{}, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	raw, _ := tokens.Extra("id_token").(string)
	identity, err := provider.Verifier(&oidc.Config{ClientID: o.ClientID}).Verify(ctx, raw)
	if err != nil {
		return tasks.Actor{}, err
	}
	if identity.Nonce != attempt.Nonce {
		return tasks.Actor{}, errors.New("the ID token is for another sign-in")
	}
	var payload json.RawMessage
	if err := identity.Claims(&payload); err != nil {
		return tasks.Actor{}, err
	}
	decoder := json.NewDecoder(bytes.NewReader(payload))
	decoder.UseNumber()
	var claims map[string]any
	if err := decoder.Decode(&claims); err != nil {
		return tasks.Actor{}, err
	}
	return o.Claims.actor(claims)
}

func withClient(ctx context.Context) context.Context {
	return oidc.ClientContext(ctx, &http.Client{Timeout: providerTimeout})
}

func (o *OIDC) discover(ctx context.Context, redirectURL string) (*oidc.Provider, *oauth2.Config, error) {
	provider := o.provider.Load()
	if provider == nil {
		var err error
		if provider, err = oidc.NewProvider(ctx, o.Issuer); err != nil {
			return nil, nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
		o.provider.Store(provider)
	}
	return provider, &oauth2.Config{
		ClientID: o.ClientID, ClientSecret: o.ClientSecret, Endpoint: provider.Endpoint(), RedirectURL: redirectURL, Scopes: o.Scopes,
	}, nil
}
