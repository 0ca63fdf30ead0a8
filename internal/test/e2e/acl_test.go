package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
)

func TestTheManualsRedisACLIsEnough(t *testing.T) {
	t.Parallel()
	at := newServers(t)
	admin, err := bus.NewClient(at.redis)
	if err != nil {
		t.Fatal(err)
	}
	defer admin.Close()
	if err := admin.ACLSetUser(t.Context(), "taskcenter", strings.Fields(testenv.Recipe(t, "Redis ACL"))[3:]...).Err(); err != nil {
		t.Fatal(err)
	}
	limited, _ := url.Parse(at.redis)
	limited.User = url.UserPassword("taskcenter", "PASSWORD")
	at.redis = limited.String()

	s := at.start(t, smallBatches, quickSweep)
	pauseResumeAndCancel(s, budget)
	testenv.Eventually(t, "the center is ready", func() bool {
		response, err := http.Get(s.client.URL + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	refusals, err := admin.ACLLog(t.Context(), 10).Result()
	s.check(err)
	for _, refusal := range refusals {
		t.Errorf("Redis refused %s %s", refusal.Reason, refusal.Object)
	}
}
