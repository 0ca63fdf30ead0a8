package wire_test

import (
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/wire"
)

func TestReadersIgnoreUnknownFieldsButNotUnknownVersions(t *testing.T) {
	for message, readable := range map[string]bool{
		`{"v":1,"task_id":"a","added_later":{"x":1}}`: true,
		`{"v":2,"task_id":"a"}`:                       false,
		`{"task_id":"a"}`:                             false,
	} {
		var dispatch wire.Dispatch
		if err := wire.Decode([]byte(message), &dispatch); (err == nil) != readable || dispatch.TaskID != "a" {
			t.Errorf("%s: %v", message, err)
		}
	}
}
