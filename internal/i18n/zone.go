package i18n

import (
	"fmt"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files
)

// SystemZone names the variable in which a client passes on the zone that it is in now,
// written as SystemZoneValue writes it.
const SystemZone = "PULLCEPT_SYSTEM_ZONE"

// SystemZoneValue writes a moment's zone as in "JST +0900".
func SystemZoneValue(now time.Time) string { return now.Format("MST -0700") }

// ChooseZone picks a reader's time zone: TZ, else their system's, else the host's.
func ChooseZone(getenv func(string) string) *time.Location {
	if zone := zoneOfTZ(strings.TrimPrefix(getenv("TZ"), ":")); zone != nil {
		return zone
	}
	// The host's own zone is better while it agrees, since it knows of summer time.
	system := getenv(SystemZone)
	name, offset, _ := strings.Cut(system, " ")
	if at, err := time.Parse("-0700", offset); err == nil && system != SystemZoneValue(time.Now()) {
		_, seconds := at.Zone()
		return time.FixedZone(name, seconds)
	}
	return time.Local
}

// zoneOfTZ reads a name such as Asia/Tokyo, or POSIX's JST-9, whose hours count westwards.
func zoneOfTZ(tz string) *time.Location {
	if tz == "" {
		return nil
	}
	if zone, err := time.LoadLocation(tz); err == nil {
		return zone
	}
	m := regexp.MustCompile(`^([A-Za-z]{3,6})([+-]?\d\d?)(?::(\d\d))?$`).FindStringSubmatch(tz)
	if m == nil {
		return nil
	}
	west, _ := time.ParseDuration(fmt.Sprintf("%sh0%sm", m[2], m[3]))
	return time.FixedZone(m[1], -int(west.Seconds()))
}
