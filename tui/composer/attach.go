package composer

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
	"pullcept/room"
	"pullcept/tui/keys"
	"pullcept/tui/picker"
)

// drop is the last paste that was taken for files, kept so that undo can
// make it text after all.
type drop struct {
	text    string
	before  []string // the attachments until then
	version int
}

func (m *Model) attach(d *draft, paths ...string) bool {
	files := slices.Clone(d.files)
	for _, path := range paths {
		if !slices.Contains(files, path) {
			files = append(files, path)
		}
	}
	if len(files) > room.MaxAttachments {
		d.note = note{level: errorLevel, text: m.tr.T("A post holds at most %d attachments. Send the rest in another.", room.MaxAttachments)}
		return false
	}
	d.files = files
	d.version++
	return true
}

func (d *draft) detach(i int) {
	d.files = slices.Delete(slices.Clone(d.files), i, i+1)
	d.version++
}

// pasteOrDrop tells a paste from dropped files. A terminal sends both as a
// paste, so text that is nothing but paths of files is a drop.
func (m *Model) pasteOrDrop(text string) tea.Cmd {
	if text == "" && m.session.Can(actions.HostFiles) {
		return m.attachImage() // what Windows Terminal pastes for an image
	}
	if m.line().kind != prose || !m.session.Can(actions.HostFiles) || len(actions.DroppedPaths(text)) == 0 {
		m.pasteText(text)
		return nil
	}
	d := m.draft
	return m.wait(func() func() {
		files := m.session.Files().Dropped(text)
		return func() {
			if before := d.files; len(files) == 0 {
				d.paste(text)
			} else if m.attach(d, files...) {
				d.drop = drop{text, before, d.version}
				d.note = note{text: m.tr.T("Attached. %s pastes the path instead.", m.keys.Label(keys.Undo))}
			}
		}
	})
}

func (d *draft) undoDrop() bool {
	if d.drop.text == "" || d.drop.version != d.version {
		return false
	}
	d.files = d.drop.before
	d.paste(d.drop.text)
	return true
}

func (m *Model) attachImage() tea.Cmd {
	d := m.draft
	d.note = note{text: m.tr.T("Reading the clipboard…")}
	return m.wait(func() func() {
		path, err := m.session.Files().ClipboardImage()
		return func() {
			d.note = note{}
			if err != nil {
				d.note = note{text: m.tr.Error(err), level: errorLevel}
			} else {
				m.attach(d, path)
			}
		}
	})
}

func (m *Model) chooseRemoval() {
	if len(m.files) == 1 {
		m.detach(0)
	}
	if len(m.files) == 0 {
		return
	}
	var items []picker.Item
	for i, path := range m.files {
		items = append(items, picker.Item{Label: filepath.Base(path), Detail: filepath.Dir(path), Value: strconv.Itoa(i)})
	}
	m.openPopup(m.tr.T("Remove an attachment"), items, func(item picker.Item) tea.Cmd {
		if i, _ := strconv.Atoi(item.Value); i < len(m.files) {
			m.detach(i)
		}
		return nil
	})
}

// splitPath cuts a path that is being typed into its folder, with the
// separator, and the start of a name.
func splitPath(path string) (folder, name string) {
	return filepath.Split(strings.ReplaceAll(strings.Trim(path, `"`), "／", "/"))
}

// choosePath opens a picker whose query is a path. It lists the folder typed
// so far, and matches the rest against the names in it.
func (m *Model) choosePath() tea.Cmd {
	if !m.session.Can(actions.HostFiles) {
		m.fail(i18n.Errorf("Only an admin can attach files, because they are read from the host."))
		return nil
	}
	p := m.openPopup(m.tr.T("Attach a file"), nil, nil)
	p.Placeholder = m.tr.T("a name, or a path such as ../ or ~/")
	p.Filter = func(query string) string { _, name := splitPath(query); return name }
	listed, first := "", true
	p.typed = func() tea.Cmd {
		folder, _ := splitPath(p.Query())
		if folder == listed && !first {
			return nil
		}
		listed, first = folder, false
		return m.list(p, folder)
	}
	p.chosen = func(item picker.Item) tea.Cmd {
		if item.Value != "" {
			m.attach(m.draft, item.Value)
			return nil
		}
		m.popup = p
		p.SetQuery(listed + item.Label)
		return p.typed()
	}
	return p.typed()
}

func (m *Model) list(p *popup, folder string) tea.Cmd {
	base := m.dir
	return m.wait(func() func() {
		files, err := m.session.Files().ListFolder(base, folder)
		return func() {
			items := make([]picker.Item, len(files))
			for i, f := range files {
				items[i] = picker.Item{Label: f.Name, Dim: strings.HasPrefix(f.Name, ".")}
				if f.Folder {
					items[i].Label += string(filepath.Separator)
				} else {
					items[i].Value, items[i].Detail = f.Path, byteCount(f.Size)
				}
			}
			p.Empty = m.tr.T("Nothing matches")
			if err != nil {
				p.Empty = m.tr.Error(err)
			}
			p.SetItems(items)
		}
	})
}

func byteCount(n int64) string {
	switch {
	case n < 1<<10:
		return fmt.Sprintf("%d B", n)
	case n < 1<<20:
		return fmt.Sprintf("%d KB", n>>10)
	}
	return fmt.Sprintf("%.1f MB", float64(n)/(1<<20))
}
