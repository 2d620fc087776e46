package desktop

import (
	"strconv"
	"strings"
	"time"

	"pullcept/internal/i18n"
	"pullcept/room"
)

var utcNames = strings.NewReplacer(" UTC", " Z", " GMT", " Z")

// parseDate reads a date in any form that means one day to every reader, so not
// 01/02/2026. One with no zone is in this machine's. It returns the zero time if
// it cannot read text.
func parseDate(text string) (date time.Time, hasZone bool) {
	text = utcNames.Replace(strings.ToUpper(strings.TrimSpace(text)))
	switch count, err := strconv.ParseInt(text, 10, 64); {
	case err == nil && len(text) == len("1772427612"):
		return time.Unix(count, 0), true
	case err == nil && len(text) == len("1772427612000"):
		return time.UnixMilli(count), true
	}
	for _, day := range []string{"2006-1-2T", "2006-1-2 ", "2006/1/2 ", "Mon, 2 Jan 2006 ", "20060102T"} {
		for _, clock := range []string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM", "150405"} {
			for _, zone := range []string{"", "Z07:00", " Z07:00", "Z0700", " Z0700", "Z07"} {
				if date, err := time.ParseInLocation(day+clock+zone, text, time.Local); err == nil {
					return date, zone != ""
				}
			}
		}
		if date, err := time.ParseInLocation(day[:len(day)-1], text, time.Local); err == nil {
			return date, false
		}
	}
	return time.Time{}, false
}

// logDates rewrites the dates of one log as RFC 3339, and counts those that took a guess.
type logDates struct {
	previous           string // of the post before, or else of the topic
	noZone, unreadable lineCount
}

// lineCount counts lines of one kind, and remembers the first.
type lineCount struct {
	count, first int
	value        string
}

func (c *lineCount) add(line int, value string) {
	if c.count == 0 {
		c.first, c.value = line, value
	}
	c.count++
}

func (d *logDates) correct(p *room.Post, line int) {
	if p.Time().IsZero() {
		date, hasZone := parseDate(p.TS)
		switch {
		case date.IsZero():
			d.unreadable.add(line, p.TS)
			p.TS = d.previous
			return
		case !hasZone:
			d.noZone.add(line, p.TS)
		}
		p.TS = formatDate(date)
	}
	d.previous = p.TS
}

func formatDate(date time.Time) string { return date.UTC().Format("2006-01-02T15:04:05.000Z") }

func (d *logDates) report(log string, warn func(error)) {
	if c := d.noZone; c.count > 0 {
		warn(i18n.Errorf("dates with no time zone, read in this machine's: %d, the first %.40q at %s:%d", c.count, c.value, log, c.first))
	}
	if c := d.unreadable; c.count > 0 {
		warn(i18n.Errorf("dates that are not like 2026-03-02T05:00:12Z, whose posts took the date before them: %d, the first %.40q at %s:%d", c.count, c.value, log, c.first))
	}
}
