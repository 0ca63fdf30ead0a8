package webhooks

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/rest"
)

const (
	callTimeout = 15 * time.Second
	// Reading this much of a reply lets its connection be used again.
	drainBytes = 4 << 10
)

// NewSecret returns a signing secret in the form that Standard Webhooks libraries take.
func NewSecret() string {
	var key [32]byte
	_, _ = rand.Read(key[:]) // it never fails
	return "whsec_" + base64.StdEncoding.EncodeToString(key[:])
}

func newClient() *http.Client {
	return &http.Client{
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: slotsPerWebhook, IdleConnTimeout: time.Minute},
		Timeout:       callTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func (s *Sender) attempt(ctx context.Context, call store.WebhookCall) store.WebhookAttempt {
	began := time.Now()
	status, err := s.post(ctx, call, began)
	attempt := store.WebhookAttempt{At: began.UTC(), Status: status, Millis: time.Since(began).Milliseconds()}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err // the URL may hold a credential
	}
	if errors.Is(err, context.DeadlineExceeded) {
		attempt.Error = "no answer within " + callTimeout.String()
	} else if err != nil {
		attempt.Error = fmt.Sprintf("%.200s", err)
	}
	return attempt
}

func (s *Sender) post(ctx context.Context, call store.WebhookCall, at time.Time) (status int, err error) {
	task := call.Task
	body, err := json.Marshal(rest.WebhookEvent{
		Type: "task.ended", Timestamp: task.FinishedAt.UTC(), Tenant: task.Actor.Tenant, Company: task.Actor.Company, Data: s.View(task),
	})
	if err != nil {
		return 0, err
	}
	signer, err := standardwebhooks.NewWebhook(call.Secret)
	if err != nil {
		return 0, err
	}
	signature, err := signer.Sign(call.DeliveryID, at, body)
	if err != nil {
		return 0, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, call.URL, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "taskcenter")
	request.Header.Set(standardwebhooks.HeaderWebhookID, call.DeliveryID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(at.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	response, err := s.client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, drainBytes) // only the status counts
	return response.StatusCode, nil
}
