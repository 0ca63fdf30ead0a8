package main

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"html/template"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/tasks"
	"github.com/taskcenter-go/taskcenter/worker/enqueue"
)

//go:embed embed.html
var embedSource string

var embedPage = template.Must(template.New("embed").Parse(embedSource))

// routes shows the enqueue client in a service's own API.
type routes struct {
	client *enqueue.Client
	pool   *pgxpool.Pool
}

func serve(ctx context.Context, address string, pool *pgxpool.Pool) error {
	client, err := enqueue.New(ctx, tasks.Config{}, service)
	if err != nil {
		return err
	}
	defer client.Close()
	r := routes{client, pool}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", showEmbedPage)
	mux.Handle("POST /lines/import", taskHandler(r.importLines))
	mux.Handle("POST /periods/{period}/close", taskHandler(r.closePeriod))
	mux.Handle("GET /tasks/{id}", taskHandler(func(request *http.Request, actor tasks.Actor) (tasks.Task, error) {
		return client.Get(request.Context(), actor, request.PathValue("id"))
	}))
	mux.Handle("POST /tasks/{id}/cancel", taskHandler(func(request *http.Request, actor tasks.Actor) (tasks.Task, error) {
		return client.Cancel(request.Context(), actor, request.PathValue("id"))
	}))
	server := &http.Server{Addr: address, Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.ListenAndServe(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// importLines answers a small file with its finished task.
func (r routes) importLines(request *http.Request, actor tasks.Actor) (tasks.Task, error) {
	query := request.URL.Query()
	launch := importLines.With(importParams{Mode: query.Get("mode")}, tasks.File{Name: query.Get("filename"), Body: request.Body})
	launch.IdempotencyKey = request.Header.Get("Idempotency-Key")
	return r.client.Launch(request.Context(), actor, launch)
}

// closePeriod commits the launch together with a row of the service's own.
func (r routes) closePeriod(request *http.Request, actor tasks.Actor) (task tasks.Task, err error) {
	ctx, period := request.Context(), request.PathValue("period")
	launch := closePeriod.With(closeParams{Period: period})
	launch.Subject = "period:" + period
	err = pgx.BeginFunc(ctx, r.pool, func(tx pgx.Tx) (err error) {
		if task, err = r.client.LaunchTx(ctx, tx, actor, launch); err == nil {
			_, err = tx.Exec(ctx, `INSERT INTO budget.closing_requests VALUES ($1, $2)`, task.ID, actor.ID)
		}
		return err
	})
	return task, err
}

type taskHandler func(*http.Request, tasks.Actor) (tasks.Task, error)

var refusalStatus = map[tasks.Reason]int{
	tasks.ErrForbidden: http.StatusForbidden, tasks.ErrNotFound: http.StatusNotFound,
	tasks.ErrConflict: http.StatusConflict, tasks.ErrInvalid: http.StatusUnprocessableEntity,
}

func (handle taskHandler) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	actor, err := authenticate(request)
	if err != nil || !actor.HasRole(budgetRole...) {
		http.Error(w, "Send a bearer token that has the role budget.", http.StatusUnauthorized)
		return
	}
	ctx := tasks.WithRequestID(request.Context(), request.Header.Get("X-Request-Id"))
	task, err := handle(request.WithContext(ctx), actor)
	if refusal, ok := errors.AsType[*tasks.Refusal](err); ok {
		http.Error(w, refusal.Message.In(actor.Locale), refusalStatus[refusal.Reason])
		return
	}
	if err != nil {
		slog.ErrorContext(ctx, "a request failed", "error", err)
		http.Error(w, "The request failed.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if request.Method == http.MethodPost && !task.Status.Ended() {
		w.WriteHeader(http.StatusAccepted)
	}
	if err := json.NewEncoder(w).Encode(task); err != nil {
		slog.WarnContext(ctx, "an answer was not sent", "error", err)
	}
}

// authenticate stands in for a service's own login: it takes the center's tokens.
func authenticate(request *http.Request) (tasks.Actor, error) {
	var claims struct {
		jwt.RegisteredClaims
		Tenant, Company, Name, Locale, ZoneInfo string
		Roles                                   []string
	}
	_, err := jwt.ParseWithClaims(strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer "), &claims,
		func(*jwt.Token) (any, error) {
			if secret := os.Getenv("TASKS_JWT_SECRET"); secret != "" {
				return []byte(secret), nil
			}
			return nil, errors.New("TASKS_JWT_SECRET is not set")
		}, jwt.WithValidMethods([]string{"HS256"}), jwt.WithAudience("taskcenter"), jwt.WithExpirationRequired())
	return tasks.Actor{
		Tenant: claims.Tenant, Company: claims.Company, ID: claims.Subject, Name: claims.Name,
		Roles: claims.Roles, Locale: claims.Locale, TimeZone: claims.ZoneInfo,
	}, err
}

// showEmbedPage serves a page, on this service's origin, that embeds the center's elements.
func showEmbedPage(w http.ResponseWriter, request *http.Request) {
	w.Header().Set("Referrer-Policy", "no-referrer")
	_ = embedPage.Execute(w, map[string]string{
		"CenterURL": cmp.Or(os.Getenv("TASKS_URL"), "http://127.0.0.1:8080"), "Token": request.URL.Query().Get("token"),
	})
}
