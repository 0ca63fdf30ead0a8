package table

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/changes"
	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
	"github.com/taskcenter-go/taskcenter/internal/owner/table/model"
	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/repeats"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// syncPlan is what a sync works out before its first write. It is stored with the task.
type syncPlan struct {
	// Pages counts the records of missing rows.
	Pages int64 `json:"pages"`
	// Unreadable is the number of a row whose key cannot be read. No row is then missing.
	Unreadable int64 `json:"unreadable,omitempty"`
}

// census holds the identities of the rows that a sync could find missing, on disk.
type census struct {
	finder repeats.Finder
	file   *grid.Scratch
	// rows counts those, and total all the scope's.
	rows, total int64
}

// planSync reads the table before the file, so that a row that is added meanwhile is never missing.
func (im *importer) planSync(ctx context.Context, allowed int64) (plan syncPlan, err error) {
	var c census
	if c.file, err = grid.NewScratch(); err != nil {
		return plan, err
	}
	defer func() { c.finder.Close(); _ = c.file.Close() }()
	if err := im.takeCensus(ctx, &c); err != nil || c.rows == 0 {
		return plan, err
	}
	next := c.rows
	plan.Unreadable, err = im.eachKey(ctx, func(rows []*row) (addErr error) {
		f, identity := im.keySource(rows), []byte(nil)
		_, err := f.run(ctx, im.conn, "SELECT t.* FROM "+f.joined(im.table.Index, im.identityOfT()...), func(values [][]byte) {
			if values[0] != nil && addErr == nil {
				identity = appendIdentity(identity[:0], values)
				addErr = c.finder.Add(repeats.Row{Index: next, Number: next + 1}, identity)
				next++
			}
		})
		return firstError(err, addErr)
	})
	if err != nil || plan.Unreadable > 0 {
		return plan, err
	}
	inFile, missing := make([]byte, c.rows/8+1), c.rows
	err = c.finder.Each(ctx, func(repeat repeats.Repeat) error {
		if i := repeat.Earlier - 1; i < c.rows && inFile[i/8]&(1<<(i%8)) == 0 {
			inFile[i/8] |= 1 << (i % 8)
			missing--
		}
		return nil
	})
	if err != nil {
		return plan, err
	}
	if 2*missing > c.total && missing > allowed {
		return plan, &tasks.Failure{Code: codeTooManyMissing, Message: tooManyMissing.With(missing, c.total, labelAllowMissing)}
	}
	plan.Pages, err = im.storeMissing(ctx, &c, inFile)
	return plan, err
}

func (im *importer) takeCensus(ctx context.Context, c *census) (addErr error) {
	var st statement
	// A row with no key cannot be in any file.
	keyed := mapped(im.table.Key, func(c *model.Column) string { return field("t", c.Stored) + " IS NOT NULL" })
	sql := "SELECT " + and(append(keyed, "NOT "+im.isGone(&st))...) + ", " + commas(im.identityOfT()) + im.liveRows(&st)
	out, identity := bufio.NewWriter(c.file), []byte(nil)
	_, err := st.run(ctx, im.conn, sql, func(values [][]byte) {
		if c.total++; isTrue(values[0]) && addErr == nil {
			identity = appendIdentity(identity[:0], values[1:])
			_, _ = out.Write(identity) // Flush reports it.
			addErr = c.finder.Add(repeats.Row{Index: c.rows, Number: c.rows + 1}, identity)
			c.rows++
		}
	})
	return firstError(err, firstError(addErr, out.Flush()))
}

// isGone is the condition for t to have had Missing.Set applied: it holds the
// constants or, if all are variables such as $now, any value.
func (im *importer) isGone(st *statement) string {
	set := im.table.OnMissing
	constants := filtered(set, func(a model.Assignment) bool { return a.Variable == "" })
	switch {
	case len(set) == 0:
		return "false"
	case len(constants) == 0:
		return and(mapped(set, func(a model.Assignment) string {
			if a.Column.NotNull {
				return "false"
			}
			return field("t", a.Column) + " IS NOT NULL"
		})...)
	}
	return and(mapped(constants, func(a model.Assignment) string { return holds(a.Column, im.assigned(st, a)) })...)
}

