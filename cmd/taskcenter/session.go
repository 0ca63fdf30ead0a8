package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// clientFlags are those of every command that calls the REST API.
type clientFlags struct {
	URL   string `group:"Client" env:"TASKS_URL" default:"${url}" help:"Address of the center."`
	Token string `group:"Client" env:"TASKS_TOKEN" placeholder:"JWT" help:"Your token."`
	Lang  string `group:"Client" help:"Language of titles and messages, if not the token's."`
	JSON  bool   `group:"Client" help:"Print the API's JSON."`
	Quiet bool   `group:"Client" short:"q" help:"Show no progress and no hints."`
}

// session is a client with a way to print.
type session struct {
	*rest.Client
	json, quiet bool
	// imported is the path of the file that this command uploaded, if it has one.
	imported string
}

// with runs a command's work. Under --json, a problem is printed as JSON too.
func (f clientFlags) with(work func(*session) error) error {
	if url, token, ok := devClient(); ok && f.Token == "" && (f.URL == defaultURL || f.URL == url) {
		f.URL, f.Token = url, token
	}
	if f.Token == "" {
		return withCode(exitUsage, errors.New("set TASKS_TOKEN or --token; 'taskcenter dev' and 'taskcenter token' print one"))
	}
	err := work(&session{Client: &rest.Client{URL: f.URL, Token: f.Token, Language: f.Lang}, json: f.JSON, quiet: f.Quiet})
	if problem, ok := errors.AsType[*rest.Problem](err); ok && f.JSON {
		return errors.Join(err, stdout.json(problem))
	}
	return err
}

// note tells a person something beside the command's output.
func (s *session) note(format string, args ...any) {
	if !s.quiet && !s.json {
		stderr.line(format, args...)
	}
}

// printItems prints a list as the API's JSON, or as a table.
func printItems[T any](s *session, items []T, header []string, row func(T) []string) error {
	if s.json {
		list := rest.List[any]{Items: make([]any, len(items))}
		for i, item := range items {
			list.Items[i] = rest.AsReceived(item)
		}
		return stdout.json(list)
	}
	if len(items) == 0 {
		s.note("There are none.")
		return nil
	}
	rows := [][]string{header}
	for _, item := range items {
		rows = append(rows, row(item))
	}
	stdout.table(rows)
	return nil
}

// refusal is a problem that the client finds itself, in the form that the center uses.
func refusal(code, format string, args ...any) error {
	return &rest.Problem{Type: "/problems/invalid", Status: http.StatusUnprocessableEntity, Code: code, Detail: fmt.Sprintf(format, args...)}
}

var launchers = map[tasks.Kind]string{tasks.KindImport: "import", tasks.KindExport: "export", tasks.KindProcess: "run"}

func fullName(d rest.Definition) string { return d.Service + "/" + d.Name }

// definition finds "name" or "service/name", which must be of the kind, if one is given.
func (s *session) definition(ctx context.Context, name string, kind tasks.Kind) (*rest.Definition, error) {
	all, err := s.Definitions(ctx)
	if err != nil {
		return nil, err
	}
	found := slices.DeleteFunc(slices.Clone(all), func(d rest.Definition) bool { return d.Name != name && fullName(d) != name })
	names := func(definitions []rest.Definition) string {
		list := make([]string, len(definitions))
		for i, d := range definitions {
			list[i] = fullName(d)
		}
		return strings.Join(list, ", ")
	}
	switch {
	case len(all) == 0:
		return nil, refusal("unknown_definition", "No definition is open to your roles, or %s's service has not started yet.", name)
	case len(found) == 0:
		return nil, refusal("unknown_definition", "There is no definition %s that you may launch. There are: %s.", name, names(all))
	case len(found) > 1:
		return nil, refusal("ambiguous_definition", "Several services define %s. Choose one of: %s.", name, names(found))
	case kind != "" && found[0].Kind != kind:
		return nil, refusal("wrong_kind", "%s is of kind %s. Launch it with 'taskcenter %s'.", name, found[0].Kind, launchers[found[0].Kind])
	}
	return &found[0], nil
}
