package rest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"strings"
)

// Client acts as the user whom its token names.
type Client struct {
	// URL is where the center's page is, such as http://127.0.0.1:8080.
	URL   string
	Token string
	// Language optionally replaces the token's locale for texts.
	Language string
}

// ErrUnreachable wraps the failure to get any answer from the center.
var ErrUnreachable = errors.New("the center does not answer")

// Refused reports whether err means that the center refused the request, as
// opposed to a temporary failure.
func Refused(err error) bool {
	problem, ok := errors.AsType[*Problem](err)
	return ok && problem.Status < http.StatusInternalServerError && problem.Status != http.StatusTooManyRequests
}

type request struct {
	method, path string
	query        url.Values
	header       http.Header
	// json is sent as the body, or else stream, with its size or -1.
	json   any
	stream io.Reader
	size   int64
}

// route joins escaped segments into a path.
func route(segments ...string) string {
	var path strings.Builder
	for _, segment := range segments {
		path.WriteString("/" + url.PathEscape(segment))
	}
	return path.String()
}

func (c *Client) newRequest(ctx context.Context, r request) (*http.Request, error) {
	base, err := url.Parse(c.URL)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" {
		return nil, fmt.Errorf("the center's address (TASKS_URL) is %q; give one such as http://127.0.0.1:8080", c.URL)
	}
	const api = "/api/v1"
	query := url.Values{"lang": {c.Language}}
	maps.Copy(query, r.query)
	maps.DeleteFunc(query, func(_ string, values []string) bool { return len(values) == 0 || values[0] == "" })
	target := strings.TrimSuffix(strings.TrimRight(c.URL, "/"), api) + api + r.path + "?" + query.Encode()

	header := http.Header{"Content-Type": {"application/octet-stream"}}
	if r.json != nil {
		body, err := json.Marshal(r.json)
		if err != nil {
			return nil, err
		}
		r.stream, r.size = bytes.NewReader(body), int64(len(body))
		header.Set("Content-Type", "application/json")
	}
	if r.size == 0 {
		r.stream, header = nil, http.Header{}
	}
	req, err := http.NewRequestWithContext(ctx, r.method, target, r.stream)
	if err != nil {
		return nil, err
	}
	req.Header, req.ContentLength = header, r.size
	maps.Copy(req.Header, r.header)
	if c.Token != "" {
		req.Header.Set("Authorization", "Bearer "+strings.TrimSpace(c.Token))
	}
	return req, nil
}

// send returns a 2xx response, or an error.
func (c *Client) send(ctx context.Context, r request) (*http.Response, error) {
	req, err := c.newRequest(ctx, r)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, c.unreachable(ctx, errors.Unwrap(err))
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response, nil
	}
	defer response.Body.Close()
	const largestProblem = 1 << 20
	problem := &Problem{}
	if json.NewDecoder(io.LimitReader(response.Body, largestProblem)).Decode(problem) != nil || problem.Detail == "" {
		problem = &Problem{Detail: fmt.Sprintf("%s answered %s, and not as a Task Center does.", c.URL, response.Status)}
	}
	problem.Status = response.StatusCode
	return nil, problem
}

func (c *Client) unreachable(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("%w at %s: %w", ErrUnreachable, c.URL, cause)
}

// call sends a request and decodes its answer.
func call[T any](ctx context.Context, c *Client, r request) (*T, error) {
	response, err := c.send(ctx, r)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, c.unreachable(ctx, err)
	}
	if response.StatusCode == http.StatusNoContent {
		return new(T), nil
	}
	return decode[T](c, body)
}

func decode[T any](c *Client, body []byte) (*T, error) {
	answer := new(T)
	if keeper, ok := any(answer).(interface{ keep(json.RawMessage) }); ok {
		keeper.keep(body)
	}
	if err := json.Unmarshal(body, answer); err != nil {
		return nil, fmt.Errorf("%s did not answer as a Task Center does: %w", c.URL, err)
	}
	return answer, nil
}

// pages yields the items of a list, asking for each page as it is needed.
func pages[T any](ctx context.Context, c *Client, path string, filter url.Values) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		query := url.Values{}
		maps.Copy(query, filter)
		for {
			answer, err := call[Page[json.RawMessage]](ctx, c, request{method: http.MethodGet, path: path, query: query})
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, raw := range answer.Items {
				item, err := decode[T](c, raw)
				if err != nil {
					yield(*new(T), err)
					return
				}
				if !yield(*item, nil) {
					return
				}
			}
			if answer.NextCursor == nil {
				return
			}
			query.Set("cursor", *answer.NextCursor)
		}
	}
}

// Collect returns the first items of a list, or all of them for a limit of 0.
func Collect[T any](list iter.Seq2[T, error], limit int) ([]T, error) {
	items := []T{}
	for item, err := range list {
		if err != nil {
			return nil, err
		}
		if items = append(items, item); len(items) == limit {
			break
		}
	}
	return items, nil
}
