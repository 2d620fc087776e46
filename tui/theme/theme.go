// Package theme holds the colours of the screen and the few helpers with
// which its parts draw text as cells.
//
// Text reaches a terminal only through these helpers, one grapheme to a cell
// and without control characters, so no name or post can send it a command.
package theme

import (
	"image/color"

	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/lucasb-eyer/go-colorful"
)

// Theme is the set of styles for one terminal, already reduced to the colours
// that it has. The terminal's own background is never painted over, except by
// the styles that are said to be surfaces.
//
// Parts keep the pointer. To change the look, assign through it
// (*t = *theme.New(...)); parts that cache notice by [Theme.ID].
type Theme struct {
	Dark    bool
	Profile colorprofile.Profile
	// Legend tells the speakers of the open topic apart. It is no part of [Theme.ID].
	Legend *Legend

	Text   uv.Style // ordinary text
	Title  uv.Style // headings
	Muted  uv.Style // times, hints and other text of second rank
	Faint  uv.Style // rules and whatever is off or absent
	Accent uv.Style
	Good   uv.Style
	Warn   uv.Style
	Bad    uv.Style
	Key    uv.Style // the name of a key in a hint
	Link   uv.Style
	Border uv.Style // the frame of a part without the focus
	Focus  uv.Style // the frame of the part with the focus

	// Surfaces, to be put under other styles with [Over].
	Selected uv.Style // the chosen row of a list
	Bar      uv.Style // a status line
	Chip     uv.Style // a small label, such as an attachment
	Code     uv.Style // a code block
	Own      uv.Style // the reader's own posts
	Match    uv.Style // a search hit
	Pill     uv.Style // a label that asks to be noticed

	// A diff's lines, and the words that changed in them. They are surfaces where
	// the terminal has colours enough.
	Added, AddedWord     uv.Style
	Removed, RemovedWord uv.Style

	speakerStyles [len(palette)]uv.Style // the colours of the legend
}

// ID tells two looks apart, for caches of styled text.
type ID struct {
	dark    bool
	profile colorprofile.Profile
}

// ID returns what the theme was made from.
func (t *Theme) ID() ID { return ID{t.Dark, t.Profile} }

// New returns the theme for a dark or a light background. With 16 colours it
// uses the terminal's own palette, and with none (NO_COLOR) bold, faint and
// reverse alone.
func New(dark bool, profile colorprofile.Profile) *Theme {
	t := &Theme{Dark: dark, Profile: profile}
	t.speakerStyles = t.ofPalette()
	t.Title = uv.Style{Attrs: uv.AttrBold}
	t.Muted = t.ink("#9399a8", "#5f6675", nil)
	t.Faint = t.ink("#6b7282", "#8b919e", nil)
	if profile == colorprofile.ANSI256 { // whose nearest colours to these are violet
		t.Muted.Fg, t.Faint.Fg = t.color(t.pick("#9e9e9e", "#626262")), t.color(t.pick("#6c6c6c", "#949494"))
	}
	t.Accent = t.ink("#7aa2f7", "#2457c5", ansi.Cyan)
	t.Good = t.ink("#8fce7a", "#22763a", ansi.Green)
	t.Warn = t.ink("#e5b567", "#946200", ansi.Yellow)
	t.Bad = t.ink("#f7768e", "#c4283c", ansi.Red)
	if profile == colorprofile.ANSI && !dark { // cyan and yellow vanish on white
		t.Accent.Fg, t.Warn.Fg = ansi.Blue, ansi.Magenta
	}
	t.Key = Bold(t.Accent)
	t.Link = t.Accent
	t.Link.Underline = uv.UnderlineSingle
	t.Border, t.Focus = t.Faint, t.Accent

	if profile < colorprofile.ANSI256 {
		reverse := uv.Style{Attrs: uv.AttrReverse}
		t.Muted.Attrs, t.Faint.Attrs, t.Border.Attrs = uv.AttrFaint, uv.AttrFaint, uv.AttrFaint
		t.Focus, t.Bad = Bold(t.Focus), Bold(t.Bad)
		t.Selected, t.Chip, t.Match, t.Pill = reverse, reverse, reverse, Bold(reverse)
		marked := uv.Style{Attrs: uv.AttrBold, Underline: uv.UnderlineSingle}
		t.Added, t.Removed, t.AddedWord, t.RemovedWord = t.Good, uv.Style{Fg: t.Bad.Fg}, marked, marked
		return t
	}
	t.Selected = t.surface("#313a55", "#d5e0f7", 238, 189)
	t.Bar = t.surface("#262935", "#e6e8ee", 235, 254)
	t.Chip = t.surface("#353a4a", "#dde1ea", 237, 253)
	t.Code = t.surface("#272a33", "#eef0f3", 235, 255)
	t.Own = t.surface("#1c2330", "#edf3fd", 236, 195)
	t.Added, t.AddedWord = t.surface("#1a2e22", "#e4f7e8", 22, 194), t.surface("#245232", "#b0e8bd", 28, 157)
	t.Removed, t.RemovedWord = t.surface("#361e24", "#fdebec", 52, 224), t.surface("#682a35", "#f9c0c5", 88, 217)
	t.Match = uv.Style{Fg: t.color("#1a1b26"), Bg: t.color("#f2cc60")}
	t.Pill = uv.Style{Fg: t.color(t.pick("#14161f", "#ffffff")), Bg: t.Accent.Fg, Attrs: uv.AttrBold}
	return t
}

