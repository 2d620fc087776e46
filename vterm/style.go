package vterm

import (
	"image/color"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// packedColor is a colour as the program named it: a kind in the top byte and a palette
// index or an RGB value below. Zero is the terminal's default. The kind is kept
// so that the viewer's own palette applies to named colours.
type packedColor uint32

const (
	colorBasic    packedColor = 1 << 24
	colorIndexed  packedColor = 2 << 24
	colorRGB      packedColor = 3 << 24
	colorKindMask packedColor = 3 << 24
)

func (c packedColor) color() color.Color {
	switch c & colorKindMask {
	case colorBasic:
		return ansi.BasicColor(c)
	case colorIndexed:
		return ansi.IndexedColor(c)
	case colorRGB:
		return color.RGBA{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c), A: 0xff}
	}
	return nil
}

// rendition is what SGR sets.
type rendition struct {
	fg, bg, underlineColor packedColor
	attrs                  uint8 // uv.AttrBold and the like
	underline              uint8 // a uv.Underline
}

// style is all that a cell has besides its text.
type style struct {
	rendition
	link string // "params;URL", as OSC 8 gives it
}

// erased is the style of a cell erased while s is the pen: only the background
// carries over.
func (s style) erased() style {
	return style{rendition: rendition{bg: s.bg}}
}

// blank returns an empty ultraviolet cell in this style.
func (s style) blank() uv.Cell {
	c := uv.EmptyCell
	c.Style = uv.Style{
		Fg:             s.fg.color(),
		Bg:             s.bg.color(),
		UnderlineColor: s.underlineColor.color(),
		Underline:      s.underline,
		Attrs:          s.attrs,
	}
	c.Link.Params, c.Link.URL, _ = strings.Cut(s.link, ";")
	return c
}

// sgrAttrs lists the SGR codes that only set or clear attribute bits.
var sgrAttrs = [30]struct{ set, clear uint8 }{
	1:  {set: uv.AttrBold},
	2:  {set: uv.AttrFaint},
	3:  {set: uv.AttrItalic},
	5:  {set: uv.AttrBlink},
	6:  {set: uv.AttrBlink},
	7:  {set: uv.AttrReverse},
	8:  {set: uv.AttrConceal},
	9:  {set: uv.AttrStrikethrough},
	22: {clear: uv.AttrBold | uv.AttrFaint},
	23: {clear: uv.AttrItalic},
	25: {clear: uv.AttrBlink},
	27: {clear: uv.AttrReverse},
	28: {clear: uv.AttrConceal},
	29: {clear: uv.AttrStrikethrough},
}

// apply carries out an SGR sequence. It runs for every word of coloured output,
// which is why it does not use uv.ReadStyle: that allocates for each colour.
func (r *rendition) apply(s *sequence) {
	for i := 0; i < s.count; i++ {
		code, subs := s.params[i], s.subParams(i)
		switch {
		case code == 0:
			*r = rendition{}
		case code == 4 && len(subs) > 0:
			if subs[0] <= int(uv.UnderlineDashed) {
				r.underline = uint8(subs[0])
			}
		case code == 4:
			r.underline = uv.UnderlineSingle
		case code == 21:
			r.underline = uv.UnderlineDouble
		case code == 24:
			r.underline = uv.UnderlineNone
		case code < len(sgrAttrs):
			r.attrs = r.attrs&^sgrAttrs[code].clear | sgrAttrs[code].set
		case code == 38 || code == 48 || code == 58:
			if len(subs) > 0 {
				r.colorFor(code).read(subs, true)
			} else {
				i += r.colorFor(code).read(s.params[i+1:s.count], false)
			}
		case code == 39 || code == 49 || code == 59:
			*r.colorFor(code) = 0
		case code < 50:
			*r.colorFor(code) = colorBasic | packedColor(code%10)
		case code >= 90 && code < 108 && code%10 < 8:
			*r.colorFor(code - 60) = colorBasic | packedColor(code%10+8)
		}
		i += len(subs)
	}
}

// colorFor returns the colour that an SGR code in the 30s, 40s or 50s sets.
func (r *rendition) colorFor(code int) *packedColor {
	switch code / 10 {
	case 3:
		return &r.fg
	case 4:
		return &r.bg
	}
	return &r.underlineColor
}

// read sets c from "5;index" or "2;r;g;b" and returns how many arguments that
// took. The form with colons may name a colour space before the red.
func (c *packedColor) read(args []int, colons bool) int {
	switch {
	case len(args) >= 2 && args[0] == 5:
		if args[1] < 256 {
			*c = colorIndexed | packedColor(args[1])
		}
		return 2
	case len(args) >= 4 && args[0] == 2:
		if colons && len(args) > 4 {
			args = args[1:]
		}
		if r, g, b := args[1], args[2], args[3]; r|g|b < 256 {
			*c = colorRGB | packedColor(r<<16|g<<8|b)
		}
		return 4
	}
	return len(args)
}
