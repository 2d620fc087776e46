package codex

import (
	"context"
	"regexp"
	"strings"

	"pullcept/seats/internal/adapt"
)

// mention is $name, alone or as the text of a link. Codex loads the skill of that
// name, or the one that the link leads to, and has no way to quote either.
var mention = regexp.MustCompile(`\$([\w-]+)([\w:-]*\]\s*\()?`)

// skills are the names that a mention would load, in lower case and up to any colon.
type skills map[string]bool

// listSkills asks a server for the skills of the seat's folder as they are now.
func (s *seat) listSkills(ctx context.Context, c *conn) (skills, error) {
	var listed struct {
		Data []struct{ Skills []struct{ Name string } }
	}
	params := struct {
		Folders []string `json:"cwds"`
		Reload  bool     `json:"forceReload"`
	}{[]string{adapt.Absolute(s.Dir, s.options.dir)}, true}
	if err := c.call(ctx, "skills/list", params, &listed); err != nil {
		return nil, err
	}
	known := skills{}
	for _, folder := range listed.Data {
		for _, skill := range folder.Skills {
			name, _, _ := strings.Cut(skill.Name, ":")
			known[strings.ToLower(name)] = true
		}
	}
	return known, nil
}

// escape writes ${name} for each mention that would load a skill. Any other dollar
// sign stays as it is, since posts are full of code.
func (known skills) escape(text string) string {
	return mention.ReplaceAllStringFunc(text, func(found string) string {
		parts := mention.FindStringSubmatch(found)
		if name, link := parts[1], parts[2]; link != "" || known[strings.ToLower(name)] {
			return "${" + name + "}" + link
		}
		return found
	})
}
