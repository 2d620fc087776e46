package panel

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/colorprofile"

	"pullcept/seats"
	"pullcept/tui/look"
	"pullcept/tui/theme"
)

func TestUsageShowsOnlyReportedAllowancesAndNamesTheDay(t *testing.T) {
	l := &look.Look{Theme: theme.New(true, colorprofile.TrueColor), Zone: time.UTC}
	if lines := usage(l, seats.Usage{Context: new(3.0)}, 24, true); len(lines) != 2 {
		t.Errorf("%d lines for a CLI with no allowances", len(lines))
	}
	if lines := usage(l, seats.Usage{}, 24, false); len(lines) != 0 {
		t.Errorf("before any report: %v", lines)
	}
	friday := time.Date(2099, 1, 2, 12, 0, 0, 0, time.UTC)
	lines := usage(l, seats.Usage{Weekly: &seats.Window{Used: 12, Resets: friday}}, 24, false)
	if got := lines[len(lines)-1].String(); !strings.HasSuffix(got, "12% Fri") {
		t.Errorf("got %q", got)
	}
}
