package table_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	fiveItems   = shop + `INSERT INTO items (tenant, sku, name) VALUES ('acme', 'c', 'Cat'), ('acme', 'd', 'Dog'), ('acme', 'e', 'Eel');`
	activeItems = `SELECT string_agg(sku, '' ORDER BY tenant, sku) FROM items WHERE active`
)

func deactivatesMissing(d *tasks.Table) { d.Missing.Set = map[string]any{"active": false} }

// warns checks the warnings of a task, each written as "code: message".
func (r *rig) warns(ended result, want ...string) {
	r.t.Helper()
	if !slices.EqualFunc(ended.Warnings, want, func(w tasks.Warning, start string) bool {
		return strings.HasPrefix(w.Code+": "+w.Message.String(), start)
	}) {
		r.t.Errorf("the warnings are %v, want %q", ended.Warnings, want)
	}
}

func TestSync(t *testing.T) {
	deactivating := items(deactivatesMissing, func(d *tasks.Table) { d.OnUpdate = map[string]any{"touched": 1} })
	play(t, scenario{name: "set", schema: fiveItems, declared: deactivating, run: func(r *rig) {
		const file = "sku,name / a,Ant / b,Bat / c,Cat / f,Fox"
		r.ends(r.dryRun(ann, r.csv(syncs, file)), "inserted=1 missing=2 unchanged=2 updated=1")
		r.imports(syncs, file, "inserted=1 missing=2 unchanged=2 updated=1")
		r.expect(`SELECT sku, active FROM items WHERE touched = 1 ORDER BY 1`, "b,t;d,f;e,f")
		r.warns(r.imports(syncs, file, "unchanged=4"))
		r.expect(`SELECT count(*) FROM tasks.records WHERE kind <> 'change'`, "0")
	}}, scenario{
		name: "a soft delete", schema: fiveItems + `ALTER TABLE items ADD deleted_at timestamptz`,
		declared: items(func(d *tasks.Table) { d.Missing.Set = map[string]any{"deleted_at": "$now"} }),
		run: func(r *rig) {
			r.imports(syncs, "sku / a / b / c", "missing=2 unchanged=3")
			r.imports(syncs, "sku / a / b / c", "unchanged=3")
		},
	}, scenario{name: "a rejected row is not missing", schema: fiveItems, declared: deactivating, run: func(r *rig) {
		r.imports(syncs, "sku,price / a,much / b,-1 / c, / c, / d,", "missing=1 unchanged=2 | 2:invalid_number:price 3:check_failed:price 5:duplicate:sku")
		r.expect(activeItems, "abcda")
	}}, scenario{name: "a key that cannot be read", schema: fiveItems, declared: deactivating, run: func(r *rig) {
		ended := r.imports(syncs, "sku,name / a,Ant / b,Bee / c,Cat / ,Dog", "unchanged=3 | 5:required:sku")
		r.warns(ended, "missing_not_applied: Rows that are missing from the file were left as they are")
		if r.expect(activeItems, "abcdea"); !strings.Contains(r.logOf(ended.Task), "which record row 5 stands for") {
			r.t.Error("the log does not say that missing was not applied")
		}
	}}, scenario{name: "over half", schema: fiveItems, declared: deactivating, run: func(r *rig) {
		const file = "sku,name / a,Changed / b,Bee / x,New"
		before := r.query(allItems)
		if ended := r.imports(syncs, file, "failed:too_many_missing"); !strings.Contains(ended.Error.Message.String(), "3 of the 5") {
			r.t.Errorf("failed with %s", ended.Error.Message)
		}
		r.imports(tasks.TableParams{Mode: tasks.ModeSync, AllowMissing: 2}, file, "failed:too_many_missing")
		r.expect(allItems, before)
		r.imports(tasks.TableParams{Mode: tasks.ModeSync, AllowMissing: 3}, file, "inserted=1 missing=3 unchanged=1 updated=1")
	}}, scenario{name: "follow-ups remove nothing", schema: fiveItems, declared: deactivating, run: func(r *rig) {
		all := tasks.TableParams{Mode: tasks.ModeSync, AllowMissing: 99}
		first := r.imports(all, "sku,price / a,-1 / b,2 / c, / d, / e,", "unchanged=4 | 2:check_failed:price")
		r.exec(`INSERT INTO items (tenant, sku, name) VALUES ('acme', 'f', 'Fox')`)
		repair := r.ends(r.run(ann, r.declared.Repair(first.ID)), "| 2:check_failed:price")
		correction := r.csv(all, "sku,price / a,5")
		correction.Link = &tasks.Link{TaskID: repair.ID, Kind: tasks.LinkCorrection}
		dry := r.ends(r.dryRun(ann, correction), "updated=1")
		const partial = "missing_not_applied: This file repairs or corrects another"
		r.warns(repair, partial)
		r.warns(r.ends(r.run(ann, r.declared.ForReal(dry.ID)), "updated=1"), partial)
		// The rejected-rows file, as a new import.
		r.warns(r.ends(r.run(ann, r.file(all, "rejected.csv", first.file)), "| 2:check_failed:price"), partial)
		r.expect(activeItems, "abcdefa")
	}}, scenario{
		name: "a delete never cascades", declared: items(deletesMissing), beginTx: `SET LOCAL ROLE pruner`,
		schema: role("pruner") + fiveItems + `INSERT INTO items (tenant, sku, name) VALUES ('acme', 'f', 'Fox');
			CREATE TABLE seen (item int REFERENCES items ON DELETE CASCADE); INSERT INTO seen SELECT id FROM items WHERE sku = 'b';
			CREATE TABLE unreadable (item int REFERENCES items ON DELETE SET NULL); INSERT INTO unreadable SELECT id FROM items WHERE sku = 'c';
			CREATE TABLE hidden (item int REFERENCES items ON DELETE CASCADE); INSERT INTO hidden SELECT id FROM items WHERE sku = 'd';
			CREATE TABLE strict (item int REFERENCES items); INSERT INTO strict SELECT id FROM items WHERE sku = 'e';
			ALTER TABLE hidden ENABLE ROW LEVEL SECURITY;
			GRANT SELECT, INSERT, UPDATE, DELETE ON items TO pruner; GRANT SELECT ON seen, hidden TO pruner`,
		run: func(r *rig) {
			ended := r.imports(tasks.TableParams{Mode: tasks.ModeSync, AllowMissing: 5}, "sku / a", "kept=4 missing=1 unchanged=1")
			r.warns(ended, "missing_kept: Rows that are not in the file, but had to be kept: 4.")
			r.expect(activeItems, "abcdea")
			r.expect(`SELECT count(item) FROM (TABLE seen UNION TABLE unreadable UNION TABLE hidden) referring`, "3")
			if log := r.logOf(ended.Task); strings.Count(log, "but was kept. Other records refer to it.") < 4 {
				r.t.Errorf("the log does not name the kept rows: %s", log)
			}
		},
	})
}

func TestSyncWhileOthersWork(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.config.BatchRows, r.config.BatchTime = 2, time.Nanosecond
	const file = "sku,name / a,1 / b,2 / c,3 / x,4"
	r.reset(fiveItems)
	r.declare(items(deletesMissing))
	task := r.stopAfter(r.launch(ann, r.csv(syncs, file)), "updated", 2)
	r.exec(`DELETE FROM items WHERE sku = 'd'; INSERT INTO items (tenant, sku, name) VALUES ('acme', 'd', 'Added again'), ('acme', 'y', 'Added')`)
	r.ends(r.finish(task), "inserted=1 missing=1 updated=3")
	r.expect(activeItems, "abcdxya")

	r.reset(fiveItems)
	task = r.stopAfter(r.launch(ann, r.csv(syncs, file)), "updated", 2)
	if r.ends(r.finish(r.command(tasks.CommandCancel, task)), "updated=2").Status != tasks.StatusCancelled {
		t.Error("it was not cancelled")
	}
	r.expect(activeItems, "abcdea")
}
