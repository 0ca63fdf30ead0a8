package api

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// audience says who gets through a route. Everything that a route names is ana's.
type audience struct {
	allowed []string
	// others is the status for a signed-in user who is not allowed.
	others int
}

var (
	signedIn      = []string{"ana", "another user", "another company", "another tenant", "another tenant's admin", "admin", "operator"}
	public        = audience{allowed: append([]string{"anonymous"}, signedIn...)}
	anyUser       = audience{allowed: signedIn}
	ownerOrAdmin  = audience{[]string{"ana", "admin"}, http.StatusNotFound}
	uploaderOnly  = audience{[]string{"ana"}, http.StatusNotFound}
	operatorsOnly = audience{[]string{"operator"}, http.StatusForbidden}
	withTheRole   = audience{signedIn[:len(signedIn)-1], http.StatusForbidden}
)

// audiences is written apart from the router's own table, and a route that is not
// here fails the test.
var audiences = map[string]audience{
	"GET /":                    public,
	"GET /assets/*":            public,
	"GET /healthz":             public,
	"GET /readyz":              public,
	"GET /auth/login":          public,
	"GET /auth/callback":       public,
	"GET /auth/dev":            {others: http.StatusNotFound},
	"GET /admin/queues/*":      operatorsOnly,
	"GET /api/v1/":             public,
	"GET /api/v1/openapi.yaml": public,
	"GET /api/v1/session":      public,
	"POST /api/v1/session":     anyUser,
	"DELETE /api/v1/session":   public,
	"GET /api/v1/definitions":  anyUser,
	"GET /api/v1/definitions/:service/:name/template": withTheRole,
	"POST /api/v1/uploads":                            anyUser,
	"DELETE /api/v1/uploads/:id":                      uploaderOnly,
	"POST /api/v1/uploads/:id/preview":                uploaderOnly,
	"POST /api/v1/tasks":                              withTheRole,
	"GET /api/v1/tasks":                               anyUser,
	"GET /api/v1/tasks/summary":                       anyUser,
	"GET /api/v1/events":                              anyUser,
	"GET /api/v1/tasks/:id":                           ownerOrAdmin,
	"DELETE /api/v1/tasks/:id":                        ownerOrAdmin,
	"PATCH /api/v1/tasks/:id":                         ownerOrAdmin,
	"GET /api/v1/tasks/:id/logs":                      ownerOrAdmin,
	"GET /api/v1/tasks/:id/batches":                   ownerOrAdmin,
	"GET /api/v1/tasks/:id/commands":                  ownerOrAdmin,
	"GET /api/v1/tasks/:id/errors":                    ownerOrAdmin,
	"GET /api/v1/tasks/:id/errors/reasons":            ownerOrAdmin,
	"GET /api/v1/tasks/:id/changes":                   ownerOrAdmin,
	"GET /api/v1/tasks/:id/changes/file":              ownerOrAdmin,
	"GET /api/v1/tasks/:id/result":                    ownerOrAdmin,
	"GET /api/v1/tasks/:id/source":                    ownerOrAdmin,
	"POST /api/v1/tasks/:id/result/link":              ownerOrAdmin,
	"POST /api/v1/tasks/:id/source/link":              ownerOrAdmin,
	"POST /api/v1/tasks/:id/pause":                    ownerOrAdmin,
	"POST /api/v1/tasks/:id/resume":                   ownerOrAdmin,
	"POST /api/v1/tasks/:id/cancel":                   ownerOrAdmin,
	"POST /api/v1/tasks/:id/retry":                    ownerOrAdmin,
	"GET /api/v1/tasks/:id/rejected-rows":             ownerOrAdmin,
	"POST /api/v1/tasks/:id/corrected-file":           ownerOrAdmin,
	"POST /api/v1/schedules":                          withTheRole,
	"GET /api/v1/schedules":                           anyUser,
	"GET /api/v1/schedules/:id":                       ownerOrAdmin,
	"PATCH /api/v1/schedules/:id":                     ownerOrAdmin,
	"DELETE /api/v1/schedules/:id":                    ownerOrAdmin,
	"POST /api/v1/schedules/:id/run":                  ownerOrAdmin,
	"POST /api/v1/control/reconcile":                  operatorsOnly,
	"GET /api/v1/control/health":                      operatorsOnly,
	"GET /api/v1/control/dead-letters":                operatorsOnly,
	"DELETE /api/v1/control/dead-letters/:id":         operatorsOnly,
	"POST /api/v1/control/dead-letters/:id/replay":    operatorsOnly,

	"POST /api/v1/control/webhooks":                                operatorsOnly,
	"GET /api/v1/control/webhooks":                                 operatorsOnly,
	"DELETE /api/v1/control/webhooks/:id":                          operatorsOnly,
	"GET /api/v1/control/webhooks/:id/deliveries":                  operatorsOnly,
	"POST /api/v1/control/webhooks/:id/deliveries/:delivery/retry": operatorsOnly,
}

