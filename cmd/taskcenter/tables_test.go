package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
)

// shop is an application's database that knows nothing of Task Center.
type shop struct {
	*shell
	url  string
	pool *pgxpool.Pool
}

func newShop(t *testing.T) shop {
	t.Helper()
	schema, err := os.ReadFile("testdata/shop.sql")
	must(t, err)
	s := shop{shell: newShell(t), url: testenv.Postgres(t)}
	s.pool = testenv.Connect(t, s.url)
	s.exec(`DROP SCHEMA IF EXISTS tasks, center CASCADE;` + string(schema))
	return s
}

func (s shop) exec(sql string) {
	s.t.Helper()
	_, err := s.pool.Exec(s.t.Context(), sql)
	must(s.t, err)
}

func (s shop) value(sql string) (value string) {
	s.t.Helper()
	must(s.t, s.pool.QueryRow(s.t.Context(), `SELECT coalesce((`+sql+`)::text, '')`).Scan(&value))
	return value
}

func (s shop) holds(want, sql string) {
	s.t.Helper()
	if got := s.value(sql); got != want {
		s.t.Errorf("%s gives\n%s\nwant\n%s", sql, got, want)
	}
}

const ourSchemas = `SELECT count(*) FROM pg_namespace WHERE nspname IN ('tasks', 'center')`

func TestFromADatabaseToAnImportInThreeCommands(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	draft := s.run(0, "init", "--database-url", s.url, "--service", "shop", "--role", "catalog").says(
		`scope: \{account_id: tenant\}  # guessed`, `key: \[sku\]`, `key: \[email\]`, `\{name: category, column: category_id, look_up: name\}`,
		`look_up: code, shared: true`, `- brand_id  # if no two`, `on_update: \{updated_at: \$now\}`, `password_digest \(it looks secret\)`,
		`# - name: reviews`, `public.reviews is left out`, `public.accounts is left out`).lacks("schema_migrations")
	s.holds("0", ourSchemas)

	dev := testenv.Start(t, []string{"TASKS_DATABASE_URL=postgres://127.0.0.1/other"}, binary(t), "dev", "--dir", filepath.Join(s.dir, defaultDevDir), "--listen", "127.0.0.1:0",
		"--tables", filepath.Join(s.dir, s.write("tables.yaml", draft.stdout)), "--database-url", s.url, "--tenant", "1")
	t.Cleanup(func() { dev.Stop(syscall.SIGINT, 2*commandGrace) })
	awaitOutput(t, dev, `(?s)TASKS_DATABASE_URL is ignored.*Adding to it: schema tasks and schema center.*TASKS_TOKEN=`)

	// The client finds dev's address and token in the folder.
	s.run(0, "import", "public_products.import", s.write("new.csv", "sku,price,category\nC,3,tools\nB,2,\n")).
		says("Counts +Added: 1, Updated: 1, Unchanged: 0\n", "Mode +Add and update. New rows are added")
	s.run(0, "definitions", "public_products.import", "--lang", "es").says(`update +Solo actualizar. Las filas que ya existen`)
	const products = `SELECT string_agg(concat_ws('|', account_id, sku, notes, price, state, category_id, currency_id, brand_id), ' ' ORDER BY account_id, sku) FROM products`
	s.holds("1|007||9.50|draft|3|2|2 1|B|Piña|2.00|draft 1|C||3.00|draft|2 2|007|Theirs|1.00|draft|1|1", products)

	// What the unedited file exports, it loads again into emptied tables.
	const everything = `SELECT concat_ws(' ',
		(SELECT string_agg(concat_ws('|', sku, notes, price, state, c.name, u.code, brand_id), ' ' ORDER BY sku) FROM products p
			LEFT JOIN categories c ON c.id = category_id LEFT JOIN currencies u ON u.id = currency_id WHERE p.account_id = 1),
		(SELECT string_agg(concat_ws('<', c.name, p.name), ' ' ORDER BY c.name) FROM categories c LEFT JOIN categories p ON p.id = c.parent_id WHERE c.account_id = 1),
		(SELECT string_agg(b::text, ' ' ORDER BY id) FROM brands b), (SELECT string_agg(email, ' ') FROM users), (SELECT string_agg(o::text, ' ') FROM "Old: data".products o))`
	before := s.value(everything)
	names := []string{"currencies", "brands", "categories", "public_products", "users", "old_data_products"}
	formats := []string{".csv", ".xlsx"}
	for i, name := range names {
		s.run(0, "export", name+".export", "-o", name+formats[i%2])
	}
	s.exec(`TRUNCATE currencies, brands, categories, products, users, "Old: data".products CASCADE`)
	for i, name := range names {
		s.run(0, "import", name+".import", name+formats[i%2])
	}
	s.holds(before, everything)
}

