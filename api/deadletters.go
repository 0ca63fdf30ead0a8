package api

import (
	"net/http"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/rest"
)

func (s *Server) listDeadLetters(r *request) error {
	return pager[store.FailedEvent, store.Cursor]{
		size: detailPage,
		fetch: func(before *store.Cursor, limit int) ([]store.FailedEvent, error) {
			return s.store.DeadLetters(r.ctx, r.Query("service"), before, limit)
		},
		position: func(e store.FailedEvent) store.Cursor { return store.Cursor{At: e.CreatedAt, ID: e.ID} },
		view: func(e store.FailedEvent) any {
			return rest.DeadLetter{
				ID: e.ID, Service: e.Service, Key: e.Key, Error: e.Error, Attempts: e.Attempts,
				Payload: string(e.Payload), Size: e.Size, CreatedAt: e.CreatedAt.UTC(),
			}
		},
	}.send(r)
}

func (s *Server) replayDeadLetter(r *request) error {
	letter, err := s.store.DeadLetter(r.ctx, r.Params("id"))
	if err != nil {
		return notFoundAs(err, errNoDeadLetter)
	}
	fault, err := s.projector.Replay(r.ctx, letter)
	if err != nil {
		return err
	}
	if fault != nil {
		return errStillDead.with(fault.Error())
	}
	return r.SendStatus(http.StatusNoContent)
}

func (s *Server) discardDeadLetter(r *request) error {
	letter, err := s.store.DeadLetter(r.ctx, r.Params("id"))
	if err != nil {
		return notFoundAs(err, errNoDeadLetter)
	}
	if err := s.projector.Discard(r.ctx, letter); err != nil {
		return err
	}
	s.sweepNow.Raise()
	s.config.Logger.WarnContext(r.ctx, "a dead letter was discarded", "id", letter.ID, "service", letter.Service, "user", r.actor().ID)
	return r.SendStatus(http.StatusNoContent)
}
