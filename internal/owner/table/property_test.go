package table_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// world is a random table, and a model of what it holds. A row maps its file's columns to their values, with "" for NULL.
type world struct {
	caseless, uniqueTag, creates, deletes bool

	rows  map[string]map[string]string
	kinds []string
}

var cellsOf = map[string][]string{
	"name":   {"Ant", "Bee", "Cat", "Ant", "Bee", ""},
	"price":  {"1", "2", "3", "1", "2", "", "-1", "much"},
	"qty":    {"1", "7", ""},
	"tag":    {"t1", "t2", "t3", "t4", "t5", "t6", "", "", ""},
	"kind":   {"Tools", "tools", "Toys", "TOYS", "Games", ""},
	"active": {"true", "true", "false"},
}

var valueColumns = slices.Sorted(maps.Keys(cellsOf))

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func newWorld(r *rig, rng *rand.Rand, undo bool) *world {
	either := func() bool { return rng.IntN(2) == 0 }
	w := &world{caseless: either(), uniqueTag: either(), creates: either(), deletes: either(), rows: map[string]map[string]string{}, kinds: []string{"Tools"}}
	schema := `CREATE TABLE kinds (id serial PRIMARY KEY, tenant text, name text); INSERT INTO kinds (tenant, name) VALUES ('acme', 'Tools'), ('bolt', 'Toys');
		CREATE TABLE items (` + pick(rng, "", "id serial,") + `tenant text NOT NULL, sku text NOT NULL, name text NOT NULL, price int CHECK (price > 0),
			qty int DEFAULT ` + pick(rng, "7", "abs(-7)") + `, tag text, kind_id int REFERENCES kinds, active boolean NOT NULL DEFAULT true)` +
		pick(rng, ";", ` PARTITION BY LIST (tenant); CREATE TABLE others PARTITION OF items DEFAULT;`) +
		pick(rng, "", "", `ALTER TABLE items ENABLE ROW LEVEL SECURITY;`) +
		`INSERT INTO items (tenant, sku, name, tag) SELECT 'bolt', 'k' || n, 'Theirs', 't' || n FROM generate_series(1, 9) n;`
	if w.caseless {
		schema += `CREATE UNIQUE INDEX ON items (tenant, lower(sku));`
	} else {
		schema += `CREATE UNIQUE INDEX ON items (tenant, sku);`
	}
	if w.uniqueTag {
		schema += `ALTER TABLE items ADD UNIQUE (tenant, tag)` + pick(rng, "", " DEFERRABLE INITIALLY DEFERRED")
	}
	r.reset(schema)
	declared := tasks.Table{Undo: undo, Scope: byTenant, Key: []string{"sku"}, Columns: append(columns("sku", "name", "price", "qty", "tag", "active"),
		tasks.TableColumn{Name: "kind", Column: "kind_id", LookUp: []string{"name"}, Create: w.creates})}
	if deactivatesMissing(&declared); w.deletes {
		declared.Missing = tasks.Missing{Delete: true}
	}
	r.config.BatchRows, r.config.BatchTime = pick(rng, 1, 3, 8, 100), pick(rng, time.Nanosecond, time.Minute)
	if r.declare(declared); either() {
		r.interruptEvery(3 + rng.Int64N(9))
	}
	return w
}

func (w *world) key(sku string) string {
	if w.caseless {
		return strings.ToLower(sku)
	}
	return sku
}

