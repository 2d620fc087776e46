package forms

import (
	"image"
	"image/color"

	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"golang.org/x/image/draw"

	"pullcept/tui/theme"
)

// Avatar draws a square picture in half blocks, cols wide and half as many rows
// high. Where the picture is transparent the terminal's background shows.
func Avatar(t *theme.Theme, picture image.Image, cols int) []theme.Line {
	if picture == nil || cols < 2 {
		return nil
	}
	small := image.NewNRGBA(image.Rect(0, 0, cols, cols/2*2))
	draw.BiLinear.Scale(small, small.Bounds(), picture, picture.Bounds(), draw.Src, nil)
	lines := make([]theme.Line, cols/2)
	for y := range lines {
		for x := range cols {
			lines[y] = append(lines[y], halfBlocks(t, small.NRGBAAt(x, 2*y), small.NRGBAAt(x, 2*y+1)))
		}
	}
	return lines
}

func halfBlocks(t *theme.Theme, upper, lower color.NRGBA) theme.Span {
	top, hasTop := pixelColour(t, upper)
	bottom, hasBottom := pixelColour(t, lower)
	switch {
	case hasTop && hasBottom && top == nil:
		return theme.Span{Text: "█"}
	case hasTop:
		return theme.Span{Text: "▀", Style: uv.Style{Fg: top, Bg: bottom}}
	case hasBottom:
		return theme.Span{Text: "▄", Style: uv.Style{Fg: bottom}}
	}
	return theme.Span{Text: " "}
}

// pixelColour returns the colour of a pixel, and whether it is drawn at all. With no
// colours, a pixel is drawn if it stands out from the background.
func pixelColour(t *theme.Theme, pixel color.NRGBA) (color.Color, bool) {
	if pixel.A < 128 {
		return nil, false
	}
	pixel.A = 255
	if t.Profile <= colorprofile.ASCII {
		return nil, color.GrayModel.Convert(pixel).(color.Gray).Y >= 128 == t.Dark
	}
	return t.Profile.Convert(pixel), true
}
