package table_test

import (
	"context"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/tasks"
)

const shop = `
	CREATE TABLE items (
		id serial PRIMARY KEY, tenant text NOT NULL, sku text NOT NULL, name text NOT NULL,
		price numeric(7,2) CHECK (price >= 0), note text, active boolean NOT NULL DEFAULT true, touched int,
		UNIQUE (tenant, sku));
	INSERT INTO items (tenant, sku, name, price, note) VALUES ('acme', 'a', 'Ant', 1, 'old'), ('acme', 'b', 'Bee', 2, ''), ('bolt', 'a', 'Ape', 9, NULL);`

const (
	allItems = `SELECT tenant, sku, name, price, note, active FROM items ORDER BY tenant, sku`
	boltsRow = `;bolt,a,Ape,9.00,∅,t`
)

func items(change ...func(*tasks.Table)) tasks.Table {
	declared := tasks.Table{Scope: byTenant, Key: []string{"sku"}, Columns: columns("sku", "name", "price", "note", "active")}
	for _, apply := range change {
		apply(&declared)
	}
	return declared
}

func TestModes(t *testing.T) {
	const file = "sku,name,price / a,Ant,1 / b,Bat,2.5 / c,Cat,3"
	play(t, scenario{name: "upsert", schema: shop, declared: items(), run: func(r *rig) {
		r.imports(tasks.TableParams{}, file, "inserted=1 unchanged=1 updated=1")
		r.expect(allItems, "acme,a,Ant,1.00,old,t;acme,b,Bat,2.50,,t;acme,c,Cat,3.00,∅,t"+boltsRow)
		r.imports(upsert, file, "unchanged=3")
	}}, scenario{name: "insert", schema: shop, declared: items(), run: func(r *rig) {
		r.imports(insert, file, "inserted=1 | 2:duplicate:sku 3:duplicate:sku")
		r.expect(allItems, "acme,a,Ant,1.00,old,t;acme,b,Bee,2.00,,t;acme,c,Cat,3.00,∅,t"+boltsRow)
	}}, scenario{name: "update", schema: shop, declared: items(), run: func(r *rig) {
		r.imports(update, file, "unchanged=1 updated=1 | 4:not_found:sku")
		r.expect(allItems, "acme,a,Ant,1.00,old,t;acme,b,Bat,2.50,,t"+boltsRow)
	}}, scenario{name: "a dry run, and then for real", schema: shop, declared: items(), run: func(r *rig) {
		before := r.query(allItems)
		dry := r.ends(r.dryRun(ann, r.csv(upsert, file)), "inserted=1 unchanged=1 updated=1")
		r.expect(allItems, before)
		r.ends(r.run(ann, r.declared.ForReal(dry.ID)), dry.String())
	}}, scenario{name: "a column that the file lacks", schema: shop, declared: items(), run: func(r *rig) {
		r.imports(upsert, "sku,price / a,5 / c,6", "updated=1 | 3:required:name")
		r.expect(allItems, "acme,a,Ant,5.00,old,t;acme,b,Bee,2.00,,t"+boltsRow)
	}}, scenario{name: "empty cells", schema: shop, declared: items(), run: func(r *rig) {
		r.imports(tasks.TableParams{Empty: "keep"}, "sku,name,price,note / a,,,new / b,,,", "unchanged=1 updated=1")
		r.imports(upsert, "sku,name,price,note,active / a,Ant,,,no / b,,2,,yes / c,Cat,,, / d,Dog,,,no", "inserted=2 updated=1 | 3:required:name")
		r.expect(allItems, "acme,a,Ant,∅,∅,f;acme,b,Bee,2.00,,t;acme,c,Cat,∅,∅,t;acme,d,Dog,∅,∅,f"+boltsRow)
	}}, scenario{
		name: "allow_empty", schema: shop, declared: items(func(d *tasks.Table) { d.Columns[1].AllowEmpty = true }),
		run: func(r *rig) {
			r.imports(upsert, "sku,name / a, / c,", "inserted=1 updated=1")
			r.imports(upsert, "sku,price / d,4", "inserted=1")
			r.expect(`SELECT sku, name FROM items WHERE tenant = 'acme' ORDER BY sku`, "a,;b,Bee;c,;d,")
		},
	}, scenario{name: "a key that is repeated or empty", schema: shop, declared: items(), run: func(r *rig) {
		ended := r.imports(upsert, "sku,name / c,Cat / ,Nil / c,Cow / ,Nil / d,Dog", "inserted=2 | 3:required:sku 4:duplicate:sku 5:required:sku")
		if message := ended.rejected[1].Message.String(); !strings.Contains(message, "Row 2") {
			r.t.Errorf("the message does not name the earlier row: %s", message)
		}
	}}, scenario{name: "checks", schema: shop, declared: items(), run: func(r *rig) {
		r.imports(upsert, "sku,name,price / a,Ant,-1 / c,Cat,-1 / d,Dog,1 / b,Bee,3 / e,Eel,-2",
			"inserted=1 updated=1 | 2:check_failed:price 3:check_failed:price 6:check_failed:price")
	}}, scenario{
		name: "stamps, and an unchanged row is not written",
		schema: shop + `ALTER TABLE items ADD made_at timestamp, ADD made_by text, ADD source text, ADD code uuid;
			CREATE TABLE fired (sku text);
			CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO fired VALUES (NEW.sku); RETURN NEW; END';
			CREATE TRIGGER note BEFORE INSERT OR UPDATE ON items FOR EACH ROW EXECUTE FUNCTION note();`,
		declared: items(func(d *tasks.Table) {
			d.OnInsert = map[string]any{"made_at": "$now", "made_by": "$user", "source": "$$file", "code": "$uuid", "note": "none"}
			d.OnUpdate = map[string]any{"touched": 7}
		}),
		run: func(r *rig) {
			r.imports(upsert, "sku,name,note / a,Ant,old / b,Bat, / c,Cat, / d,Dog,given", "inserted=2 unchanged=1 updated=1")
			r.expect(`SELECT sku, note, touched, made_by, source, now() AT TIME ZONE 'UTC' - made_at BETWEEN '0' AND '10 min' FROM items WHERE tenant = 'acme' ORDER BY sku`,
				"a,old,∅,∅,∅,∅;b,,7,∅,∅,∅;c,none,∅,ann,$file,t;d,given,∅,ann,$file,t")
			r.expect(`SELECT count(DISTINCT code) FROM items`, "2")
			const traces = `SELECT (SELECT string_agg(sku, '' ORDER BY sku) FROM fired), (SELECT last_value FROM items_id_seq), array_agg(xmin ORDER BY id) FROM items`
			before := r.query(traces)
			r.imports(upsert, "sku,name,note / a,Ant,old / b,Bat, / c,Cat,none / d,Dog,given", "unchanged=4")
			if r.expect(traces, before); !strings.HasPrefix(before, "bcd,") {
				r.t.Errorf("the trigger fired for %s", before)
			}
		},
	}, scenario{
		name: "no key", schema: `CREATE TABLE items (at date DEFAULT '2020-01-01', word text)`,
		declared: tasks.Table{Shared: true, Columns: columns("at", "word")},
		run: func(r *rig) {
			r.imports(tasks.TableParams{}, "at,word / ,x / ,x / 2024-05-06,", "inserted=3")
			if got := r.exports(bob, nil); got != "at,word / 2020-01-01,x / 2020-01-01,x / 2024-05-06," {
				r.t.Errorf("exported %s", got)
			}
		},
	}, scenario{
		name: "a hook", schema: shop,
		declared: items(func(d *tasks.Table) {
			d.Row = func(_ context.Context, _ *tasks.Run[tasks.TableParams], row tasks.TableRow) error {
				row.Set("name", strings.ToUpper(row.Get("name")))
				switch row.Get("sku") {
				case "a":
					row.Set("price", "7.5")
				case "c":
					return tasks.Reject("no cats")
				case "d":
					row.Set("price", "0.001")
				case "z":
					row.Set("sku", "y")
				}
				return nil
			}
		}),
		run: func(r *rig) {
			r.imports(upsert, "sku,name / a,Ant / b,Bee / c,Cat / d,Dog / e,Eel", "inserted=1 updated=2 | 4:rejected 5:too_many_decimals:price")
			r.expect(`SELECT name, price FROM items WHERE tenant = 'acme' ORDER BY sku`, "ANT,7.50;BEE,2.00;EEL,∅")
			r.imports(upsert, "sku,name / z,Zed", "failed:misplaced_call")
		},
	}, scenario{name: "a repair", schema: shop, declared: items(), run: func(r *rig) {
		first := r.imports(update, "sku,price / a,5 / c,6", "updated=1 | 3:not_found:sku")
		r.exec(`INSERT INTO items (tenant, sku, name) VALUES ('acme', 'c', 'Cat')`)
		r.ends(r.run(ann, r.declared.Repair(first.ID)), "updated=1")
	}})
}

