package tools

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const ntfyVersion = "2.21.0"

// Ntfy returns the path of the ntfy server. It is installed with micromamba, and
// on a machine that has none it is looked for on PATH.
func Ntfy() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find a folder for the test tools: %w", err)
	}
	dir := filepath.Join(cache, "pullcept-test-tools", "ntfy-"+ntfyVersion)
	prefix := filepath.Join(dir, "env")
	create := exec.CommandContext(context.Background(), "micromamba", "create", "--yes", "--no-deps", "--prefix", prefix, "--channel", "conda-forge", "ntfy="+ntfyVersion)
	installErr := runOnce(dir, nil, create)
	if installErr == nil {
		return exec.LookPath(filepath.Join(prefix, "bin", "ntfy"))
	}
	if path, err := exec.LookPath("ntfy"); err == nil {
		return path, nil
	}
	return "", fmt.Errorf("the push tests need ntfy 2.17 or later on PATH, or micromamba to fetch it: %w", installErr)
}
