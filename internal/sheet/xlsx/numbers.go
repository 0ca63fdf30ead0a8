package xlsx

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
)

// ExactDigits is how many significant digits a number cell is sure to keep.
const ExactDigits = value.FloatDigits

const (
	secondsPerDay = 24 * 60 * 60
	day           = secondsPerDay * time.Second
	// Serial 60 is 29 February 1900, a day that only spreadsheets have.
	falseLeapDay = 60
	unixSerial   = 25569
	shift1904    = 1462
	lastSerial   = 2958465 // 31 December 9999
	// A serial with this many decimals tells microseconds apart.
	preciseDecimals = 12
)

// numberCell interprets the stored value of a numeric cell.
func numberCell(stored string, format numberFormat, date1904 bool) (grid.Cell, error) {
	text := stored
	if format.date || format.clock || !canonical(stored) {
		f, err := strconv.ParseFloat(stored, 64)
		if err != nil && !errors.Is(err, strconv.ErrRange) {
			return grid.Cell{}, errors.New("a number cell holds something else")
		}
		if math.IsNaN(f) || math.IsInf(f, 0) {
			return grid.Cell{Text: "#NUM!", Kind: grid.Error}, nil
		}
		if (format.date || format.clock) && f >= 0 && f < lastSerial+1 {
			_, decimals, _ := strings.Cut(stored, ".")
			return serialCell(f, format, date1904, len(decimals) >= preciseDecimals), nil
		}
		// The shortest digits that give the same float are the ones that were typed.
		text = strconv.FormatFloat(f, 'f', -1, 64)
	}
	if code, masked := format.mask.show(text); masked {
		return grid.Cell{Text: code}, nil
	}
	return grid.Cell{Text: pad(text, format), Kind: grid.Number}, nil
}

// denoised drops what binary arithmetic adds to a formula's result past the digits
// that a spreadsheet shows, as in 0.30000000000000004. A third keeps all its digits.
func denoised(stored string) string {
	const leastRun = 3
	if len(stored) <= ExactDigits || !strings.Contains(stored, ".") {
		return stored
	}
	f, err := strconv.ParseFloat(stored, 64)
	if err != nil || f == math.Trunc(f) {
		return stored
	}
	rounded := strconv.FormatFloat(f, 'e', ExactDigits-1, 64)
	if !strings.Contains(rounded, zeros(leastRun)+"e") {
		return stored
	}
	return rounded
}

// canonical tells whether a stored number needs no rewriting: it is an integer,
// or short enough to be free of binary noise.
func canonical(stored string) bool {
	digits := strings.TrimPrefix(stored, "-")
	point := -1
	for i := range len(digits) {
		if digits[i] == '.' && point < 0 {
			point = i
		} else if digits[i]-'0' > 9 {
			return false
		}
	}
	last := len(digits) - 1
	if point < 0 {
		return last == 0 || last > 0 && digits[0] != '0'
	}
	return last <= ExactDigits && point > 0 && point < last && digits[last] != '0' && (digits[0] != '0' || point == 1)
}

// pad adds the zeros that a format shows, such as those of the code 00725.
func pad(number string, format numberFormat) string {
	if format.wholeDigits <= 1 && format.fractionDigits == 0 {
		return number
	}
	digits := strings.TrimPrefix(number, "-")
	whole, fraction, _ := strings.Cut(digits, ".")
	if len(whole) >= format.wholeDigits && len(fraction) >= format.fractionDigits {
		return number
	}
	whole = zeros(format.wholeDigits-len(whole)) + whole
	fraction += zeros(format.fractionDigits - len(fraction))
	return strings.TrimSuffix(number[:len(number)-len(digits)]+whole+"."+fraction, ".")
}

func zeros(n int) string { return strings.Repeat("0", max(n, 0)) }

