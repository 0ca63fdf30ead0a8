package xlsx

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
)

// These bound what a file's styles and sheet names take in memory.
const (
	maxODSStyles = 100_000
	maxODSName   = 256
)

// odsStyles turns OpenDocument's number styles into the format codes of XLSX, so
// that both formats give a number the same zeros and masks. The keys are style names.
type odsStyles struct {
	hidden  map[string]bool
	cells   map[string]odsCellStyle
	codes   map[string]string
	formats map[string]numberFormat
}

type odsCellStyle struct{ parent, number string }

func newODSStyles() odsStyles {
	return odsStyles{map[string]bool{}, map[string]odsCellStyle{}, map[string]string{}, map[string]numberFormat{}}
}

// read takes the styles among the current element's children.
func (o *odsStyles) read(s *scanner) {
	for depth := s.depth(); s.child(depth); {
		name := s.attribute("name")
		switch {
		case s.name == "number-style" || s.name == "currency-style":
			o.codes[name] = o.readCode(s)
		case s.name == "text-style":
			o.codes[name] = FormatText
		case s.name == "style" && s.attribute("family") == "table-cell":
			o.cells[name] = odsCellStyle{s.attribute("parent-style-name"), s.attribute("data-style-name")}
		case s.name == "style" && s.attribute("family") == "table":
			for s.child(depth + 1) {
				o.hidden[name] = o.hidden[name] || s.attribute("display") == "false"
			}
		}
		size := len(name) + len(o.codes[name]) + len(o.cells[name].parent) + len(o.cells[name].number)
		if len(o.codes)+len(o.cells)+len(o.hidden) > maxODSStyles || size > 4*maxODSName {
			s.fail(errors.New("it has too many styles, or one that is too long"))
		}
	}
}

// readCode gives the code for positive numbers, which a style may leave to an earlier one.
func (o *odsStyles) readCode(s *scanner) string {
	var code, positive string
	for depth := s.depth(); s.child(depth); {
		switch s.name {
		case "text":
			code += quoteLiteral(s.text())
		case "currency-symbol":
			code += "[$]"
		case "number":
			code += readDigits(s)
		case "map":
			if strings.HasPrefix(s.attribute("condition"), "value()>") {
				positive = o.codes[s.attribute("apply-style-name")]
			}
		}
		code = code[:min(len(code), maxODSName)]
	}
	return strings.ToValidUTF8(cmp.Or(positive, code), "")
}

func quoteLiteral(text string) string { return `"` + strings.ReplaceAll(text, `"`, "") + `"` }

func readDigits(s *scanner) string {
	count := func(text string) int {
		n, _ := strconv.Atoi(text)
		return min(max(n, 0), maxPadding)
	}
	places := slices.Repeat([]string{"0"}, count(s.attribute("min-integer-digits")))
	fraction := zeros(count(cmp.Or(s.attribute("min-decimal-places"), s.attribute("decimal-places"))))
	// An embedded text has its position in digits from the right.
	for depth := s.depth(); s.child(depth); {
		if at := len(places) - count(s.attribute("position")); at > 0 && len(places[at-1]) < maxODSName {
			places[at-1] += quoteLiteral(s.text())
		}
	}
	return strings.TrimSuffix(strings.Join(places, "")+"."+fraction, ".")
}

func (o *odsStyles) format(cellStyle string) numberFormat {
	format, known := o.formats[cellStyle]
	style, exists := o.cells[cellStyle]
	if known || !exists {
		return format
	}
	for hops := 0; style.number == "" && hops < maxPadding; hops++ {
		style = o.cells[style.parent]
	}
	format = parseFormat(o.codes[style.number])
	o.formats[strings.Clone(cellStyle)] = format
	return format
}
