package rest

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"net/url"
	"time"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// NewWebhook is a request to register one.
type NewWebhook struct {
	URL        string   `json:"url"`
	Service    string   `json:"service"`
	Definition string   `json:"definition"`
	Tenant     string   `json:"tenant"`
	Status     Statuses `json:"status"`
}

// Statuses is a list, which a request may also give as a single string.
type Statuses []tasks.Status

func (s *Statuses) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		text = []byte("[" + string(text) + "]")
	}
	return json.Unmarshal(text, (*[]tasks.Status)(s))
}

type Webhook struct {
	received

	ID string `json:"id"`
	NewWebhook
	// Secret is only in the answer that registers the webhook.
	Secret    string    `json:"secret,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	Pending   int64     `json:"pending"`
	Failed    int64     `json:"failed"`
}

type Delivery struct {
	received

	ID            string            `json:"id"`
	TaskID        string            `json:"task_id"`
	TaskStatus    tasks.Status      `json:"task_status"`
	Status        string            `json:"status"`
	CreatedAt     time.Time         `json:"created_at"`
	NextAttemptAt *time.Time        `json:"next_attempt_at"`
	Attempts      []DeliveryAttempt `json:"attempts"`
}

type DeliveryAttempt struct {
	At     time.Time `json:"at"`
	Status int       `json:"status"`
	Error  string    `json:"error"`
	Millis int64     `json:"millis"`
}

// WebhookEvent is the body that a receiver gets.
type WebhookEvent struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Tenant    string    `json:"tenant"`
	Company   string    `json:"company"`
	Data      Task      `json:"data"`
}

type WebhooksHealth struct {
	Registered           int     `json:"registered"`
	Pending              int64   `json:"pending"`
	Failed               int64   `json:"failed"`
	OldestPendingSeconds float64 `json:"oldest_pending_seconds"`
}

// AddWebhook registers a webhook. Only this answer has its secret.
func (c *Client) AddWebhook(ctx context.Context, webhook NewWebhook) (*Webhook, error) {
	return call[Webhook](ctx, c, request{method: http.MethodPost, path: "/control/webhooks", json: webhook})
}

// Webhooks lists them, oldest first.
func (c *Client) Webhooks(ctx context.Context) ([]Webhook, error) {
	return Collect(pages[Webhook](ctx, c, "/control/webhooks", nil), 0)
}

// DeleteWebhook also drops its pending deliveries.
func (c *Client) DeleteWebhook(ctx context.Context, id string) error {
	_, err := call[struct{}](ctx, c, request{method: http.MethodDelete, path: route("control", "webhooks", id)})
	return err
}

// Deliveries lists a webhook's deliveries, newest first. No status means all.
func (c *Client) Deliveries(ctx context.Context, webhookID, status string) iter.Seq2[Delivery, error] {
	return pages[Delivery](ctx, c, route("control", "webhooks", webhookID, "deliveries"), url.Values{"status": {status}})
}

// RetryDelivery has a delivery sent again now.
func (c *Client) RetryDelivery(ctx context.Context, webhookID, id string) (*Delivery, error) {
	return call[Delivery](ctx, c, request{method: http.MethodPost, path: route("control", "webhooks", webhookID, "deliveries", id, "retry")})
}
