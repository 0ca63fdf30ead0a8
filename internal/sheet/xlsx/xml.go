package xlsx

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
)

const maxDepth = 256

var (
	errCutShort     = errors.New("the XML is cut short")
	errBadTag       = errors.New("malformed XML tag")
	errTokenTooLong = errors.New("an XML token is too long")
)

type token uint8

const (
	incomplete token = iota
	startTag
	endTag
	characters
	cdata
	ignored
)

type attribute struct{ name, value string }

// scanner is a pull parser for the XML of a workbook, several times as fast as
// encoding/xml. It drops namespace prefixes, checks that tags nest, and knows
// no DTD. Errors are sticky: loops end, and err says why.
type scanner struct {
	window   grid.Window
	maxToken int
	err      error

	open       []string
	selfClosed bool

	name       string
	attributes []attribute
	raw        string
}

func newScanner(r io.Reader, maxToken int) *scanner {
	return &scanner{window: grid.NewWindow(r, 0), maxToken: maxToken}
}

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// depth is that of the current element; the root's is 1.
func (s *scanner) depth() int { return len(s.open) }

// within moves to the next element inside the one at depth, however deep, and
// is false once that one has ended.
func (s *scanner) within(depth int) bool {
	for s.depth() >= depth && s.err == nil {
		if s.next() == startTag {
			return true
		}
	}
	return false
}

// child is like within, but passes over grandchildren.
func (s *scanner) child(depth int) bool {
	for s.within(depth) {
		if s.depth() == depth+1 {
			return true
		}
	}
	return false
}

// skip reads the current element to its end.
func (s *scanner) skip() {
	for depth := s.depth(); s.within(depth); {
		continue
	}
}

// root moves to the document's element, which must have this name.
func (s *scanner) root(name string) {
	if s.within(0) && s.name != name {
		s.fail(fmt.Errorf("found <%.40s> in place of <%s>", s.name, name))
	}
}

// finish reads to the end of the part, which makes the archive check its sum.
func (s *scanner) finish() error {
	for s.within(1) {
		continue
	}
	for w := &s.window; s.err == nil; s.fail(w.Grow()) {
		if strings.Contains(w.Text, "</") {
			s.fail(errors.New("elements follow the root"))
		}
		if w.Advance(len(w.Text)); w.Final {
			break
		}
	}
	return s.err
}

// text reads the current element to its end, and returns its characters.
func (s *scanner) text() string {
	var text joiner
	for depth := s.depth(); s.depth() >= depth && s.err == nil; {
		switch s.next() {
		case characters:
			s.join(&text, s.decode(s.raw, true))
		case cdata:
			s.join(&text, s.decode(s.raw, false))
		}
	}
	return text.String()
}

// joiner concatenates texts, and copies nothing when there is just one.
type joiner struct {
	first string
	all   []byte
}

func (s *scanner) join(j *joiner, text string) {
	switch {
	case j.first == "":
		j.first = text
	case j.all == nil:
		j.all = append([]byte(j.first), text...)
	default:
		j.all = append(j.all, text...)
	}
	if len(j.all) > s.maxToken {
		s.fail(errTokenTooLong)
	}
}

func (j *joiner) String() string {
	if j.all != nil {
		return string(j.all)
	}
	return j.first
}

// attribute returns a value of the current start tag, or "".
func (s *scanner) attribute(name string) string {
	for _, a := range s.attributes {
		if localName(a.name) == name {
			return strings.Clone(s.decode(a.value, true))
		}
	}
	return ""
}

func (s *scanner) next() token {
	if s.selfClosed {
		s.selfClosed, s.open = false, s.open[:len(s.open)-1]
		return endTag
	}
	for w := &s.window; s.err == nil; {
		kind, size := s.lex(w.Text)
		switch {
		case kind != incomplete:
			w.Advance(size)
			return kind
		case w.Final:
			s.fail(errCutShort)
		case len(w.Text) > s.maxToken:
			s.fail(errTokenTooLong)
		default:
			s.fail(w.Grow())
		}
	}
	return incomplete
}
