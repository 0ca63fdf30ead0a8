package api

import (
	"net/http"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/gofiber/fiber/v2/middleware/adaptor"
	"github.com/gofiber/fiber/v2/middleware/cors"

	"github.com/taskcenter-go/taskcenter/dashboard"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	apiRoot    = "/api/v1"
	queuesRoot = "/admin/queues"
	// Tokens with many roles make long headers.
	maxHeaderBytes = 16 << 10
	idleTimeout    = 2 * time.Minute
)

type handler func(*request) error

// route is an endpoint. The zero access is the strictest, so a route is never
// open by omission.
type route struct {
	method, path string
	access       access
	handle       handler
}

func (s *Server) routes() []route {
	const get, post, del = http.MethodGet, http.MethodPost, http.MethodDelete
	page := forward(http.StripPrefix(s.config.PathPrefix, dashboard.Handler()))
	routes := []route{
		{get, "/", anyone, s.withSlash(page)},
		{get, "/assets/*", anyone, fromAnyOrigin(page)},
		{get, queuesRoot + "/*", operators, forward(dashboard.Queues(s.monitor, s.config.PathPrefix+queuesRoot))},
		{get, "/healthz", anyone, liveness},
		{get, "/readyz", anyone, s.checkReadiness},
		{get, "/auth/login", anyone, s.startSignIn},
		{get, callbackPath, anyone, s.finishSignIn},
		{get, "/auth/dev", anyone, s.devSignIn},

		{get, apiRoot + "/", anyone, s.info},
		{get, apiRoot + "/openapi.yaml", anyone, s.describe},
		{get, apiRoot + "/session", anyone, s.showSession},
		{post, apiRoot + "/session", users, s.createSession},
		{del, apiRoot + "/session", anyone, s.deleteSession},
		{get, apiRoot + "/definitions", users, s.listDefinitions},
		{get, apiRoot + "/definitions/:service/:name/template", users, s.template},
		{post, apiRoot + "/uploads", uploaders, s.upload},
		{del, apiRoot + "/uploads/:id", users, s.deleteUpload},
		{post, apiRoot + "/uploads/:id/preview", users, s.preview},

		{post, apiRoot + "/tasks", users, s.launch},
		{get, apiRoot + "/tasks", users, s.listTasks},
		{get, apiRoot + "/tasks/summary", users, s.summary},
		{get, apiRoot + "/tasks/:id", users, s.showTask},
		{del, apiRoot + "/tasks/:id", users, s.onTask(s.dismiss)},
		{http.MethodPatch, apiRoot + "/tasks/:id", users, s.onTask(s.share)},
		{get, apiRoot + "/tasks/:id/logs", users, s.onReadable(s.listLogs)},
		{get, apiRoot + "/tasks/:id/batches", users, s.onReadable(s.listBatches)},
		{get, apiRoot + "/tasks/:id/commands", users, s.onReadable(s.listCommands)},
		{get, apiRoot + "/tasks/:id/errors", users, s.onReadable(s.listErrors)},
		{get, apiRoot + "/tasks/:id/errors/reasons", users, s.onReadable(s.listReasons)},
		{get, apiRoot + "/tasks/:id/rejected-rows", users, s.onTask(s.listRejectedRows)},
		{post, apiRoot + "/tasks/:id/corrected-file", uploaders, s.onTask(s.createCorrectedFile)},
		{get, apiRoot + "/tasks/:id/changes", users, s.onReadable(s.listChanges)},
		{get, apiRoot + "/tasks/:id/changes/file", users, s.onReadable(s.downloadChanges)},
		{get, apiRoot + "/events", users, s.streamEvents},

		{post, apiRoot + "/schedules", users, s.addSchedule},
		{get, apiRoot + "/schedules", users, s.listSchedules},
		{get, apiRoot + "/schedules/:id", users, s.showSchedule},
		{http.MethodPatch, apiRoot + "/schedules/:id", users, s.onSchedule(s.changeSchedule)},
		{del, apiRoot + "/schedules/:id", users, s.onSchedule(s.deleteSchedule)},
		{post, apiRoot + "/schedules/:id/run", users, s.onSchedule(s.runSchedule)},

		{post, apiRoot + "/control/reconcile", operators, s.reconcile},
		{get, apiRoot + "/control/health", operators, s.health},
		{get, apiRoot + "/control/dead-letters", operators, s.listDeadLetters},
		{del, apiRoot + "/control/dead-letters/:id", operators, s.discardDeadLetter},
		{post, apiRoot + "/control/dead-letters/:id/replay", operators, s.replayDeadLetter},
		{post, apiRoot + "/control/webhooks", operators, s.addWebhook},
		{get, apiRoot + "/control/webhooks", operators, s.listWebhooks},
		{del, apiRoot + "/control/webhooks/:id", operators, s.deleteWebhook},
		{get, apiRoot + "/control/webhooks/:id/deliveries", operators, s.listDeliveries},
		{post, apiRoot + "/control/webhooks/:id/deliveries/:delivery/retry", operators, s.retryDelivery},
	}
	for file, onTask := range map[taskFile]func(taskHandler) handler{resultFile: s.onReadable, sourceFile: s.onTask} {
		routes = append(routes,
			route{get, apiRoot + "/tasks/:id/" + string(file), linkHolders, onTask(s.download(file))},
			route{post, apiRoot + "/tasks/:id/" + string(file) + "/link", users, onTask(s.link(file))})
	}
	for _, command := range []tasks.Command{tasks.CommandPause, tasks.CommandResume, tasks.CommandCancel, tasks.CommandRetry} {
		routes = append(routes, route{post, apiRoot + "/tasks/:id/" + string(command), users, s.onTask(s.command(command))})
	}
	return routes
}

