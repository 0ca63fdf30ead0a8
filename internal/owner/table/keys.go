package table

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
	"github.com/taskcenter-go/taskcenter/internal/owner/table/model"
	"github.com/taskcenter-go/taskcenter/internal/sheet/repeats"
)

// pageRows is how many rows the steps around an import's batches take at a time.
const pageRows = 10_000

// eachKey passes over the whole file, and visits pages of rows whose keys are ready
// for the table. It returns the number of the first row whose key cannot be read, or 0.
// A visit may be repeated for part of a page, if the page fails.
func (im *importer) eachKey(ctx context.Context, visit func([]*row) error) (unreadable int64, err error) {
	key := im.table.Key
	note := func(number int64) {
		if unreadable == 0 || number < unreadable {
			unreadable = number
		}
	}
	var page []*row
	flush := func() error {
		defer func() { page = page[:0] }()
		return isolate(ctx, im.conn, page, func(original []*row) error {
			rows := cloneRows(original)
			if err := im.convert(ctx, rows, key); err != nil {
				return err
			}
			if err := im.lookUp(ctx, rows, key); err != nil {
				return err
			}
			for _, r := range rows {
				if r.fault != nil {
					note(r.number)
				}
			}
			return visit(filtered(rows, isSound))
		}, func(r *row, _ error) { note(r.number) })
	}
	err = im.host.ReadFile(mapped(key, func(c *model.Column) int { return c.Place }), func(number int64, cells []string) error {
		switch {
		case cells == nil:
			note(number)
		case slices.ContainsFunc(key, func(c *model.Column) bool { return cells[c.Place] == "" && c.Stored.Generated }):
			// Its other columns may compute any row's key. An empty identity is always a new row.
			note(number)
		case !slices.ContainsFunc(key, func(c *model.Column) bool { return cells[c.Place] == "" }):
			page = append(page, &row{number: number, cells: slices.Clone(cells)})
		}
		if len(page) < pageRows {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	return unreadable, err
}

// cloneRows copies rows as the file has them, for a try that may be undone.
func cloneRows(rows []*row) []*row {
	return mapped(rows, func(r *row) *row {
		return &row{number: r.number, cells: slices.Clone(r.cells), unlessUnchanged: r.unlessUnchanged}
	})
}

// findRepeats records the rows that repeat a key in a way that only the index can
// tell, such as in another case under lower(email). It returns their count.
func (im *importer) findRepeats(ctx context.Context) (count int, err error) {
	var finder repeats.Finder
	defer finder.Close()
	_, err = im.eachKey(ctx, func(rows []*row) error {
		keys, err := im.indexKeys(ctx, rows)
		for i := 0; i < len(rows) && err == nil; i++ {
			if keys[i] != nil {
				err = finder.Add(repeats.Row{Index: rows[i].number, Number: rows[i].number}, keys[i])
			}
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	var page []record
	err = finder.Each(ctx, func(repeat repeats.Repeat) error {
		count++
		if page = append(page, record{repeat.Index, strconv.AppendInt(nil, repeat.Earlier, 10)}); len(page) < pageRows {
			return nil
		}
		defer func() { page = page[:0] }()
		return im.addRecords(ctx, recordRepeat, page)
	})
	if err != nil {
		return 0, err
	}
	return count, im.addRecords(ctx, recordRepeat, page)
}

// indexKeys returns for each row bytes that are equal where the index finds the keys equal. A NULL key has none.
func (im *importer) indexKeys(ctx context.Context, rows []*row) ([][]byte, error) {
	f, index := im.keySource(rows), im.table.Index
	parts := mapped(index.Parts, func(part catalog.IndexPart) string {
		value := f.indexValue(index, part)
		switch {
		case part.Collation != "":
			// Such a collation has no one form for equal texts, but it has their hash.
			return "hashtextextended(" + collated(part, value+"::text") + ", 1) || ' ' || hashtextextended(" + collated(part, value+"::text") + ", 2)"
		case part.Column != "" && im.table.Stored.Column(part.Column).Type.Name == "numeric":
			return "trim_scale(" + value + ")"
		case !strings.Contains(part.Equals, "pg_catalog."):
			return "CASE WHEN pg_typeof(" + value + ")::text ~ 'citext$' THEN lower(" + value + "::text) ELSE " + value + "::text END"
		}
		return value
	})
	keys := make([][]byte, len(rows))
	_, err := f.run(ctx, im.conn, "SELECT "+ordinal+", "+commas(parts)+" FROM "+f.from(), func(values [][]byte) {
		i := number(values[0])
		if rows[i].newNames == nil && slices.ContainsFunc(values, func(value []byte) bool { return value == nil }) {
			return
		}
		keys[i] = appendIdentity(nil, values[1:])
		for _, created := range rows[i].newNames {
			keys[i] = append(append(keys[i], fold(created.name)...), 0)
		}
	})
	return keys, err
}

// rejectRepeats applies what findRepeats recorded.
func (im *importer) rejectRepeats(ctx context.Context, rows []*row) error {
	next := rows
	return im.eachRecord(ctx, recordRepeat, rows[0].number, rows[len(rows)-1].number, func(repeat record) {
		for next[0].number < repeat.number {
			next = next[1:]
		}
		if next[0].number == repeat.number {
			next[0].fault = im.keyRejection(codeDuplicate, repeatedKey.With(number(repeat.data)))
		}
	})
}