func (t *Theme) pick(dark, light string) string {
	if t.Dark {
		return dark
	}
	return light
}

func (t *Theme) color(hex string) color.Color {
	c, _ := colorful.Hex(hex) // every caller passes a constant
	return t.reduce(c)
}

// reduce returns a comparable colour that the terminal has. The nearest of 256 is often
// a grey, so a colour that is plainly not grey is made stronger until it keeps a hue.
func (t *Theme) reduce(c colorful.Color) color.Color {
	const plain, strongest, step = 0.1, 0.3, 0.01 // OKLCH chroma
	lightness, chroma, hue := c.OkLch()
	for {
		r, g, b := c.Clamped().RGB255()
		nearest := t.Profile.Convert(color.RGBA{R: r, G: g, B: b, A: 0xff})
		if chroma < plain || chroma >= strongest || !isGrey(nearest) {
			return nearest
		}
		chroma += step
		c = colorful.OkLch(lightness, chroma, hue)
	}
}

func isGrey(c color.Color) bool {
	r, g, b, _ := c.RGBA()
	return r == g && g == b
}

// ink is a foreground. The nearest of 16 colours is often the wrong one, so
// that case names its own.
func (t *Theme) ink(dark, light string, basic color.Color) uv.Style {
	switch {
	case t.Profile >= colorprofile.ANSI256:
		return uv.Style{Fg: t.color(t.pick(dark, light))}
	case t.Profile == colorprofile.ANSI:
		return uv.Style{Fg: basic}
	}
	return uv.Style{}
}

// surface is a background. The 256-colour cube has no quiet tints, so that
// case names its own.
func (t *Theme) surface(dark, light string, dark256, light256 ansi.IndexedColor) uv.Style {
	switch {
	case t.Profile > colorprofile.ANSI256:
		return uv.Style{Bg: t.color(t.pick(dark, light))}
	case t.Dark:
		return uv.Style{Bg: dark256}
	}
	return uv.Style{Bg: light256}
}

// Bold returns s in bold.
func Bold(s uv.Style) uv.Style {
	s.Attrs |= uv.AttrBold
	return s
}

// Over returns top drawn on base: base shows wherever top sets nothing.
func Over(top, base uv.Style) uv.Style {
	if top.Fg == nil {
		top.Fg = base.Fg
	}
	if top.Bg == nil {
		top.Bg = base.Bg
	}
	if top.Underline == uv.UnderlineNone {
		top.Underline = base.Underline
	}
	top.Attrs |= base.Attrs
	return top
}
