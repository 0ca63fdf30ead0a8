package api

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

var formats = []tasks.Format{tasks.FormatCSV, tasks.FormatXLSX}

func (s *Server) listDefinitions(r *request) error {
	viewer, services := s.viewer(r), s.catalog.Fresh(r.ctx).Services
	views := []rest.Definition{}
	for _, name := range slices.Sorted(maps.Keys(services)) {
		for _, d := range services[name].Definitions {
			if !r.actor().HasRole(d.Roles...) {
				continue
			}
			views = append(views, rest.Definition{
				Service: name, Name: d.Name, Kind: d.Kind, Title: viewer.title(d.Title, d.Name), Labels: viewer.labels(&d),
				ParamsSchema: d.ParamsSchema, Columns: each(d.Columns, viewer.column), GroupBy: list(d.GroupBy),
				Pausable: d.Pausable, Atomic: d.Atomic, AllowsDryRun: d.AllowsDryRun, Available: len(services[name].Workers) > 0,
				WholeFile: d.WholeFile, MaxErrors: d.MaxErrors, Roles: d.Roles,
			})
		}
	}
	return r.JSON(rest.List[rest.Definition]{Items: views})
}

func (v viewer) column(c sheet.Column) rest.Column {
	return rest.Column{
		Name: c.Name, Title: v.title(c.Title, c.Name), Type: c.Type, Required: c.Required, Sensitive: c.Sensitive,
		Aliases: list(c.Aliases), Enum: list(c.Enum),
		Key: c.Key, MaxLength: c.MaxLength, Min: c.Min, Max: c.Max, Scale: c.Scale,
	}
}

// launchable returns a definition that the caller may launch.
func (s *Server) launchable(r *request, service, name string) (*wire.Definition, error) {
	definition := s.catalog.Find(r.ctx, service, name)
	return definition, checkLaunchable(r.actor(), service, name, definition)
}

// checkLaunchable takes the definition of that name, which is nil if there is none.
func checkLaunchable(actor tasks.Actor, service, name string, definition *wire.Definition) error {
	switch {
	case service == "":
		return errFieldNeeded.with("service")
	case name == "":
		return errFieldNeeded.with("definition")
	case definition == nil:
		return errNoDefinition.with(service, name)
	case len(definition.Roles) == 0:
		return errOwnerOnly
	case !actor.HasRole(definition.Roles...):
		return errRoleNeeded.with(strings.Join(definition.Roles, " / "))
	}
	return nil
}

// importable is launchable for what reads a file.
func (s *Server) importable(r *request, service, name string) (*wire.Definition, error) {
	definition, err := s.launchable(r, service, name)
	if err == nil && definition.Kind != tasks.KindImport {
		return nil, errNotImport.with(name)
	}
	return definition, err
}

func (s *Server) template(r *request) error {
	service, serviceErr := url.PathUnescape(r.Params("service"))
	name, nameErr := url.PathUnescape(r.Params("name"))
	if serviceErr != nil || nameErr != nil {
		return errNoRoute
	}
	definition, err := s.importable(r, service, name)
	if missing, ok := errors.AsType[*problemError](err); ok && missing.status == http.StatusUnprocessableEntity {
		return missing.as(http.StatusNotFound)
	}
	if err != nil {
		return err
	}
	format := tasks.Format(strings.ToLower(r.Query("format", string(tasks.FormatCSV))))
	if !slices.Contains(formats, format) {
		return errParameter.with("format", choices(formats))
	}
	// The file must read back as the import will, so it follows that locale, and
	// not the language of messages.
	locale := r.Query("locale")
	if sheet.CheckOptions(tasks.FileOptions{Locale: locale}) != nil {
		return errParameter.with("locale", "en-US, es-CO, ru")
	}
	columns := definition.Columns
	if format == tasks.FormatXLSX {
		columns = s.withSuggestions(r, service, definition)
	}
	var file bytes.Buffer
	if err := sheet.Template(&file, columns, format, cmp.Or(locale, r.actor().Locale)); err != nil {
		return err
	}
	r.attach(name + "." + string(format))
	return r.Send(file.Bytes())
}
