package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenceName = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|notice|patents)([-_]\w+)*(\.(md|txt|rst))?$`)

// notices returns the licences of Go and of each module that any released build
// of program links. A module with no licence file is an error.
func notices(program string) ([]byte, error) {
	modules, err := linkedModules(program)
	if err != nil {
		return nil, err
	}
	text := []byte("pullcept contains the following software, under these terms.\n")
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		text = fmt.Appendf(text, "\n%s\n%s\n", strings.Repeat("=", 78), name)
		paths := licences(modules[name])
		if len(paths) == 0 {
			return nil, fmt.Errorf("%s has no licence file; it cannot be shipped", name)
		}
		for _, path := range paths {
			licence, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "\n%s\n", bytes.TrimSpace(licence))
		}
	}
	return text, nil
}

// linkedModules returns, by "path version", the folders that a module's licences
// may be in: its root, and those of its linked packages.
func linkedModules(program string) (map[string][]string, error) {
	out, err := goTool(nil, "env", "GOVERSION", "GOROOT")
	if err != nil {
		return nil, err
	}
	version, root, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	// Some packagers keep Go's licence one folder up.
	modules := map[string][]string{"Go " + version: {root, filepath.Dir(root)}}

	const format = "{{if and .Module (not .Module.Main)}}{{.Module.Path}} {{.Module.Version}}\t{{.Module.Dir}}\t{{.Dir}}{{end}}"
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, arch := range []string{"amd64", "arm64"} {
			out, err := goTool([]string{"GOOS=" + system, "GOARCH=" + arch}, "list", "-deps", "-f", format, program)
			if err != nil {
				return nil, err
			}
			for line := range strings.Lines(string(out)) {
				fields := strings.Split(strings.TrimSpace(line), "\t")
				modules[fields[0]] = append(modules[fields[0]], fields[1:]...)
			}
		}
	}
	return modules, nil
}

func licences(dirs []string) (paths []string) {
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(dirs))) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if !entry.IsDir() && licenceName.MatchString(entry.Name()) {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return paths
}
