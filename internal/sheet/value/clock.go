package value

import (
	"strings"
	"time"
)

// readClock reads what follows a date: a time of day, then AM or PM, then an offset.
func (m *Moment) readClock(s string) bool {
	s = strings.Map(plainRune, s)
	if rest, ok := strings.CutPrefix(strings.TrimLeft(s, " "), "г"); ok { // "года" or "г."
		if s = strings.TrimPrefix(strings.TrimPrefix(rest, "ода"), "."); s == "" {
			return true
		}
	}
	clock := strings.TrimLeft(s, " ,Tt")
	if clock == s {
		return false
	}
	parts, s, ok := cutClock(clock)
	if !ok {
		return false
	}
	hour := parts[0]
	var nanos int
	if len(s) > 1 && (s[0] == '.' || s[0] == ',') && strings.Count(clock[:len(clock)-len(s)], ":") == 2 {
		var width int
		for nanos, width, s = cutInt(s[1:], 9); width < 9; width++ {
			nanos *= 10
		}
		s = strings.TrimLeft(s, "0123456789") // Finer than a nanosecond.
	}
	s = strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(s, " ", ""), ".", ""))
	if strings.HasPrefix(s, "am") || strings.HasPrefix(s, "pm") {
		if hour > 12 {
			return false
		}
		if hour %= 12; s[0] == 'p' {
			hour += 12
		}
		s = s[2:]
	}
	m.Clock = time.Duration(hour*3600+parts[1]*60+parts[2])*time.Second + time.Duration(nanos)
	return s == "" || m.readOffset(s)
}

// cutClock reads H:MM or H:MM:SS.
func cutClock(s string) (parts [3]int, rest string, ok bool) {
	var width int
	if parts[0], width, s = cutInt(s, 2); width == 0 || !strings.HasPrefix(s, ":") {
		return parts, "", false
	}
	for i := 1; i < len(parts) && strings.HasPrefix(s, ":"); i++ {
		if parts[i], width, s = cutInt(s[1:], 2); width != 2 || parts[i] > 59 {
			return parts, "", false
		}
	}
	return parts, s, parts[0] < 24
}

func (m *Moment) readOffset(s string) bool {
	m.Zoned = true
	s = strings.TrimPrefix(strings.TrimPrefix(s, "utc"), "gmt")
	if s == "" || s == "z" {
		return true
	}
	sign, clock := s[0], strings.TrimSuffix(s[1:], "utc")
	switch {
	case strings.Contains(clock, ":"):
	case len(clock) == 4:
		clock = clock[:2] + ":" + clock[2:]
	default:
		clock += ":00"
	}
	parts, rest, ok := cutClock(clock)
	if m.Offset = parts[0]*3600 + parts[1]*60 + parts[2]; sign == '-' {
		m.Offset = -m.Offset
	}
	return ok && rest == "" && (sign == '+' || sign == '-')
}