var people = map[string]tasks.Actor{
	"ana": ana, "another user": bob, "admin": admin, "operator": operator,
	"another company":        {Tenant: "acme", Company: "south", ID: "ana", Roles: ana.Roles},
	"another tenant":         {Tenant: "acmen", Company: "orth", ID: "ana", Roles: ana.Roles},
	"another tenant's admin": {Tenant: "globex", Company: "north", ID: "ana", Roles: admin.Roles},
}

func TestAccessToEveryRoute(t *testing.T) {
	t.Parallel()
	c := start(t, Config{AnswerWait: impatient, OIDCIssuer: provider(t).Issuer(), OIDCClientID: "center"})
	o := c.owner()
	if served, listed := c.routeNames(), slices.Sorted(maps.Keys(audiences)); !slices.Equal(served, listed) {
		t.Fatalf("the router has\n%v\nand the table has\n%v", served, listed)
	}
	callers := map[string]caller{"anonymous": c.anonymous()}
	for who, actor := range people {
		callers[who] = c.as(actor)
	}
	task := newTask(ana, tasks.StatusCompleted)
	task.Source, task.ResultFile = o.file("in.csv", "x"), o.file("out.csv", "x")
	o.emit(task, wire.Event{})

	for _, route := range c.routeNames() {
		method, path, _ := strings.Cut(route, " ")
		id, body := task.ID, any(nil)
		switch {
		case strings.Contains(path, "/uploads/"):
			id, body = c.as(ana).upload("f.csv", sampleCSV), object{"service": "budget", "definition": "lines.import"}
		case strings.Contains(path, "/dead-letters/"):
			id = c.deadLetter()
		case strings.Contains(path, "/webhooks/"):
			id = c.as(operator).post("control/webhooks", object{"url": newReceiver(t).URL}).text("id")
			o.has(bob, tasks.StatusCompleted)
			path = strings.Replace(path, ":delivery", c.as(operator).get("control/webhooks/"+id+"/deliveries").text("items.0.id"), 1)
		case route == "POST /api/v1/control/webhooks":
			body = object{"url": newReceiver(t).URL}
		case strings.Contains(path, "/schedules"):
			body = closing("@yearly")
		case route == "POST /api/v1/tasks/:id/corrected-file":
			body = object{}
		case route == "POST /api/v1/tasks":
			body = closePeriod
		case route == "PATCH /api/v1/tasks/:id":
			body = object{"shared_with": []string{}}
		}
		path = strings.NewReplacer(":id", id, ":service", "budget", ":name", "lines.import",
			"assets/*", "assets/taskcenter.js", "queues/*", "queues/api/queues", "auth/dev", "auth/dev?token="+c.token(ana, time.Hour)).Replace(path)
		audience := audiences[route]
		// Those who are allowed go last, so that a DELETE leaves the others something to try.
		for _, who := range slices.Concat(slices.DeleteFunc(slices.Clone(public.allowed), func(who string) bool {
			return slices.Contains(audience.allowed, who)
		}), audience.allowed) {
			path, body := path, body
			if below, ofSchedule := strings.CutPrefix(path, "/api/v1/schedules/"+id); ofSchedule {
				// Each caller gets a schedule of their own to try, since a DELETE cannot be repeated.
				path, body = c.as(ana).schedule(closing("@yearly"))+below, object{"paused": true}
			}
			response, err := callers[who].open(method, path, body)
			must(t, err)
			must(t, response.Body.Close())
			status, want := response.StatusCode, audience.others
			if who == "anonymous" && audience.allowed != nil {
				want = http.StatusUnauthorized
			}
			// A 409 or a 422 is about the state of what the caller has reached.
			through := status < http.StatusBadRequest || status == http.StatusConflict || status == http.StatusUnprocessableEntity
			if allowed := slices.Contains(audience.allowed, who); allowed != through || (!allowed && status != want) {
				t.Errorf("%s as %s: status %d", route, who, status)
			}
		}
	}
}

