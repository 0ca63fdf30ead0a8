package api

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/rest"
)

const idempotencyHeader = "Idempotency-Key"

// givenKey is the request's idempotency key, or empty.
func givenKey(r *request) (string, error) {
	given := r.Get(idempotencyHeader)
	if !isPlainText(given) {
		return "", errTooLong.with(idempotencyHeader, maxNameLength)
	}
	return given, nil
}

// idempotencyKeys digests a request's idempotency key within its scope, and the request
// itself but for its upload. Both are empty where it has no key.
func idempotencyKeys(r *request, l *rest.Launch) (key, request store.Key, err error) {
	given, err := givenKey(r)
	if given == "" {
		return "", "", err
	}
	// Through a map, so that spacing and the order of properties do not count.
	var params any = map[string]any{}
	if l.Params != nil {
		decoder := json.NewDecoder(bytes.NewReader(l.Params))
		decoder.UseNumber()
		if err := decoder.Decode(&params); err != nil {
			return "", "", err
		}
	}
	canonical, err := json.Marshal([]any{l.Definition, params, l.Subject, l.Options, l.Link, l.UploadID != ""})
	return store.KeyOf(l.Service, r.userKey, given), store.KeyOf(string(canonical)), err
}

// repeated returns the task that an earlier request launched under the same key,
// and nil where there is none.
func (s *Server) repeated(r *request, asked *rest.Launch, launch *store.Launch) (*store.Task, error) {
	if launch.IdempotencyKey == "" {
		return nil, nil
	}
	first, request, err := s.store.ByIdempotencyKey(r.ctx, launch.IdempotencyKey, s.config.IdempotencyWindow)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil, nil
	case err != nil:
		return nil, err
	case request != launch.RequestKey:
		return nil, errKeyReused
	case asked.UploadID == "" || (first.Source != nil && first.Source.Key == store.UploadKey(asked.UploadID)):
		return first, nil
	}
	// A script that is run again uploads its file again.
	upload, err := s.store.Upload(r.ctx, asked.UploadID, r.actor())
	if err != nil {
		return nil, notFoundAs(err, errUploadGone)
	}
	if first.Source == nil || upload.SHA256 != first.Source.SHA256 {
		return nil, errKeyReused
	}
	return first, nil
}
