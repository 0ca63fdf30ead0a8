package table_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// role makes a role, which is the server's and so may exist.
func role(name string) string {
	return `DO $$ BEGIN CREATE ROLE ` + name + `; EXCEPTION WHEN duplicate_object THEN END $$;`
}

func deletesMissing(d *tasks.Table) { d.Missing.Delete = true }

func TestAnyRealTable(t *testing.T) {
	everyMode := func(r *rig) {
		r.imports(upsert, "sku,name / a,Ant / b,Bat / c,Cat / d,Dog", "inserted=2 unchanged=1 updated=1")
		r.imports(insert, "sku,name / d,Dog / e,Eel", "inserted=1 | 2:duplicate:sku")
		r.imports(syncs, "sku,name / b,Bat / c,Cow / e,Eel", "missing=2 unchanged=2 updated=1")
		if got := r.exports(ann, nil); got != "sku,name / b,Bat / c,Cow / e,Eel" {
			r.t.Errorf("exported %s", got)
		}
		if got := r.exports(bob, nil); got != "sku,name / a,Ape" {
			r.t.Errorf("exported %s", got)
		}
	}
	named := items(deletesMissing, func(d *tasks.Table) { d.Columns = d.Columns[:2] })
	const rows = `VALUES ('acme', 'a', 'Ant'), ('acme', 'b', 'Bee'), ('bolt', 'a', 'Ape');`
	play(t, scenario{
		name: "partitioned", declared: named, run: everyMode,
		schema: `CREATE TABLE items (tenant text, sku text, name text, PRIMARY KEY (tenant, sku)) PARTITION BY HASH (sku);
			CREATE TABLE even PARTITION OF items FOR VALUES WITH (MODULUS 2, REMAINDER 0);
			CREATE TABLE odd PARTITION OF items FOR VALUES WITH (MODULUS 2, REMAINDER 1);
			INSERT INTO items ` + rows,
	}, scenario{
		name: "row-level security, and a role with only four rights", run: everyMode, declared: named,
		beginTx: `SET LOCAL ROLE clerk; SET LOCAL app.tenant = 'TENANT'`,
		schema: role("clerk") + `CREATE TABLE items (tenant text, sku text, name text, PRIMARY KEY (tenant, sku));
			ALTER TABLE items ENABLE ROW LEVEL SECURITY;
			CREATE POLICY own ON items USING (tenant = current_setting('app.tenant'));
			GRANT SELECT, INSERT, UPDATE, DELETE ON items TO clerk;
			INSERT INTO items ` + rows,
	}, scenario{
		name: "odd names", run: everyMode,
		declared: tasks.Table{
			Table: `My "Items"`, Scope: map[string]string{"Ten ant": "tenant"}, Key: []string{"sku"}, Missing: tasks.Missing{Delete: true},
			Columns: []tasks.TableColumn{{Name: "sku", Column: `f"; --`}, {Name: "name", Column: "select"}},
		},
		schema: `CREATE TABLE "My ""Items""" ("Ten ant" text, "f""; --" text, "select" text, t int, f int, PRIMARY KEY ("Ten ant", "f""; --"));
			INSERT INTO "My ""Items""" ` + rows,
	}, scenario{
		name: "a schema for each tenant", run: everyMode, beginTx: `SET LOCAL search_path = TENANT`,
		declared: items(deletesMissing, func(d *tasks.Table) { d.Columns, d.Scope, d.Shared = d.Columns[:2], nil, true }),
		schema: `DROP SCHEMA IF EXISTS acme, bolt CASCADE; CREATE SCHEMA acme; CREATE SCHEMA bolt;
			CREATE TABLE items (sku text PRIMARY KEY, name text); CREATE TABLE acme.items (LIKE items INCLUDING ALL); CREATE TABLE bolt.items (LIKE items INCLUDING ALL);
			INSERT INTO acme.items VALUES ('a', 'Ant'), ('b', 'Bee'); INSERT INTO bolt.items VALUES ('a', 'Ape')`,
	}, scenario{
		name: "a policy that refuses some rows", declared: items(), beginTx: `SET LOCAL ROLE junior`,
		schema: role("junior") + shop + `ALTER TABLE items ENABLE ROW LEVEL SECURITY;
			CREATE POLICY see ON items FOR SELECT USING (true);
			CREATE POLICY add ON items FOR INSERT WITH CHECK (price < 100);
			CREATE POLICY edit ON items FOR UPDATE USING (sku <> 'a') WITH CHECK (price < 100);
			GRANT SELECT, INSERT, UPDATE ON items TO junior; GRANT USAGE ON items_id_seq TO junior`,
		run: func(r *rig) {
			r.imports(upsert, "sku,name,price / a,Ant,5 / b,Bee,500 / c,Cat,500 / d,Dog,5", "inserted=1 | 2:skipped 3:forbidden 4:forbidden")
		},
	}, scenario{
		name: "a role that cannot set the sequence", declared: tasks.Table{Shared: true, Key: []string{"id"}, Columns: columns("id")}, beginTx: `SET LOCAL ROLE junior`,
		schema: role("junior") + `CREATE TABLE items (id serial PRIMARY KEY); GRANT SELECT, INSERT ON items TO junior; GRANT USAGE ON items_id_seq TO junior`,
		run: func(r *rig) {
			r.imports(insert, "id / 40 / 2000000000", "inserted=1 | 3:out_of_range:id")
			r.expect(`SELECT nextval('items_id_seq')`, "41")
		},
	}, scenario{
		name: "triggers that skip, refuse and fill in", declared: items(),
		schema: shop + `CREATE TABLE fired (sku text);
			CREATE FUNCTION screen() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
				INSERT INTO fired VALUES (NEW.sku);
				IF NEW.name = 'skip' THEN RETURN NULL; END IF;
				IF NEW.name = 'raise' THEN RAISE EXCEPTION 'Not % today', NEW.sku; END IF;
				NEW.name = coalesce(NEW.name, 'Unnamed'); NEW.price = abs(NEW.price);
				RETURN NEW;
			END $$;
			CREATE TRIGGER screen BEFORE INSERT OR UPDATE ON items FOR EACH ROW EXECUTE FUNCTION screen();
			CREATE FUNCTION late() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE EXCEPTION 'Too late'; END $$;
			CREATE CONSTRAINT TRIGGER late AFTER INSERT ON items INITIALLY DEFERRED FOR EACH ROW WHEN (NEW.name = 'late') EXECUTE FUNCTION late()`,
		run: func(r *rig) {
			ended := r.imports(upsert, "sku,name,price / a,skip, / b,raise, / c,skip, / d,raise, / e,,-1 / f,late, / g,Gnu,",
				"inserted=2 | 2:skipped 3:rejected 4:skipped 5:rejected 7:rejected")
			if got := ended.rejected[1].Message.String(); got != "Not b today" {
				r.t.Errorf("the message is %q", got)
			}
			r.expect(`SELECT sku, name, price FROM fired JOIN items USING (sku) ORDER BY 1`, "e,Unnamed,1.00;g,Gnu,∅")
		},
	})
}