// A member of the role gets through these routes of a shared task, and a 403 from the others.
var sharedRoutes = []string{
	"GET ", "GET /logs", "GET /batches", "GET /commands", "GET /errors", "GET /errors/reasons", "GET /changes", "GET /changes/file", "GET /result", "POST /result/link",
}

func TestAccessToEveryRouteOfASharedTask(t *testing.T) {
	t.Parallel()
	c := start(t, Config{AnswerWait: impatient})
	o := c.owner()
	task := newTask(ana, tasks.StatusCompleted)
	task.Source, task.ResultFile, task.SharedWith = o.file("in.csv", "x"), o.file("out.csv", "x"), []string{"budget"}
	o.emit(task, wire.Event{})
	for _, route := range c.routeNames() {
		method, below, ofTask := strings.Cut(route, " /api/v1/tasks/:id")
		if !ofTask {
			continue
		}
		for who, actor := range people {
			want := http.StatusNotFound
			switch {
			case who == "ana" || who == "admin":
				continue
			case who == "another user" && slices.Contains(sharedRoutes, method+" "+below):
				want = http.StatusOK
			case who == "another user":
				want = http.StatusForbidden
			}
			response, err := c.as(actor).open(method, "/api/v1/tasks/"+task.ID+below, nil)
			must(t, err)
			must(t, response.Body.Close())
			if response.StatusCode != want {
				t.Errorf("%s as %s: status %d, want %d", route, who, response.StatusCode, want)
			}
		}
	}
	c.as(bob).post("/api/v1/tasks", object{"link": object{"task_id": task.ID, "kind": "repair"}}).fails(http.StatusForbidden, "only_shared")
	for _, who := range []string{"another company", "another tenant", "another tenant's admin", "operator"} {
		c.as(people[who]).get("/api/v1/tasks?scope=shared").has("items", []any{})
	}
}

func TestAccessToEveryRouteOfASharedSchedule(t *testing.T) {
	t.Parallel()
	c := start(t, Config{AnswerWait: impatient})
	c.owner()
	path := c.as(ana).schedule(closing("@yearly", "shared_with", []string{"budget"}))
	for _, route := range c.routeNames() {
		method, below, ofSchedule := strings.Cut(route, " /api/v1/schedules/:id")
		for who, actor := range people {
			if !ofSchedule || slices.Contains(ownerOrAdmin.allowed, who) {
				continue
			}
			want := http.StatusNotFound
			if who == "another user" {
				if want = http.StatusForbidden; method == http.MethodGet {
					want = http.StatusOK
				}
			}
			c.as(actor).do(method, path+below, object{"paused": true}).is(want)
		}
	}
	c.as(ana).get(path).has("paused", false, "recent", []any{})
}

// deadLetter makes one, and returns its id.
func (c *center) deadLetter() string {
	id := newID()
	_, err := c.pool.Exec(c.t.Context(), `INSERT INTO center.failed_events (id, service, key, error, payload) VALUES ($1, 'budget', '1', '', '')`, id)
	must(c.t, err)
	return id
}

