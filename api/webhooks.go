package api

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/center/webhooks"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	maxWebhooks  = 100
	maxURLLength = 2000
)

var (
	endStatuses      = []tasks.Status{tasks.StatusCompleted, tasks.StatusCompletedWithErrors, tasks.StatusFailed, tasks.StatusCancelled}
	deliveryStatuses = []string{store.DeliveryPending, store.DeliveryDelivered, store.DeliveryFailed}
)

var (
	errWebhookURL = problem(http.StatusUnprocessableEntity, "invalid_url",
		"The URL must be a whole http or https address of at most %d characters, such as https://erp.example.com/hooks.",
		"La URL debe ser una dirección http o https completa de %d caracteres como máximo, como https://erp.example.com/hooks.",
		"Нужен полный адрес http или https не длиннее %d символов, например https://erp.example.com/hooks.")
	errTooManyWebhooks = problem(http.StatusConflict, "too_many_webhooks",
		"The limit of %d webhooks is reached. Delete one first.", "Se alcanzó el límite de %d webhooks. Elimine uno primero.",
		"Достигнут предел вебхуков: %d. Сначала удалите один из них.")
	errNoWebhook = problem(http.StatusNotFound, "webhook_not_found",
		"There is no such webhook. It may have been deleted.", "Ese webhook no existe. Puede que se haya eliminado.",
		"Такого вебхука нет. Возможно, он удалён.")
	errNoDelivery = problem(http.StatusNotFound, "delivery_not_found",
		"The webhook has no such delivery.", "El webhook no tiene esa entrega.", "У этого вебхука нет такой доставки.")
)

func (s *Server) addWebhook(r *request) error {
	var asked rest.NewWebhook
	if err := r.decode(&asked); err != nil {
		return err
	}
	webhook, err := checkWebhook(asked)
	if err != nil {
		return err
	}
	view := viewWebhook(webhook)
	view.Secret = webhooks.NewSecret()
	if err := s.store.AddWebhook(r.ctx, webhook, view.Secret, maxWebhooks); errors.Is(err, store.ErrTooManyWebhooks) {
		return errTooManyWebhooks.with(maxWebhooks)
	} else if err != nil {
		return err
	}
	s.config.Logger.InfoContext(r.ctx, "a webhook was registered", "webhook_id", webhook.ID, "user", r.actor().ID)
	return r.Status(http.StatusCreated).JSON(view)
}

func checkWebhook(asked rest.NewWebhook) (store.Webhook, error) {
	webhook := store.Webhook{
		ID: newID(), CreatedAt: now(), URL: strings.TrimSpace(asked.URL), Service: asked.Service, Definition: asked.Definition, Tenant: asked.Tenant,
	}
	switch {
	case webhook.URL == "":
		return webhook, errFieldNeeded.with("url")
	case !isWebURL(webhook.URL):
		return webhook, errWebhookURL.with(maxURLLength)
	}
	for _, filter := range [][2]string{{"service", asked.Service}, {"definition", asked.Definition}, {"tenant", asked.Tenant}} {
		if !isPlainText(filter[1]) {
			return webhook, errTooLong.with(filter[0], maxNameLength)
		}
	}
	for _, given := range asked.Status {
		status := tasks.Status(strings.ToUpper(string(given)))
		if !status.Ended() {
			return webhook, errField.with("status", choices(endStatuses))
		}
		if !slices.Contains(webhook.Statuses, status) {
			webhook.Statuses = append(webhook.Statuses, status)
		}
	}
	return webhook, nil
}

func isWebURL(text string) bool {
	parsed, err := url.Parse(text)
	if err != nil || len(text) > maxURLLength || strings.ContainsFunc(text, func(c rune) bool { return c <= ' ' }) {
		return false
	}
	_, portErr := strconv.ParseUint("0"+parsed.Port(), 10, 16)
	return (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Hostname() != "" && portErr == nil
}

func (s *Server) listWebhooks(r *request) error {
	all, err := s.store.Webhooks(r.ctx)
	if err != nil {
		return err
	}
	return r.JSON(rest.List[rest.Webhook]{Items: each(all, viewWebhook)})
}

func (s *Server) deleteWebhook(r *request) error {
	if err := s.store.DeleteWebhook(r.ctx, r.Params("id")); err != nil {
		return notFoundAs(err, errNoWebhook)
	}
	s.config.Logger.InfoContext(r.ctx, "a webhook was deleted", "webhook_id", r.Params("id"), "user", r.actor().ID)
	return r.SendStatus(http.StatusNoContent)
}

func (s *Server) listDeliveries(r *request) error {
	id, status := r.Params("id"), r.Query("status")
	if status != "" && !slices.Contains(deliveryStatuses, status) {
		return errParameter.with("status", choices(deliveryStatuses))
	}
	if err := s.store.CheckWebhook(r.ctx, id); err != nil {
		return notFoundAs(err, errNoWebhook)
	}
	return pager[store.WebhookDelivery, store.Cursor]{
		size: taskPage,
		fetch: func(before *store.Cursor, limit int) ([]store.WebhookDelivery, error) {
			return s.store.WebhookDeliveries(r.ctx, id, status, before, limit)
		},
		position: func(d store.WebhookDelivery) store.Cursor { return store.Cursor{At: d.CreatedAt, ID: d.ID} },
		view:     func(d store.WebhookDelivery) any { return viewDelivery(d) },
	}.send(r)
}

func (s *Server) retryDelivery(r *request) error {
	if err := s.store.CheckWebhook(r.ctx, r.Params("id")); err != nil {
		return notFoundAs(err, errNoWebhook)
	}
	delivery, err := s.store.RetryWebhookDelivery(r.ctx, r.Params("id"), r.Params("delivery"))
	if err != nil {
		return notFoundAs(err, errNoDelivery)
	}
	s.webhooks.Wake()
	return r.Status(http.StatusAccepted).JSON(viewDelivery(delivery))
}

func viewWebhook(w store.Webhook) rest.Webhook {
	if parsed, err := url.Parse(w.URL); err == nil && parsed.User != nil {
		w.URL = parsed.Redacted()
	}
	return rest.Webhook{
		ID: w.ID, CreatedAt: w.CreatedAt.UTC(), Pending: w.Pending, Failed: w.Failed,
		NewWebhook: rest.NewWebhook{URL: w.URL, Service: w.Service, Definition: w.Definition, Tenant: w.Tenant, Status: list(w.Statuses)},
	}
}

func viewDelivery(d store.WebhookDelivery) rest.Delivery {
	view := rest.Delivery{
		ID: d.ID, TaskID: d.TaskID, TaskStatus: d.TaskStatus, Status: d.Status, CreatedAt: d.CreatedAt.UTC(),
		Attempts: each(d.Attempts, func(a store.WebhookAttempt) rest.DeliveryAttempt { return rest.DeliveryAttempt(a) }),
	}
	if d.NextAttemptAt != nil {
		view.NextAttemptAt = optionalTime(*d.NextAttemptAt)
	}
	return view
}

// viewAsItsUser shows a task as GET /tasks/{id} does to the user who launched it.
func (s *Server) viewAsItsUser(task *store.Task) rest.Task {
	return viewer{actor: task.Actor, locale: task.Actor.Locale, catalog: s.catalog}.task(task)
}