// apply imports a file one row at a time.
func (w *world) apply(file []map[string]string, params tasks.TableParams) (counts map[string]int64, rejected []int64, failed bool) {
	counts = map[string]int64{}
	var missing []string
	if params.Mode == tasks.ModeSync && !slices.ContainsFunc(file, func(cells map[string]string) bool { return cells["sku"] == "" }) {
		for key, row := range w.rows {
			if (w.deletes || row["active"] == "true") && !slices.ContainsFunc(file, func(cells map[string]string) bool { return w.key(cells["sku"]) == key }) {
				missing = append(missing, key)
			}
		}
		if 2*len(missing) > len(w.rows) && int64(len(missing)) > params.AllowMissing {
			return counts, nil, true
		}
	}
	seen := map[string]bool{"": true}
	for i, cells := range file {
		key, outcome := w.key(cells["sku"]), ""
		if !seen[key] {
			outcome = w.applyRow(key, cells, params)
		}
		if seen[key] = true; outcome == "" {
			rejected = append(rejected, int64(i+2))
		} else {
			counts[outcome]++
		}
	}
	for _, key := range missing {
		if counts["missing"]++; w.deletes {
			delete(w.rows, key)
		} else {
			w.rows[key]["active"] = "false"
		}
	}
	return counts, rejected, false
}

// applyRow returns the name of the row's count, or "" if it is rejected.
func (w *world) applyRow(key string, cells map[string]string, params tasks.TableParams) string {
	old, exists := w.rows[key]
	if exists && params.Mode == tasks.ModeInsert || !exists && params.Mode == tasks.ModeUpdate {
		return ""
	}
	row := maps.Clone(old)
	if !exists {
		row = map[string]string{"sku": cells["sku"], "name": "", "price": "", "qty": "7", "tag": "", "kind": "", "active": "true"}
	}
	for column, cell := range cells {
		if column != "sku" && (cell != "" || exists && params.Empty != "keep") {
			row[column] = cell
		}
	}
	kind := slices.IndexFunc(w.kinds, func(name string) bool { return strings.EqualFold(name, row["kind"]) })
	if kind >= 0 {
		row["kind"] = w.kinds[kind]
	}
	newKind := kind < 0 && row["kind"] != ""
	if row["name"] == "" || row["price"] == "-1" || row["price"] == "much" || newKind && !w.creates {
		return ""
	}
	for otherKey, other := range w.rows {
		if w.uniqueTag && otherKey != key && row["tag"] != "" && other["tag"] == row["tag"] {
			return ""
		}
	}
	if w.rows[key] = row; newKind {
		w.kinds = append(w.kinds, row["kind"])
	}
	switch {
	case !exists:
		return "inserted"
	case maps.Equal(old, row):
		return "unchanged"
	}
	return "updated"
}

// check compares the tables with the model.
func (w *world) check(r *rig) {
	r.t.Helper()
	var lines []string
	for _, row := range w.rows {
		cells := []string{row["sku"]}
		for _, column := range valueColumns {
			cells = append(cells, cmp.Or(row[column], "∅"))
		}
		lines = append(lines, strings.Join(cells, ","))
	}
	slices.Sort(lines)
	r.expect(`SELECT sku, active::text, k.name, i.name, price, qty, tag FROM items i LEFT JOIN kinds k ON k.id = kind_id WHERE i.tenant = 'acme' ORDER BY sku COLLATE "C"`, strings.Join(lines, ";"))
	r.expect(`SELECT name FROM kinds WHERE tenant = 'acme' ORDER BY id`, strings.Join(w.kinds, ";"))
	r.expect(`SELECT count(*) FROM items WHERE tenant = 'bolt' AND name = 'Theirs' AND active AND price IS NULL AND kind_id IS NULL`, "9")
}

func randomFile(rng *rand.Rand) (file []map[string]string, lines string) {
	header := []string{"sku"}
	for _, column := range valueColumns {
		if rng.IntN(3) > 0 || column == "name" && rng.IntN(3) > 0 {
			header = append(header, column)
		}
	}
	// The last column is not declared, and keeps a row from being blank.
	lines = strings.Join(header, ",") + ",memo"
	keys, tidy := rng.Perm(24), rng.IntN(2) == 0
	for _, key := range keys[:1+rng.IntN(len(keys))] {
		cells := map[string]string{"sku": fmt.Sprint("k", key)}
		if !tidy && rng.IntN(6) == 0 {
			cells["sku"] = pick(rng, "", "k1", "K1", "K2", fmt.Sprint("K", key))
		}
		lines += " / " + cells["sku"]
		for _, column := range header[1:] {
			choices := cellsOf[column]
			if tidy && column != "tag" {
				choices = choices[:3]
			}
			cells[column] = pick(rng, choices...)
			lines += "," + cells[column]
		}
		file, lines = append(file, cells), lines+",m"
	}
	return file, lines
}

