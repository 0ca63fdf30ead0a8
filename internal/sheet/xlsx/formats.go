package xlsx

import (
	"context"
	"regexp"
	"strconv"
	"strings"
)

// numberFormat is what a cell's format says about the meaning of its number.
type numberFormat struct {
	// date and clock tell which parts are shown. An elapsed time, such as
	// [h]:mm, is never a date.
	date, clock, elapsed, subsecond bool
	// These many digits are shown at the least, before and after the point.
	wholeDigits, fractionDigits int
	mask                        mask
	// text is set for the format that keeps what is typed as it is.
	text bool
}

// builtinFormat gives the formats that a workbook refers to by id alone, as far
// as their meaning goes.
func builtinFormat(id int) string {
	switch {
	case id == 2 || id == 4 || id == 7 || id == 8 || id == 39 || id == 40 || id == 43 || id == 44:
		return "0.00"
	case id == textFormatID:
		return FormatText
	case id == 46 || id == 79:
		return "[h]:mm:ss"
	case id == 47 || id == 80:
		return "mm:ss.0"
	case id >= 18 && id <= 21, id == 32, id == 33, id == 45, id == 75, id == 76, id == 78:
		return "h:mm:ss"
	case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 50 && id <= 58, id >= 71 && id <= 81:
		return "yyyy-mm-dd"
	}
	return ""
}

var (
	// Quoted and escaped text, padding, fill, colours, conditions and currencies.
	formatLiterals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p`)
	elapsedUnit    = regexp.MustCompile(`^\[(h+|m+|s+)\]$`)
)

const maxPadding = 30

func parseFormat(code string) (f numberFormat) {
	f.mask, f.text = parseMask(code), code == FormatText
	code = formatLiterals.ReplaceAllStringFunc(strings.ToLower(code), func(literal string) string {
		f.elapsed = f.elapsed || elapsedUnit.MatchString(literal)
		return ""
	})
	code, _, _ = strings.Cut(code, ";")
	// Some writers leave a unit unquoted, as in "0.00 USD". A date has digit
	// placeholders only for fractions of a second.
	f.subsecond = strings.Contains(code, "s.0") || strings.Contains(code, "s,0")
	if f.subsecond || !strings.ContainsAny(code, "0#?") {
		f.clock = f.elapsed || strings.ContainsAny(code, "hs")
		f.date = strings.ContainsAny(code, "yd") || !f.clock && strings.Contains(code, "m")
		return f
	}
	if !strings.ContainsAny(code, "%/") && !strings.Contains(code, "e+") && !strings.Contains(code, "e-") {
		whole, fraction, _ := strings.Cut(code, ".")
		f.wholeDigits = min(strings.Count(whole, "0"), maxPadding)
		f.fractionDigits = min(strings.Count(fraction, "0"), maxPadding)
	}
	return f
}

func (b *Book) readFormats(ctx context.Context) error {
	if b.stylesPart == "" {
		return nil
	}
	custom := map[int]numberFormat{}
	var ids []int
	err := b.archive.read(ctx, b.stylesPart, "styleSheet", func(s *scanner) {
		for s.child(1) {
			for list := s.name; (list == "numFmts" || list == "cellXfs") && s.child(2); {
				id, _ := strconv.Atoi(s.attribute("numFmtId"))
				if list == "numFmts" {
					custom[id] = parseFormat(s.attribute("formatCode"))
				} else {
					ids = append(ids, id)
				}
			}
		}
	})
	b.formats = make([]numberFormat, len(ids))
	for style, id := range ids {
		format, known := custom[id]
		if !known {
			format = parseFormat(builtinFormat(id))
			custom[id] = format
		}
		b.formats[style] = format
	}
	return err
}
