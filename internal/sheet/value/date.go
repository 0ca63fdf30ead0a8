package value

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// The orders of a date's parts.
const (
	DMY = "dmy"
	MDY = "mdy"
	YMD = "ymd"
)

// A two-digit year below centuryPivot is in the 2000s, as in Windows.
const centuryPivot = 50

// Moment is a date with an optional time of day and offset from UTC.
type Moment struct {
	Year, Month, Day int
	Clock            time.Duration
	// Offset is in seconds east of UTC, and counts only where Zoned.
	Offset int
	Zoned  bool
}

// Date returns the day as written, at midnight UTC.
func (m Moment) Date() time.Time {
	return time.Date(m.Year, time.Month(m.Month), m.Day, 0, 0, 0, 0, time.UTC)
}

// DayIn returns the day that zone's calendar shows, at midnight UTC. Midnight with
// an offset is how programs write a plain date, so that stays the day as written.
func (m Moment) DayIn(zone *time.Location) time.Time {
	if m.Zoned && m.Clock != 0 {
		t, _ := m.In(zone)
		m.Year, m.Month, m.Day = t.Year(), int(t.Month()), t.Day()
	}
	return m.Date()
}

// In returns the instant, taking a moment with no offset to be in zone. It is
// false for a time that the zone's clocks skipped.
func (m Moment) In(zone *time.Location) (time.Time, bool) {
	wall := m.Date().Add(m.Clock)
	if m.Zoned {
		return wall.Add(-time.Duration(m.Offset) * time.Second).In(zone), true
	}
	t := FromWall(wall, zone)
	_, offset := t.Zone()
	if t.Unix()+int64(offset) == wall.Unix() {
		return t, true
	}
	// Where clocks skip midnight, a bare date is still the start of its day.
	if m.Clock == 0 && t.Day() != m.Day {
		_, t = t.ZoneBounds()
	}
	return t, m.Clock == 0 && t.Day() == m.Day
}

// FromWall returns the instant at which zone's clocks show what t's show.
func FromWall(t time.Time, zone *time.Location) time.Time {
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	return time.Date(year, month, day, hour, minute, second, t.Nanosecond(), zone)
}

func (m Moment) valid() bool {
	if m.Year < 1 || m.Month < 1 || m.Month > 12 || m.Day < 1 {
		return false
	}
	return m.Day <= 28 || m.Date().Day() == m.Day
}

// ParseMoment reads a trimmed date or timestamp. The order applies only where
// the text does not show it by a month's name or a leading four-digit year.
func ParseMoment(s, order string) (Moment, bool) {
	if isISODate(s) {
		pair := func(i int) int { return int(s[i]-'0')*10 + int(s[i+1]-'0') }
		m := Moment{Year: pair(0)*100 + pair(2), Month: pair(5), Day: pair(8)}
		return m, m.valid()
	}
	written, ok := splitMoment(s)
	if !ok {
		return Moment{}, false
	}
	return written.resolve(order)
}

// isISODate finds the form 2006-01-02, which is common enough to have a fast path.
func isISODate(s string) bool {
	return len(s) == len(time.DateOnly) && s[4] == '-' && s[7] == '-' && AllDigits(s[:4]) && AllDigits(s[5:7]) && AllDigits(s[8:])
}

// writtenMoment is a moment whose date is not yet put in order.
type writtenMoment struct {
	Moment
	parts, widths [3]int
	separator     byte
	// order is set where the text shows it.
	order string
}

func (w *writtenMoment) resolve(order string) (Moment, bool) {
	if w.order != "" {
		order = w.order
	}
	var year, month, day int
	switch order {
	case YMD:
		year, month, day = 0, 1, 2
	case DMY:
		year, month, day = 2, 1, 0
	case MDY:
		year, month, day = 2, 0, 1
	default:
		return Moment{}, false
	}
	m := w.Moment
	m.Year, m.Month, m.Day = w.parts[year], w.parts[month], w.parts[day]
	switch {
	case w.widths[month] > 2 || w.widths[day] > 2:
		return m, false
	case w.widths[year] == 2 && m.Year < centuryPivot:
		m.Year += 2000
	case w.widths[year] == 2:
		m.Year += 1900
	case w.widths[year] != 4 || (order != YMD && m.Year < 1000):
		// Such a year is a slip, or the 01.01.0001 that 1C writes for no date.
		return m, false
	}
	return m, m.valid()
}

