package launch

import (
	"cmp"
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
)

// insert stores a run with the event that answers its launch. Its error is
// lifecycle.ErrNoChange if a task with that id exists already.
func (l *Launcher) insert(ctx context.Context, r request, run *store.Run, inline bool) (launched Launched, err error) {
	var ed *lifecycle.Edit
	insertIn := func(db postgres.RowQuerier) (err error) {
		launched.Run, err = l.withIdempotencyKey(ctx, db, run, r.idempotencyKey, func() (err error) {
			if err := l.lockFamily(ctx, db, r, run); err != nil {
				return err
			}
			ed, err = l.insertRun(ctx, db, r, run, inline)
			return err
		})
		return err
	}
	switch {
	case r.tx != nil:
		err = insertIn(r.tx)
	case r.idempotencyKey != "" || run.UniqueKey != "" || run.Link != nil:
		// Each of these may wait for another transaction, which a group must not do.
		err = l.InTx(ctx, func(tx pgx.Tx) error { return insertIn(tx) })
	default:
		err = insertIn(l.Grouped)
	}
	if err != nil {
		return Launched{}, err
	}
	if launched.Repeated = launched.Run != nil; launched.Repeated {
		return launched, nil
	}
	if r.tx == nil {
		l.Announce(ed)
	}
	return Launched{Run: ed.Run}, nil
}

// withIdempotencyKey calls insert unless the key has been used. If it has, it
// returns the run of the first launch.
func (l *Launcher) withIdempotencyKey(ctx context.Context, tx postgres.RowQuerier, run *store.Run, key string, insert func() error) (*store.Run, error) {
	if key == "" {
		return nil, insert()
	}
	var fileHash string
	if run.Source != nil {
		fileHash = run.Source.SHA256
	}
	key = store.Digest(run.Service, run.Actor.Tenant, run.Actor.Company, run.Actor.ID, key)
	use := store.KeyUse{TaskID: run.ID, Fingerprint: store.Digest(run.Definition, run.Params, run.Subject, run.Options, run.Link, fileHash)}
	if len(run.SharedWith) > 0 {
		// Apart from the rest, so that fingerprints stored by earlier versions still match.
		use.Fingerprint = store.Digest(use.Fingerprint, run.SharedWith)
	}
	holder, err := store.UseKey(ctx, tx, key, use, l.Config.IdempotencyWindow)
	switch {
	case err != nil:
		return nil, err
	case holder.Fingerprint != use.Fingerprint:
		return nil, errs.Invalid("idempotency_key_reused", keyReused)
	case holder.TaskID != run.ID:
		first, err := l.Load(ctx, tx, holder.TaskID)
		if errors.Is(err, store.ErrNotFound) {
			return nil, errs.Conflict("expired", repeatOfExpired)
		}
		return first, err
	}
	if err = insert(); errs.IsRefusal(err) {
		// The caller's transaction may still commit.
		return nil, cmp.Or(store.FreeKey(ctx, tx, key), err)
	}
	return nil, err
}

// lockFamily checks a follow-up's link again, now under a lock, so that no other
// follow-up or retry can come between the check and the insert.
func (l *Launcher) lockFamily(ctx context.Context, tx postgres.RowQuerier, r request, run *store.Run) error {
	if run.Link == nil || run.Refused != nil || r.cancel != nil {
		return nil
	}
	if err := store.LockFamilies(ctx, tx, &run.Task); err != nil {
		return err
	}
	// A launch that is delivered twice must not be taken for a second follow-up.
	if known, err := store.Known(ctx, tx, run.ID); err != nil || known {
		return cmp.Or(err, lifecycle.ErrNoChange)
	}
	return l.checkLink(ctx, tx, run)
}

func (l *Launcher) insertRun(ctx context.Context, db postgres.RowQuerier, r request, run *store.Run, inline bool) (*lifecycle.Edit, error) {
	for {
		ed, err := l.Edit(ctx, run, func(ed *lifecycle.Edit) error {
			ed.Launch(inline, r.cancel)
			return nil
		})
		if err != nil {
			return nil, err
		}
		if inserted, err := store.Insert(ctx, db, ed.Run, ed.Change); err != nil || inserted {
			return ed, err
		}
		// It conflicts on the id, the unique key or the rows of a repair.
		if known, err := store.Known(ctx, db, run.ID); err != nil || known {
			return nil, cmp.Or(err, lifecycle.ErrNoChange)
		}
		switch refusal, err := l.KeyTaken(ctx, db, run, run.Actor); {
		case err != nil:
			return nil, err
		case refusal != nil:
			return nil, refusal
		case run.RepairOf != "":
			return nil, errs.Conflict("repair_unfinished", repairUnfinished)
		}
	}
}
