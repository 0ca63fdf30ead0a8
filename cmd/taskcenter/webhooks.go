package main

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

type webhooksCommand struct {
	List       listWebhooksCommand  `cmd:"" default:"withargs" help:"List the webhooks."`
	Add        addWebhookCommand    `cmd:"" help:"Register a URL to call when a task ends, and print its secret."`
	Delete     deleteWebhookCommand `cmd:"" help:"Delete a webhook, with its pending deliveries."`
	Deliveries deliveriesCommand    `cmd:"" help:"List a webhook's deliveries, newest first."`
	Retry      retryDeliveryCommand `cmd:"" help:"Send a delivery again now."`
}

type addWebhookCommand struct {
	Receiver   string         `arg:"" help:"The URL to call."`
	Service    string         `help:"Only this service's tasks."`
	Definition string         `help:"Only this definition's tasks."`
	Tenant     string         `help:"Only this tenant's tasks."`
	Status     []tasks.Status `help:"Only these ends, such as failed,cancelled."`

	clientFlags `embed:""`
}

func (c *addWebhookCommand) Run(ctx context.Context) error {
	return c.with(func(s *session) error {
		webhook, err := s.AddWebhook(ctx, rest.NewWebhook{URL: c.Receiver, Service: c.Service, Definition: c.Definition, Tenant: c.Tenant, Status: c.Status})
		if err != nil {
			return err
		}
		if s.json {
			return stdout.json(webhook)
		}
		stdout.table([][]string{{"Webhook", webhook.ID}, {"Secret", webhook.Secret}})
		s.note("Give the secret to the receiver now. It is not shown again.")
		return nil
	})
}

type listWebhooksCommand struct {
	clientFlags `embed:""`
}

func (c *listWebhooksCommand) Run(ctx context.Context) error {
	return c.with(func(s *session) error {
		all, err := s.Webhooks(ctx)
		if err != nil {
			return err
		}
		return printItems(s, all, []string{"ID", "URL", "FOR", "PENDING", "FAILED"}, func(w rest.Webhook) []string {
			filters := remarks(when(w.Service != "", "service "+w.Service), when(w.Definition != "", "definition "+w.Definition),
				when(w.Tenant != "", "tenant "+w.Tenant), when(len(w.Status) > 0, fmt.Sprint(w.Status)))
			return []string{w.ID, w.URL, cmp.Or(filters, "every task"), strconv.FormatInt(w.Pending, 10), strconv.FormatInt(w.Failed, 10)}
		})
	})
}

type deleteWebhookCommand struct {
	Webhook     string `arg:"" help:"The webhook's id."`
	clientFlags `embed:""`
}

func (c *deleteWebhookCommand) Run(ctx context.Context) error {
	return c.with(func(s *session) error { return s.DeleteWebhook(ctx, c.Webhook) })
}

type deliveriesCommand struct {
	Webhook string `arg:"" help:"The webhook's id."`
	Status  string `placeholder:"pending|delivered|failed" help:"Only these deliveries."`
	Limit   uint   `short:"n" default:"20" help:"Most deliveries to list; 0 for all."`

	clientFlags `embed:""`
}

func (c *deliveriesCommand) Run(ctx context.Context) error {
	return c.with(func(s *session) error {
		found, err := rest.Collect(s.Deliveries(ctx, c.Webhook, c.Status), int(c.Limit))
		if err != nil {
			return err
		}
		return printItems(s, found, []string{"ID", "TASK", "ENDED AS", "STATUS", "ATTEMPTS", "LAST ATTEMPT"}, func(d rest.Delivery) []string {
			var last string
			if len(d.Attempts) > 0 {
				attempt := d.Attempts[len(d.Attempts)-1]
				last = remarks(timeText(attempt.At), cmp.Or(attempt.Error, "HTTP "+strconv.Itoa(attempt.Status)))
			}
			return []string{d.ID, d.TaskID, string(d.TaskStatus), d.Status, strconv.Itoa(len(d.Attempts)), last}
		})
	})
}

type retryDeliveryCommand struct {
	Webhook     string `arg:"" help:"The webhook's id."`
	Delivery    string `arg:"" help:"The delivery's id."`
	clientFlags `embed:""`
}

func (c *retryDeliveryCommand) Run(ctx context.Context) error {
	return c.with(func(s *session) error {
		delivery, err := s.RetryDelivery(ctx, c.Webhook, c.Delivery)
		if err != nil {
			return err
		}
		if s.json {
			return stdout.json(delivery)
		}
		s.note("It is being sent again. See how it went with: taskcenter webhooks deliveries %s", c.Webhook)
		return nil
	})
}
