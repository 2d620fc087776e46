package theme

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"
	"github.com/lucasb-eyer/go-colorful"
	"pgregory.net/rapid"
)

// visions act on linear RGB. They are those of Machado, Oliveira and Fernandes (2009) at full severity.
var visions = map[string][3][3]float64{
	"normal": {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
	"protan": {{0.152286, 1.052583, -0.204868}, {0.114503, 0.786281, 0.099216}, {-0.003882, -0.048116, 1.051998}},
	"deutan": {{0.367322, 0.860646, -0.227968}, {0.280085, 0.672501, 0.047413}, {-0.011820, 0.042940, 0.968881}},
	"tritan": {{1.255528, -0.076749, -0.178779}, {-0.078411, 0.930809, 0.147602}, {0.004733, 0.691367, 0.303900}},
}

// apart returns the distance in OKLab, where 0.02 is just noticeable, as a vision sees it.
func apart(vision [3][3]float64, a, b color.Color) float64 {
	see := func(c color.Color) (float64, float64, float64) {
		full, _ := colorful.MakeColor(c)
		r, g, b := full.LinearRgb()
		var seen [3]float64
		for i, row := range vision {
			seen[i] = min(max(row[0]*r+row[1]*g+row[2]*b, 0), 1)
		}
		return colorful.LinearRgb(seen[0], seen[1], seen[2]).OkLab()
	}
	l1, a1, b1 := see(a)
	l2, a2, b2 := see(b)
	return math.Hypot(l1-l2, math.Hypot(a1-a2, b1-b2))
}

func members(names ...string) (all []Member) {
	for _, name := range names {
		all = append(all, Member{Name: name})
	}
	return all
}

// checkApart fails unless each two of a room differ in mark, and in colour by least, in every terminal.
func checkApart(t interface{ Errorf(string, ...any) }, legend *Legend, room []Member, least float64) {
	for _, profile := range []colorprofile.Profile{colorprofile.TrueColor, colorprofile.ANSI256, colorprofile.ANSI, colorprofile.ASCII} {
		for _, dark := range []bool{true, false} {
			th := New(dark, profile)
			th.Legend = legend
			for i, one := range room {
				for _, other := range room[:i] {
					pair := fmt.Sprintf("%v, dark %v: %s and %s", profile, dark, one.Name, other.Name)
					if mark := th.Badge(one.Name, "", nil).Text; strings.EqualFold(mark, th.Badge(other.Name, "", nil).Text) {
						t.Errorf("%s are both %q", pair, mark)
					}
					a, b := th.Speaker(one.Name, nil).Fg, th.Speaker(other.Name, nil).Fg
					if profile == colorprofile.ANSI && a == b {
						t.Errorf("%s have one colour", pair)
					}
					for name, vision := range visions {
						if profile >= colorprofile.ANSI256 && apart(vision, a, b) < least {
							t.Errorf("%s are %.3f apart to %s eyes", pair, apart(vision, a, b), name)
						}
					}
				}
			}
		}
	}
}

func TestTheDefaultAccountsAreToldApart(t *testing.T) {
	all := members("Aki", "Claude", "Codex", "Gemini", "Copilot", "opencode", "Qwen", "pi")
	legend := new(Legend).With(all, all)
	checkApart(t, legend, all[:4], 0.10)
	checkApart(t, legend, all, 0.065)
}

func TestWhoeverJoinsIsToldApartAndChangesNobody(t *testing.T) {
	name := rapid.StringOfN(rapid.RuneFrom([]rune("CcLlo12 -田中村々さくらー🦊é")), 1, 6, -1)
	rapid.Check(t, func(t *rapid.T) {
		everyone := members(rapid.SliceOfNDistinct(name, 1, 30, strings.ToLower).Draw(t, "names")...)
		room := rapid.Permutation(everyone).Draw(t, "order of joining")[:min(len(everyone), len(palette))]
		var legend *Legend
		var first []appearance
		made := 0 // accounts are made as time goes on, and a guest has none
		for i, m := range room {
			made = rapid.IntRange(made, len(everyone)).Draw(t, "accounts")
			legend = legend.With(everyone[:made], room[i:i+1])
			first = append(first, legend.all[strings.ToLower(m.Name)])
		}
		for i, m := range room {
			if now := legend.all[strings.ToLower(m.Name)]; now != first[i] {
				t.Fatalf("%s went from %v to %v", m.Name, first[i], now)
			}
		}
		checkApart(t, legend, room, 0.065)
	})
}

func TestAnAccountLooksTheSameWhoeverCameFirst(t *testing.T) {
	all := members("Aki", "Claude", "Codex", "Copilot")
	late := new(Legend).With(all, all[3:]).With(all, all[:2])
	for name, want := range new(Legend).With(all, all).all {
		if late.all[name] != want {
			t.Errorf("%s is %v, not %v", name, late.all[name], want)
		}
	}
}

func TestMarks(t *testing.T) {
	all := members("Claude", "Codex", "Copilot", "Claude Birch", "worker-2", "X", "田中", "田村", "佐藤", "佐々木", "🦊")
	th := New(true, colorprofile.TrueColor)
	th.Legend = th.Legend.With(all, nil)
	var got []string
	for _, m := range append(all, Member{Name: "Cody"}) {
		got = append(got, th.Badge(m.Name, "", nil).Text)
	}
	if want := []string{" Cl ", " Co ", " Cp ", " CB ", " W2 ", " X  ", " 田 ", " 村 ", " 佐 ", " 木 ", " 🦊 ", " Cd "}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAChosenLookStaysAndOthersAvoidIt(t *testing.T) {
	blue := 250.0
	all := []Member{{Name: "Aki"}, {Name: "Lin", Hue: &blue}}
	th, alone := New(true, colorprofile.TrueColor), New(true, colorprofile.TrueColor)
	th.Legend = th.Legend.With(all, all)
	if got := th.Badge("Lin", "🦊", &blue); got != alone.Badge("Lin", "🦊", &blue) || got.Text != " 🦊 " {
		t.Errorf("got %+v", got)
	}
	if th.Legend.all["aki"].colour == nearestColour(blue) {
		t.Error("Aki is blue too")
	}
}
