package i18n

import (
	"testing"
	"time"
)

func TestChooseZone(t *testing.T) {
	noon := time.Date(2026, 7, 1, 12, 0, 0, 0, time.UTC)
	hosts := noon.Local().Format("15:04 MST")
	for _, c := range []struct{ tz, system, want string }{
		{"Asia/Tokyo", "UTC +0000", "21:00 JST"},
		{":Europe/London", "", "13:00 BST"},
		{"JST-9", "UTC +0000", "21:00 JST"},
		{"IST-5:30", "", "17:30 IST"},
		{"", "NPT +0545", "17:45 NPT"},
		{"", SystemZoneValue(time.Now()), hosts},
		{"Nowhere/Else", "", hosts},
	} {
		env := map[string]string{"TZ": c.tz, SystemZone: c.system}
		if got := noon.In(ChooseZone(func(name string) string { return env[name] })).Format("15:04 MST"); got != c.want {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}