func (s *Server) newApp() *fiber.App {
	app := fiber.New(fiber.Config{
		CaseSensitive: true, Immutable: true, DisableStartupMessage: true, ErrorHandler: s.unrouted,
		// Bodies are read by the handlers, after authentication and under their own limits.
		StreamRequestBody: true, DisablePreParseMultipartForm: true,
		ReadBufferSize: maxHeaderBytes, ReadTimeout: s.config.ClientTimeout, IdleTimeout: idleTimeout,
	})
	app.Use(guardConnection)
	prefix := s.config.PathPrefix
	if len(s.config.CORSOrigins) > 0 {
		app.Use(prefix+apiRoot, s.cors())
	}
	for _, route := range s.routes() {
		paths := []string{prefix + route.path}
		if probe := route.path == "/healthz" || route.path == "/readyz"; probe && prefix != "" {
			paths = append(paths, route.path)
		}
		for _, path := range paths {
			app.Add(route.method, path, s.serveRoute(route))
			if route.method == http.MethodGet {
				app.Add(http.MethodHead, path, s.serveRoute(route))
			}
		}
	}
	return app
}

// cors allows no credentials: a page on another origin sends a bearer token, and
// can never ride on the session's cookie.
func (s *Server) cors() fiber.Handler {
	return cors.New(cors.Config{
		AllowOriginsFunc: func(origin string) bool {
			for _, allowed := range s.config.CORSOrigins {
				if allowed == "*" || strings.EqualFold(allowed, origin) {
					return true
				}
			}
			return false
		},
		AllowMethods:  "GET,HEAD,POST,PATCH,DELETE",
		ExposeHeaders: "Content-Disposition,Content-Range,ETag,Location,Retry-After,X-Request-Id",
		MaxAge:        int((2 * time.Hour).Seconds()),
	})
}

func forward(to http.Handler) handler {
	adapted := adaptor.HTTPHandler(to)
	return func(r *request) error {
		r.Response().Header.Del(fiber.HeaderCacheControl)
		r.Response().Header.Del(fiber.HeaderXContentTypeOptions)
		return adapted(r.Ctx)
	}
}

// fromAnyOrigin lets other pages load the script, which as a module needs CORS.
func fromAnyOrigin(next handler) handler {
	return func(r *request) error {
		r.Set(fiber.HeaderAccessControlAllowOrigin, "*")
		return next(r)
	}
}

// withSlash adds the slash after a path prefix that the page's relative URLs need.
func (s *Server) withSlash(next handler) handler {
	return func(r *request) error {
		if !strings.HasSuffix(r.Path(), "/") {
			return r.Redirect(s.config.PathPrefix+"/", http.StatusPermanentRedirect)
		}
		return next(r)
	}
}
