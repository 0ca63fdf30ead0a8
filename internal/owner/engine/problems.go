package engine

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

// A task that waits meets its problem again within seconds, on this worker or
// another. One that was denied fails, and an operator needs time to see why.
const waitReportedFor, denialReportedFor = 30 * time.Second, 10 * time.Minute

// problems holds what last stopped each task here, if an operator can fix it.
type problems struct {
	mutex  sync.Mutex
	byTask map[string]problem
}

type problem struct {
	code  string
	until time.Time
}

// note records the cause of a task's stop. Any cause that is no such problem,
// or nil, clears the last one.
func (p *problems) note(taskID string, cause error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.dropOld()
	switch code := errs.ProblemCode(cause); code {
	case "":
		delete(p.byTask, taskID)
	case wire.ProblemStoreDenied:
		p.byTask[taskID] = problem{code, time.Now().Add(denialReportedFor)}
	default:
		p.byTask[taskID] = problem{code, time.Now().Add(waitReportedFor)}
	}
}

func (p *problems) dropOld() {
	maps.DeleteFunc(p.byTask, func(_ string, noted problem) bool { return time.Now().After(noted.until) })
}

// Problems returns the codes of the problems that have lately stopped tasks here.
func (e *Engine) Problems() (codes []string) {
	e.problems.mutex.Lock()
	defer e.problems.mutex.Unlock()
	e.problems.dropOld()
	for _, noted := range e.problems.byTask {
		codes = append(codes, noted.code)
	}
	slices.Sort(codes)
	return slices.Compact(codes)
}
