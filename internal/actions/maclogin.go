package actions

import (
	"bytes"
	"context"
	"os/exec"
	"time"

	"pullcept/internal/i18n"
)

var errLoggedOut = i18n.Errorf("the macOS login that started this host has ended, so seats have no Keychain or DNS; run `pullcept stop`, then start pullcept again")

// checkMacLogin makes it a Problem if the host has outlived its login to macOS.
// Such a process loses the system's services for good, and so do its children.
func (svc *Service) checkMacLogin() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	out, _ := exec.CommandContext(ctx, "launchctl", "managername").CombinedOutput() // other systems have no such program
	if bytes.Contains(out, []byte("Could not get manager name")) {
		svc.loggedOut.Store(true)
	}
}

func (svc *Service) macLoginProblem() error {
	if svc.loggedOut.Load() {
		return errLoggedOut
	}
	return nil
}