// holds is the condition for a column of t to have a value.
func holds(column *catalog.Column, value string) string {
	if model.HasExactEquality(&column.Type) {
		return field("t", column) + "::" + column.Type.Plain + " IS NOT DISTINCT FROM " + value
	}
	return field("t", column) + `::text COLLATE "C" IS NOT DISTINCT FROM ` + value + "::text"
}

func (im *importer) storeMissing(ctx context.Context, c *census, inFile []byte) (pages int64, err error) {
	if _, err := c.file.Seek(0, io.SeekStart); err != nil {
		return 0, err
	}
	in, width := bufio.NewReader(c.file), len(im.identityColumns())
	var page []byte
	for i, inPage := int64(0), 0; i < c.rows; i++ {
		missing := inFile[i/8]&(1<<(i%8)) == 0
		for range width {
			value, err := in.ReadBytes(0)
			if err != nil {
				return 0, err
			}
			if missing {
				page = append(page, value...)
			}
		}
		if missing {
			inPage++
		}
		if inPage == pageRows || inPage > 0 && i == c.rows-1 {
			if err := im.addRecords(ctx, recordMissing, []record{{pages, page}}); err != nil {
				return 0, err
			}
			pages, page, inPage = pages+1, page[:0], 0
		}
	}
	return pages, nil
}

// missingCursor is how far Missing has been applied. Rows that others refer to are
// recorded again, as further pages, since those others may be missing too.
type missingCursor struct {
	Page int64 `json:"page"`
	// End is past the pages of this round, and Next past those of the next.
	End  int64 `json:"end"`
	Next int64 `json:"next"`
	// Applied says that this round has removed a row, and Last that the one before it did not.
	Applied bool `json:"applied,omitempty"`
	Last    bool `json:"last,omitempty"`
	// Kept counts the rows that stay for good.
	Kept int `json:"kept,omitempty"`
}

func (im *importer) applyMissing(ctx context.Context, run *tasks.Run[tasks.TableParams]) error {
	switch {
	case im.sync.Unreadable > 0:
		im.warnNotApplied(run, missingNotApplied.With(im.sync.Unreadable))
	case im.mode == tasks.ModeSync && im.host.Partial():
		im.warnNotApplied(run, partialSync)
	}
	if im.sync.Pages == 0 {
		return nil
	}
	run.SetStage(stageMissing)
	return tasks.Loop(ctx, run, "missing", func(ctx context.Context, tx *tasks.Tx, at *missingCursor) (*missingCursor, error) {
		if err := im.enter(ctx, tx); err != nil {
			return nil, err
		}
		if at == nil {
			refersToItself := slices.ContainsFunc(im.table.Stored.ReferencedBy, func(key catalog.ForeignKey) bool { return key.From == key.To })
			at = &missingCursor{End: im.sync.Pages, Next: im.sync.Pages, Last: !refersToItself || !im.table.Declared.Missing.Delete}
		}
		if err := im.applyMissingPage(ctx, run, tx, at); err != nil {
			return nil, err
		}
		im.flushRecorded(tx)
		if at.Page++; at.Page == at.Next {
			return nil, im.deleteRecords(ctx, recordMissing)
		} else if at.Page == at.End {
			at.End, at.Applied, at.Last = at.Next, false, !at.Applied
		}
		return at, nil
	})
}

func (im *importer) warnNotApplied(run *tasks.Run[tasks.TableParams], why tasks.Text) {
	run.Log(slog.LevelWarn, why)
	im.host.Warn("missing_not_applied", why)
}

