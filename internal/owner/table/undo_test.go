package table_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/changes"
	"github.com/taskcenter-go/taskcenter/internal/owner/launch"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func undoable(d *tasks.Table) { d.Undo = true }

func (r *rig) undoes(task result, want string) result {
	r.t.Helper()
	return r.ends(r.run(ann, r.declared.Undoing(task.ID)), want)
}

// changesOf lists what users see of a task's changes, as in "3 update b name:Bee>Bat".
func (r *rig) changesOf(task result) (listed []string) {
	r.t.Helper()
	if task.Changes == nil {
		return nil
	}
	files, err := blob.Open(r.t.Context(), r.config.BlobURL)
	r.check(err)
	file, err := files.Get(r.t.Context(), task.Changes.File.Key, 0, -1)
	r.check(err)
	defer func() { _ = file.Close() }()
	r.check(changes.ReadFile(file, func(e *changes.Entry) error {
		words := []string{fmt.Sprint(e.Row, " ", e.Action)}
		for _, f := range e.Fields {
			switch {
			case f.Key && f.After == changes.Null:
				words = append(words, f.Before)
			case f.Key:
				words = append(words, f.After)
			case f.Changed() && f.Sensitive:
				words = append(words, f.Name+":masked")
			case f.Changed():
				words = append(words, f.Name+":"+f.Before+">"+f.After)
			}
		}
		if _, reason, ok := strings.Cut(e.Note, `"en":"`); ok {
			words = append(words, reason[:strings.IndexByte(reason, '"')])
		}
		listed = append(listed, strings.ReplaceAll(strings.Join(words, " "), changes.Null, "∅"))
		return nil
	}))
	slices.Sort(listed)
	return listed
}

func (r *rig) expectChanges(task result, want ...string) {
	r.t.Helper()
	if got := r.changesOf(task); !slices.Equal(got, want) {
		r.t.Errorf("the changes are\n got %q\nwant %q", got, want)
	}
}

func (r *rig) refuses(request tasks.Launch, code string) {
	r.t.Helper()
	_, err := r.engine.Launcher.LaunchIn(r.t.Context(), r.engine.Control, ann, request)
	if refusal, ok := errors.AsType[*tasks.Refusal](err); !ok || refusal.Code != code || refusal.Reason != tasks.ErrConflict {
		r.t.Errorf("want a conflict as %s, got %v", code, err)
	}
}

const wholeRows = `SELECT items::text FROM items ORDER BY 1`

