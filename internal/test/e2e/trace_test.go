package e2e

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync"
	"testing"

	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestOneTraceRunsFromRequestToProjection(t *testing.T) {
	t.Parallel()
	const batches = 10
	spans := &collector{byID: map[string]*otlp.Span{}}
	server := httptest.NewServer(spans)
	t.Cleanup(server.Close)
	s := newServers(t).start(t, smallBatches, "OTEL_EXPORTER_OTLP_ENDPOINT="+server.URL, "OTEL_BSP_SCHEDULE_DELAY=100")
	s.startWorker(budget)
	task := s.await(s.launchImport(budget, 100*batches), tasks.StatusCompletedWithErrors)

	defer func() { t.Log(spans.lineages(task.TraceID)) }()
	whole := regexp.MustCompile(`^POST \S*/tasks > task lines.import > batch > project event$`)
	testenv.Eventually(t, "each batch's projection to descend from the request", func() bool {
		found := 0
		for lineage, count := range spans.lineages(task.TraceID) {
			if whole.MatchString(lineage) {
				found += count
			}
		}
		return found >= batches
	})
}

// collector receives OTLP over HTTP.
type collector struct {
	mu   sync.Mutex
	byID map[string]*otlp.Span
}

func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var data otlp.TracesData
	body, err := io.ReadAll(r.Body)
	if err != nil || proto.Unmarshal(body, &data) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, resource := range data.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			for _, span := range scope.GetSpans() {
				c.byID[string(span.GetSpanId())] = span
			}
		}
	}
}

// lineages counts a trace's spans by their names and those of their ancestors.
func (c *collector) lineages(traceID string) map[string]int {
	c.mu.Lock()
	defer c.mu.Unlock()
	parentOf := func(span *otlp.Span) *otlp.Span { return c.byID[string(span.GetParentSpanId())] }
	counts := map[string]int{}
	for _, span := range c.byID {
		if hex.EncodeToString(span.GetTraceId()) != traceID {
			continue
		}
		lineage := span.GetName()
		for parent := parentOf(span); parent != nil; parent = parentOf(parent) {
			lineage = parent.GetName() + " > " + lineage
		}
		counts[lineage]++
	}
	return counts
}
