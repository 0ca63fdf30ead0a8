package sheet

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	maxName      = 100
	maxLanguages = 16
	// Postgres cuts each value to this many bytes when it quotes a failing row.
	postgresExcerpt = 64
)

// reject makes the error for one of this package's faults, at an index of the
// plan's columns or at -1.
func (d *Decoder) reject(record *Record, column int, f *fault) *tasks.RowError {
	e := &tasks.RowError{Row: record.Row, Code: f.code, Message: f.message}
	if column >= 0 {
		e.Column, e.Value = d.parsers[column].Name, d.shownValue(record, column)
	}
	return e
}

func (d *Decoder) shownValue(record *Record, column int) string {
	// The cells of a row that is too long may have shifted out of a sensitive column.
	if column < 0 || column >= len(record.cells) || d.secret[column] || record.fault == &tooManyCells {
		return ""
	}
	return storable(record.cells[column].Text, maxValue)
}

// Explain makes the error for a row that a handler or the database rejected. It
// keeps the row's sensitive values out, and the result can always be stored.
func (d *Decoder) Explain(record *Record, column, code string, message tasks.Text) tasks.RowError {
	return tasks.RowError{
		Row:     record.Row,
		Column:  storable(column, maxName),
		Value:   d.shownValue(record, d.indexOf(column)),
		Code:    storable(cmp.Or(code, "rejected"), maxName),
		Message: d.cleaned(message, d.secrets(record)),
	}
}

// cleaned makes a message fit to be stored. It remembers the results, since a bad file repeats a few.
func (d *Decoder) cleaned(message tasks.Text, secrets []string) tasks.Text {
	const mostRemembered = 256
	if known, found := d.cleanMessages[message["en"]]; found && secrets == nil && maps.Equal(known, message) {
		return known
	}
	clean := make(tasks.Text, len(message))
	for _, tag := range slices.Sorted(maps.Keys(message))[:min(len(message), maxLanguages)] {
		clean[storable(tag, maxName)] = storable(scrub(message[tag], secrets), maxMessage)
	}
	if len(d.cleanMessages)%mostRemembered == 0 {
		d.cleanMessages = map[string]tasks.Text{}
	}
	d.cleanMessages[clean["en"]] = clean
	return clean
}

// Suggestions keeps the first few that can be stored whole. A value that is near
// to a sensitive one would give it away, so such a column gets none.
func (d *Decoder) Suggestions(column string, values []string) (kept []string) {
	const most = 5
	if i := d.indexOf(column); i < 0 || i >= len(d.secret) || d.secret[i] {
		return nil
	}
	for _, text := range values {
		if len(kept) < most && text != "" && storable(text, maxValue) == text {
			kept = append(kept, text)
		}
	}
	return kept
}

// QuotedIn counts the bytes of the record's cells that a message holds.
func (r *Record) QuotedIn(message string) (size int) {
	for _, cell := range r.cells {
		if strings.Contains(message, cell.Text) {
			size += len(cell.Text)
		}
	}
	return size
}

// secrets lists the row's sensitive values, as written and as read.
func (d *Decoder) secrets(record *Record) (secrets []string) {
	for i, cell := range record.cells {
		if !d.secret[i] || cell.Text == "" {
			continue
		}
		secrets = append(secrets, spellingsOf(cell.Text)...)
		var v parsed
		if p := &d.parsers[i]; p.parseType(cell, &v) == nil && !v.empty {
			secrets = append(secrets, spellingsOf(p.format(&v))...)
			if p.Type == TypeTimestamp {
				secrets = append(secrets, string(grid.AppendDateTime(nil, v.time)), string(grid.AppendDateTime(nil, v.time.UTC())))
			}
		}
	}
	return secrets
}

// spellingsOf lists the ways in which a message is likely to quote a text.
func spellingsOf(text string) []string {
	quoted := strconv.Quote(text)
	return []string{
		text, strings.ToLower(text), strings.ToUpper(text), quoted[1 : len(quoted)-1],
		strings.ToValidUTF8(text[:min(len(text), postgresExcerpt)], ""),
	}
}

// shortSecret is the length up to which a secret counts only as a whole word.
// Blanking every "a" in a message would garble it and give the value away.
const shortSecret = 3

// scrub replaces each of the secrets in a message with an ellipsis.
func scrub(message string, secrets []string) string {
	if len(secrets) == 0 {
		return message
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	var clean strings.Builder
	for i := 0; i < len(message) && clean.Len() <= maxMessage; {
		found := slices.IndexFunc(secrets, func(secret string) bool {
			return secret != "" && strings.HasPrefix(message[i:], secret) &&
				(utf8.RuneCountInString(secret) > shortSecret || standsAlone(message[:i], message[i+len(secret):]))
		})
		if found < 0 {
			clean.WriteByte(message[i])
			i++
		} else {
			clean.WriteString("…")
			i += len(secrets[found])
		}
	}
	return clean.String()
}

func standsAlone(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return !unicode.IsLetter(last) && !unicode.IsLetter(next)
}
