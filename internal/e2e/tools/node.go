package tools

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
)

// condaNode is the Node.js that is fetched where the machine's is too old.
const condaNode = "nodejs=22.22.3"

// Conformance returns the command line that starts the MCP conformance suite.
// The suite needs Node.js 22. Where the machine's is older, conda-forge's is
// installed beside the other tools with micromamba.
func Conformance() ([]string, error) {
	p, err := Install()
	if err != nil {
		return nil, err
	}
	script := filepath.Join(p.Modules, "@modelcontextprotocol", "conformance", "dist", "index.js")
	ctx := context.Background()
	if exec.CommandContext(ctx, p.Node, "-e", "process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)").Run() == nil {
		return []string{p.Node, script}, nil
	}

	dir := filepath.Join(filepath.Dir(p.Modules), "node")
	prefix := filepath.Join(dir, "env")
	create := exec.CommandContext(ctx, "micromamba", "create", "--yes", "--prefix", prefix, "--channel", "conda-forge", condaNode)
	if err := runOnce(dir, nil, create); err != nil {
		return nil, fmt.Errorf("the MCP conformance suite needs Node.js 22 or later on PATH, or micromamba to fetch it: %w", err)
	}
	if runtime.GOOS == "windows" {
		return []string{filepath.Join(prefix, "node.exe"), script}, nil
	}
	return []string{filepath.Join(prefix, "bin", "node"), script}, nil
}
