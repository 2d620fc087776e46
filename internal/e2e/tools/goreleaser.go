package tools

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const goreleaserVersion = "2.11.2"

// Goreleaser returns the path of goreleaser. Where the machine has none, it is
// installed with micromamba or, failing that, built from its source.
func Goreleaser() (string, error) {
	if path, err := exec.LookPath("goreleaser"); err == nil {
		return path, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find a folder for the test tools: %w", err)
	}
	dir := filepath.Join(cache, "pullcept-test-tools", "goreleaser-"+goreleaserVersion)
	prefix := filepath.Join(dir, "env")
	installer := exec.Command("micromamba", "create", "--yes", "--no-deps", "--prefix", prefix, "--channel", "conda-forge", "goreleaser="+goreleaserVersion)
	if installer.Err != nil {
		installer = exec.Command("go", "install", "github.com/goreleaser/goreleaser/v2@v"+goreleaserVersion)
		installer.Env = append(os.Environ(), "GOBIN="+filepath.Join(prefix, "bin"))
	}
	if err := runOnce(dir, nil, installer); err != nil {
		return "", fmt.Errorf("the install test needs goreleaser on PATH: %w", err)
	}
	return exec.LookPath(filepath.Join(prefix, "bin", "goreleaser"))
}
