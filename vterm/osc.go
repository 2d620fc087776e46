package vterm

import (
	"cmp"
	"encoding/base64"
	"image/color"
	"strconv"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Longer titles, links and status reports are ignored.
const (
	maxTitle  = 1024
	maxLink   = 4096
	maxStatus = 8192
)

// Status is a program's own report of what it is doing, sent by OSC 7501.
type Status struct {
	State   string // idle, working, blocked, done, error or clear
	Kind    string // what a blocked program waits for, such as permission or question
	ID      string // which part of the program speaks; empty for the whole
	App     string
	Message string
}

func (e *Emulator) operatingSystemCommand(s, terminator string) {
	switch command, arg, _ := strings.Cut(s, ";"); command {
	case "0", "2":
		if len(arg) <= maxTitle {
			e.title = Printable(arg)
		}
	case "8":
		e.cur.pen.link = ""
		if _, url, _ := strings.Cut(arg, ";"); url != "" && len(arg) <= maxLink {
			e.cur.pen.link = Printable(arg)
		}
	case "4":
		e.reportPalette(arg, terminator)
	case "10", "11", "12":
		first, _ := strconv.Atoi(command)
		e.reportColors(first, arg, terminator)
	case "9", "99", "777":
		e.notify(command, arg)
	case "52":
		// A request to read the clipboard, "?", is not base64 and gets no answer.
		_, data, _ := strings.Cut(arg, ";")
		if text := unbase64(data); text != "" {
			e.clipboard = text
			e.copies++
		}
	case "7501":
		if arg == "?" {
			e.answer("\x1b]7501;?%s", terminator)
		} else if status := parseStatus(arg); status.State != "" {
			e.statuses = append(e.statuses, status)
		}
	}
}

// Printable drops control characters, which must not reach a viewer's terminal
// within a title or a link, and mends broken UTF-8.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, s)
}

// unbase64 returns "" for anything but base64.
func unbase64(s string) string {
	text, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(s, "="))
	if err != nil {
		return ""
	}
	return string(text)
}

func parseStatus(report string) Status {
	if len(report) > maxStatus {
		return Status{}
	}
	fields := map[string]string{}
	for pair := range strings.SplitSeq(Printable(report), ":") {
		key, value, _ := strings.Cut(pair, "=")
		fields[key] = value
	}
	return Status{State: fields["state"], Kind: fields["kind"], ID: fields["id"], App: fields["app"], Message: Printable(unbase64(fields["msg"]))}
}

// SetColors gives the default colours of the terminal that shows this one, by
// which programs choose a dark or a light theme. A nil colour is left as it is.
// Until it is called they are light grey on black.
func (e *Emulator) SetColors(foreground, background color.Color) {
	e.change(func() {
		wasDark := e.dark()
		e.foreground, e.background = cmp.Or(foreground, e.foreground), cmp.Or(background, e.background)
		if e.modes.colorScheme && e.dark() != wasDark {
			e.reportColorScheme()
		}
	})
}

func (e *Emulator) dark() bool {
	return color.GrayModel.Convert(e.background).(color.Gray).Y < 0x80
}

func (e *Emulator) reportColorScheme() {
	e.answer("%s", ansi.LightDarkReport(e.dark()))
}

// reportColors answers for the foreground (10), background (11) and cursor
// (12). Each further argument is about the next of them.
func (e *Emulator) reportColors(which int, args, terminator string) {
	colors := []color.Color{e.foreground, e.background, e.foreground}
	for arg := range strings.SplitSeq(args, ";") {
		if arg == "?" && which <= 12 {
			e.answer("\x1b]%d;%s%s", which, ansi.XRGBColor{Color: colors[which-10]}, terminator)
		}
		which++
	}
}

func (e *Emulator) reportPalette(args, terminator string) {
	fields := strings.SplitN(args, ";", 2*256+1)
	for ; len(fields) >= 2; fields = fields[2:] {
		if index, err := strconv.ParseUint(fields[0], 10, 8); err == nil && fields[1] == "?" {
			e.answer("\x1b]4;%d;%s%s", index, ansi.XRGBColor{Color: ansi.IndexedColor(index)}, terminator)
		}
	}
}
