package catalog_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestCatalog(t *testing.T) {
	pool := testenv.Pool(t)
	_, err := pool.Exec(t.Context(), `
		CREATE EXTENSION citext;
		CREATE SCHEMA shop;
		CREATE TYPE mood AS ENUM ('sad', 'glad');
		CREATE DOMAIN code AS varchar(5) NOT NULL DEFAULT 'x';
		CREATE TABLE "Kinds" (id serial PRIMARY KEY) PARTITION BY HASH (id);
		CREATE TABLE kinds_0 PARTITION OF "Kinds" FOR VALUES WITH (MODULUS 1, REMAINDER 0);
		CREATE TRIGGER quiet BEFORE UPDATE ON kinds_0 FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
		CREATE TABLE shop.items (
			id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, code code, email citext, price numeric(7,2) CHECK (price > 0),
			tags varchar(3)[], mood mood, twice numeric GENERATED ALWAYS AS (price * 2) STORED, kind int REFERENCES "Kinds");
		CREATE UNIQUE INDEX live ON shop.items (email, lower(code)) INCLUDE (price) WHERE mood = 'glad'`)
	if err != nil {
		t.Fatal(err)
	}
	tables, err := catalog.List(t.Context(), pool)
	if err != nil || len(tables) != 2 {
		t.Fatalf("listed %v, %v", tables, err)
	}
	kinds, items := tables[0], tables[1]
	precision, scale, _ := items.Column("price").Type.Numeric()
	code := items.Column("code")
	for want, got := range map[string][]any{
		`public.Kinds true false true public."Kinds_id_seq" 1`: {
			kinds.Name, kinds.Partitioned, kinds.InsertTriggers, kinds.UpdateTriggers, kinds.Columns[0].Sequence, len(kinds.ReferencedBy),
		},
		"[id] always shop.items_id_seq":                                 {items.PrimaryKey(), items.Columns[0].Identity, items.Columns[0].Sequence},
		"code character varying 5 true true":                            {code.Type.SQL, code.Type.Plain, code.Type.Length(), code.NotNull, code.HasDefault()},
		"7 2 3 [sad glad] true":                                         {precision, scale, items.Column("tags").Type.Element.Length(), items.Column("mood").Type.Enum, items.Column("twice").Generated},
		"[{items_price_check (price > (0)::numeric) [price]}]":          {items.Checks},
		"[{items_kind_fkey shop.items public.Kinds [kind] [id] false}]": {items.ForeignKeysOf("kind")},
		"{live false [{email email OPERATOR(public.=) } { lower((code)::text) OPERATOR(pg_catalog.=) }] [code email] false (mood = 'glad'::mood) false}": {items.Unique[1]},
	} {
		if got := fmt.Sprintln(got...); got != want+"\n" {
			t.Errorf("got %swant %s", got, want)
		}
	}
	for name, want := range map[string]string{"Kinds": "Kinds", `public."Kinds"`: "Kinds", "SHOP.Items": "items", "items": "", "a.b.c.d e": ""} {
		table, err := catalog.Read(t.Context(), pool, name)
		if want == "" && !errors.Is(err, catalog.ErrNoTable) || want != "" && (err != nil || table.Table != want) {
			t.Errorf("%s: got %v, %v", name, table, err)
		}
	}
}
