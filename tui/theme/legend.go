package theme

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// palette is the colours that speakers are given, in order. Hue alone does not separate
// them for a colour-blind reader, so they differ in lightness too, and the first four most.
var palette = [...]struct {
	hue               float64 // OKLCH degrees, roughly
	dark, light       string
	dark256, light256 ansi.IndexedColor
	dark16, light16   ansi.BasicColor
}{
	{255, "#2d87f0", "#1e3c96", 33, 33, ansi.BrightBlue, ansi.Blue},
	{55, "#e16900", "#b45a0f", 214, 94, ansi.Yellow, ansi.Red},
	{185, "#b4fff0", "#007878", 123, 23, ansi.BrightCyan, ansi.Green},
	{345, "#d296b4", "#5a004b", 139, 53, ansi.BrightMagenta, ansi.Magenta},
	{100, "#fff04b", "#5a4b00", 191, 100, ansi.BrightYellow, ansi.BrightBlack},
	{300, "#d2b4ff", "#875ad2", 183, 61, ansi.White, ansi.BrightBlue},
	{140, "#78d25a", "#003c00", 115, 29, ansi.Green, ansi.Cyan},
	{20, "#b47878", "#963c4b", 202, 88, ansi.BrightRed, ansi.BrightRed},
}

// Member is a speaker, with the hue that they chose or nil.
type Member struct {
	Name string
	Hue  *float64
}

// Legend gives those of one room each a mark and a colour of their own. It never
// changes once it is made, and nil is an empty one.
type Legend struct {
	all    appearances
	joined appearances // of those who have been in the room, who keep theirs
}

// appearance is how a speaker is told from the others.
type appearance struct {
	mark   string
	colour int // in palette
}

// appearances are keyed by name in lower case.
type appearances map[string]appearance

// With returns the legend once those present have joined, or l itself if nothing changes.
//
// Appearances are assigned in the order of the accounts, so that one looks the same in every
// topic and on every screen. Where accounts outnumber the colours, whoever joins
// in a colour that the room already has takes another.
func (l *Legend) With(accounts, present []Member) *Legend {
	next := &Legend{all: appearances{}, joined: appearances{}}
	if l != nil {
		maps.Copy(next.all, l.joined)
		maps.Copy(next.joined, l.joined)
	}
	next.all.assign(accounts)
	next.all.assign(present)
	for _, m := range present {
		key := strings.ToLower(m.Name)
		if _, ok := next.joined[key]; ok {
			continue
		}
		a, uses := next.all[key], next.joined.uses()
		if m.Hue == nil && uses[a.colour] > slices.Min(uses) {
			a.colour = leastUsed(uses)
		}
		next.all[key], next.joined[key] = a, a
	}
	if l != nil && maps.Equal(l.all, next.all) && maps.Equal(l.joined, next.joined) {
		return l
	}
	return next
}

// assign gives an appearance to each member who has none. A chosen hue uses up the colour
// nearest to it, before any other is assigned.
func (all appearances) assign(members []Member) {
	uses, marks := all.uses(), all.marks()
	var withoutHue []Member
	for _, m := range members {
		key := strings.ToLower(m.Name)
		if _, ok := all[key]; ok {
			continue
		}
		a := appearance{mark: freeMark(m.Name, marks)}
		marks[strings.ToLower(a.mark)] = true
		if m.Hue == nil {
			withoutHue = append(withoutHue, m)
		} else {
			a.colour = nearestColour(hueOf(m.Name, m.Hue))
			uses[a.colour]++
		}
		all[key] = a
	}
	for _, m := range withoutHue {
		key, colour := strings.ToLower(m.Name), leastUsed(uses)
		all[key] = appearance{all[key].mark, colour}
		uses[colour]++
	}
}

// uses counts the appearances in each colour.
func (all appearances) uses() []int {
	uses := make([]int, len(palette))
	for _, a := range all {
		uses[a.colour]++
	}
	return uses
}

func (all appearances) marks() map[string]bool {
	marks := map[string]bool{}
	for _, a := range all {
		marks[strings.ToLower(a.mark)] = true
	}
	return marks
}

func leastUsed(uses []int) int { return slices.Index(uses, slices.Min(uses)) }

func nearestColour(hue float64) int {
	var apart []float64
	for _, colour := range palette {
		apart = append(apart, math.Abs(math.Remainder(hue-colour.hue, 360)))
	}
	return slices.Index(apart, slices.Min(apart))
}

func freeMark(name string, taken map[string]bool) string {
	marks := marksFor(name)
	free := slices.IndexFunc(marks, func(mark string) bool { return !taken[strings.ToLower(mark)] })
	return marks[max(free, 0)]
}

func (l *Legend) appearances() appearances {
	if l == nil {
		return nil
	}
	return l.all
}

// mark returns a speaker's mark. One who is not in the legend gets one that no member has.
func (l *Legend) mark(name string) string {
	if a, ok := l.appearances()[strings.ToLower(name)]; ok {
		return a.mark
	}
	return freeMark(name, l.appearances().marks())
}
