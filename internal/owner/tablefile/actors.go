package tablefile

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"go.yaml.in/yaml/v4"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/model"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// actorFields are the keys of a listed actor, and the columns of a query, other than attributes.
func actorFields(a *tasks.Actor) map[string]*string {
	return map[string]*string{"tenant": &a.Tenant, "company": &a.Company, "id": &a.ID, "name": &a.Name, "locale": &a.Locale, "time_zone": &a.TimeZone}
}

func (s *schedule) newActor() tasks.Actor { return tasks.Actor{ID: s.Name, Roles: s.table.Roles} }

// lacks names something that the table's scope needs and the actor does not have, or is "".
func (s *schedule) lacks(actor tasks.Actor) string {
	for _, variable := range append([]string{"tenant"}, slices.Sorted(maps.Values(s.table.Scope))...) {
		// An actor with no id of its own would export the rows of nobody.
		if variable == "user" && actor.ID == s.Name {
			return "id"
		}
		if value, known := model.ActorValue(actor, variable); known && value == "" {
			return variable
		}
	}
	return ""
}

func (r *reader) readActors(s *schedule, node *yaml.Node) {
	switch node.Kind {
	case yaml.SequenceNode:
		var actors []tasks.Actor
		r.list(func(item *yaml.Node) { actors = append(actors, r.readActor(s, item)) })("actors", node)
		s.Actors = tasks.As(actors...)
	case yaml.MappingNode:
		lines := r.mapping(node, "actors", fields{"query": r.text(&s.query)})
		r.require(node, lines, "query", "Give the SQL that lists the actors, or list them, as in `actors: [{tenant: acme}]`.")
		s.Actors, s.lines["query"] = s.queryActors, lines["query"]
	default:
		r.expected("actors", node, "a list, as in `[{tenant: acme}]`, or `{query: SELECT id AS tenant FROM accounts}`")
	}
}

func (r *reader) readActor(s *schedule, node *yaml.Node) tasks.Actor {
	actor := s.newActor()
	known := fields{"attributes": byName(r, &actor.Attributes, "{region: north}", r.text)}
	for key, target := range actorFields(&actor) {
		known[key] = r.text(target)
	}
	known["time_zone"] = r.timeZone(&actor.TimeZone)
	lines := r.mapping(node, "an actor", known)
	if lacking := s.lacks(actor); lines != nil && lacking != "" {
		r.fail(node.Line, "%s is missing. Each actor needs a tenant, and whatever the table's scope names.", lacking)
	}
	if sheet.CheckOptions(tasks.FileOptions{Locale: actor.Locale}) != nil {
		r.fail(lines["locale"], "locale must be a language tag such as en or es-CO.")
	}
	return actor
}

// queryActors runs the file's query, which can write nothing.
func (s *schedule) queryActors(ctx context.Context, db *pgxpool.Pool) (actors []tasks.Actor, err error) {
	err = pgx.BeginTxFunc(ctx, db, pgx.TxOptions{AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		// This mode returns every value as text.
		rows, _ := tx.Query(ctx, s.query, pgx.QueryExecModeExec)
		actors, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (tasks.Actor, error) {
			return s.actorOf(row.FieldDescriptions(), row.RawValues())
		})
		return err
	})
	return actors, err
}

func (s *schedule) actorOf(columns []pgconn.FieldDescription, values [][]byte) (tasks.Actor, error) {
	actor := s.newActor()
	targets := actorFields(&actor)
	for i, column := range columns {
		attribute, isAttribute := strings.CutPrefix(column.Name, "attributes.")
		switch target := targets[column.Name]; {
		case target != nil:
			*target = string(values[i])
		case !isAttribute:
			return actor, fmt.Errorf(`the query has a column %q. With AS, name each one of: %s, "attributes.NAME"`,
				column.Name, strings.Join(slices.Sorted(maps.Keys(targets)), ", "))
		case actor.Attributes == nil:
			actor.Attributes = map[string]string{attribute: string(values[i])}
		default:
			actor.Attributes[attribute] = string(values[i])
		}
	}
	return actor, nil
}

// checkQuery has Postgres describe the query, without running it.
func (s *schedule) checkQuery(ctx context.Context, conn *pgx.Conn) error {
	described, err := conn.PgConn().Prepare(ctx, "", s.query, nil)
	if err != nil {
		return fmt.Errorf("the query of actors fails: %w", err)
	}
	if len(described.ParamOIDs) > 0 {
		return errors.New("the query of actors can have no parameters")
	}
	sample, err := s.actorOf(described.Fields, slices.Repeat([][]byte{[]byte("?")}, len(described.Fields)))
	if lacking := s.lacks(sample); err == nil && lacking != "" {
		return fmt.Errorf("the query has no column %q. Each actor needs a tenant, and whatever the table's scope names", lacking)
	}
	return err
}
