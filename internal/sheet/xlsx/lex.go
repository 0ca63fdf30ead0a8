package xlsx

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

var endsName = [256]bool{' ': true, '\t': true, '\n': true, '\r': true, '/': true, '>': true, '=': true, '<': true, '"': true, '\'': true}

// lex reads the first token of text, and returns its size.
func (s *scanner) lex(text string) (token, int) {
	switch {
	case len(text) < 2:
		return incomplete, 0
	case text[0] != '<':
		end := strings.IndexByte(text, '<')
		if end < 0 {
			return incomplete, 0
		}
		s.raw = text[:end]
		return characters, end
	case text[1] == '/':
		return s.lexEnd(text)
	case text[1] != '?' && text[1] != '!':
		return s.lexStart(text)
	case text[1] == '?':
		return s.lexBetween(text, "<?", "?>", ignored)
	case strings.HasPrefix(text, "<!--"):
		return s.lexBetween(text, "<!--", "-->", ignored)
	case strings.HasPrefix(text, "<![CDATA["):
		return s.lexBetween(text, "<![CDATA[", "]]>", cdata)
	case len(text) >= len("<![CDATA["):
		s.fail(errors.New("the XML has a document type"))
	}
	return incomplete, 0
}

func (s *scanner) lexBetween(text, opening, closing string, kind token) (token, int) {
	inner, rest, found := strings.Cut(text[len(opening):], closing)
	if !found {
		return incomplete, 0
	}
	s.raw = inner
	return kind, len(text) - len(rest)
}

func (s *scanner) lexEnd(text string) (token, int) {
	nameEnd := skipName(text, 2)
	end, top := skipSpace(text, nameEnd), len(s.open)-1
	if end == len(text) {
		return incomplete, 0
	}
	if text[end] != '>' || top < 0 || s.open[top] != text[2:nameEnd] {
		s.fail(fmt.Errorf("unexpected </%.40s>", text[2:nameEnd]))
		return incomplete, 0
	}
	s.open = s.open[:top]
	return endTag, end + 1
}

func (s *scanner) lexStart(text string) (token, int) {
	i := skipName(text, 1)
	name := text[1:i]
	s.attributes = s.attributes[:0]
	for {
		if i = skipSpace(text, i); i == len(text) || text[i:] == "/" {
			return incomplete, 0
		}
		if text[i] == '>' || text[i] == '/' {
			break
		}
		if i = s.lexAttribute(text, i); i == 0 {
			return incomplete, 0
		}
	}
	selfClosed := text[i] == '/'
	if selfClosed {
		i++
	}
	if name == "" || text[i] != '>' || len(s.open) == maxDepth {
		s.fail(errBadTag)
		return incomplete, 0
	}
	s.name, s.open, s.selfClosed = localName(name), append(s.open, name), selfClosed
	return startTag, i + 1
}

// lexAttribute returns where the attribute at text[start] ends, or 0.
func (s *scanner) lexAttribute(text string, start int) int {
	nameEnd := skipName(text, start)
	equals := skipSpace(text, nameEnd)
	if equals == len(text) {
		return 0
	}
	open := skipSpace(text, equals+1)
	if open == len(text) {
		return 0
	}
	quote := text[open]
	if nameEnd == start || text[equals] != '=' || quote != '"' && quote != '\'' {
		s.fail(errBadTag)
		return 0
	}
	for end := open + 1; end < len(text); end++ {
		switch text[end] {
		case quote:
			s.attributes = append(s.attributes, attribute{text[start:nameEnd], text[open+1 : end]})
			return end + 1
		case '<':
			s.fail(errBadTag)
			return 0
		}
	}
	return 0
}

func skipName(text string, i int) int {
	for i < len(text) && !endsName[text[i]] {
		i++
	}
	return i
}

func skipSpace(text string, i int) int {
	for i < len(text) && text[i] <= ' ' {
		i++
	}
	return i
}

func localName(name string) string {
	for i := range len(name) {
		if name[i] == ':' {
			return name[i+1:]
		}
	}
	return name
}

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	entities = map[string]rune{"amp": '&', "lt": '<', "gt": '>', "quot": '"', "apos": '\''}
)

// decode applies XML's rules for line ends and, if asked, for references.
func (s *scanner) decode(raw string, references bool) string {
	if plainASCII(raw) {
		return raw
	}
	if !utf8.ValidString(raw) {
		s.fail(errors.New("the XML is not valid UTF-8"))
	}
	if strings.Contains(raw, "\r") {
		raw = lineEnds.Replace(raw)
	}
	if !references || !strings.Contains(raw, "&") {
		return raw
	}
	decoded := make([]byte, 0, len(raw))
	for {
		before, rest, found := strings.Cut(raw, "&")
		if decoded = append(decoded, before...); !found {
			return string(decoded)
		}
		name, rest, closed := strings.Cut(rest, ";")
		r, known := reference(name)
		if !closed || !known {
			s.fail(errors.New("malformed XML entity"))
			return ""
		}
		decoded, raw = utf8.AppendRune(decoded, r), rest
	}
}

func plainASCII(s string) bool {
	for i := range len(s) {
		if b := s[i]; b >= utf8.RuneSelf || b == '&' || b == '\r' {
			return false
		}
	}
	return true
}

func reference(name string) (rune, bool) {
	digits, numeric := strings.CutPrefix(name, "#")
	if !numeric {
		r, known := entities[name]
		return r, known
	}
	base := 10
	if hex, ok := strings.CutPrefix(digits, "x"); ok {
		digits, base = hex, 16
	}
	code, err := strconv.ParseUint(digits, base, 31)
	return rune(code), err == nil && utf8.ValidRune(rune(code))
}

const escapeSize = len("_x000D_")

// escapeAt reads the _xHHHH_ with which a workbook spells a UTF-16 unit that
// XML cannot hold.
func escapeAt(s string) (rune, bool) {
	if len(s) < escapeSize || s[:2] != "_x" || s[escapeSize-1] != '_' {
		return 0, false
	}
	unit, err := strconv.ParseUint(s[2:escapeSize-1], 16, 16)
	return rune(unit), err == nil
}

func unescape(s string) string {
	if !strings.Contains(s, "_x") {
		return s
	}
	plain := make([]byte, 0, len(s))
	for s != "" {
		r, ok := escapeAt(s)
		if !ok {
			plain, s = append(plain, s[0]), s[1:]
			continue
		}
		s = s[escapeSize:]
		if low, ok := escapeAt(s); ok && utf16.IsSurrogate(r) && utf16.IsSurrogate(low) {
			r, s = utf16.DecodeRune(r, low), s[escapeSize:]
		}
		plain = utf8.AppendRune(plain, r)
	}
	return string(plain)
}
