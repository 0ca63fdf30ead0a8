package api

import (
	"bytes"
	_ "embed"

	"github.com/gofiber/fiber/v2"

	"github.com/taskcenter-go/taskcenter/internal/rest"
)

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
