package rest

import (
	"context"
	"io"
	"mime"
	"net/http"
	"net/url"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// Upload streams a file of size bytes (-1: unknown) to the center.
func (c *Client) Upload(ctx context.Context, name string, body io.Reader, size int64) (*Upload, error) {
	return call[Upload](ctx, c, request{
		method: http.MethodPost, path: "/uploads", query: url.Values{"filename": {name}}, stream: io.NopCloser(body), size: size,
	})
}

// Discard deletes an upload that no task uses.
func (c *Client) Discard(ctx context.Context, uploadID string) error {
	_, err := call[struct{}](ctx, c, request{method: http.MethodDelete, path: route("uploads", uploadID)})
	return err
}

// Preview reads the first rows of an upload as an import would.
func (c *Client) Preview(ctx context.Context, uploadID string, preview PreviewRequest) (*Preview, error) {
	return call[Preview](ctx, c, request{method: http.MethodPost, path: route("uploads", uploadID, "preview"), json: preview})
}

// File is a download, to be closed. One that is cut off ends in an error.
type File struct {
	io.ReadCloser
	// Name is the center's suggestion. It comes from users, so it is no safe path.
	Name string
	// Size is -1 where it is unknown.
	Size int64
}

// Result downloads an export's file, an import's rejected rows or a process's file.
func (c *Client) Result(ctx context.Context, taskID string) (*File, error) {
	return c.download(ctx, route("tasks", taskID, "result"), nil)
}

// Source downloads the file that an import read.
func (c *Client) Source(ctx context.Context, taskID string) (*File, error) {
	return c.download(ctx, route("tasks", taskID, "source"), nil)
}

// Template downloads an empty file for an import.
func (c *Client) Template(ctx context.Context, service, definition string, format tasks.Format, locale string) (*File, error) {
	return c.download(ctx, route("definitions", service, definition, "template"), url.Values{"format": {string(format)}, "locale": {locale}})
}

func (c *Client) download(ctx context.Context, path string, query url.Values) (*File, error) {
	response, err := c.send(ctx, request{method: http.MethodGet, path: path, query: query}) //nolint:bodyclose // The File closes it.
	if err != nil {
		return nil, err
	}
	_, disposition, _ := mime.ParseMediaType(response.Header.Get("Content-Disposition"))
	return &File{ReadCloser: response.Body, Name: disposition["filename"], Size: response.ContentLength}, nil
}