func TestKeysCompareAsTheirIndexDoes(t *testing.T) {
	people := tasks.Table{Scope: byTenant, Key: []string{"email"}, Columns: columns("email", "name")}
	caseless := func(r *rig) {
		r.exec(`INSERT INTO items VALUES ('acme', 'Ann@x.org', 'Ann')`)
		r.imports(upsert, "email,name / ANN@x.org,Anne / bo@x.org,Bo / cy@x.org,Cy / BO@X.ORG,Other / ann@x.org,Again", "inserted=2 updated=1 | 5:duplicate:email 6:duplicate:email")
		r.expect(`SELECT email, name FROM items ORDER BY name`, "Ann@x.org,Anne;bo@x.org,Bo;cy@x.org,Cy")
		r.expect(`SELECT count(*) FROM tasks.records`, "0")
	}
	play(t, scenario{
		name: "citext", declared: people, run: caseless,
		schema: `CREATE EXTENSION citext; CREATE TABLE items (tenant text, email citext, name text, UNIQUE (tenant, email))`,
	}, scenario{
		name: "lower", declared: people, run: caseless,
		schema: `CREATE TABLE items (tenant text, email varchar(40), name text); CREATE UNIQUE INDEX ON items (tenant, lower(email))`,
	}, scenario{
		name: "a collation", declared: people, run: caseless,
		schema: `CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
			CREATE TABLE items (tenant text, email text COLLATE caseless, name text, UNIQUE (tenant, email))`,
	}, scenario{
		name: "a partial index", declared: people,
		schema: `CREATE TABLE items (tenant text, email text NOT NULL, name text, deleted_at date); CREATE UNIQUE INDEX ON items (tenant, email) WHERE deleted_at IS NULL;
			INSERT INTO items VALUES ('acme', 'a', 'Gone', '2020-01-01'), ('acme', 'b', 'Gone', '2020-01-01'), ('acme', 'b', 'Live', NULL)`,
		run: func(r *rig) {
			r.imports(upsert, "email,name / a,New / b,Changed", "inserted=1 updated=1")
			r.expect(`SELECT email, name FROM items ORDER BY 1, deleted_at`, "a,Gone;a,New;b,Gone;b,Changed")
			if got := r.exports(ann, nil); got != "email,name / a,New / b,Changed" {
				r.t.Errorf("exported %s", got)
			}
		},
	}, scenario{
		name: "two columns, and a uuid", declared: tasks.Table{Shared: true, Key: []string{"id", "n"}, Columns: columns("id", "n", "v")},
		schema: `CREATE TABLE items (id uuid, n numeric, v int, PRIMARY KEY (id, n))`,
		run: func(r *rig) {
			const id = "123e4567-e89b-12d3-a456-426614174000"
			r.imports(upsert, "id,n,v / "+id+",1,1 / "+strings.ToUpper(id)+",1.0,2 / "+id+",2,3 / "+id+",,4 / x,1,5", "inserted=2 | 3:duplicate:n 5:required:n 6:invalid_value:id")
		},
	})
}

