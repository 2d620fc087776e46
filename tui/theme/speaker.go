package theme

import (
	"hash/fnv"
	"math"
	"strings"

	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/lucasb-eyer/go-colorful"
)

// hueOf returns a speaker's OKLCH hue in degrees: the chosen one, or else one
// that depends on the name alone, so that it is the same on every screen.
func hueOf(name string, chosen *float64) float64 {
	if chosen != nil && !math.IsNaN(*chosen) && !math.IsInf(*chosen, 0) {
		return math.Mod(math.Mod(*chosen, 360)+360, 360)
	}
	h := fnv.New32a()
	_, _ = h.Write([]byte(strings.ToLower(name)))
	return float64(h.Sum32() % 360)
}

// Speaker returns the colour of a speaker's name: the hue that they chose, else
// the one that the legend has for them, else one that goes by the name. hue may be nil.
func (t *Theme) Speaker(name string, hue *float64) uv.Style {
	if a, ok := t.Legend.appearances()[strings.ToLower(name)]; ok && hue == nil {
		return t.speakerStyles[a.colour]
	}
	return t.ofHue(math.Floor(hueOf(name, hue)))
}

// ofPalette returns the palette in the colours that the terminal has.
func (t *Theme) ofPalette() (styles [len(palette)]uv.Style) {
	for i, c := range palette {
		indexed, basic := c.dark256, c.dark16
		if !t.Dark {
			indexed, basic = c.light256, c.light16
		}
		styles[i] = t.ink(c.dark, c.light, basic)
		if t.Profile == colorprofile.ANSI256 {
			styles[i].Fg = indexed
		}
	}
	return styles
}

// ofHue gives all hues one lightness, so that none stands out or fades.
func (t *Theme) ofHue(h float64) uv.Style {
	switch {
	case t.Profile < colorprofile.ANSI:
		return uv.Style{}
	case t.Profile == colorprofile.ANSI:
		wheel := [...]ansi.BasicColor{ansi.Red, ansi.Yellow, ansi.Green, ansi.Cyan, ansi.Blue, ansi.Magenta}
		if !t.Dark {
			wheel[1], wheel[3] = ansi.Red, ansi.Blue // yellow and cyan vanish on white
		}
		return uv.Style{Fg: wheel[int(h/60)%len(wheel)]}
	case t.Dark:
		return uv.Style{Fg: t.reduce(colorful.OkLch(0.78, 0.12, h))}
	}
	return uv.Style{Fg: t.reduce(colorful.OkLch(0.50, 0.13, h))}
}

// Badge returns a speaker's mark, four cells wide, on their colour: the avatar
// if that is a single character such as an emoji, else letters of their name.
func (t *Theme) Badge(name, avatar string, hue *float64) Span {
	mark, width := firstGrapheme(avatar)
	if mark != avatar || width == 0 {
		mark = t.Legend.mark(name)
	}
	mark += strings.Repeat(" ", max(markWidth-Width(mark), 0))
	style := Bold(t.Speaker(name, hue))
	if t.Profile >= colorprofile.ANSI256 {
		style.Fg, style.Bg = t.Pill.Fg, style.Fg
	} else {
		style.Attrs |= uv.AttrReverse
	}
	return Span{Text: " " + mark + " ", Style: style}
}
