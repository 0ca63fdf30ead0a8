package table_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestTenantsStayApart(t *testing.T) {
	const theirs = `SELECT items::text FROM items WHERE tenant = 'bolt'`
	untouched := func(run func(*rig)) func(*rig) {
		return func(r *rig) {
			before := r.query(theirs)
			run(r)
			r.expect(theirs, before)
		}
	}
	rawID := tasks.Table{Scope: byTenant, Key: []string{"sku"}, Columns: columns("sku", "price", "kind_id")}
	play(t, scenario{name: "matching, sync and export", schema: shop, declared: items(deletesMissing), run: untouched(func(r *rig) {
		r.exec(`DELETE FROM items WHERE tenant = 'acme'`)
		r.imports(update, "sku,name / a,Mine", "| 2:not_found:sku")
		r.imports(insert, "sku,name,tenant / a,Mine,bolt", "inserted=1")
		r.imports(tasks.TableParams{Mode: tasks.ModeSync, AllowMissing: 9}, "sku,name / z,Zed", "inserted=1 missing=1")
		if got := r.exports(ann, nil); got != "sku,name,price,note,active / z,Zed,,,true" {
			r.t.Errorf("exported %s", got)
		}
	})}, scenario{
		name: "a unique key without the tenant", declared: tasks.Table{Scope: byTenant, Key: []string{"id"}, Columns: columns("id", "sku", "name")}, schema: shop,
		run: untouched(func(r *rig) {
			ended := r.imports(upsert, "id,sku,name / 1,a,Mine / 3,x,Stolen / 4,y,New", "inserted=1 updated=1 | 3:duplicate:id")
			if all := string(ended.file) + r.logOf(ended.Task); strings.Contains(all, "Ape") || strings.Contains(all, "bolt") {
				r.t.Errorf("the task tells of the other tenant's row: %s", all)
			}
			r.imports(update, "id,name / 3,Stolen / 99,Nobody", "| 2:not_found:id 3:not_found:id")
		}),
	}, scenario{name: "a plain id of another tenant", schema: catalogue, declared: rawID, run: func(r *rig) {
		ended := r.imports(upsert, "sku,kind_id / a,1 / b,7 / c,99 / d,", "inserted=2 | 3:missing_reference:kind_id 4:missing_reference:kind_id")
		if a, b := ended.rejected[0].Message.String(), ended.rejected[1].Message.String(); a != b {
			r.t.Errorf("another tenant's id can be told from none: %q, %q", a, b)
		}
		r.imports(update, "sku,kind_id / a,7", "| 2:missing_reference:kind_id")
		// Also after batches that need no comparison.
		r.imports(upsert, "sku,kind_id"+numbered(150, "k%d,1")+" / z,7", "inserted=150 | 152:missing_reference:kind_id")
		r.imports(upsert, "sku,kind_id"+numbered(150, "k%d,2")+" / a,7", "updated=150 | 152:missing_reference:kind_id")
	}}, scenario{
		name: "a plain id that row-level security hides", declared: rawID, beginTx: `SET LOCAL ROLE lodger; SET LOCAL app.tenant = 'TENANT'`,
		schema: role("lodger") + catalogue + `ALTER TABLE kinds RENAME tenant TO org; ALTER TABLE kinds ENABLE ROW LEVEL SECURITY;
			CREATE POLICY own ON kinds USING (org = current_setting('app.tenant')); GRANT SELECT, INSERT, UPDATE ON items, kinds TO lodger`,
		run: func(r *rig) {
			r.imports(upsert, "sku,kind_id / a,1 / b,7", "inserted=1 | 3:missing_reference:kind_id")
		},
	}, scenario{
		name: "names", declared: withKind(tasks.TableColumn{LookUp: []string{"name", "code"}}),
		schema: catalogue + `INSERT INTO items VALUES ('acme', 'linked', NULL, 7)`,
		run: func(r *rig) {
			ended := r.imports(upsert, "sku,kind / a,secret / b,Secrets / c,70", "| 2:missing_reference:kind 3:missing_reference:kind 4:missing_reference:kind")
			if all := r.logOf(ended.Task) + r.exports(ann, nil); strings.Contains(all, `\"Secret\"`) || strings.Contains(all, ",Secret\r") || strings.HasSuffix(all, "Secret") {
				r.t.Errorf("another tenant's name shows: %s", all)
			}
		},
	}, scenario{
		name:     "a foreign key that pairs the scope with another name",
		declared: withKind(tasks.TableColumn{LookUp: []string{"name"}}),
		schema: catalogue + `ALTER TABLE kinds RENAME tenant TO org; ALTER TABLE kinds ADD UNIQUE (org, id);
			ALTER TABLE items DROP CONSTRAINT items_kind_id_fkey, ADD FOREIGN KEY (tenant, kind_id) REFERENCES kinds (org, id)`,
		run: func(r *rig) {
			r.imports(upsert, "sku,kind / a,Café / b,Secret", "inserted=1 | 3:missing_reference:kind")
		},
	}, scenario{
		name:     "a company and an attribute",
		declared: tasks.Table{Scope: map[string]string{"company": "company", "branch": "attributes.branch"}, Key: []string{"sku"}, Columns: columns("sku")},
		schema:   `CREATE TABLE items (company text, branch int, sku text, UNIQUE (company, branch, sku)); INSERT INTO items VALUES ('north', 2, 'a'), ('south', 1, 'a'), ('north', NULL, 'b')`,
		run: func(r *rig) {
			_, err := r.engine.Launcher.LaunchIn(r.t.Context(), r.engine.Control, ann, r.declared.Export(nil))
			if refusal, ok := errors.AsType[*tasks.Refusal](err); !ok || refusal.Code != "no_scope" {
				r.t.Errorf("an actor with no branch got %v", err)
			}
			clerk := ann
			clerk.Attributes = map[string]string{"branch": "1' OR true --"}
			r.ends(r.run(clerk, r.csv(upsert, "sku / a")), "failed:no_scope")
			clerk.Attributes = map[string]string{"branch": "1"}
			r.ends(r.run(clerk, r.csv(upsert, "sku / a")), "inserted=1")
			if got := r.exports(clerk, nil); got != "sku / a" {
				r.t.Errorf("exported %s", got)
			}
		},
	})
}
