package project

import (
	"strings"

	"github.com/pelletier/go-toml/v2"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/room"
)

// A Section describes one thing that a project's file does. Lines are quoted from the file.
type Section struct {
	Heading string
	Lines   []string
	Warning bool
}

// Describe returns all that trusting the file agrees to. No character in it is hidden
// or can drive a terminal.
func (f File) Describe(tr i18n.Translator) (sections []Section) {
	if f.Setup != "" {
		sections = append(sections, Section{Heading: tr.T("Runs in each new worktree:"), Lines: visibleLines(f.Setup)})
	}
	if f.Check != "" {
		sections = append(sections, Section{Heading: tr.T("Runs on the merged code before it lands:"), Lines: visibleLines(f.Check)})
	}
	if f.Land == config.LandAuto {
		sections = append(sections, Section{Warning: true,
			Heading: tr.T("With land = \"auto\", the check will run agents' code as you, and their work will land, without asking."),
		})
	}
	for _, seat := range f.Seats {
		keys, _ := toml.Marshal(seat) // no value of its types fails
		sections = append(sections, Section{
			Heading: tr.T("Starts the seat %s:", visible(seat.Name)),
			Lines:   []string{strings.Join(visibleLines(string(keys))[1:], ", ")}, // the first key is the name
		})
	}
	if len(sections) == 0 {
		return []Section{{Heading: tr.T("It runs nothing.")}}
	}
	return sections
}

// visibleLines leaves out empty lines, with which a file could push a command out of view.
func visibleLines(text string) (lines []string) {
	for line := range strings.SplitSeq(text, "\n") {
		if strings.Trim(line, " \t") != "" {
			lines = append(lines, visible(line))
		}
	}
	return lines
}

// visible writes out the characters that would not show, tabs among them.
func visible(line string) string { return strings.ReplaceAll(room.SpellOut(line), "\t", `\t`) }