func (im *importer) applyMissingPage(ctx context.Context, run *tasks.Run[tasks.TableParams], tx *tasks.Tx, at *missingCursor) error {
	var identities [][]string
	if err := im.eachRecord(ctx, recordMissing, at.Page, at.Page, func(page record) { identities = im.splitIdentities(page.data) }); err != nil {
		return err
	}
	if err := exec(ctx, im.conn, "SET CONSTRAINTS ALL IMMEDIATE"); err != nil {
		return err
	}
	var applied int
	var kept []keptRow
	err := isolate(ctx, im.conn, identities, func(identities [][]string) error {
		apply := im.setMissing
		if im.table.Declared.Missing.Delete {
			apply = im.deleteUnreferred
		}
		return im.keepRecorded(func() error {
			count, left, err := apply(ctx, identities)
			if err == nil {
				applied, kept = applied+count, append(kept, left...)
			}
			return err
		})
	}, func(identity []string, err error) { kept = append(kept, keptRow{identity, im.reasonToKeep(err)}) })
	if err != nil {
		return err
	}
	if applied > 0 {
		at.Applied = true
		tx.Count(countMissing, int64(applied))
	}
	if len(kept) == 0 {
		return nil
	}
	if at.Last {
		at.Kept += len(kept)
		im.host.Warn("missing_kept", someMissingKept.With(at.Kept, kept[0].reason.Message))
		return im.reportKept(ctx, run, tx, kept)
	}
	var page []byte
	for _, k := range kept {
		page = appendIdentity(page, mapped(k.identity, func(value string) []byte { return []byte(value) }))
	}
	at.Next++
	return im.addRecords(ctx, recordMissing, []record{{at.Next - 1, page}})
}

func (im *importer) setMissing(ctx context.Context, identities [][]string) (applied int, kept []keptRow, err error) {
	f := im.identitySource(identities)
	set := im.set(f.statement, slices.Concat(im.table.OnMissing, im.table.OnUpdate))
	where := and(f.matches(im.table.Identity()), "NOT "+im.isGone(f.statement))
	recorder := im.newRecorder(f.statement, im.updatedColumns(mapped(im.table.OnMissing, func(a model.Assignment) *catalog.Column { return a.Column })))
	recorder.show(im.table.OnMissing)
	old, returning := recorder.old(where)
	sql := "UPDATE " + im.table.Stored.SQL() + " t SET " + commas(set) + " FROM " + f.from() + old + " WHERE " + where + " RETURNING " + ordinal + returning
	left, err := im.passedOver(ctx, f, sql, identities, func(values [][]byte) { recorder.addUpdate(0, tasks.ActionMissing, values) })
	if err != nil {
		return 0, nil, err
	}
	kept, err = im.stillThere(ctx, left, func(st *statement) string { return "NOT " + im.isGone(st) }, errSkipped)
	return len(identities) - len(left), kept, err
}

// reportKept lists each missing row that stays among the changes, and names the first few in the log.
func (im *importer) reportKept(ctx context.Context, run *tasks.Run[tasks.TableParams], tx *tasks.Tx, kept []keptRow) error {
	const logged = 20
	tx.Count(countKept, int64(len(kept)))
	f := im.identitySource(mapped(kept, func(k keptRow) []string { return k.identity }))
	shown := mapped(im.table.Key, func(c *model.Column) string { return im.shown(f.statement, c) })
	_, err := f.run(ctx, im.conn, "SELECT "+ordinal+", t.* FROM "+f.joined(im.table.Identity(), shown...), func(values [][]byte) {
		i := number(values[0])
		var key []changes.Field
		var texts []string
		for place, c := range im.table.Key {
			text := string(values[1+place])
			if c.Sensitive {
				text = "…"
			}
			key, texts = append(key, changes.Field{Name: c.Name, Before: text, After: text, Key: true}), append(texts, text)
		}
		if im.recording {
			im.recordKept(0, key, kept[i].reason)
		}
		if i < logged {
			run.Log(slog.LevelWarn, missingKept.With(excerpt(commas(texts)), kept[i].reason.Message))
		}
	})
	return err
}