func TestListsAndStreamsShowOnlyWhatMayBeSeen(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	o := c.owner()
	feeds := map[string]*feed{}
	for who, actor := range people {
		feeds[who] = c.as(actor).listen("")
	}
	ownOnly := c.as(admin).listen("?scope=own")
	secret := o.has(ana, tasks.StatusRunning)
	for _, who := range signedIn {
		if slices.Contains(ownerOrAdmin.allowed, who) {
			feeds[who].expect("task").has("id", secret.ID)
			c.as(people[who]).get("tasks").has("items.*.id", []string{secret.ID})
			continue
		}
		c.as(people[who]).get("tasks").has("items", []any{})
		c.as(people[who]).get("tasks/summary").has("active", 0)
	}
	// A stream's first task is its user's own, so ana's did not come before it.
	for who, actor := range people {
		if who == "admin" {
			feeds[who] = ownOnly
		}
		own := o.has(actor, tasks.StatusRunning)
		feeds[who].expect("task").has("id", own.ID)
	}
}

func TestCORSAndPathPrefix(t *testing.T) {
	t.Parallel()
	c := start(t, Config{PathPrefix: "erp/tasks/", CORSOrigins: []string{"https://ERP.example.com/"}, AnswerWait: impatient})
	c.owner()
	const allow = "Access-Control-Allow-Origin"
	friend, stranger := c.anonymous().with("Origin", "https://erp.example.com"), c.anonymous().with("Origin", "https://erp.example.com.test")

	friend.with("Access-Control-Request-Method", "POST").with("Access-Control-Request-Headers", "authorization,idempotency-key").
		do(http.MethodOptions, "tasks", nil).is(http.StatusNoContent).
		sends(allow, "https://erp.example.com", "Access-Control-Allow-Headers", "authorization,idempotency-key", "Access-Control-Allow-Credentials", "")
	friend.get("tasks").is(http.StatusUnauthorized).sends(allow, "https://erp.example.com")
	stranger.get("").sends(allow, "")
	stranger.get("/assets/taskcenter.js").is(http.StatusOK).sends(allow, "*")

	c.anonymous().get("/").is(http.StatusOK).sends("Content-Type", "text/html; charset=utf-8", "Cache-Control", "no-cache")
	launch := c.as(ana).post("tasks", closePeriod)
	launch.sends("Location", "/erp/tasks/api/v1/tasks/"+launch.text("id"))
	for _, page := range []string{"/admin/queues", "/admin/queues/"} {
		if got := c.as(operator).get(page).is(http.StatusOK); !strings.Contains(string(got.body), "/erp/tasks/admin/queues/static/") {
			t.Errorf("%s is %s", page, got.body)
		}
	}
	c.anonymous().get("nothing").fails(http.StatusNotFound, "no_route")
	c.anonymous().do(http.MethodPut, "tasks", nil).fails(http.StatusMethodNotAllowed, "method_not_allowed")

	c.url = strings.TrimSuffix(c.url, "/erp/tasks")
	c.anonymous().get("/erp/tasks").is(http.StatusPermanentRedirect).sends("Location", "/erp/tasks/")
	c.anonymous().get("/healthz").is(http.StatusOK)
	c.anonymous().get("/").is(http.StatusNotFound)
}

func TestBadConfiguration(t *testing.T) {
	t.Parallel()
	for want, spoil := range map[string]func(*Config){
		"TASKS_JWT_SECRET or TASKS_JWKS_URL": func(c *Config) { c.JWTSecret = "" },
		"TASKS_DATABASE_URL is not set":      func(c *Config) { c.DatabaseURL = "" },
		"TASKS_DATABASE_URL is not valid":    func(c *Config) { c.DatabaseURL = "postgres://u:hunter2@host:port/" },
		"TASKS_REDIS_URL":                    func(c *Config) { c.RedisURL = "" },
		"TASKS_PATH_PREFIX":                  func(c *Config) { c.PathPrefix = "/a/:b" },
		"TASKS_CORS_ORIGINS":                 func(c *Config) { c.CORSOrigins = []string{"erp.example.com"} },
		"TASKS_OIDC_CLIENT_ID":               func(c *Config) { c.OIDCIssuer = "http://127.0.0.1" },
		"TASKS_MAX_STREAMS":                  func(c *Config) { c.MaxStreams = -1 },
	} {
		nowhere := testenv.FreeAddr(t)
		config := Config{JWTSecret: testSecret, DatabaseURL: "postgres://" + nowhere, RedisURL: "redis://" + nowhere, BlobURL: testenv.Folder(t)}
		spoil(&config)
		if _, err := New(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want an error about %s", err, want)
		}
	}
}
