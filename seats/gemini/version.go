package gemini

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"

	"pullcept/seats"
	"pullcept/vterm"
)

// installedVersion reads npm's record where there is one, since `gemini --version`
// loads the whole program.
func installedVersion(ctx context.Context, launch seats.Launch) (string, error) {
	const packageName = "@google/gemini-cli"
	script, _ := filepath.EvalSymlinks(launch.Path)
	for _, dir := range []string{
		filepath.Join(script, "..", ".."),
		filepath.Join(launch.Path, "..", "node_modules", packageName), // beside npm's launcher on Windows
	} {
		var manifest struct{ Name, Version string }
		text, _ := os.ReadFile(filepath.Join(dir, "package.json"))
		if json.Unmarshal(text, &manifest) == nil && manifest.Name == packageName {
			return manifest.Version, nil
		}
	}
	return runVersion(ctx, launch.Path, launch)
}

// runVersion returns what a program prints for --version in the seat's environment.
func runVersion(ctx context.Context, program string, launch seats.Launch) (string, error) {
	process, err := vterm.StartProcess(vterm.Command{Path: program, Args: []string{"--version"}, Env: launch.Env, Dir: launch.Dir})
	if err != nil {
		return "", err
	}
	defer process.Close()
	defer context.AfterFunc(ctx, process.Close)()
	output, err := io.ReadAll(io.LimitReader(process.Stdout, 4<<10))
	return string(output), err
}