func TestUndo(t *testing.T) {
	creating := withKind(tasks.TableColumn{LookUp: []string{"name"}, Create: true})
	creating.Undo, creating.Columns[1].Sensitive = true, true
	play(t, scenario{name: "a sync that deletes", schema: fiveItems, declared: items(deletesMissing, undoable), run: func(r *rig) {
		const file = "sku,name,price / a,Ant,1 / b,Bat, / c,Cat, / f,Fox,6 / g,Gnu,-1"
		before := r.query(wholeRows)
		want := []string{"0 missing d name:Dog>∅ active:true>∅", "0 missing e name:Eel>∅ active:true>∅", "3 update b name:Bee>Bat price:2.00>∅", "5 insert f name:∅>Fox price:∅>6.00 active:∅>true"}
		dry := r.dryRun(ann, r.csv(syncs, file))
		r.expectChanges(dry, want...)
		r.refuses(r.declared.Undoing(dry.ID), "cannot_link")
		imported := r.imports(syncs, file, "inserted=1 missing=2 unchanged=2 updated=1 | 6:check_failed:price")
		if r.expectChanges(imported, want...); fmt.Sprint(imported.Changes.Actions, imported.Changes.Columns) != "map[insert:1 missing:2 update:1] map[name:1 price:1]" {
			r.t.Errorf("the summary is %+v", imported.Changes)
		}
		after := r.query(wholeRows)
		r.ends(r.dryRun(ann, r.declared.Undoing(imported.ID)), "removed=1 restored=3")
		r.expect(wholeRows, after)
		undone := r.undoes(imported, "removed=1 restored=3")
		if r.expect(wholeRows, before); undone.Progress.Total != 4 || undone.Progress.Succeeded != 4 {
			r.t.Errorf("the undo's progress is %+v", undone.Progress)
		}
		r.refuses(r.declared.Undoing(imported.ID), "already_undone")
		r.refuses(r.declared.Repair(imported.ID), "already_undone")
		r.refuses(r.declared.Undoing(undone.ID), "cannot_link")
		r.refuses(r.declared.Undoing(r.imports(upsert, "sku / a", "unchanged=1").ID), "nothing_to_undo")
	}}, scenario{
		name: "later work stays", declared: items(undoable),
		schema: fiveItems + `CREATE TABLE orders (item int REFERENCES items ON DELETE CASCADE)`,
		run: func(r *rig) {
			imported := r.imports(upsert, "sku,name / a,A2 / b,B2 / c,C2 / d,D2 / v,New / w,New / x,New / y,New", "inserted=4 updated=4")
			r.exec(`UPDATE items SET name = 'Mine' WHERE sku = 'a' AND tenant = 'acme'; UPDATE items SET note = 'Mine' WHERE sku = 'b'; DELETE FROM items WHERE sku = 'c';
				UPDATE items SET name = name WHERE sku IN ('d', 'v'); UPDATE items SET touched = 1 WHERE sku = 'w'; INSERT INTO orders SELECT id FROM items WHERE sku = 'x'`)
			r.expectChanges(r.undoes(imported, "kept=4 removed=2 restored=2"),
				"2 kept a It has been changed since the import.", "4 kept c It has been deleted since the import.",
				"7 kept w It has been changed since the import.", "8 kept x Other records refer to it.")
			r.expect(`SELECT sku, name, note FROM items WHERE tenant = 'acme' ORDER BY 1`, "a,Mine,old;b,Bee,Mine;d,Dog,∅;e,Eel,∅;w,New,∅;x,New,∅")
			r.expect(`SELECT count(*) FROM orders`, "1")
		},
	}, scenario{
		name: "two imports, stamps and a soft delete",
		schema: `CREATE TABLE items (id serial PRIMARY KEY, tenant text, sku text NOT NULL, name text, source text, deleted_at timestamptz, version int, updated_at timestamptz);
			CREATE UNIQUE INDEX ON items (tenant, sku) WHERE deleted_at IS NULL; INSERT INTO items (tenant, sku, name) VALUES ('acme', 'a', 'Ant'), ('acme', 'b', 'Bee');
			CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.updated_at = clock_timestamp(); RETURN NEW; END';
			CREATE TRIGGER touch BEFORE UPDATE ON items FOR EACH ROW EXECUTE FUNCTION touch()`,
		declared: items(undoable, func(d *tasks.Table) {
			d.Columns, d.Version, d.OnUpdate, d.Missing.Set = d.Columns[:2], "version", map[string]any{"source": "file"}, map[string]any{"deleted_at": "$now"}
		}),
		run: func(r *rig) {
			first := r.imports(upsert, "sku,name / a,A2 / c,Cat", "inserted=1 updated=1")
			r.undoes(r.imports(syncs, "sku,name / a,A3 / c,C3", "missing=1 updated=2"), "restored=3")
			r.undoes(first, "removed=1 restored=1")
			r.expect(`SELECT sku, name, source, deleted_at, version FROM items ORDER BY 1`, "a,Ant,∅,∅,4;b,Bee,∅,∅,2")
		},
	}, scenario{
		name: "look-ups", declared: creating, schema: catalogue + `ALTER TABLE kinds ALTER made_by SET DEFAULT ''; INSERT INTO items VALUES ('acme', 'a', 1, 1)`,
		run: func(r *rig) {
			imported := r.imports(upsert, "sku,price,kind / a,2,Toys / b,,Games / c,,Books", "inserted=2 updated=1")
			r.expectChanges(imported, "2 update a price:masked kind:Café>Toys", "3 insert b kind:∅>Games", "4 insert c kind:∅>Books")
			r.exec(`INSERT INTO items SELECT 'acme', 'later', 1, id FROM kinds WHERE name = 'Books'`)
			r.undoes(imported, "removed=2 restored=1")
			r.expect(`SELECT name FROM kinds WHERE id > 8`, "Books")
			r.expect(`SELECT sku, price, kind_id = 1 FROM items ORDER BY 1`, "a,1,t;later,1,f")
		},
	}, scenario{
		name: "a hierarchy, with identities",
		schema: `CREATE TABLE items (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, code text NOT NULL UNIQUE, parent_id int REFERENCES items ON DELETE CASCADE, note text DEFAULT 'x');
			INSERT INTO items (code, parent_id, note) VALUES ('a', NULL, NULL), ('b', 1, NULL), ('c', 2, NULL)`,
		declared: tasks.Table{
			Shared: true, Key: []string{"code"}, Missing: tasks.Missing{Delete: true}, Undo: true,
			Columns: []tasks.TableColumn{{Name: "code"}, {Name: "parent", Column: "parent_id", LookUp: []string{"code"}}},
		},
		run: func(r *rig) {
			before := r.query(wholeRows)
			r.undoes(r.imports(tasks.TableParams{Mode: tasks.ModeSync, AllowMissing: 2}, "code,parent / c,y / y,x / x,", "inserted=2 missing=2 updated=1"), "removed=2 restored=3")
			r.expect(wholeRows, before)
		},
	})
}

