// Package version says which build of pullcept is running.
package version

import (
	"runtime/debug"
	"strings"
)

// release is set by the linker in a release build.
var release string

// String returns the version with no leading "v": a release's own number, else
// the tag or commit that the Go tool recorded, else "devel".
func String() string {
	info, _ := debug.ReadBuildInfo()
	return choose(release, info)
}

func choose(release string, info *debug.BuildInfo) string {
	if release == "" && info != nil && info.Main.Version != "(devel)" {
		release = info.Main.Version
	}
	if release == "" {
		return "devel"
	}
	return strings.TrimPrefix(release, "v")
}
