package claude

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/seats"
	"pullcept/seats/internal/adapt"
)

// With --agent, the conversation has only the tools that the agent lists, and so
// not the room's. For this launch, --agents defines it again with those added.

// copiedAgentKeys mean the same in --agents as in an agent's file. Others, such as
// hooks, would get more trust on the command line than a project's file has.
var copiedAgentKeys = []string{"name", "color", "tools", "disallowedTools", "skills", "model", "effort", "maxTurns", "memory", "initialPrompt"}

var (
	frontMatter = regexp.MustCompile(`(?s)\A---\s*\n(.*?\n)---[ \t]*(?:\n|\z)(.*)`)
	// descriptionLines are cut out before parsing. They are often not valid YAML, which Claude
	// Code forgives, and nothing reads the description of the conversation's own agent.
	descriptionLines = regexp.MustCompile(`(?m)^description:.*\n(?:(?:[ \t].*)?\n)*`)
	// listedName keeps a rule such as Agent(a, b) in one piece.
	listedName = regexp.MustCompile(`[^,\s(]+(?:\([^)]*\))?`)
)

// addRoomToAgent returns the arguments with the room's tools given to the chosen
// agent. Where that cannot be done, it returns them unchanged, and the problem.
func (a *adapter) addRoomToAgent(args []string, settings layers) ([]string, seats.Problem) {
	_, name, _ := takeFlag(args, "--agent")
	name = cmp.Or(name, strongest[string](settings, "agent"))
	others, inline, _ := takeFlag(args, "--agents")
	agents := map[string]object{}
	if name == "" || inline != "" && json.Unmarshal([]byte(inline), &agents) != nil {
		return args, seats.Problem{}
	}
	agent, canCopy := agents[name], true
	if agent == nil {
		agent, canCopy = a.findAgent(name)
	}
	tools := agent.names("tools")
	if slices.ContainsFunc(agent.names("disallowedTools"), coversSayTool) {
		return args, toolsForbiddenBy("disallowedTools (--agent " + name + ")")
	}
	if agent["tools"] == nil || slices.ContainsFunc(tools, coversSayTool) {
		return args, seats.Problem{}
	}
	agent.set("tools", append(tools, serverTools))
	all := map[string]object{}
	maps.Copy(all, agents)
	all[name] = agent
	definitions := adapt.JSON(all)
	if !canCopy || len(definitions) > maxArgument() {
		return args, seats.Problem{
			Code:  seats.ProblemForbidden,
			Cause: i18n.Errorf("The agent %q lists its tools without the room's, so it cannot answer.", name),
			Cure:  i18n.Errorf("Add %s to its tools, and restart the seat.", serverTools),
		}
	}
	return append([]string{"--agents", string(definitions)}, others...), seats.Problem{}
}

// maxArgument leaves room in cmd.exe's 8,191 characters, or in Linux's 128 KiB.
func maxArgument() int {
	if runtime.GOOS == "windows" {
		return 4000
	}
	return 100_000
}

// names returns a list of names, which may also be written as one string.
func (o object) names(key string) (names []string) {
	var line string
	if o.get(key, &names) != nil && o.get(key, &line) == nil {
		return listedName.FindAllString(line, -1)
	}
	return names
}

// findAgent returns the agent of a name from the project's files or else the user's,
// as --agents takes it, and whether that form says all that the file does.
func (a *adapter) findAgent(name string) (agent object, whole bool) {
	for _, folder := range []string{filepath.Join(a.launch.Dir, ".claude/agents"), a.userFile("agents")} {
		// The separator makes it follow a folder that is a link.
		_ = filepath.WalkDir(folder+string(filepath.Separator), func(path string, _ fs.DirEntry, _ error) error {
			if filepath.Ext(path) != ".md" {
				return nil
			}
			if found, copied := readAgent(path); strongest[string](layers{found}, "name") == name {
				agent, whole = found, copied
				return fs.SkipAll
			}
			return nil
		})
		if agent != nil {
			delete(agent, "name")
			return agent, whole
		}
	}
	return nil, false
}

func readAgent(path string) (agent object, whole bool) {
	text, err := config.ReadText(path)
	parts := frontMatter.FindStringSubmatch(strings.ReplaceAll(string(text), "\r\n", "\n"))
	var fields map[string]any // the user's own, which pass through unread
	if err != nil || parts == nil || yaml.Unmarshal([]byte(descriptionLines.ReplaceAllString(parts[1], "")), &fields) != nil {
		return nil, false
	}
	agent, whole = object{}, true
	for key, value := range fields {
		if value != nil {
			agent.set(key, value)
			whole = whole && slices.Contains(copiedAgentKeys, key)
		}
	}
	for _, key := range []string{"disallowedTools", "skills"} {
		if agent[key] != nil {
			agent.set(key, agent.names(key))
		}
	}
	agent.set("description", "The agent of this conversation.")
	agent.set("prompt", strings.TrimSpace(parts[2]))
	return agent, whole
}
