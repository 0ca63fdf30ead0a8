package table_test

import (
	"context"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// A hand-written import rejects the same rows as a declared table.
func TestValuesThatNeverReachATable(t *testing.T) {
	t.Parallel()
	type line struct {
		N  int64  `col:"n"`
		ID string `col:"id"`
	}
	type run = *tasks.Run[tasks.None]
	byRow := tasks.Import[line, tasks.None]{Name: "row", RejectOnRaise: true, Row: func(ctx context.Context, _ run, tx *tasks.Tx, l line) error {
		_, err := tx.Exec(ctx, `INSERT INTO items VALUES ($1, $2)`, l.N, l.ID)
		return err
	}}
	copying := func(name string, values func(line) []any) tasks.Import[line, tasks.None] {
		return tasks.Import[line, tasks.None]{Name: name, RejectOnRaise: name != "strict", Policy: tasks.Policy{Attempts: 1},
			Batch: func(ctx context.Context, _ run, tx *tasks.Tx, batch *tasks.Batch[line]) error {
				_, err := tx.CopyFrom(ctx, pgx.Identifier{"items"}, []string{"n", "id"},
					pgx.CopyFromSlice(len(batch.Rows), func(i int) ([]any, error) { return values(batch.Rows[i]), nil }))
				return err
			}}
	}
	asRead := func(l line) []any { return []any{l.N, l.ID} }
	byBatch, strict, mistaken := copying("batch", asRead), copying("strict", asRead), copying("mistaken", func(l line) []any { return []any{l, l.ID} })

	r := newRig(t)
	r.exec(`CREATE TABLE items (n int, id uuid);
		CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE EXCEPTION 'Not thirteen'; END $$;
		CREATE TRIGGER refuse BEFORE INSERT ON items FOR EACH ROW WHEN (NEW.n = 13) EXECUTE FUNCTION refuse()`)
	r.service.Definitions = []tasks.Definition{byRow, byBatch, strict, mistaken}
	r.declare(tasks.Table{Shared: true, Columns: columns("n", "id")})
	lines := strings.ReplaceAll("n,id\n13,ID\n3000000000,ID\n1,nope\n2,ID\n", "ID", "123e4567-e89b-12d3-a456-426614174000")
	imports := func(d tasks.Import[line, tasks.None]) result {
		return r.run(ann, d.With(tasks.None{}, tasks.File{Name: "lines.csv", Body: strings.NewReader(lines)}))
	}
	for _, d := range []tasks.Import[line, tasks.None]{byRow, byBatch} {
		ended := r.ends(imports(d), "| 2:invalid_value 3:invalid_value 4:invalid_value")
		if len(ended.rejected) == 3 && (ended.rejected[0].Message.String() != "Not thirteen" || strings.Contains(ended.rejected[1].Message.String(), "encode")) {
			t.Errorf("%s rejected with %v", d.Name, ended.rejected)
		}
	}
	r.ends(imports(strict), "failed:internal_error")
	r.ends(imports(mistaken), "failed:internal_error")
	r.expect(`SELECT n FROM items`, "2;2")
}
