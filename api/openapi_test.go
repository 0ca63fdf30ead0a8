package api

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
)

// Pages are for browsers, and no part of the API.
var pageRoutes = []string{"GET /", "GET /assets/*", "GET /admin/queues/*"}

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

// operations has the description's routes, as in "GET /api/v1/tasks/:id". Its
// objects are closed, so that a field that is not described fails a test.
var operations = sync.OnceValue(func() map[string]*routers.Route {
	spec, err := openapi3.NewLoader().LoadFromData(openAPI)
	if err == nil {
		err = spec.Validate(context.Background())
	}
	if err != nil {
		panic(err)
	}
	routes := map[string]*routers.Route{}
	for path, item := range spec.Paths.Map() {
		full := pathParameter.ReplaceAllString(path, ":$1")
		if len(item.Servers) == 0 {
			full = apiRoot + full
		}
		for method, operation := range item.Operations() {
			routes[method+" "+full] = &routers.Route{Spec: spec, Path: path, PathItem: item, Method: method, Operation: operation}
			for _, response := range operation.Responses.Map() {
				for _, content := range response.Value.Content {
					closeObjects(content.Schema)
				}
			}
		}
	}
	return routes
})

func closeObjects(ref *openapi3.SchemaRef) {
	if ref == nil {
		return
	}
	schema := ref.Value
	if len(schema.Properties) > 0 {
		schema.AdditionalProperties.Has = new(false)
	}
	for _, inner := range slices.Concat(slices.Collect(maps.Values(schema.Properties)), schema.AllOf, []*openapi3.SchemaRef{schema.Items}) {
		closeObjects(inner)
	}
}

// operationFor prefers a route with fewer parameters, as the router does.
func operationFor(method, path string) (found *routers.Route) {
	for name, route := range operations() {
		matches := slices.EqualFunc(strings.Split(name, "/"), strings.Split(method+" "+path, "/"), func(pattern, part string) bool {
			return pattern == part || strings.HasPrefix(pattern, ":")
		})
		if matches && (found == nil || strings.Count(route.Path, "{") < strings.Count(found.Path, "{")) {
			found = route
		}
	}
	return found
}

// conforms checks a response against its operation, where it has one.
func conforms(prefix string, response *http.Response, body []byte) error {
	request := response.Request
	route := operationFor(request.Method, strings.TrimPrefix(request.URL.EscapedPath(), prefix))
	if route == nil {
		return nil
	}
	if response.StatusCode < http.StatusBadRequest && route.Operation.Responses.Status(response.StatusCode) == nil {
		return fmt.Errorf("status %d is not described", response.StatusCode)
	}
	return openapi3filter.ValidateResponse(request.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, Route: route},
		Status:                 response.StatusCode, Header: response.Header, Body: io.NopCloser(bytes.NewReader(body)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	})
}

// routeNames lists the router's own routes, but for the HEAD twin of each GET.
func (c *center) routeNames() (names []string) {
	for _, route := range c.app.GetRoutes(true) {
		if route.Method != http.MethodHead {
			names = append(names, route.Method+" "+route.Path)
		}
	}
	slices.Sort(names)
	return names
}

func TestOpenAPIDescribesEveryRoute(t *testing.T) {
	t.Parallel()
	c := start(t, Config{Version: "1.2.3"})
	described := slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(pageRoutes), maps.Keys(operations()))))
	if served := c.routeNames(); !slices.Equal(served, described) {
		t.Errorf("served:\n%s\ndescribed:\n%s", strings.Join(served, "\n"), strings.Join(described, "\n"))
	}
	c.anonymous().get("openapi.yaml").is(http.StatusOK).reads(string(openAPI))
	info := c.anonymous().get("").is(http.StatusOK).has("version", "1.2.3", "oidc", false)

	for what, body := range map[string]string{
		"a missing field":      `{"name": "taskcenter"}`,
		"an undescribed field": strings.Replace(string(info.body), "{", `{"extra": 1,`, 1),
	} {
		if conforms("", info.Response, []byte(body)) == nil {
			t.Errorf("the check of responses lets %s pass", what)
		}
	}
}
