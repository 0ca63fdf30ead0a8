package api

import (
	"bytes"
	"context"
	_ "embed"
	"net/http"
	"sync"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/taskcenter-go/taskcenter/internal/rest"
)

const probeTimeout = 2 * time.Second

//go:embed openapi.yaml
var openAPI []byte

func (s *Server) info(r *request) error {
	return r.JSON(rest.Info{
		Name: "taskcenter", Status: "ok", Version: s.config.Version, OIDC: s.oidc != nil, MaxFileBytes: s.config.MaxFileBytes,
	})
}

// describe sends the OpenAPI file, with its servers under the path prefix.
func (s *Server) describe(r *request) error {
	r.Set(fiber.HeaderContentType, "application/yaml")
	return r.Send(bytes.ReplaceAll(openAPI, []byte("url: /"), []byte("url: "+s.config.PathPrefix+"/")))
}

func liveness(r *request) error { return r.SendString("ok\n") }

func (s *Server) checkReadiness(r *request) error {
	// Anyone may ask, so callers share a probe.
	shared, _, _ := s.readiness.Do("", func() (any, error) { return s.probe(), nil })
	view, _ := shared.(rest.Readiness)
	if !view.Ready {
		r.Status(http.StatusServiceUnavailable)
	}
	return r.JSON(view)
}

func (s *Server) probe() rest.Readiness {
	ctx, cancel := context.WithTimeout(s.life, probeTimeout)
	defer cancel()
	view := rest.Readiness{Ready: true, Checks: map[string]bool{}}
	var mutex sync.Mutex
	var probes sync.WaitGroup
	for name, ping := range map[string]func(context.Context) error{"postgres": s.store.Ping, "redis": s.bus.Ping, "blob": s.files.Ping} {
		probes.Go(func() {
			err := ping(ctx)
			if err != nil {
				s.config.Logger.WarnContext(ctx, "the center is not ready", "check", name, "error", err)
			}
			mutex.Lock()
			defer mutex.Unlock()
			view.Checks[name], view.Ready = err == nil, view.Ready && err == nil
		})
	}
	probes.Wait()
	return view
}
