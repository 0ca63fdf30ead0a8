package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"github.com/taskcenter-go/taskcenter/internal/rest"
)

// terminal is the only way that this program prints. File names, cells and
// messages come from users, and must not move the cursor or forge a line.
type terminal struct{ file *os.File }

var stdout, stderr = terminal{os.Stdout}, terminal{os.Stderr}

func (t terminal) interactive() bool { return term.IsTerminal(int(t.file.Fd())) }

func (t terminal) line(format string, args ...any) {
	_, _ = fmt.Fprintln(t.file, inert(fmt.Sprintf(format, args...)))
}

// table aligns cells by the width that a terminal gives them.
func (t terminal) table(rows [][]string) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], uniseg.StringWidth(inert(cell)))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]+2-uniseg.StringWidth(inert(cell))))
		}
		t.line("%s", strings.TrimRight(line.String(), " "))
	}
}

func (t terminal) json(value any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(rest.AsReceived(value)); err != nil {
		return err
	}
	// What JSON leaves unescaped can only be inside a string, where \u fits.
	_, err := t.file.WriteString(escapeActive(text.String(), func(r rune) string {
		if r == '\n' {
			return "\n"
		}
		return fmt.Sprintf(`\u%04x`, r)
	}))
	return err
}

// inert spells out the characters that a terminal would obey, as in \x1b.
func inert(text string) string {
	return escapeActive(text, func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
}

func escapeActive(text string, escape func(rune) string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			out.WriteString(escape(r))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// clip shortens a cell, so that one long value does not stretch a whole table.
func clip(cell string) string {
	const longest = 40
	if runes := []rune(cell); len(runes) > longest {
		return string(runes[:longest-1]) + "…"
	}
	return cell
}
