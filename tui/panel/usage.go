package panel

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"pullcept/seats"
	"pullcept/tui/look"
	"pullcept/tui/theme"
)

// missing stands for a figure that was never reported, which is not 0.
const missing = "–"

// usage writes a seat's figures. Those that are missing are left out, unless showMissing is set.
func usage(l *look.Look, u seats.Usage, width int, showMissing bool) (lines []theme.Line) {
	model := strings.Trim(u.Model+" · "+u.Effort, " ·")
	if showMissing {
		model = cmp.Or(u.Model, missing) + " · " + cmp.Or(u.Effort, missing)
	}
	if model != "" {
		lines = append(lines, theme.Line{{Text: model, Style: l.Muted}})
	}
	if u.Context != nil || showMissing {
		lines = append(lines, meter(l, l.Tr.T("ctx"), u.Context, time.Time{}, width))
	}
	// Only some CLIs have these allowances, and only with a subscription.
	if w := u.FiveHour; w != nil {
		lines = append(lines, meter(l, l.Tr.T("5h"), &w.Used, w.Resets, width))
	}
	if w := u.Weekly; w != nil {
		lines = append(lines, meter(l, l.Tr.T("7d"), &w.Used, w.Resets, width))
	}
	return lines
}

// meter writes a label, a bar, a percentage and when it starts again from 0.
func meter(l *look.Look, label string, percent *float64, resets time.Time, width int) theme.Line {
	const labelCells, figureCells, resetCells, mostBar = 5, 5, 6, 12
	line := theme.Line{{Text: label + strings.Repeat(" ", max(labelCells-theme.Width(label), 1)), Style: l.Muted}}
	if percent == nil || math.IsNaN(*percent) {
		return append(line, theme.Span{Text: missing, Style: l.Muted})
	}
	style := l.Good
	switch {
	case *percent >= 90:
		style = l.Bad
	case *percent >= 70:
		style = l.Warn
	}
	cells := min(max(width-labelCells-figureCells-resetCells, 2), mostBar)
	full := int(math.Ceil(min(max(*percent, 0), 100) / 100 * float64(cells)))
	line = append(line,
		theme.Span{Text: strings.Repeat("━", full), Style: style},
		theme.Span{Text: strings.Repeat("─", cells-full), Style: l.Faint},
		theme.Span{Text: fmt.Sprintf("%4.0f%%", *percent)})
	if resets.IsZero() {
		return line
	}
	// Within a day the hour says when; beyond it, the day, since no allowance is longer than a week.
	when := l.Reader().In(resets).Format("15:04")
	if time.Until(resets) > 24*time.Hour {
		when = l.Weekday(resets)
	}
	return append(line, theme.Span{Text: " " + when, Style: l.Muted})
}
