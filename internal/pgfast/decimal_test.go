package pgfast_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"

	"github.com/taskcenter-go/taskcenter/internal/pgfast"
)

func TestAnUnpreparedStatementTakesSlicesOfDecimals(t *testing.T) {
	ctx := t.Context()
	conn := connect(t)
	pgfast.Register(conn.TypeMap())

	number := decimal.RequireFromString("-12345678901234567890.50")
	var got string
	err := conn.QueryRow(ctx, `SELECT ($1::numeric[] || $2::numeric[])::text`, pgx.QueryExecModeExec,
		[]decimal.Decimal{number}, []*decimal.Decimal{nil, &number}).Scan(&got)
	if want := "{-12345678901234567890.50,NULL,-12345678901234567890.50}"; err != nil || got != want {
		t.Errorf("got %s and %v, want %s", got, err, want)
	}
}

func TestPostgresAgreesInBothDirections(t *testing.T) {
	ctx := t.Context()
	conn := connect(t)
	pgfast.Register(conn.TypeMap())

	texts := []string{"0", "0.00", "-0.0001", "10000", "100000000.0", "999999999999999", "0.999999999999999", "9999999999999999", "12e3"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		digits := make([]byte, 1+random.IntN(22))
		for i := range digits {
			digits[i] = "0000123456789999"[random.IntN(16)]
		}
		point := random.IntN(len(digits))
		texts = append(texts, strings.TrimSuffix([]string{"", "-"}[random.IntN(2)]+string(digits[:point+1])+"."+string(digits[point+1:]), "."))
	}
	numbers := []*decimal.Decimal{nil}
	for _, text := range texts {
		numbers = append(numbers, new(decimal.RequireFromString(text)))
	}
	rows, _ := conn.Query(ctx, `SELECT sent::text, text::numeric::text, text::numeric FROM unnest($1::numeric[], '{NULL}' || $2::text[]) AS t (sent, text)`, numbers, texts)
	var written, want *string
	var read *decimal.Decimal
	tag, err := pgx.ForEachRow(rows, []any{&written, &want, &read}, func() error {
		if want == nil {
			if written != nil || read != nil {
				t.Errorf("NULL is written as %v and read as %v", written, read)
			}
		} else if shown := read.StringFixed(max(-read.Exponent(), 0)); *written != *want || shown != *want {
			t.Errorf("%s is written as %s and read as %s", *want, *written, shown)
		}
		return nil
	})
	if err != nil || int(tag.RowsAffected()) != len(numbers) {
		t.Fatal(tag, err)
	}
	for _, value := range []string{"NULL", "'NaN'", "'Infinity'"} {
		if err := conn.QueryRow(ctx, `SELECT `+value+`::numeric`).Scan(new(decimal.Decimal)); err == nil {
			t.Errorf("%s was read as a decimal", value)
		}
	}
}
