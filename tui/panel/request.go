package panel

import (
	"strings"

	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/disk"
	"pullcept/internal/i18n"
	"pullcept/internal/review"
	"pullcept/seats"
	"pullcept/tui/look"
	"pullcept/tui/theme"
)

var changeHeadings = map[seats.ChangeKind]string{
	seats.EditFile:      i18n.Msg("Edit %s"),
	seats.CreateFile:    i18n.Msg("Create %s"),
	seats.DeleteFile:    i18n.Msg("Delete the file %s"),
	seats.OverwriteFile: i18n.Msg("Overwrite %s"),
	seats.ReplaceAll:    i18n.Msg("Replace every occurrence in %s"),
}

// requestRows returns all that a person has to read before allowing a request.
// Paths within dir are shown relative to it.
func requestRows(l *look.Look, request seats.Request, dir string, width int) (rows []theme.Line) {
	add := func(text string, style uv.Style) {
		for _, row := range theme.Wrap(seats.SpellOut(text), width) {
			rows = append(rows, theme.Line{{Text: row, Style: style}})
		}
	}
	if request.Patch == nil {
		add(request.Detail, l.Title)
	} else {
		for _, file := range request.Patch.Files {
			add(l.Tr.T(changeHeadings[file.Kind], shortPath(dir, file.Path)), l.Title)
			if file.MovedTo != "" {
				add(l.Tr.T("and move it to %s", shortPath(dir, file.MovedTo)), l.Title)
			}
			rows = append(rows, hunkRows(l, file.Hunks, width)...)
		}
	}
	if request.Always != "" {
		add(l.Tr.T("always: %s", alwaysText(l, request, dir)), l.Muted)
	}
	return rows
}

// alwaysText says what "always" would allow, without repeating the card at length.
func alwaysText(l *look.Look, request seats.Request, dir string) string {
	text := request.Always
	if request.Patch == nil {
		if text == request.Detail {
			return l.Tr.T("this same request")
		}
		return text
	}
	for _, file := range request.Patch.Files {
		if short := disk.Relative(dir, file.Path); short != file.Path {
			// Claude Code's rules put a second slash before an absolute path.
			text = strings.NewReplacer("/"+file.Path, short, file.Path, short).Replace(text)
		}
	}
	return text
}

// shortPath keeps a path on one line, so that a file's name cannot pass for a diff.
func shortPath(dir, path string) string {
	return strings.ReplaceAll(disk.Relative(dir, path), "\n", `\n`)
}

// hunkRows colours a diff. A long line goes on under a blank sign, in its colour.
func hunkRows(l *look.Look, hunks string, width int) (rows []theme.Line) {
	styles := map[string]uv.Style{"+": l.Good, "-": l.Bad, "@": l.Faint, `\`: l.Faint}
	lineEnd := "\n"
	if review.AllCRLF(hunks) {
		lineEnd = "\r\n"
	}
	for line := range strings.Lines(hunks) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, lineEnd), "\n")
		line = look.DiffText(line)
		sign := line[:min(len(line), 1)]
		if !strings.ContainsAny(sign, `+- @\`) {
			sign = ""
		}
		text, style := line[len(sign):], styles[sign]
		starts := append(theme.HardBreaks(text, width-1), len(text))
		for i := range len(starts) - 1 {
			rows = append(rows, theme.Line{{Text: sign + text[starts[i]:starts[i+1]], Style: style}})
			sign = " "
		}
	}
	return rows
}
