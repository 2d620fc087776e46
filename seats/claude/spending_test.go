package claude

import "testing"

func TestCostCountsOnlyWhatThisLaunchAdded(t *testing.T) {
	var c costs
	for _, report := range []struct {
		session string
		total   float64
	}{{"resumed", 10}, {"resumed", 12}, {"resumed", 11}, {"cleared", 0}, {"cleared", 4}, {"resumed", 13}} {
		c.take(report.session, report.total)
	}
	if c.spent != 7 {
		t.Errorf("spent %v", c.spent)
	}
}
