package api

import (
	"bufio"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"
)

// reply is a response that has been read.
type reply struct {
	*http.Response

	t    testing.TB
	what string
	body []byte
}

func (r *reply) is(status int) *reply {
	r.t.Helper()
	if r.StatusCode != status {
		r.t.Fatalf("%s: status %d, want %d: %s", r.what, r.StatusCode, status, r.body)
	}
	return r
}

// fails checks a problem's status and code, and that its detail has some words.
func (r *reply) fails(status int, code string, words ...string) *reply {
	r.t.Helper()
	r.is(status).has("code", code)
	for _, word := range words {
		if !strings.Contains(r.text("detail"), word) {
			r.t.Errorf("%s: detail %q lacks %q", r.what, r.text("detail"), word)
		}
	}
	return r
}

// at follows a path such as "items.0.id". A "*" maps over an array.
func (r *reply) at(path string) any {
	var document any
	if json.Unmarshal(r.body, &document) != nil {
		return nil
	}
	return follow(document, strings.Split(path, "."))
}

func follow(value any, path []string) any {
	if len(path) == 0 {
		return value
	}
	switch value := value.(type) {
	case object:
		return follow(value[path[0]], path[1:])
	case []any:
		if path[0] == "*" {
			return each(value, func(item any) any { return follow(item, path[1:]) })
		}
		if i, err := strconv.Atoi(path[0]); err == nil && i < len(value) {
			return follow(value[i], path[1:])
		}
	}
	return nil
}

func (r *reply) text(path string) string {
	text, _ := r.at(path).(string)
	return text
}

// has takes pairs of a path and its value.
func (r *reply) has(pairs ...any) *reply {
	r.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		path, _ := pairs[i].(string)
		if got, want := asJSON(r.at(path)), asJSON(pairs[i+1]); got != want {
			r.t.Errorf("%s: %s = %s, want %s", r.what, path, got, want)
		}
	}
	return r
}

// sends takes pairs of a header and its value.
func (r *reply) sends(pairs ...string) *reply {
	r.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := r.Header.Get(pairs[i]); got != pairs[i+1] {
			r.t.Errorf("%s: header %s = %q, want %q", r.what, pairs[i], got, pairs[i+1])
		}
	}
	return r
}

func (r *reply) reads(body string) *reply {
	r.t.Helper()
	if string(r.body) != body {
		r.t.Errorf("%s: body %q, want %q", r.what, r.body, body)
	}
	return r
}

func asJSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// feed is an open event stream. Each event is a reply named after its type.
type feed struct {
	t      testing.TB
	events chan *reply
	close  func() error
}

// listen opens a stream, and takes the reset that begins it.
func (c caller) listen(query string) *feed {
	c.t.Helper()
	response, err := c.open(http.MethodGet, "events"+query, nil) //nolint:bodyclose // the feed closes it
	must(c.t, err)
	f := &feed{t: c.t, events: make(chan *reply, 256), close: response.Body.Close}
	c.t.Cleanup(func() { _ = f.close() })
	if response.StatusCode != http.StatusOK {
		c.t.Fatalf("the stream's status is %d", response.StatusCode)
	}
	go func() {
		defer close(f.events)
		var name string
		for lines := bufio.NewScanner(response.Body); lines.Scan(); {
			switch field, value, _ := strings.Cut(lines.Text(), ": "); field {
			case "event":
				name = value
			case "data":
				f.events <- &reply{t: c.t, what: name, body: []byte(value)}
			}
		}
	}()
	if first := f.next(); first.what != "reset" {
		c.t.Fatalf("the stream began with %q", first.what)
	}
	return f
}

// next gives an event named "end" once the stream has ended.
func (f *feed) next() *reply {
	f.t.Helper()
	select {
	case event, open := <-f.events:
		if !open {
			return &reply{t: f.t, what: "end"}
		}
		return event
	case <-time.After(time.Minute):
		f.t.Fatal("no event came")
		return nil
	}
}

// expect returns the next event of a type. It passes over resets, which may come
// at any time, and fails on any other.
func (f *feed) expect(name string) *reply {
	f.t.Helper()
	for {
		switch event := f.next(); event.what {
		case name:
			return event
		case "reset":
		default:
			f.t.Fatalf("got event %s %s, want %s", event.what, event.body, name)
		}
	}
}
