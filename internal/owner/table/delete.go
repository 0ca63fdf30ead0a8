package table

import (
	"context"
	"errors"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// keptRow is a row of the table that could not be changed or deleted.
type keptRow struct {
	identity []string
	reason   *tasks.Rejection
}

var errReferenced = &tasks.Rejection{Code: codeReferenced, Message: referenced}

// deleteUnreferred deletes the rows that no other row refers to, so that nothing cascades.
func (s *session) deleteUnreferred(ctx context.Context, identities [][]string) (deleted int, kept []keptRow, err error) {
	table, identity := s.table.Stored, s.table.Identity()
	// Locked first, so that the DELETE sees every reference that was being added.
	f := s.identitySource(identities)
	if _, err := f.run(ctx, s.conn, "SELECT FROM "+table.SQL()+" t, "+f.from()+" WHERE "+f.matches(identity)+" FOR UPDATE OF t", nil); err != nil {
		return 0, nil, err
	}
	return s.deleteLocked(ctx, identities)
}

func (s *session) deleteLocked(ctx context.Context, identities [][]string) (deleted int, kept []keptRow, err error) {
	table, identity := s.table.Stored, s.table.Identity()
	visible, hidden, err := s.referrers(ctx)
	if err != nil {
		return 0, nil, err
	}
	before, err := s.writesTo(ctx, hidden)
	if err != nil {
		return 0, nil, err
	}
	left := identities
	// Deleting a row may free its parent.
	for refersToItself, again := slices.ContainsFunc(visible, isSelfReference), true; again && len(left) > 0; {
		f, count := s.identitySource(left), len(left)
		sql := "DELETE FROM " + table.SQL() + " t USING " + f.from() + " WHERE " + and(f.matches(identity), "NOT "+isReferredTo(visible)) + " RETURNING " + ordinal
		recorder := s.newRecorder(f.statement, s.writableColumns())
		record := func(values [][]byte) { recorder.add(0, tasks.ActionMissing, "", values, nil) }
		if left, err = s.passedOver(ctx, f, sql+recorder.returning(), left, record); err != nil {
			return 0, nil, err
		}
		again = refersToItself && len(left) < count
	}
	deleted = len(identities) - len(left)
	after, err := s.writesTo(ctx, hidden)
	if slices.ContainsFunc(hidden, isSelfReference) {
		after -= deleted
	}
	if err != nil || after > before {
		return 0, nil, firstError(err, errReferenced)
	}
	kept, err = s.stillThere(ctx, left, func(*statement) string { return isReferredTo(visible) }, errReferenced)
	if err != nil {
		return 0, nil, err
	}
	spared, err := s.stillThere(ctx, left, func(*statement) string { return "NOT " + isReferredTo(visible) }, errSkipped)
	return deleted, append(kept, spared...), err
}

// deletesPlainly reports whether a DELETE removes just the rows that it finds, with no foreign key,
// trigger, rule or policy to take part. The lock that it takes keeps that so.
func (s *session) deletesPlainly(ctx context.Context) (plain bool, err error) {
	if err := exec(ctx, s.conn, "LOCK TABLE "+s.table.Stored.SQL()+" IN ROW EXCLUSIVE MODE"); err != nil {
		return false, err
	}
	// A foreign key into the table is a trigger on it, and 8 is the bit of DELETE.
	err = s.conn.QueryRow(ctx, `
		SELECT NOT (relhasrules OR relrowsecurity OR relhassubclass OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgtype & 8 <> 0))
		FROM pg_class c WHERE oid = $1::text::regclass`, s.table.Stored.SQL()).Scan(&plain)
	return plain, err
}

func isSelfReference(key catalog.ForeignKey) bool { return key.From == key.To }

// referrers returns the foreign keys into the table whose rows this role may read,
// and those that would cascade to rows that it may not see.
func (s *session) referrers(ctx context.Context) (visible, hidden []catalog.ForeignKey, err error) {
	// Read afresh, since a key from another table is no part of this one's fingerprint.
	current, err := catalog.Read(ctx, s.conn, s.table.Stored.String())
	if err != nil {
		return nil, nil, err
	}
	for _, key := range current.ReferencedBy {
		var readable, filtered bool
		err := s.conn.QueryRow(ctx, `SELECT has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT'), row_security_active(c.oid)
			FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE n.nspname = $1 AND c.relname = $2`, key.From.Schema, key.From.Table).Scan(&readable, &filtered)
		if err != nil {
			return nil, nil, err
		}
		if readable {
			visible = append(visible, key)
		}
		if key.Cascades && (!readable || filtered) {
			hidden = append(hidden, key)
		}
	}
	return visible, hidden, nil
}

// writesTo counts the rows that this transaction has deleted or updated in the tables
// that the keys belong to. It is the only trace of a cascade to rows that cannot be read.
func (s *session) writesTo(ctx context.Context, keys []catalog.ForeignKey) (count int, err error) {
	if len(keys) == 0 {
		return 0, nil
	}
	var counting bool
	err = s.conn.QueryRow(ctx, `
		SELECT current_setting('track_counts')::bool, coalesce(sum(pg_stat_get_xact_tuples_deleted(oid) + pg_stat_get_xact_tuples_updated(oid)), 0)::bigint
		FROM (SELECT DISTINCT coalesce(tree.relid, c.oid) AS oid
			FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace LEFT JOIN LATERAL pg_partition_tree(c.oid) tree ON true
			WHERE (n.nspname, c.relname) IN (SELECT unnest($1::name[]), unnest($2::name[]))) tables`,
		mapped(keys, func(key catalog.ForeignKey) string { return key.From.Schema }),
		mapped(keys, func(key catalog.ForeignKey) string { return key.From.Table })).Scan(&counting, &count)
	if err == nil && !counting {
		err = errors.New("a delete could cascade to rows that this role cannot read; turn track_counts on, so that it can be told")
	}
	return count, err
}

// isReferredTo is the condition for another row to refer to t.
func isReferredTo(keys []catalog.ForeignKey) string {
	return or(mapped(keys, func(key catalog.ForeignKey) string {
		var refers []string
		for i, name := range key.Columns {
			refers = append(refers, "r."+quote(name)+" = t."+quote(key.RefColumns[i]))
		}
		if isSelfReference(key) {
			refers = append(refers, "(r.tableoid, r.ctid) <> (t.tableoid, t.ctid)")
		}
		return "EXISTS (SELECT FROM " + key.From.SQL() + " r WHERE " + and(refers...) + ")"
	})...)
}

// passedOver runs a statement that returns the ordinals of the rows that it wrote, and lists the others.
// It hands the rest of what is returned to record.
func (s *session) passedOver(ctx context.Context, f *source, sql string, identities [][]string, record func(values [][]byte)) (left [][]string, err error) {
	written := make([]bool, len(identities))
	_, err = f.run(ctx, s.conn, sql, func(values [][]byte) {
		written[number(values[0])] = true
		record(values[1:])
	})
	for i, identity := range identities {
		if !written[i] {
			left = append(left, identity)
		}
	}
	return left, err
}

// stillThere returns those of the rows that exist and meet a condition, as kept for a reason.
func (s *session) stillThere(ctx context.Context, identities [][]string, condition func(*statement) string, reason *tasks.Rejection) (kept []keptRow, err error) {
	if len(identities) == 0 {
		return nil, nil
	}
	f := s.identitySource(identities)
	_, err = f.run(ctx, s.conn, "SELECT "+ordinal+" FROM "+f.joined(s.table.Identity(), condition(f.statement)+" AS met")+" WHERE t.met", func(values [][]byte) {
		kept = append(kept, keptRow{identities[number(values[0])], reason})
	})
	return kept, err
}

// reasonToKeep words the error of changing or deleting one row.
func (s *session) reasonToKeep(err error) *tasks.Rejection {
	if known, ok := errors.AsType[*tasks.Rejection](s.worded(err)); ok {
		return known
	}
	if hasCode(err, foreignKeyViolation, "23001") {
		return errReferenced
	}
	return &tasks.Rejection{Code: codeInvalidValue, Message: refusedByDatabase}
}
