package live

import (
	"strconv"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestASlowClientGetsTheLatestOrAReset(t *testing.T) {
	t.Parallel()
	stream := &Stream{Ready: loop.NewSignal()}
	for version := range int64(2 * maxBehind) {
		stream.push(&store.Task{Task: tasks.Task{ID: "one"}, Version: version + 1})
	}
	if gap, changed := stream.Take(); gap || len(changed) != 1 || changed[0].Version != 2*maxBehind {
		t.Errorf("many changes of one task gave gap %v and %d tasks", gap, len(changed))
	}
	for i := range 2 * maxBehind {
		stream.push(&store.Task{Task: tasks.Task{ID: strconv.Itoa(i)}})
	}
	if gap, changed := stream.Take(); !gap || len(changed) > maxBehind {
		t.Errorf("changes of many tasks gave gap %v and %d tasks", gap, len(changed))
	}
	if gap, changed := stream.Take(); gap || len(changed) > 0 {
		t.Error("Take left something behind")
	}
}