func splitMoment(s string) (w writtenMoment, ok bool) {
	rest, ok := w.cutDigits(s)
	if !ok {
		if rest, ok = w.cutWords(strings.ToLower(strings.Map(plainRune, s))); !ok {
			return w, false
		}
	}
	return w, rest == "" || w.readClock(rest)
}

// cutDigits reads three numbers with one kind of separator, or 20060102.
func (w *writtenMoment) cutDigits(s string) (rest string, ok bool) {
	if len(s) == 8 && AllDigits(s) && (s[:2] == "19" || s[:2] == "20") {
		s = s[:4] + "-" + s[4:6] + "-" + s[6:]
	}
	*w = writtenMoment{}
	for i := range w.parts {
		if i > 0 {
			if s == "" || s[0] != '-' && s[0] != '/' && s[0] != '.' || i == 2 && s[0] != w.separator {
				return "", false
			}
			w.separator, s = s[0], s[1:]
		}
		if w.parts[i], w.widths[i], s = cutInt(s, 4); w.widths[i] == 0 {
			return "", false
		}
	}
	if w.widths[0] == 4 {
		w.order = YMD
	}
	return s, true
}

// cutInt reads up to limit digits.
func cutInt(s string, limit int) (n, width int, rest string) {
	for width < len(s) && width < limit && isDigit(s[width]) {
		n = n*10 + int(s[width]-'0')
		width++
	}
	return n, width, s[width:]
}

var (
	dayFirst   = regexp.MustCompile(`^(\d{1,2}|\d{4})(?:st|nd|rd|th)?(?: de |[ ./-]*)(\pL+)(?:\.? del? |[ .,/-]*)(\d{1,4})(.*)$`)
	monthFirst = regexp.MustCompile(`^(\pL+)[ ./-]*(\d{1,2})(?:st|nd|rd|th)?[ ,/-]+(\d{2,4})(.*)$`)
	// A spreadsheet's long date starts with one.
	weekday = regexp.MustCompile(`^(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|lunes|martes|mi[eé]rcoles|jueves|viernes|s[aá]bado|domingo|` +
		`понедельник|вторник|среда|четверг|пятница|суббота|воскресенье),? +`)
	months = indexWords(
		"january jan enero ene январь января янв",
		"february feb febrero февраль февраля фев февр",
		"march mar marzo март марта мар",
		"april apr abril abr апрель апреля апр",
		"may mayo май мая",
		"june jun junio июнь июня июн",
		"july jul julio июль июля июл",
		"august aug agosto ago август августа авг",
		"september sep sept septiembre setiembre set сентябрь сентября сен сент",
		"october oct octubre октябрь октября окт",
		"november nov noviembre ноябрь ноября ноя нояб",
		"december dec diciembre dic декабрь декабря дек",
	)
)

// cutWords reads a lower-case date that names its month.
func (w *writtenMoment) cutWords(s string) (rest string, ok bool) {
	if rest, ok = w.cutDigits(s); ok {
		return rest, true
	}
	s = s[len(weekday.FindString(s)):]
	var day, name, year string
	if match := dayFirst.FindStringSubmatch(s); match != nil {
		day, name, year, rest = match[1], match[2], match[3], match[4]
	} else if match := monthFirst.FindStringSubmatch(s); match != nil {
		day, name, year, rest = match[2], match[1], match[3], match[4]
	}
	month, ok := months[name]
	*w = writtenMoment{order: DMY, widths: [3]int{len(day), 2, len(year)}}
	w.parts[0], _ = strconv.Atoi(day)
	w.parts[1] = month + 1
	w.parts[2], _ = strconv.Atoi(year)
	if len(day) == 4 {
		w.order = YMD
	}
	return rest, ok
}

// indexWords maps each word to the index of its list.
func indexWords(lists ...string) map[string]int {
	index := map[string]int{}
	for i, list := range lists {
		for word := range strings.FieldsSeq(list) {
			index[word] = i
		}
	}
	return index
}
