package cron

import (
	"errors"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

func parse(t *testing.T, expression, zone string) Rule {
	t.Helper()
	rule, err := Parse(expression, zone)
	if err != nil {
		t.Fatal(err)
	}
	return rule
}

func TestDueTimes(t *testing.T) {
	for name, test := range map[string]struct{ expression, zone, times string }{
		"a skipped time":          {"30 2 * * *", "Europe/Madrid", "2027-03-27T02:30:00+01:00 2027-03-28T03:00:00+02:00 2027-03-29T02:30:00+02:00"},
		"a repeated time":         {"30 2 * * *", "Europe/Madrid", "2027-10-30T02:30:00+02:00 2027-10-31T02:30:00+02:00 2027-11-01T02:30:00+01:00"},
		"west of UTC, skipped":    {"30 2 * * *", "America/New_York", "2027-03-13T02:30:00-05:00 2027-03-14T03:00:00-04:00 2027-03-15T02:30:00-04:00"},
		"west of UTC, repeated":   {"30 1 * * *", "America/New_York", "2027-11-06T01:30:00-04:00 2027-11-07T01:30:00-04:00 2027-11-08T01:30:00-05:00"},
		"several skipped are one": {"*/30 * * * *", "Europe/Madrid", "2027-03-28T01:30:00+01:00 2027-03-28T03:00:00+02:00 2027-03-28T03:30:00+02:00"},
		"a repeated hour":         {"*/30 * * * *", "Europe/Madrid", "2027-10-31T02:00:00+02:00 2027-10-31T02:30:00+02:00 2027-10-31T03:00:00+01:00"},
		"a skipped midnight":      {"@daily", "America/Santiago", "2024-09-07T00:00:00-04:00 2024-09-08T01:00:00-03:00 2024-09-09T00:00:00-03:00"},
		"a gap of half an hour":   {"15 2 * * *", "Australia/Lord_Howe", "2027-10-02T02:15:00+10:30 2027-10-03T02:30:00+11:00 2027-10-04T02:15:00+11:00"},
		"a skipped day":           {"0 7 * * *", "Pacific/Apia", "2011-12-29T07:00:00-10:00 2011-12-31T00:00:00+14:00 2011-12-31T07:00:00+14:00"},
		"elapsed time":            {"@every 90m", "Europe/Madrid", "2027-10-31T01:00:00+02:00 2027-10-31T02:30:00+02:00 2027-10-31T03:00:00+01:00"},
		"the end of a leap year":  {"0 7 * * *", "Europe/Madrid", "2040-12-30T07:00:00+01:00 2040-12-31T07:00:00+01:00 2041-01-01T07:00:00+01:00 2041-01-02T07:00:00+01:00"},
		"the month's last day":    {"0 22 L * *", "", "2028-01-31T22:00:00Z 2028-02-29T22:00:00Z 2028-03-31T22:00:00Z"},
		"a day or a weekday":      {"0 0 13 * 5", "", "2027-01-08T00:00:00Z 2027-01-13T00:00:00Z 2027-01-15T00:00:00Z"},
	} {
		rule, times := parse(t, test.expression, test.zone), strings.Fields(test.times)
		first, _ := time.Parse(time.RFC3339, times[0])
		due := first
		for _, want := range times[1:] {
			before := due
			if due = rule.Next(due); due.In(rule.Zone).Format(time.RFC3339) != want {
				t.Errorf("%s: %s, want %s", name, due.In(rule.Zone), want)
			}
			// Asking at any moment in between gives the same times.
			for now := before; now.Before(due); now = now.Add(due.Sub(before) / 97) {
				if latest := rule.Latest(first, now); !latest.Equal(before) || (rule.fields != nil && !rule.Next(now).Equal(due)) {
					t.Fatalf("%s: at %s the latest is %s and the next %s", name, now, latest, rule.Next(now))
				}
			}
		}
	}
}

func TestBadExpressions(t *testing.T) {
	for _, never := range []string{"0 0 30 2 *", "0 0 31 4,6 *", "@manual"} {
		if _, err := Parse(never, ""); !errors.Is(err, ErrNever) {
			t.Errorf("%q: %v", never, err)
		}
	}
	for _, bad := range []string{"", "weekly", "* * * *", "* * * * * *", "60 * * * *", "*/0 * * * *", "@every 0s", "@every -1h", "@every 1d", "TZ=UTC 0 7 * * *"} {
		if _, err := Parse(bad, ""); err == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
	for _, zone := range []string{"Local", "Mars/Olympus", "../UTC"} {
		if _, err := Parse("@daily", zone); !errors.Is(err, ErrTimeZone) {
			t.Errorf("%q: %v", zone, err)
		}
	}
}

func TestMoreOftenThanAnHour(t *testing.T) {
	for expression, want := range map[string]bool{
		"@hourly": false, "0 0 29 2 *": false, "@every 1h": false, "@every 59m": true, "0,59 9 1 1 *": true, "5,55 0,23 * * *": true,
	} {
		if got := parse(t, expression, "").MoreOftenThan(time.Hour); got != want {
			t.Errorf("%q: %v", expression, got)
		}
	}
}