// numbered makes the lines of that many rows, from 1.
func numbered(rows int, format string) string {
	var lines strings.Builder
	for i := 1; i <= rows; i++ {
		fmt.Fprintf(&lines, " / "+format, i)
	}
	return lines.String()
}

func TestARowThatSomeoneElseInserts(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, c := range []struct {
		params tasks.TableParams
		// key is the row of the file that the other transaction has inserted and not committed.
		rows, key int
		want      string
	}{
		{upsert, 1, 1, "updated=1"}, {insert, 1, 1, "| 2:duplicate:sku"},
		{upsert, 600, 500, "inserted=599 updated=1"}, {insert, 600, 500, "inserted=599 | 501:duplicate:sku"},
	} {
		r.reset(shop + `DELETE FROM items`)
		r.declare(items())
		other, err := r.db.Begin(t.Context())
		r.check(err)
		_, err = other.Exec(t.Context(), `INSERT INTO items (tenant, sku, name) VALUES ('acme', $1, 'Theirs')`, fmt.Sprint("k", c.key))
		r.check(err)
		task, ended := r.launch(ann, r.csv(c.params, "sku,name"+numbered(c.rows, "k%d,Mine"))), make(chan result)
		go func() { ended <- r.finish(task) }()
		testenv.Eventually(t, "the import to wait for the row", func() bool {
			return r.query(`SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'`) == "1"
		})
		r.check(other.Commit(t.Context()))
		r.ends(<-ended, c.want)
	}
}

// After a batch of new rows, the next is tried without a look at the table.
func TestUnchangedRowsUseNoSequence(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.exec(shop + `INSERT INTO items (tenant, sku, name) SELECT 'acme', 'k' || n, 'Same' FROM generate_series(301, 900) n`)
	r.declare(items())
	r.imports(upsert, "sku,name"+numbered(900, "k%d,Same"), "inserted=300 unchanged=600")
	r.expect(`SELECT last_value FROM items_id_seq`, "903")
}