// Values are compared as values, so an undo in another session's time zone finds them unchanged.
func TestUndoOfEveryType(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.exec(everyType + everyValue)
	declared := everyTypeTable()
	declared.Undo, declared.Missing.Delete = true, true
	r.service.BeginTx = func(ctx context.Context, tx *tasks.Tx, actor tasks.Actor) error {
		_, err := tx.Exec(ctx, `SELECT set_config('timezone', $1, true), set_config('extra_float_digits', '0', true)`, actor.TimeZone)
		return err
	}
	r.declare(declared)
	bogota, tokyo := ann, ann
	bogota.TimeZone, tokyo.TimeZone = "America/Bogota", "Asia/Tokyo"
	file, before := r.run(bogota, r.declared.Export(nil)).file, r.query(wholeRows)

	blanked := strings.Join(everyColumn, ",") + " / 1" + strings.Repeat(",", len(everyColumn)-1)
	imported := r.ends(r.run(bogota, r.csv(tasks.TableParams{Mode: tasks.ModeSync, AllowMissing: 3}, blanked)), "missing=3 updated=1")
	r.ends(r.run(tokyo, r.declared.Undoing(imported.ID)), "restored=4")
	r.expect(wholeRows, before)

	r.exec(`TRUNCATE items`)
	imported = r.ends(r.run(bogota, r.file(upsert, "items.csv", file)), "inserted=4")
	r.ends(r.run(tokyo, r.declared.Undoing(imported.ID)), "removed=4")
}