// Rows that compete for a value of a second unique index end as if written one at a time.
func TestOtherUniqueIndexes(t *testing.T) {
	declared := tasks.Table{Shared: true, Key: []string{"k"}, Columns: columns("k", "v")}
	run := func(r *rig) {
		r.exec(`INSERT INTO items VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd')`)
		r.imports(upsert, "k,v / 2,a / 1,x", "updated=1 | 2:duplicate:v")
		r.imports(upsert, "k,v / 5,b / 2,y / 6,b", "inserted=1 updated=1 | 2:duplicate:v")
		r.imports(upsert, "k,v / 4,c / 3,d", "| 2:duplicate:v 3:duplicate:v")
		r.imports(upsert, "k,v / 4,z / 3,d", "updated=2")
		r.expect(`SELECT * FROM items ORDER BY k`, "1,x;2,y;3,d;4,z;6,b")
	}
	play(t,
		scenario{name: "immediate", declared: declared, run: run, schema: `CREATE TABLE items (k int PRIMARY KEY, v text UNIQUE)`},
		scenario{name: "deferred", declared: declared, run: run, schema: `CREATE TABLE items (k int PRIMARY KEY DEFERRABLE INITIALLY DEFERRED, v text UNIQUE DEFERRABLE INITIALLY DEFERRED)`})
}
