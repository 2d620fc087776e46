package claude

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// submitKeys returns the bytes that submit the input box. People who use an input
// method often make Enter add a line instead. Claude Code follows edits of the file
// as it runs, so it is read each time.
func (a *adapter) submitKeys() string {
	var file struct {
		Bindings []struct {
			Context  string
			Bindings map[string]string // null, which unbinds a key, leaves the action empty
		}
	}
	if readJSON(a.userFile("keybindings.json"), &file) != nil {
		return "\r" // Claude Code keeps its defaults too
	}
	const enter, queueChord = "\r", "\x18\r" // the second is Ctrl+X Enter
	actions := map[string]string{enter: "chat:submit", queueChord: "chat:queueSubmit"}
	for _, block := range file.Bindings {
		for chord, action := range block.Bindings {
			if keys := encodeChord(chord); block.Context == "Chat" && keys != "" {
				actions[keys] = action
			}
		}
	}
	shortestFirst := slices.SortedFunc(maps.Keys(actions), func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	for _, action := range []string{"chat:submit", "chat:queueSubmit"} {
		if i := slices.IndexFunc(shortestFirst, func(keys string) bool { return actions[keys] == action }); i >= 0 {
			return shortestFirst[i]
		}
	}
	return enter
}

// The modifiers, as bits of the kitty keyboard protocol.
const (
	shift = 1 << iota
	alt
	ctrl
	super
)

var (
	modifierBits = map[string]int{
		"shift": shift, "alt": alt, "opt": alt, "option": alt, "meta": alt, "ctrl": ctrl, "control": ctrl,
		"cmd": super, "command": super, "super": super, "win": super,
	}
	keyCodes = map[string]byte{"enter": '\r', "return": '\r', "tab": '\t', "space": ' '}
)

// encodeChord returns the bytes for keystrokes such as "ctrl+x enter", or nothing if
// one is not known. Claude Code reads kitty's form whether or not it asked for it.
func encodeChord(chord string) (keys string) {
	for stroke := range strings.FieldsSeq(strings.ToLower(chord)) {
		parts := strings.Split(stroke, "+")
		name, modifiers := parts[len(parts)-1], 0
		code, known := keyCodes[name]
		if len(name) == 1 {
			code, known = name[0], true
		}
		for _, modifier := range parts[:len(parts)-1] {
			modifiers |= modifierBits[modifier]
			known = known && modifierBits[modifier] != 0
		}
		switch {
		case !known:
			return ""
		case modifiers == 0:
			keys += string(code)
		case modifiers == alt:
			keys += "\x1b" + string(code)
		case modifiers == ctrl && code >= 'a' && code <= 'z':
			keys += string(code - 'a' + 1)
		default:
			keys += fmt.Sprintf("\x1b[%d;%du", code, modifiers+1)
		}
	}
	return keys
}