func TestUndoOfAnImportThatStopped(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.config.BatchRows, r.config.BatchTime, r.config.Retention, r.config.ExpireAt = 2, time.Nanosecond, time.Nanosecond, "always"
	r.exec(shop)
	r.declare(items(undoable))
	before := r.query(wholeRows)
	const file = "sku,name,price / a,A2,1 / c,Cat,1 / d,Dog,-1 / e,Eel,1"

	cancelled := r.finish(r.command(tasks.CommandCancel, r.stopAfter(r.launch(ann, r.csv(upsert, file)), "inserted", 1)))
	r.expectChanges(cancelled, "2 update a name:Ant>A2", "3 insert c name:∅>Cat price:∅>1.00 active:∅>true")
	r.undoes(cancelled, "removed=1 restored=1")

	request := r.csv(upsert, file)
	request.Options.MaxErrors = new(int64(0))
	failed := r.ends(r.run(ann, request), "failed:too_many_errors inserted=1 updated=1 | 4:check_failed:price")
	admin := tasks.Actor{Tenant: "acme", Company: "north", ID: "root", Roles: []string{tasks.RoleAdmin}}
	if _, err := r.engine.Launcher.LaunchIn(t.Context(), r.engine.Control, bob, r.declared.Undoing(failed.ID)); !errors.Is(err, tasks.ErrNotFound) {
		t.Errorf("another tenant's undo got %v", err)
	}
	r.ends(r.run(admin, r.declared.Undoing(failed.ID)), "removed=1 restored=1")
	r.expect(wholeRows, before)
	if _, err := r.engine.Command(t.Context(), launch.NewCommand(tasks.CommandRetry, failed.ID, ann)); !errors.Is(err, tasks.ErrConflict) {
		t.Errorf("the retry of an undone import got %v", err)
	}

	undo := r.launch(ann, r.declared.Undoing(r.imports(upsert, "sku,name / z,Zed", "inserted=1").ID))
	_, err := r.engine.Expire(t.Context())
	r.check(err)
	r.expect(`SELECT count(*) FROM tasks.records`, "0")
	r.ends(r.finish(undo), "failed:expired")
}

func TestUndoOfAHandWrittenImport(t *testing.T) {
	t.Parallel()
	type line struct {
		Word string `col:"word,sensitive"`
	}
	type run = *tasks.Run[tasks.None]
	words := tasks.Import[line, tasks.None]{
		Name: "words", AllowDryRun: true,
		Row: func(ctx context.Context, _ run, tx *tasks.Tx, l line) error {
			tx.RecordChange(tasks.Change{
				Row: tx.RowNumber(), Action: tasks.ActionInsert, Key: map[string]string{"n": fmt.Sprint(tx.RowNumber())}, Fields: map[string]tasks.FieldChange{"word": {After: &l.Word}},
			})
			_, err := tx.Exec(ctx, `INSERT INTO items VALUES ($1)`, l.Word)
			return err
		},
		Undo: func(ctx context.Context, _ run, tx *tasks.Tx, recorded []tasks.Change) error {
			for _, change := range recorded {
				if _, err := tx.Exec(ctx, `WITH gone AS (DELETE FROM items WHERE word = $1 RETURNING word) INSERT INTO undone (word) TABLE gone`, change.Fields["word"].After); err != nil {
					return err
				}
				tx.Count("removed", 1)
			}
			return nil
		},
	}
	atomic := words
	atomic.Name, atomic.Atomic = "atomic", true
	r := newRig(t)
	r.exec(`CREATE TABLE items (word text PRIMARY KEY); INSERT INTO items VALUES ('taken'); CREATE TABLE undone (n serial, word text)`)
	r.service.Definitions, r.config.BatchRows = []tasks.Definition{words, atomic}, 2
	r.declare(tasks.Table{Shared: true, Columns: columns("word")})
	file := func() tasks.File {
		return tasks.File{Name: "words.csv", Body: strings.NewReader("word\none\ntaken\ntwo\nthree\n")}
	}

	rolledBack := r.ends(r.run(ann, atomic.With(tasks.None{}, file())), "failed:rows_rejected | 3:duplicate:word")
	r.expectChanges(rolledBack)
	r.refuses(atomic.Undoing(rolledBack.ID), "nothing_to_undo")

	r.interruptEvery(4)
	imported := r.ends(r.run(ann, words.With(tasks.None{}, file())), "| 3:duplicate:word")
	r.expectChanges(imported, "2 insert 2 word:masked", "4 insert 4 word:masked", "5 insert 5 word:masked")
	r.ends(r.run(ann, words.Undoing(imported.ID)), "removed=3")
	r.expect(`SELECT word FROM undone ORDER BY n`, "three;two;one")
}
