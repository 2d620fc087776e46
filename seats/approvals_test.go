package seats

import (
	"path/filepath"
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

func TestTheNoticeOfAnEditNamesItsFileFromTheSeatsFolder(t *testing.T) {
	dir, outside := t.TempDir(), string(filepath.Separator)+"hosts"
	for path, want := range map[string]string{filepath.Join(dir, "greet.js"): "greet.js", outside: outside} {
		request := Request{Patch: &Patch{Files: []FileChange{{Path: path}}}}
		if got := request.summary(dir); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
