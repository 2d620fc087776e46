package pane

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/textmatch"
	"pullcept/tui/keys"
	"pullcept/vterm"
)

// match is the columns from lo up to hi, which lies past the row's end if the
// match goes on in the next.
type match struct{ lo, hi int }

// edit takes what is typed into the search.
func (c *copyMode) edit(msg tea.Msg) {
	if c.field == nil {
		return
	}
	if key, ok := msg.(tea.KeyPressMsg); ok {
		switch keys.Name(uv.Key(key)) {
		case "enter":
			if text := c.field.Text(); text != "" {
				c.query = textmatch.Normal(text)
			}
			c.field = nil
			c.search(c.step)
			return
		case "esc", "ctrl+c":
			c.field = nil
			return
		}
	}
	c.field.Update(msg)
}

// search moves to the next match in a direction, going round at the end.
func (c *copyMode) search(step int64) {
	if c.query == "" {
		return
	}
	c.clampCursor()
	extent := c.term.Extent()
	count := extent.End - extent.First
	lines := c.term.Lines(extent.First, int(count)+1)
	for checked := range count + 1 {
		i := ((c.at.line-extent.First+checked*step)%count + count) % count
		found := c.matches(lines[i], lines[i+1])
		if step < 0 {
			slices.Reverse(found)
		}
		for _, m := range found {
			if checked > 0 || int64(m.lo-c.at.x)*step > 0 {
				c.at = cellPos{extent.First + i, m.lo}
				if c.at.line < c.top || c.at.line >= c.top+int64(c.rows) {
					c.top = c.at.line - int64(c.rows/2)
				}
				return
			}
		}
	}
	c.failed = true
}

// matches returns those that start in line. Letter case counts only if the
// query has a capital.
func (c *copyMode) matches(line, next vterm.Line) []match {
	fold := func(s string) string { return strings.ToLower(textmatch.Normal(s)) }
	if fold(c.query) != c.query {
		fold = textmatch.Normal
	}
	if c.query == "" || (!line.Wrapped && !strings.Contains(fold(line.Text())+" ", c.query)) {
		return nil
	}
	cols, _ := c.term.Size()
	var text []byte
	var columns []match // of the cell that each byte is in
	add := func(row uv.Line, offset int) {
		for x, cell := range row {
			for _, b := range []byte(fold(cell.Content)) {
				text, columns = append(text, b), append(columns, match{offset + x, offset + x + cell.Width})
			}
		}
	}
	add(c.rowCells(line, next), 0)
	own := len(text)
	if line.Wrapped {
		add(next.Cells(), cols)
	} else {
		add(uv.NewLine(1), len(line.Cells()))
	}
	var found []match
	for at, all := 0, string(text); ; at += len(c.query) {
		i := strings.Index(all[at:], c.query)
		at += i
		if i < 0 || at >= own {
			return found
		}
		found = append(found, match{columns[at].lo, columns[at+len(c.query)-1].hi})
	}
}
