package e2e

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// gate holds imports up in mid-transaction, as they write a certain row, so that a
// test acts at an exact point however slow the machine is.
type gate struct {
	*stack
	row  int
	conn *pgx.Conn
}

func (s *stack) closeGate(o owner, row int) *gate {
	ctx := s.t.Context()
	conn, err := pgx.ConnectConfig(ctx, s.db.Config().ConnConfig)
	s.check(err)
	s.t.Cleanup(func() { _ = conn.Close(context.Background()) })
	_, err = conn.Exec(ctx, fmt.Sprintf(`
		SELECT pg_advisory_lock(%[1]d);
		CREATE FUNCTION gate_%[1]d() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(%[1]d); RETURN NEW; END';
		CREATE TRIGGER gate_%[1]d BEFORE INSERT ON %[2]s FOR EACH ROW WHEN (%[3]s = %[1]d) EXECUTE FUNCTION gate_%[1]d()`,
		row, o.table, fmt.Sprintf(o.number, "NEW")))
	s.check(err)
	return &gate{stack: s, row: row, conn: conn}
}

// awaitArrival waits until that many transactions stand at the gate.
func (g *gate) awaitArrival(count int) {
	g.t.Helper()
	g.awaitSQL(`SELECT count(*) >= $2 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted AND objid = $1::int::oid
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`, g.row, count)
}

func (g *gate) open() { g.check(g.conn.Close(g.t.Context())) }