// seeds is how many tables are tried.
var seeds, _ = strconv.Atoi(cmp.Or(os.Getenv("TASKS_TEST_SEEDS"), "16"))

func randomParams(rng *rand.Rand) tasks.TableParams {
	return tasks.TableParams{
		Mode:  pick(rng, tasks.ModeUpsert, tasks.ModeInsert, tasks.ModeSync, tasks.ModeUpdate, tasks.ModeUpsert),
		Empty: pick(rng, "clear", "keep"), AllowMissing: pick[int64](rng, 0, 99, 99),
	}
}

func TestImportsAgainstAModel(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r.t = t
			rng := rand.New(rand.NewPCG(seed, 14))
			w := newWorld(r, rng, seed%4 == 3)
			for round := range 5 {
				file, lines := randomFile(rng)
				params := randomParams(rng)
				counts, rejected, failed := w.apply(file, params)
				got := r.run(ann, r.csv(params, lines))
				var numbers []int64
				for _, row := range got.rejected {
					numbers = append(numbers, row.Row)
				}
				if !maps.Equal(got.Counts, counts) || !slices.Equal(numbers, rejected) || (got.Error != nil) != failed {
					t.Errorf("got %s\nwant %v | %v, failed %t", got, counts, rejected, failed)
				}
				if w.check(r); t.Failed() {
					t.Fatalf("in round %d of %+v, with %+v and\n%s", round, *w, params, lines)
				}
			}
		})
	}
}

func TestUndoRestoresRandomTables(t *testing.T) {
	t.Parallel()
	const everything = `SELECT items::text FROM items UNION ALL SELECT kinds::text FROM kinds ORDER BY 1`
	r := newRig(t)
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r.t = t
			rng := rand.New(rand.NewPCG(seed, 15))
			newWorld(r, rng, true)
			var imports []result
			var states []string
			for round := range 3 {
				_, lines := randomFile(rng)
				params, before := randomParams(rng), r.query(everything)
				if round == 0 {
					params.Mode = tasks.ModeUpsert
				}
				dry := r.dryRun(ann, r.csv(params, lines))
				imported := r.run(ann, r.csv(params, lines))
				if r.expectChanges(imported, r.changesOf(dry)...); imported.Changes != nil {
					imports, states = append(imports, imported), append(states, before)
				}
			}
			// Half of the tables get later work: an edit, an insert and a reference.
			const laterWork = `SELECT sku FROM items WHERE remark = 'later' UNION ALL SELECT id::text FROM used ORDER BY 1`
			later := ""
			if seed%2 == 1 {
				r.exec(`CREATE TABLE marked AS SELECT sku FROM items WHERE tenant = 'acme' ORDER BY md5(sku) LIMIT 3;
					ALTER TABLE items ADD remark text; UPDATE items SET remark = 'later' WHERE tenant = 'acme' AND sku IN (TABLE marked);
					INSERT INTO items (tenant, sku, name, price, remark) VALUES ('acme', 'new', 'Later', 99, 'later');
					CREATE TABLE used (id int REFERENCES kinds ON DELETE CASCADE); INSERT INTO used SELECT id FROM kinds`)
				later = r.query(laterWork)
			}
			for i, imported := range slices.Backward(imports) {
				undone := r.run(ann, r.declared.Undoing(imported.ID))
				if undone.Status != tasks.StatusCompleted || later == "" && undone.Counts["kept"] > 0 {
					t.Fatalf("the undo ended with %s: %v", undone, r.changesOf(undone))
				}
				if later == "" {
					r.expect(everything, states[i])
				} else {
					r.expect(laterWork, later)
				}
			}
		})
	}
}
