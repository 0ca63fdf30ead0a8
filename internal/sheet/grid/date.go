package grid

import "time"

// AppendDate appends t's day as in a [Date] cell. It is t.AppendFormat, but
// several times as fast.
func AppendDate(buf []byte, t time.Time) []byte {
	year, month, day := t.Date()
	if year < 0 || year > 9999 {
		return t.AppendFormat(buf, time.DateOnly)
	}
	buf = appendPair(appendPair(buf, year/100), year%100)
	buf = appendPair(append(buf, '-'), int(month))
	return appendPair(append(buf, '-'), day)
}

// AppendDateTime appends t's day and time of day as in a [Date] cell.
func AppendDateTime(buf []byte, t time.Time) []byte {
	return t.AppendFormat(AppendDate(buf, t), " 15:04:05.999999999")
}

func appendPair(buf []byte, n int) []byte { return append(buf, byte('0'+n/10), byte('0'+n%10)) }