func TestAWorkerNeedsOnlyATablesFile(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	address := testenv.FreeAddr(t)
	s.env = []string{
		"TASKS_DATABASE_URL=" + s.url, "TASKS_REDIS_URL=" + testenv.Redis(t), "TASKS_BLOB_URL=" + testenv.Folder(t),
		"TASKS_JWT_SECRET=a secret that only this test uses", "TASKS_LISTEN=" + address, "TASKS_URL=http://" + address,
	}
	const tables = `service: shop
tables:
  - name: products
    roles: [catalog]
    scope: {account_id: tenant}
    key: [sku]
    columns:
      - sku
      - price
    missing: {set: {deleted_at: $now}}
    filters: [sku]
schedules:
  - name: nightly
    definition: products.export
    cron: "@every 24h"
    params: {sku: 007}
    shared_with: [catalog]
    actors:
      query: SELECT DISTINCT account_id AS tenant FROM products
`
	s.run(exitError, "worker", "--tables", s.write("bad.yaml", strings.NewReplacer("{sku:", "{skew:", " AS tenant", "").Replace(tables))).
		says(`bad.yaml:16: schedule "nightly": .*skew`, `bad.yaml:19: schedule "nightly": the query has a column "account_id"`)
	s.run(exitError, "worker", "--tables", s.write("bad.yaml", strings.Replace(tables, "FROM products", "FROM produce", 1))).says(`bad.yaml:19: .*"produce" does not exist`)
	s.run(exitError, "worker", "--tables", s.write("bad.yaml", strings.Replace(tables, "- price", "- prize", 1))).says(`bad.yaml:9: .*no column "prize". Its columns are: .*price`)
	s.run(exitError, "worker", "--tables", s.write("bad.yaml", strings.Replace(tables, "scope:", "# scope:", 1))).says(`bad.yaml:3: .*Set scope`)
	s.run(exitError, "worker", "--tables", s.write("bad.yaml", strings.Replace(tables, "key:", "keys:", 1))).says(`bad.yaml:6: unknown key "keys"`)

	testenv.Start(t, s.env, binary(t), "serve")
	worker := testenv.Start(t, s.env, binary(t), "worker", "--tables", filepath.Join(s.dir, s.write("tables.yaml", tables)))
	s.env = append(s.env, "TASKS_TOKEN="+strings.TrimSpace(s.run(0, "token", "--user", "ana", "--tenant", "1", "--role", "catalog").stdout))
	awaitOutput(t, worker, "the worker is running")
	testenv.Eventually(t, "the catalog", func() bool {
		return s.value(`SELECT to_regclass('center.services') IS NOT NULL`) == "true" && s.value(`SELECT count(*) FROM center.services`) == "1"
	})

	s.run(exitFailed, "import", "products.import", s.write("new.csv", "sku\nZ\n"), "-p", "mode=sync").says("--param=allow_missing=N").lacks("taskcenter repair", "taskcenter correct")
	s.run(0, "import", "products.import", s.write("list.csv", "sku,price\n007,10\n"), "-p", "mode=sync")
	s.holds("1|007|10.00|f 1|B|t 2|007|1.00|f", `SELECT string_agg(concat_ws('|', account_id, sku, price, deleted_at IS NOT NULL), ' ' ORDER BY id) FROM products`)

	t.Log("its schedule runs for each tenant, whose clerks get the file")
	testenv.Eventually(t, "a schedule for each tenant", func() bool { return s.value(`SELECT count(*) FROM center.schedules`) == "2" })
	s.exec(`UPDATE center.schedules SET next_at = now()`)
	const exported = `FROM center.tasks WHERE schedule_id IS NOT NULL AND status = 'COMPLETED'`
	testenv.Eventually(t, "both exports", func() bool { return s.value(`SELECT count(*) `+exported) == "2" })
	s.run(0, "download", s.value(`SELECT id `+exported+` AND state->'actor'->>'tenant' = '1'`), "-o", "-").says("007,10").lacks("B,")
	worker.Signal(syscall.SIGTERM)
	must(t, worker.Wait())
}

func TestAMistakeLeavesNoTraceInTheDatabase(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	dev := []string{"dev", "--listen", "127.0.0.1:0", "--tables", s.write("t.yaml", "service: shop\ntables:\n- {name: product, roles: a}\n- {name: users, roles: a}\n")}
	s.run(exitUsage, dev...).says("--tables needs --database-url")
	s.run(exitError, append(dev, "--database-url", s.url)...).says(`t.yaml:3: .*no table "product"`, `t.yaml:4: .*Set scope`)
	s.run(exitError, "init", "product", "--database-url", s.url).says("no such table: product")
	s.run(exitUsage, "init", "--database-url", s.url, "--service", "My Shop").says("my_shop")
	s.holds("0", ourSchemas)

	s.exec(`CREATE SCHEMA center; CREATE TABLE center.halls ()`)
	s.run(exitError, "dev", "--listen", "127.0.0.1:0", "--database-url", s.url).says("schema center that is not Task Center's")
	s.holds("1", ourSchemas)
}