func serialCell(serial float64, format numberFormat, date1904, precise bool) grid.Cell {
	unit := time.Millisecond
	if precise && format.subsecond {
		unit = time.Microsecond
	}
	days, clock := splitSerial(serial, unit)
	if format.elapsed || days == 0 && (!date1904 || !format.date) {
		return clockCell(days*secondsPerDay + int64(clock.Round(time.Second)/time.Second))
	}
	switch {
	case date1904:
		days += shift1904
	case days == falseLeapDay:
		return grid.Cell{Text: "1900-02-29" + dateText(time.Time{}.Add(clock))[len(time.DateOnly):], Kind: grid.Date}
	case days < falseLeapDay:
		days++
	}
	return grid.Cell{Text: dateText(time.Unix((days-unixSerial)*secondsPerDay, 0).UTC().Add(clock)), Kind: grid.Date}
}

// isoDateCell reads a date that is stored as ISO 8601, as ODS and Strict XLSX do.
func isoDateCell(stored string) grid.Cell {
	// Writers add a Z to what is only a wall-clock time.
	text := strings.Replace(strings.TrimSuffix(stored, "Z"), "T", " ", 1)
	const dayZero = "1899-12-30 "
	if len(text) > 2 && text[2] == ':' {
		text = dayZero + text
	}
	t, err := time.Parse(time.DateTime, text)
	if err != nil {
		if t, err = time.Parse(time.DateOnly, text); err != nil {
			return grid.Cell{Text: text, Kind: grid.Date}
		}
	}
	// Digits past the microsecond are the noise of a serial number.
	if len(text) > len(time.DateTime+".000000") {
		t = t.Round(time.Millisecond)
	}
	// Day 0 is a time alone, or an empty result, under a date format.
	if t.Truncate(day).Unix() == -unixSerial*secondsPerDay {
		return clockCell(t.Round(time.Second).Unix() + unixSerial*secondsPerDay)
	}
	return grid.Cell{Text: dateText(t), Kind: grid.Date}
}

// textCell marks an error value or a shortened number that was saved as text,
// unless the cell is formatted as text, which shows that it is meant.
func textCell(text string, isTextFormat func() bool) grid.Cell {
	if kind := value.KindOf(text); kind != grid.Text && !isTextFormat() {
		return grid.Cell{Text: text, Kind: kind}
	}
	return grid.Cell{Text: text}
}

func clockCell(seconds int64) grid.Cell {
	return grid.Cell{Text: fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)}
}

func splitSerial(serial float64, unit time.Duration) (days int64, clock time.Duration) {
	whole, fraction := math.Modf(serial)
	clock = time.Duration(math.Round(fraction*float64(day/unit))) * unit
	return int64(whole) + int64(clock/day), clock % day
}

func dateText(t time.Time) string {
	var buf [32]byte
	if t.Truncate(day).Equal(t) {
		return string(grid.AppendDate(buf[:0], t))
	}
	return string(grid.AppendDateTime(buf[:0], t))
}

// appendSerial appends the number for a [grid.Date] cell's text. It is false
// where no number would read back as the same moment in every spreadsheet.
func appendSerial(buf []byte, text string) ([]byte, bool) {
	layout := time.DateOnly
	if len(text) > len(layout) {
		layout = time.DateTime
	}
	t, err := time.Parse(layout, text)
	midnight := t.Truncate(day)
	days, clock := midnight.Unix()/secondsPerDay+unixSerial, t.Sub(midnight)
	if err != nil || days <= falseLeapDay {
		return buf, false
	}
	if clock == 0 {
		return strconv.AppendInt(buf, days, 10), true
	}
	serial := float64(days) + float64(clock)/float64(day)
	unit := time.Millisecond
	if t.Nanosecond() != 0 {
		unit = time.Microsecond
	}
	if _, back := splitSerial(serial, unit); back != clock {
		return buf, false
	}
	return strconv.AppendFloat(buf, serial, 'f', preciseDecimals+1, 64), true
}
