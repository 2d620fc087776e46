package gemini

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"pullcept/seats"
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
	return seats.AskVersion(ctx, launch)
}
