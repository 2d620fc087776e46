package theme

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// palette is the colours that speakers are dealt, in order. Hue alone does not part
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

// Cast gives those of one room each a mark and a colour of their own. It never
// changes once it is made, and nil is an empty one.
type Cast struct {
	all    faces
	joined faces // of those who have been in the room, who keep theirs
}

// face is how a speaker is told from the others.
type face struct {
	mark   string
	colour int // in palette
}

// faces are keyed by name in lower case.
type faces map[string]face

// With returns the cast once those present have joined, or c itself if nothing changes.
//
// Faces are dealt in the order of the accounts, so that one looks the same in every
// topic and on every screen. Where accounts outnumber the colours, whoever joins
// in a colour that the room already has takes another.
func (c *Cast) With(accounts, present []Member) *Cast {
	next := &Cast{all: faces{}, joined: faces{}}
	if c != nil {
		maps.Copy(next.all, c.joined)
		maps.Copy(next.joined, c.joined)
	}
	next.all.deal(accounts)
	next.all.deal(present)
	for _, m := range present {
		key := strings.ToLower(m.Name)
		if _, ok := next.joined[key]; ok {
			continue
		}
		f, uses := next.all[key], next.joined.uses()
		if m.Hue == nil && uses[f.colour] > slices.Min(uses) {
			f.colour = leastUsed(uses)
		}
		next.all[key], next.joined[key] = f, f
	}
	if c != nil && maps.Equal(c.all, next.all) && maps.Equal(c.joined, next.joined) {
		return c
	}
	return next
}

// deal gives a face to each member who has none. A chosen hue uses up the colour
// nearest to it, before any other is dealt.
func (all faces) deal(members []Member) {
	uses, marks := all.uses(), all.marks()
	var dealt []Member
	for _, m := range members {
		key := strings.ToLower(m.Name)
		if _, ok := all[key]; ok {
			continue
		}
		f := face{mark: freeMark(m.Name, marks)}
		marks[strings.ToLower(f.mark)] = true
		if m.Hue == nil {
			dealt = append(dealt, m)
		} else {
			f.colour = nearestColour(hueOf(m.Name, m.Hue))
			uses[f.colour]++
		}
		all[key] = f
	}
	for _, m := range dealt {
		key, colour := strings.ToLower(m.Name), leastUsed(uses)
		all[key] = face{all[key].mark, colour}
		uses[colour]++
	}
}

// uses counts the faces in each colour.
func (all faces) uses() []int {
	uses := make([]int, len(palette))
	for _, f := range all {
		uses[f.colour]++
	}
	return uses
}

func (all faces) marks() map[string]bool {
	marks := map[string]bool{}
	for _, f := range all {
		marks[strings.ToLower(f.mark)] = true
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

func (c *Cast) faces() faces {
	if c == nil {
		return nil
	}
	return c.all
}

// mark returns a speaker's mark. One who is not in the cast gets one that no member has.
func (c *Cast) mark(name string) string {
	if f, ok := c.faces()[strings.ToLower(name)]; ok {
		return f.mark
	}
	return freeMark(name, c.faces().marks())
}
