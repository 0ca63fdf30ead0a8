package engine_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"go.opentelemetry.io/otel/trace"

	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestRowLevelSecurityHoldsUpToTheDeferredTriggers(t *testing.T) {
	role := "tenant_" + strings.ToLower(rand.Text())
	child := process{Name: "child", Run: func(context.Context, *run) (any, error) { return nil, nil }}
	def := numbers{Name: "rows", Row: func(ctx context.Context, _ *run, tx *tasks.Tx, row number) error {
		if _, err := tx.Launch(ctx, child.With(none)); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `INSERT INTO guarded SELECT $1::int + count(*), current_setting('app.tenant') FROM guarded WHERE n < 0`, row.N)
		return err
	}}
	r := newRig(t, tasks.Config{}, tasks.Service{
		Definitions: []tasks.Definition{def, child},
		BeginTx: func(ctx context.Context, tx *tasks.Tx, actor tasks.Actor) error {
			_, err := tx.Exec(ctx, `SELECT set_config('role', $1, true), set_config('app.tenant', $2, true)`, role, actor.Tenant)
			return err
		},
	})
	r.exec(`CREATE ROLE ` + role + `;
		CREATE TABLE guarded (n int, tenant text); CREATE TABLE audit (who text);
		GRANT ALL ON guarded, audit TO ` + role + `;
		ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
		CREATE POLICY own ON guarded USING (tenant = current_setting('app.tenant'));
		INSERT INTO guarded VALUES (-1, 'other');
		CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO audit VALUES (current_user); RETURN NULL; END';
		CREATE CONSTRAINT TRIGGER audit AFTER INSERT ON guarded INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION audit()`)
	r.want("outcome", outcome(r.run(def.With(none, upTo(2)))), "COMPLETED")
	r.want("rows, blind to the other tenant's", r.list(`SELECT n FROM guarded WHERE tenant = 'acme' ORDER BY n`), "1 2")
	r.want("who ran the triggers", r.list(`SELECT who FROM audit`), role+" "+role)
}

func TestASchemaForEachTenant(t *testing.T) {
	def := numbers{Name: "rows", Batch: seeBatch}
	r := newRig(t, tasks.Config{}, tasks.Service{
		Definitions: []tasks.Definition{def},
		BeginTx: func(ctx context.Context, tx *tasks.Tx, actor tasks.Actor) error {
			_, err := tx.Exec(ctx, `SELECT set_config('search_path', quote_ident($1), true)`, actor.Tenant)
			return err
		},
	})
	for rows, tenant := range map[int]string{2: "left", 3: "right"} {
		r.exec(`CREATE SCHEMA "` + tenant + `" CREATE TABLE seen (n int)`)
		_, err := r.Launch(t.Context(), tasks.Actor{Tenant: tenant, ID: "ana"}, def.With(none, upTo(rows)))
		r.must(err)
	}
	r.want("tables", []string{r.list(`TABLE "left".seen`), r.list(`TABLE "right".seen`), r.seen()}, []string{"1 2", "1 2 3", ""})
}

func TestTheLaunchsContextReachesTheHandlerAndItsLog(t *testing.T) {
	var lines bytes.Buffer
	logger := slog.New(tasks.LogHandler(slog.NewTextHandler(&lines, nil)))
	def := process{Name: "work", Run: func(ctx context.Context, run *run) (any, error) {
		run.Logger().InfoContext(ctx, "through the run")
		logger.InfoContext(ctx, "through the context")
		return trace.SpanContextFromContext(ctx).TraceID().String() + " " + tasks.RequestID(ctx), nil
	}}
	r := newRig(t, tasks.Config{Logger: logger}, tasks.Service{Definitions: []tasks.Definition{def}})
	span := trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID{0xab}, SpanID: trace.SpanID{1}})
	task, err := r.Launch(tasks.WithRequestID(trace.ContextWithSpanContext(t.Context(), span), "req-7"), ana, def.With(none))
	r.must(err)
	r.want("what the handler saw", string(r.finish(task.ID).Result), `"`+span.TraceID().String()+` req-7"`)
	for _, attr := range []string{"task_id=" + task.ID, "trace_id=" + span.TraceID().String(), "request_id=req-7"} {
		r.want("lines with "+attr, strings.Count(lines.String(), attr), 2)
	}
}

func TestTheBuiltInExecutionTokenNamesActorAndTask(t *testing.T) {
	const secret = "a secret of more than thirty-two bytes"
	def := process{Name: "work", Run: func(ctx context.Context, run *run) (any, error) { return run.Token(ctx, "ledger") }}
	r := newRig(t, tasks.Config{JWTSecret: secret}, tasks.Service{Definitions: []tasks.Definition{def}})
	task := r.run(def.With(none))
	claims := jwt.MapClaims{}
	_, err := jwt.ParseWithClaims(strings.Trim(string(task.Result), `"`), claims, func(*jwt.Token) (any, error) { return []byte(secret), nil },
		jwt.WithAudience("ledger"), jwt.WithExpirationRequired())
	r.must(err)
	r.want("claims", []any{claims["sub"], claims["tenant"], claims["task_id"]}, []any{"ana", "acme", task.ID})
}

func TestATokenIsReusedUntilItIsOld(t *testing.T) {
	def := process{Name: "work", Run: func(ctx context.Context, run *run) (any, error) {
		var tokens []string
		for range 3 {
			token, err := run.Token(ctx, "ledger")
			if err != nil {
				return nil, err
			}
			tokens = append(tokens, token)
		}
		return strings.Join(tokens, " "), nil
	}}
	issue := []tasks.Token{{Value: "old", ExpiresAt: time.Now()}, {Value: "fresh", ExpiresAt: time.Now().Add(time.Hour)}}
	r := newRig(t, tasks.Config{}, tasks.Service{
		Definitions: []tasks.Definition{def},
		Token: func(context.Context, tasks.TokenRequest) (token tasks.Token, _ error) {
			token, issue = issue[0], issue[1:]
			return token, nil
		},
	})
	r.want("tokens", string(r.run(def.With(none)).Result), `"old fresh fresh"`)
}
