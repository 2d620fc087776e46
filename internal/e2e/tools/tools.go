// Package tools installs the pinned programs that tests and benchmarks run
// against: the agent CLIs, a reference terminal emulator and the MCP
// conformance suite.
//
// To move a pin, edit package.json and run
//
//	npm install --package-lock-only --omit-lockfile-registry-resolved
//
// npm leaves out another system's optional package if the registry does not offer
// it, and "npm ci" then refuses the lock file. Such an entry is added by hand, with
// its version, os and cpu and no checksum.
package tools

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/gofrs/flock"
)

var (
	//go:embed package.json
	manifest []byte
	//go:embed package-lock.json
	lockFile []byte
)

// Paths says where the installed programs are. All paths are absolute.
type Paths struct {
	// Node is the machine's Node.js.
	Node string
	// Modules is the node_modules folder. As NODE_PATH, it lets a script
	// require @xterm/headless.
	Modules string
	// Claude, Codex and Gemini can be started as they are. Codex and Gemini
	// are npm's launchers, as users have them, and need Node's folder on PATH.
	Claude, Codex, Gemini string
	// Opencode can be started as it is, and Copilot is npm's launcher.
	Opencode, Copilot string
	// Qwen and Pi are scripts for the Node.js that Node22 returns.
	Qwen, Pi string
	// OldClaude is a Claude Code from before it reported its state to the terminal.
	OldClaude string
}

// Install returns the pinned programs, after fetching them with npm if this
// user has not yet. Checkouts with the same pins share one copy, and processes
// that ask at the same time wait for one install.
func Install() (Paths, error) { return installOnce() }

var installOnce = sync.OnceValues(func() (Paths, error) {
	node, err := exec.LookPath("node")
	if err != nil {
		return Paths{}, fmt.Errorf("the tests need Node.js 20 or later and npm on PATH: %w", err)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return Paths{}, fmt.Errorf("find a folder for the test tools: %w", err)
	}
	sum := sha256.Sum256(lockFile)
	dir := filepath.Join(cache, "pullcept-test-tools", fmt.Sprintf("%s-%s-%x", runtime.GOOS, runtime.GOARCH, sum[:8]))
	npm := exec.CommandContext(context.Background(), "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
	if err := runOnce(dir, map[string][]byte{"package.json": manifest, "package-lock.json": lockFile}, npm); err != nil {
		return Paths{}, fmt.Errorf("install the test tools in %s: %w", dir, err)
	}
	return locate(node, filepath.Join(dir, "node_modules")), nil
})

// runOnce puts files into dir and runs an installer there, unless that has been
// done. A mark written last tells a whole install from one that was cut short.
func runOnce(dir string, files map[string][]byte, installer *exec.Cmd) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()

	mark := filepath.Join(dir, "installed")
	if _, err := os.Stat(mark); err == nil {
		return nil
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil {
			return err
		}
	}
	installer.Dir = dir
	if out, err := installer.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", installer, err, out)
	}
	return os.WriteFile(mark, nil, 0o644)
}

func locate(node, modules string) Paths {
	system, exe, launcher := runtime.GOOS, "", ""
	if system == "windows" {
		system, exe, launcher = "win32", ".exe", ".cmd"
	}
	arch := runtime.GOARCH
	if arch == "amd64" {
		arch = "x64"
	}
	// Install scripts are not run, so Claude Code and opencode are taken from the
	// packages that their scripts would copy them from.
	claude := filepath.Join("@anthropic-ai", "claude-code-"+system+"-"+arch, "claude"+exe)
	return Paths{
		Node:      node,
		Modules:   modules,
		Claude:    filepath.Join(modules, claude),
		OldClaude: filepath.Join(modules, "claude-code-old", "node_modules", claude),
		Codex:     filepath.Join(modules, ".bin", "codex"+launcher),
		Gemini:    filepath.Join(modules, ".bin", "gemini"+launcher),
		Opencode:  filepath.Join(modules, "opencode-"+runtime.GOOS+"-"+arch, "bin", "opencode"+exe),
		Copilot:   filepath.Join(modules, ".bin", "copilot"+launcher),
		Qwen:      filepath.Join(modules, "@qwen-code", "qwen-code", "cli-entry.js"),
		Pi:        filepath.Join(modules, "@earendil-works", "pi-coding-agent", "dist", "bundle", "cli.js"),
	}
}