// The work for a batch must not grow with the table, whatever the planner believes.
func TestNoStatistics(t *testing.T) {
	t.Parallel()
	const rows = 20_000
	for name, history := range map[string]string{
		"never analysed":           ``,
		"analysed while empty":     `DELETE FROM items; ANALYZE items;`,
		"analysed without my rows": `INSERT INTO items (tenant, sku, name) SELECT 'bolt', n, '' FROM generate_series(1, 2000) n; ANALYZE items;`,
	} {
		r := newRig(t)
		r.config.BatchRows = 500
		r.exec(shop + `ALTER TABLE items SET (autovacuum_enabled = off); CREATE INDEX ON items (tenant);` + history +
			fmt.Sprintf(`INSERT INTO items (tenant, sku, name) SELECT 'acme', 'k' || n, 'Old' FROM generate_series(1, %d) n`, rows))
		r.declare(items())
		r.imports(upsert, "sku,name"+numbered(rows, "k%d,New"), fmt.Sprint("updated=", rows))
		r.exports(ann, nil)
		r.stop()
		var read, updated int
		testenv.Eventually(t, "the counters", func() bool {
			r.check(r.db.QueryRow(t.Context(), `SELECT seq_tup_read + idx_tup_fetch, n_tup_upd FROM pg_stat_user_tables WHERE relname = 'items'`).Scan(&read, &updated))
			return updated == rows && r.query(`SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND query ~* 'commit|rollback' AND pid <> pg_backend_pid()`) == "0"
		})
		if read > 6*rows {
			t.Errorf("%s: %d rows were read to update and export %d", name, read, rows)
		}
	}
}

func TestAlteredWhilePaused(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.config.BatchRows, r.config.BatchTime = 2, time.Nanosecond
	for _, c := range []struct{ alter, want, named string }{
		{"ADD extra int DEFAULT 1", "inserted=4", ""},
		{"ALTER price TYPE numeric(7,1)", "inserted=3 | 5:too_many_decimals:price", ""},
		{"ALTER name TYPE varchar(3)", "inserted=3 | 4:too_long:name", ""},
		{"DROP price", "failed:table_changed inserted=2", "price"},
		{"RENAME name TO title", "failed:table_changed inserted=2", "name"},
		{"ALTER price TYPE text USING price::text, DROP CONSTRAINT items_price_check", "failed:table_changed inserted=2", "price"},
		{"RENAME tenant TO org", "failed:table_changed inserted=2", "tenant"},
		{"DROP CONSTRAINT items_tenant_sku_key", "failed:table_changed inserted=2", "sku"},
	} {
		r.reset(shop)
		r.declare(items())
		task := r.stopAfter(r.launch(ann, r.csv(upsert, "sku,name,price / c,Cat,1 / d,Dog,2 / e,Eagle,3 / f,Fox,4.25")), "inserted", 2)
		r.exec("ALTER TABLE items " + c.alter)
		if ended := r.ends(r.finish(task), c.want); c.named != "" && !strings.Contains(ended.Error.Message.String(), c.named) {
			t.Errorf("%s: the message does not name %s: %s", c.alter, c.named, ended.Error.Message)
		}
	}
}

// stopAfter runs a task until one of its counts reaches n.
func (r *rig) stopAfter(task tasks.Task, count string, n int64) tasks.Task {
	r.t.Helper()
	intercept := r.engine.Intercept
	defer func() { r.engine.Intercept = intercept }()
	r.engine.Intercept = func(committed bool) error {
		if committed {
			return errInterrupted
		}
		return nil
	}
	for task.Counts[count] < n && !task.Status.Ended() {
		task = r.attempt(task)
	}
	return task
}

func TestADatabaseThatIsNotUTF8(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.config.DatabaseURL = testenv.PostgresInWIN1252(t)
	r.db = testenv.Connect(t, r.config.DatabaseURL+"&client_encoding=UTF8")
	r.exec(`CREATE TABLE items (sku text PRIMARY KEY, año text)`)
	r.declare(tasks.Table{Shared: true, Key: []string{"sku"}, Columns: columns("sku", "año")})
	r.imports(upsert, "sku,año / a,Piña / b,слон", "inserted=1 | 3:invalid_value")
	r.expect(`TABLE items`, "a,Piña")
}
