package pgfast_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/shopspring/decimal"

	"github.com/taskcenter-go/taskcenter/internal/pgfast"
)

func TestCopyStoresWhatPgxDoes(t *testing.T) {
	ctx := t.Context()
	conn := connect(t)
	if _, err := conn.Exec(ctx, `CREATE TABLE ours (t text, "v v" varchar(5), n numeric, b bool, d date, i int, u uuid); CREATE TABLE theirs (LIKE ours)`); err != nil {
		t.Fatal(err)
	}
	columns := []string{"t", "v v", "n", "b", "d", "i", "u"}
	lateInBogota := time.Date(2026, 1, 31, 23, 30, 0, 0, time.FixedZone("", -5*3600))
	kinds := [][]any{
		{"", "ñ", decimal.RequireFromString("-10.50"), true, lateInBogota, 1, "0194f2a0-0000-7000-8000-000000000001"},
		{new("x"), pgtype.Text{String: "y", Valid: true}, new(decimal.RequireFromString("1234567890123456789.5")), new(false), new(time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)), "7", nil},
		{(*string)(nil), &pgtype.Text{}, (*decimal.Decimal)(nil), (*bool)(nil), (*time.Time)(nil), (*int)(nil), nil},
		{[]byte("z"), nil, 1.5, nil, time.Date(1999, 12, 31, 0, 0, 0, 0, time.UTC), int64(-1), nil},
	}
	rows := func() pgx.CopyFromSource {
		return pgx.CopyFromSlice(20_000, func(i int) ([]any, error) { return kinds[i%len(kinds)], nil })
	}
	if _, err := conn.CopyFrom(ctx, pgx.Identifier{"theirs"}, columns, rows()); err != nil {
		t.Fatal(err)
	}
	pgfast.Register(conn.TypeMap())
	copied, err := pgfast.Copy(ctx, conn, pgx.Identifier{"ours"}, columns, rows())
	var differing int
	if err == nil {
		err = conn.QueryRow(ctx, `SELECT count(*) FROM (SELECT t, "v v", n, b, d, i, u FROM theirs EXCEPT ALL TABLE ours) d`).Scan(&differing)
	}
	if err != nil || copied != 20_000 || differing != 0 {
		t.Fatalf("copied %d, of which %d differ: %v", copied, differing, err)
	}

	own := errors.New("the source's own")
	for name, c := range map[string]struct {
		row func(int) ([]any, error)
		is  func(error) bool
	}{
		"an error": {func(int) ([]any, error) { return nil, own }, func(err error) bool { return errors.Is(err, own) }},
		"a panic":  {func(int) ([]any, error) { panic("a bug") }, func(err error) bool { return strings.Contains(err.Error(), "a bug") }},
		"the server's": {func(int) ([]any, error) { return []any{"too long"}, nil }, func(err error) bool {
			refused, ok := errors.AsType[*pgconn.PgError](err)
			return ok && refused.Code == "22001"
		}},
	} {
		if _, err := pgfast.Copy(ctx, conn, pgx.Identifier{"ours"}, []string{"v v"}, pgx.CopyFromSlice(100_000, c.row)); err == nil || !c.is(err) || conn.Ping(ctx) != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
