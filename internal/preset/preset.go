// Package preset holds ready-made settings for CLIs that are seated as generic seats.
// A preset is a folder under presets, with a preset.toml and any files that its CLI
// needs. Adding one takes no Go.
package preset

import (
	"bytes"
	"embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"pullcept/internal/i18n"
)

// Kind is the kind of seat that takes a preset.
const Kind = "generic"

const (
	root         = "presets"
	settingsFile = "preset.toml"
)

//go:embed presets
var folders embed.FS

// Preset has the keys of a generic account that say how to seat one CLI.
type Preset struct {
	Command    string   `toml:"command"`
	Args       []string `toml:"args"`
	ResumeArgs []string `toml:"resume_args"`
	Ready      string   `toml:"ready"`
	Busy       string   `toml:"busy"`
	Dialog     string   `toml:"dialog"`
	// Files are the other files of its folder, by name.
	Files map[string]string `toml:"-"`
}

// Names returns the names of all presets, sorted.
func Names() (names []string) {
	entries, _ := folders.ReadDir(root) // it is embedded
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// Find returns the preset of a name, in any letter case.
func Find(name string) (Preset, error) {
	folder := strings.ToLower(strings.TrimSpace(name))
	if !slices.Contains(Names(), folder) {
		return Preset{}, i18n.Errorf("there is no preset %q; choose one of %s", name, strings.Join(Names(), ", "))
	}
	p := Preset{Files: map[string]string{}}
	entries, _ := folders.ReadDir(path.Join(root, folder)) // Names has just listed it
	for _, entry := range entries {
		file := path.Join(root, folder, entry.Name())
		data, err := folders.ReadFile(file)
		if err != nil {
			return Preset{}, err
		}
		if entry.Name() != settingsFile {
			p.Files[entry.Name()] = string(data)
		} else if err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&p); err != nil {
			return Preset{}, fmt.Errorf("%s: %w", file, err)
		}
	}
	return p, nil
}
