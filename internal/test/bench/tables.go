package main

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	inserting    = `{"mode": "insert"}`
	copyAndMerge = psql + " and one upsert"
	stageLines   = `CREATE TEMPORARY TABLE staged (LIKE budget.lines INCLUDING DEFAULTS)`
)

var tablesOwner = program{name: "tables", argv: []string{"helper", "tables"}}

// declareTables adds the tables that the owner "tables" needs, and writes its file.
func (s *site) declareTables(ctx context.Context, rows int) (lineFile, error) {
	s.owner = tablesOwner
	err := s.exec(ctx,
		`CREATE TABLE IF NOT EXISTS budget.topics (id serial PRIMARY KEY, name text UNIQUE)`,
		`CREATE TABLE IF NOT EXISTS budget.places (id serial PRIMARY KEY, name text UNIQUE)`,
		`INSERT INTO budget.topics (name) VALUES ('`+strings.Join(topics, `'), ('`)+`') ON CONFLICT DO NOTHING`,
		`INSERT INTO budget.places (name) SELECT 'CC' || lpad(n::text, 2, '0') FROM generate_series(1, 50) n ON CONFLICT DO NOTHING`,
		`CREATE TABLE IF NOT EXISTS budget.linked (
			tenant text, company text, code text, topic_id int NOT NULL REFERENCES budget.topics, place_id int NOT NULL REFERENCES budget.places,
			amount numeric(14,2), valid_from date, active boolean, PRIMARY KEY (tenant, company, code))`,
		`ANALYZE budget.topics, budget.places`)
	if err != nil {
		return lineFile{}, err
	}
	return s.writeLines("lines", rows)
}

// loaded makes a contender start from a table that holds the file, changed by some
// statements, and end with one that holds want.
func (s *site) loaded(file, want lineFile, name string, load func(context.Context) (sample, error), changes ...string) contender {
	return contender{name, func(ctx context.Context) (sample, error) {
		if _, err := s.copyLines(file).run(ctx); err != nil {
			return sample{}, err
		}
		if err := s.exec(ctx, append(changes, "VACUUM ANALYZE budget.lines", "CHECKPOINT")...); err != nil {
			return sample{}, err
		}
		measured, err := load(ctx)
		if err != nil {
			return sample{}, err
		}
		return measured, s.holds(ctx, want)
	}}
}

func (s *site) timing(i importing) func(context.Context) (sample, error) {
	return func(ctx context.Context) (sample, error) { return s.timeImport(ctx, i) }
}

func benchTableInsert(ctx context.Context, s *site) ([]finding, error) {
	rows := s.rows(million)
	file, err := s.declareTables(ctx, rows)
	if err != nil {
		return nil, err
	}
	results, err := inTurn(ctx, s.Reps, s.copyLines(file), s.importLines("insert", file, inserting), s.importLines("upsert", file, upserting))
	if err != nil {
		return nil, err
	}
	return []finding{
		timeAgainst("declared table: insert, "+count(rows)+" rows", psql, results[0], results[1], 1.3, memoryUnder(results[1].peak(), memoryLimit)),
		timeAgainst("upsert into the empty table", psql, results[0], results[2], 1.3),
	}, nil
}

// raiseAmounts rewrites the table, so that no room is left for updates in place.
const raiseAmounts = `ALTER TABLE budget.lines ALTER amount TYPE numeric USING amount + 1`

func (s *site) merging(file lineFile) func(context.Context) (sample, error) {
	return func(ctx context.Context) (sample, error) {
		return s.psql(ctx, stageLines, copyInto("staged", file), `
			INSERT INTO budget.lines SELECT * FROM staged ON CONFLICT (tenant, company, code) DO UPDATE SET
				name = excluded.name, cost_center = excluded.cost_center, amount = excluded.amount, valid_from = excluded.valid_from, active = excluded.active`)
	}
}

func benchTableUpsert(ctx context.Context, s *site) ([]finding, error) {
	rows := s.rows(million)
	file, err := s.declareTables(ctx, rows)
	if err != nil {
		return nil, err
	}
	changed, unchanged := file.importing(upserting), file.importing(upserting)
	changed.count, unchanged.count = "updated", "unchanged"
	results, err := inTurn(ctx, s.Reps,
		s.loaded(file, file, "psql", s.merging(file), raiseAmounts),
		s.loaded(file, file, "changed", s.timing(changed), raiseAmounts),
		s.loaded(file, file, "unchanged", s.timing(unchanged)))
	if err != nil {
		return nil, err
	}
	return []finding{
		timeAgainst("declared table: upsert, "+count(rows)+" changed rows", copyAndMerge, results[0], results[1], 1.3, memoryUnder(results[1].peak(), memoryLimit)),
		timeAgainst("the same file again, unchanged", copyAndMerge, results[0], results[2], 0.7),
	}, nil
}

