package api

import (
	"bytes"
	"context"
	"io"
	"strconv"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/valyala/fasthttp"

	"github.com/taskcenter-go/taskcenter/internal/center/limits"
)

// withheldLength is the header in which skipOversizedBody leaves a body's length.
const withheldLength = "Taskcenter-Withheld-Length"

// bodyRead marks, in a request's locals, that its body was read to the end.
type bodyRead struct{}

func connOf(c *fiber.Ctx) *limits.Conn {
	conn, _ := c.Context().Conn().(*limits.Conn) // Serve accepts no other kind
	return conn
}

// skipOversizedBody hides from fasthttp a body that is announced as too large.
// It would invite the body, and wait for its start, before any handler could refuse.
func (s *Server) skipOversizedBody(header *fasthttp.RequestHeader) fasthttp.RequestConfig {
	header.Del(withheldLength)
	limit := int64(maxBodyBytes)
	if bytes.Contains(header.RequestURI(), []byte(apiRoot+"/uploads")) {
		limit = max(limit, s.config.MaxFileBytes)
	} else if bytes.Contains(header.RequestURI(), []byte("/corrected-file")) {
		limit = maxEditsBytes
	}
	if length := header.ContentLength(); int64(length) > limit {
		header.Set(withheldLength, strconv.Itoa(length))
		header.SetContentLength(0)
		header.Del(fiber.HeaderExpect)
	}
	return fasthttp.RequestConfig{}
}

// bodyLength is -1 for a chunked body.
func bodyLength(c *fiber.Ctx) int64 {
	switch length := c.Request().Header.ContentLength(); {
	case length < -1:
		return 0
	case length == 0:
		withheld, _ := strconv.ParseInt(c.Get(withheldLength, "0"), 10, 64)
		return withheld
	default:
		return int64(length)
	}
}

// guardConnection closes a connection whose request body is unread, since
// fasthttp would parse the rest of it as the next request.
func guardConnection(c *fiber.Ctx) error {
	conn := connOf(c)
	conn.SetBusy(true)
	hasBody := bodyLength(c) != 0
	err := c.Next()
	if hasBody && c.Locals(bodyRead{}) == nil {
		c.Response().SetConnectionClose()
		conn.Linger()
	}
	return err
}

// whileConnected returns a context that ends when the client goes. Learning that
// takes a read, so the connection serves no further request.
func (r *request) whileConnected() context.Context {
	r.Response().SetConnectionClose()
	conn := connOf(r.Ctx)
	ctx, cancel := context.WithCancel(r.noDeadline)
	go func() {
		defer cancel()
		if conn.SetReadDeadline(time.Time{}) == nil {
			_, _ = io.ReadFull(conn, make([]byte, 1)) // whatever comes, the client is no longer waiting
		}
	}()
	return ctx
}
