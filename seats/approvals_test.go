package seats

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAHeldRequestOutlastsTheUsualWait(t *testing.T) {
	for held, want := range map[bool]time.Duration{false: ApprovalWait, true: LongestApprovalWait} {
		synctest.Test(t, func(t *testing.T) {
			var m Manager
			m.HoldApprovals(func() bool { return held })
			asked := time.Now()
			expired, stop := m.approvals.expiry()
			defer stop()
			<-expired
			if waited := time.Since(asked); waited != want {
				t.Errorf("held %v: it closed after %v", held, waited)
			}
		})
	}
}
