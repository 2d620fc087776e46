package tools

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"

	"pullcept/internal/version"
)

// condaNode is the Node.js that is fetched where the machine's is too old.
const condaNode = "nodejs=22.22.3"

// Conformance returns the command line that starts the MCP conformance suite.
func Conformance() ([]string, error) {
	p, err := Install()
	if err != nil {
		return nil, err
	}
	node, err := Node22()
	return []string{node, filepath.Join(p.Modules, "@modelcontextprotocol", "conformance", "dist", "index.js")}, err
}

// Node22 returns a Node.js of version 22.19 or later, which Qwen Code, pi and the
// conformance suite need. Where the machine's is older, conda-forge's is installed
// beside the other tools with micromamba.
func Node22() (string, error) {
	p, err := Install()
	if err != nil {
		return "", err
	}
	ctx := context.Background()
	printed, _ := exec.CommandContext(ctx, p.Node, "--version").Output() // one that fails counts as too old
	if own := version.Find(string(printed)); own != "" && version.Compare(own, "22.19.0") >= 0 {
		return p.Node, nil
	}

	dir := filepath.Join(filepath.Dir(p.Modules), "node")
	prefix := filepath.Join(dir, "env")
	create := exec.CommandContext(ctx, "micromamba", "create", "--yes", "--prefix", prefix, "--channel", "conda-forge", condaNode)
	if err := runOnce(dir, nil, create); err != nil {
		return "", fmt.Errorf("this test needs Node.js 22.19 or later on PATH, or micromamba to fetch it: %w", err)
	}
	if runtime.GOOS == "windows" {
		return filepath.Join(prefix, "node.exe"), nil
	}
	return filepath.Join(prefix, "bin", "node"), nil
}
