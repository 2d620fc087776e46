package config

import (
	"strconv"

	"github.com/lucasb-eyer/go-colorful"

	"pullcept/internal/i18n"
)

var namedHues = []struct {
	name string
	hue  float64
}{{"red", 25}, {"orange", 60}, {"yellow", 100}, {"green", 150}, {"teal", 190}, {"blue", 255}, {"purple", 305}, {"pink", 350}}

// ColourNames returns the words that ParseHue takes.
func ColourNames() []string {
	names := []string{"auto"}
	for _, named := range namedHues {
		names = append(names, named.name)
	}
	return names
}

// ParseHue reads a colour as a name, as #rrggbb or as OKLCH degrees. Only its hue
// is kept, since the theme sets the lightness. Empty text and "auto" give nil.
func ParseHue(text string) (*float64, error) {
	text = keyword(text)
	if text == "" || text == "auto" {
		return nil, nil
	}
	for _, named := range namedHues {
		if named.name == text {
			return &named.hue, nil
		}
	}
	if rgb, err := colorful.Hex(text); err == nil {
		_, _, hue := rgb.OkLch()
		return new(float64(int(hue))), nil
	}
	if hue, err := strconv.ParseFloat(text, 64); err == nil && checkHue(&hue) == nil {
		return &hue, nil
	}
	return nil, i18n.Errorf("%q is no colour; write red, orange, yellow, green, teal, blue, purple, pink, #rrggbb or 0 to 360", text)
}

// FormatHue writes what ParseHue reads.
func FormatHue(hue *float64) string {
	if hue == nil {
		return ""
	}
	for _, named := range namedHues {
		if named.hue == *hue {
			return named.name
		}
	}
	return strconv.FormatFloat(*hue, 'f', -1, 64)
}
