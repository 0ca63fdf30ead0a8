// Package cron finds the due times of a schedule. A library reads the expression;
// this package decides what happens when the clocks change.
package cron

import (
	"errors"
	"fmt"
	"strings"
	"time"

	expressions "github.com/netresearch/go-cron"
)

// The errors of Parse, other than those of syntax.
var (
	ErrTimeZone = errors.New("unknown time zone")
	ErrNever    = errors.New("the expression names no time that ever comes")
)

// As in crontab, a day matches if either the day of the month or the weekday does.
var parser = expressions.MustNewParser(expressions.Minute | expressions.Hour | expressions.Dom | expressions.Month | expressions.Dow |
	expressions.Descriptor | expressions.Extended | expressions.DowOrDom)

// Rule is an expression in a time zone.
type Rule struct {
	Zone *time.Location
	// Either fields or every is set. The fields work on wall-clock times, which are
	// written as UTC so that every day has 24 hours.
	fields *expressions.SpecSchedule
	every  time.Duration
}

// Parse takes five fields, a name such as @daily, or @every with a duration. An
// empty zone is UTC.
func Parse(expression, zone string) (rule Rule, err error) {
	// "Local" would differ from one replica to the next.
	if rule.Zone, err = time.LoadLocation(zone); err != nil || zone == "Local" {
		return rule, fmt.Errorf("%w %.100q", ErrTimeZone, zone)
	}
	if strings.Contains(expression, "TZ=") {
		return rule, errors.New("the time zone is given apart from the expression")
	}
	parsed, err := parser.Parse(strings.TrimSpace(expression))
	if err != nil {
		return rule, err
	}
	switch parsed := parsed.(type) {
	case expressions.ConstantDelaySchedule:
		rule.every = parsed.Delay
		return rule, nil
	case *expressions.SpecSchedule:
		parsed.Location, rule.fields = time.UTC, parsed
		if !rule.Next(time.Now()).IsZero() {
			return rule, nil
		}
	}
	return rule, ErrNever
}

// Next returns the first due time after a moment, or zero if there is none. A time of
// day that the clocks skip is due as the gap ends, and one that they repeat is due
// the first time. An @every counts elapsed time from that moment.
func (r Rule) Next(after time.Time) time.Time {
	if r.fields == nil {
		return after.Truncate(time.Second).Add(r.every).UTC()
	}
	_, offset := after.In(r.Zone).Zone()
	for wall := after.UTC().Add(time.Duration(offset) * time.Second); ; {
		if wall = r.fields.Next(wall); wall.IsZero() {
			return wall
		}
		if due := r.firstReached(wall); due.After(after) {
			return due
		}
	}
}

// firstReached is the first moment at which the zone's clocks show wall, or later.
func (r Rule) firstReached(wall time.Time) time.Time {
	// No zone is a day ahead of UTC. Each turn looks at one period with a fixed offset.
	for start := wall.Add(-24 * time.Hour); ; {
		local := start.In(r.Zone)
		_, offset := local.Zone()
		_, end := local.ZoneBounds()
		switch moment := wall.Add(-time.Duration(offset) * time.Second); {
		case moment.Before(start):
			return start.UTC()
		case moment.Before(end) || !end.After(start):
			return moment
		}
		start = end
	}
}

// Latest returns the last due time up to now, given one that has passed.
func (r Rule) Latest(passed, now time.Time) time.Time {
	behind := now.Sub(passed)
	if r.fields == nil {
		return passed.Add(behind.Truncate(r.every))
	}
	// Looking back from now costs little however long the downtime was.
	latest := passed
	for window := time.Minute; latest.Equal(passed) && window/2 < behind; window *= 2 {
		for due := r.Next(now.Add(-min(window, behind))); !due.IsZero() && !due.After(now); due = r.Next(due) {
			latest = due
		}
	}
	return latest
}

// MoreOftenThan reports whether two due times can be less than interval apart, by
// the wall clock.
func (r Rule) MoreOftenThan(interval time.Duration) bool {
	if r.fields == nil {
		return r.every < interval
	}
	// That is more than the minutes of a day, and than the days of four years.
	const samples = 1500
	last := r.fields.Next(time.Now().UTC())
	for i := 0; i < samples && interval > time.Minute; i++ {
		next := r.fields.Next(last)
		if next.IsZero() {
			break
		}
		if next.Sub(last) < interval {
			return true
		}
		last = next
	}
	return false
}
