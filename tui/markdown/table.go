package markdown

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	east "github.com/yuin/goldmark/v2/extension/ast"

	"pullcept/tui/theme"
)

// minColumn is the least that a column is squeezed to before the table is
// shown as records.
const minColumn = 8

func (l layout) table(table *east.Table, width int) []theme.Line {
	header := table.FirstChild()
	var aligns []east.Alignment
	for cell := range header.Children() {
		aligns = append(aligns, cell.(*east.TableCell).Alignment)
	}
	all := []ast.Node{header}
	if body := header.NextSibling(); body != nil {
		all = slices.AppendSeq(all, body.Children())
	}
	var cells [][]theme.Line
	widths := make([]int, len(aligns))
	for _, row := range all {
		style, lines := l.theme.Text, make([]theme.Line, len(widths))
		if row == header {
			style = l.theme.Title
		}
		for i, cell := 0, row.FirstChild(); cell != nil && i < len(widths); i, cell = i+1, cell.NextSibling() {
			lines[i] = slices.Concat(l.inline(cell, style)...)
			widths[i] = max(widths[i], lines[i].Width(), 2)
		}
		cells = append(cells, lines)
	}
	if !squeeze(widths, width-3*len(widths)-1) {
		return l.records(cells, width)
	}
	rows := []theme.Line{l.rule(widths, "╭", "┬", "╮")}
	for i, row := range cells {
		rows = append(rows, l.tableRow(row, widths, aligns)...)
		if i == 0 && len(cells) > 1 {
			rows = append(rows, l.rule(widths, "├", "┼", "┤"))
		}
	}
	return append(rows, l.rule(widths, "╰", "┴", "╯"))
}

// squeeze narrows the widest columns until all fit in room, if they can.
func squeeze(widths []int, room int) bool {
	total := 0
	for i := range widths {
		widths[i] = min(widths[i], max(room, minColumn))
		total += widths[i]
	}
	for ; total > room; total-- {
		widest := slices.Index(widths, slices.Max(widths))
		if widths[widest] <= minColumn {
			return false
		}
		widths[widest]--
	}
	return true
}

func (l layout) rule(widths []int, left, middle, right string) theme.Line {
	parts := make([]string, len(widths))
	for i, w := range widths {
		parts[i] = strings.Repeat("─", w+2)
	}
	return theme.Line{{Text: left + strings.Join(parts, middle) + right, Style: l.theme.Faint}}
}

func (l layout) tableRow(cells []theme.Line, widths []int, aligns []east.Alignment) []theme.Line {
	wrapped, height := make([][]theme.Line, len(cells)), 0
	for i, cell := range cells {
		wrapped[i] = cell.Wrap(widths[i])
		height = max(height, len(wrapped[i]))
	}
	bar := theme.Span{Text: "│", Style: l.theme.Faint}
	rows := make([]theme.Line, height)
	for y := range rows {
		row := theme.Line{bar}
		for i, lines := range wrapped {
			var text theme.Line
			if y < len(lines) {
				text = lines[y]
			}
			spare, before := max(widths[i]-text.Width(), 0), 0
			switch aligns[i] {
			case east.AlignRight:
				before = spare
			case east.AlignCenter:
				before = spare / 2
			case east.AlignLeft, east.AlignNone:
			}
			row = append(append(row, spaces(1+before)), text...)
			row = append(row, spaces(1+spare-before), bar)
		}
		rows[y] = row
	}
	return rows
}

// records shows a table that is too wide as "heading: value" lines.
func (l layout) records(cells [][]theme.Line, width int) []theme.Line {
	if len(cells) == 1 {
		return wrap(cells[0], width)
	}
	var rows []theme.Line
	for i, record := range cells[1:] {
		if i > 0 {
			rows = append(rows, theme.Line{{Text: strings.Repeat("─", min(width, minColumn)), Style: l.theme.Faint}})
		}
		// The first record has every heading whole. Later ones repeat only their starts.
		for j, value := range record {
			if i == 0 || len(value) > 0 {
				rows = append(rows, slices.Concat(cells[0][j], theme.Line{{Text: ": ", Style: l.theme.Muted}}, value).Wrap(width)...)
			}
			if i == 0 {
				cells[0][j] = cells[0][j].Truncate(width / 2)
			}
		}
	}
	return rows
}

func spaces(n int) theme.Span { return theme.Span{Text: strings.Repeat(" ", n)} }
