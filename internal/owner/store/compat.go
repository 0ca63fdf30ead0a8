package store

import (
	"bytes"
	"encoding/json"
	"regexp"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/taskcenter-go/taskcenter/internal/wire"
)

// Workers of different versions share the tables during a rolling deploy, and each
// rewrites columns state and checkpoint whole. Two things keep fields from being lost:
//
//   - A worker writes back the fields that it does not know.
//   - A worker of format version 1 does not. So the fields that it lacks are also
//     copied to state_extra and checkpoint_extra, which it never touches.
//
// The two documents below list the fields of version 1, and never change.
var (
	version1State = shapeOf(`{"v":0, "trace_parent":0, "unique_key":0, "pausable":0, "at_most_once":0, "retention_ns":0,
		"repair_of":0, "refused":0, "seq":0, "rows_since":0, "log_lines":0, "listed_errors":0, "checkpoint_no":0, "provisional":0,
		"outages":0, "failures":0, "crashes":0, "time_held_ns":0, "forgiven":0, "snoozed":0, "no_cancel":0, "request":0, "draft":0,
		"task": {"id":0, "service":0, "definition":0, "kind":0, "title":0, "subject":0, "params":0, "trace_id":0, "request_id":0,
			"status":0, "waiting":0, "pending_command":0, "allowed_commands":0, "counts":0, "result":0, "result_file":0, "expired":0,
			"created_at":0, "started_at":0, "finished_at":0,
			"actor": {"tenant":0, "company":0, "id":0, "name":0, "roles":0, "locale":0, "time_zone":0, "attributes":0},
			"options": {"format":0, "locale":0, "encoding":0, "delimiter":0, "decimal":0, "date_order":0, "sheet":0, "header_row":0,
				"mapping":0, "max_errors":0, "dry_run":0},
			"source": {"key":0, "name":0, "size":0, "sha256":0}, "link": {"task_id":0, "kind":0}, "error": {"code":0, "message":0},
			"progress": {"total":0, "succeeded":0, "rejected":0, "stage":0, "per_second":0}}}`)
	// A plan and a layout are left out, so they are copied whole. No worker changes
	// one after it has been written.
	version1Checkpoint = shapeOf(`{"v":0, "steps":0, "data_key":0, "only_key":0, "ranges":0, "cursor":0, "segments":0, "finished":0}`)
)

// fields are parts of a JSON document, keyed by their gjson path.
type fields map[string]json.RawMessage

// shape has the keys of a JSON object, each with the shape of its value if that is an object too.
type shape map[string]shape

func shapeOf(object string) shape {
	keys := shape{}
	for key, value := range gjson.Parse(object).ForEach {
		if keys[key.Str] = nil; value.IsObject() {
			keys[key.Str] = shapeOf(value.Raw)
		}
	}
	return keys
}

// fieldsMissingFrom returns the fields of document that reference does not have.
func fieldsMissingFrom(reference shape, document []byte) (missing fields) {
	var walk func(prefix string, reference shape, object gjson.Result)
	walk = func(prefix string, reference shape, object gjson.Result) {
		for key, value := range object.ForEach {
			switch inner, known := reference[key.Str]; {
			case !known:
				if missing == nil {
					missing = fields{}
				}
				missing[prefix+gjson.Escape(key.Str)] = json.RawMessage(value.Raw)
			case inner != nil && value.IsObject():
				walk(prefix+gjson.Escape(key.Str)+".", inner, value)
			}
		}
	}
	walk("", reference, gjson.ParseBytes(document))
	return missing
}

// parentPath matches a path up to its last dot that is not escaped.
var parentPath = regexp.MustCompile(`^((?:\\.|[^\\])*)\.`)

// setIn writes the fields into a document. It drops those whose enclosing object is gone.
func (f fields) setIn(document []byte, overwrite bool) (_ []byte, err error) {
	for name, value := range f {
		if parent := parentPath.FindStringSubmatch(name); parent != nil && !gjson.GetBytes(document, parent[1]).IsObject() {
			continue
		}
		if overwrite || !gjson.GetBytes(document, name).Exists() {
			if document, err = sjson.SetRawBytes(document, name, value); err != nil {
				return nil, err
			}
		}
	}
	return document, nil
}

// extraOf returns the value of a document's _extra column: JSON text, or nil.
func extraOf(document []byte, version1 shape) (*string, error) {
	extra := fieldsMissingFrom(version1, document)
	if extra == nil {
		return nil, nil
	}
	encoded, err := json.Marshal(extra)
	return new(string(encoded)), err
}

// withExtra puts back into a document what a worker of version 1 may have dropped.
func withExtra(document, extra []byte) ([]byte, error) {
	var kept fields
	if extra != nil {
		if err := json.Unmarshal(extra, &kept); err != nil {
			return nil, err
		}
	}
	return kept.setIn(document, true)
}

func (r *Run) decodeState(state, extra []byte) error {
	state, err := withExtra(state, extra)
	if err != nil {
		return err
	}
	if err := wire.Decode(state, r); err != nil {
		return err
	}
	known, err := wire.Encode(r)
	if err == nil && !bytes.Equal(known, state) {
		r.unknown = fieldsMissingFrom(shapeOf(string(known)), state)
	}
	return err
}

// encodeState returns the values of columns state and state_extra.
func (r *Run) encodeState() (state string, extra *string, err error) {
	encoded, err := wire.Encode(r)
	if err == nil {
		encoded, err = r.unknown.setIn(encoded, false)
	}
	if err == nil {
		extra, err = extraOf(encoded, version1State)
	}
	return string(encoded), extra, err
}