func (s *site) fillingLinked(name string, want int64, load func(context.Context) (sample, error), setup ...string) contender {
	check := func(ctx context.Context) error { return s.expect(ctx, want, `SELECT count(*) FROM budget.linked`) }
	return s.filling(name, load, check, append(setup, "TRUNCATE budget.linked")...)
}

func linking(file lineFile) importing {
	i := file.importing(inserting)
	i.definition = "linked.import"
	return i
}

func benchTableLookUps(ctx context.Context, s *site) ([]finding, error) {
	rows := s.rows(million)
	file, err := s.declareTables(ctx, rows)
	if err != nil {
		return nil, err
	}
	join := func(ctx context.Context) (sample, error) {
		return s.psql(ctx, stageLines, copyInto("staged", file), `
			INSERT INTO budget.linked SELECT tenant, company, code, t.id, p.id, amount, valid_from, active
			FROM staged JOIN budget.topics t USING (name) JOIN budget.places p ON p.name = cost_center`)
	}
	results, err := inTurn(ctx, s.Reps, s.fillingLinked("psql", file.good.Rows, join), s.fillingLinked(product, file.good.Rows, s.timing(linking(file))))
	if err != nil {
		return nil, err
	}
	return []finding{timeAgainst("declared table: insert with two look-ups, "+count(rows)+" rows", psql+" and one insert with joins", results[0], results[1], 1.3)}, nil
}

func benchTableRejects(ctx context.Context, s *site) ([]finding, error) {
	rows := s.rows(million)
	file, err := s.declareTables(ctx, rows)
	if err != nil {
		return nil, err
	}
	allRejected := func(i importing) func(context.Context) (sample, error) {
		i.succeeded, i.rejected = 0, i.succeeded
		return s.timing(i)
	}
	// thenUndo puts the schema back for the next contender.
	thenUndo := func(c contender, undo string) contender {
		return contender{c.name, func(ctx context.Context) (sample, error) {
			measured, err := c.run(ctx)
			if err != nil {
				return measured, err
			}
			return measured, s.exec(ctx, undo, "TRUNCATE tasks.row_error_batches")
		}}
	}
	insert := file.importing(inserting)
	results, err := inTurn(ctx, s.Reps,
		s.importLines("clean", file, inserting),
		thenUndo(s.loaded(file, file, "duplicates", allRejected(insert)), "TRUNCATE budget.lines"),
		thenUndo(s.fillingLines("failing a check", lineFile{}, allRejected(insert), `ALTER TABLE budget.lines ADD CONSTRAINT never CHECK (amount = 0)`),
			`ALTER TABLE budget.lines DROP CONSTRAINT never`),
		s.fillingLinked("clean, with look-ups", file.good.Rows, s.timing(linking(file))),
		thenUndo(s.fillingLinked("failing a look-up", 0, allRejected(linking(file)), `UPDATE budget.places SET name = name || 'x'`),
			`UPDATE budget.places SET name = rtrim(name, 'x')`))
	if err != nil {
		return nil, err
	}
	const clean = "the clean import"
	return []finding{
		timeAgainst("declared table: "+count(rows)+" rows, each a duplicate", clean, results[0], results[1], 3, memoryUnder(results[1].peak(), memoryLimit)),
		timeAgainst("each failing a check", clean, results[0], results[2], 3),
		timeAgainst("each failing a look-up", clean, results[3], results[4], 3),
	}, nil
}

func benchTableExport(ctx context.Context, s *site) ([]finding, error) {
	rows := s.rows(million)
	file, err := s.declareTables(ctx, rows)
	if err != nil {
		return nil, err
	}
	if _, err := s.copyLines(file).run(ctx); err != nil {
		return nil, err
	}
	if err := s.settle(ctx); err != nil {
		return nil, err
	}
	results, err := inTurn(ctx, s.Reps, s.copyOut(file.good), s.exportLines(tasks.FormatCSV, file.good))
	if err != nil {
		return nil, err
	}
	return []finding{timeAgainst("declared table: CSV export, "+count(rows)+" rows", psql, results[0], results[1], 1.2, memoryUnder(results[1].peak(), memoryLimit))}, nil
}

func benchTableGrowth(ctx context.Context, s *site) ([]finding, error) {
	rows := s.rows(million)
	var imports [2][]series
	for i, size := range []int{rows, 10 * rows} {
		log.Printf("  %s rows", count(size))
		file, err := s.declareTables(ctx, size)
		if err != nil {
			return nil, err
		}
		if imports[i], err = inTurn(ctx, max(s.Reps/(1+2*i), 1), s.copyLines(file), s.importLines(product, file, upserting)); err != nil {
			return nil, err
		}
	}
	return []finding{growth(fmt.Sprintf("declared table: upsert, %s rows against %s", count(10*rows), count(rows)), imports[0], imports[1])}, nil
}
