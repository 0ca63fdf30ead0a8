package api

import (
	"net/http"
	"slices"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/checks"
	"github.com/taskcenter-go/taskcenter/internal/rest"
)

const (
	checkTimeout = 2 * time.Second
	// Anyone may ask for readiness, and object stores charge by the request.
	storeCheckEvery = 2 * time.Second
)

func liveness(r *request) error { return r.SendString("ok\n") }

func viewProblems(problems []checks.Problem, locale string) []rest.ServerProblem {
	return each(problems, func(problem checks.Problem) rest.ServerProblem {
		return rest.ServerProblem{Code: problem.Code, Detail: problem.Detail.In(locale)}
	})
}

func (s *Server) readinessChecks() []checks.Check {
	return []checks.Check{checks.Postgres(s.pool, "center.tasks"), checks.Redis(s.bus), checks.Blob(s.files).AtMostEvery(storeCheckEvery)}
}

func (s *Server) checkReadiness(r *request) error {
	view := rest.Readiness{Ready: true, Checks: map[string]bool{}, Problems: map[string]string{}}
	for _, result := range s.checkServers() {
		view.Checks[result.Name] = result.Err == nil
		if result.Err != nil {
			view.Ready, view.Problems[result.Name] = false, result.Problem.Code
			r.Status(http.StatusServiceUnavailable)
		}
	}
	return r.JSON(view)
}

// serverProblems is what keeps this replica from being ready.
func (s *Server) serverProblems() []checks.Problem {
	failed := slices.DeleteFunc(slices.Clone(s.checkServers()), func(result checks.Result) bool { return result.Err == nil })
	return each(failed, func(result checks.Result) checks.Problem { return result.Problem })
}

// checkServers logs each failure. Callers at the same time share one run.
func (s *Server) checkServers() []checks.Result {
	shared, _, _ := s.readiness.Do("", func() (any, error) {
		results := checks.Run(s.life, checkTimeout, s.checks...)
		for _, result := range results {
			if result.Err != nil {
				s.config.Logger.WarnContext(s.life, "the center is not ready",
					"check", result.Name, "error", result.Err, "advice", result.Problem.Detail.String())
			}
		}
		return results, nil
	})
	results, _ := shared.([]checks.Result)
	return results
}
