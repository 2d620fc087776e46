package diffview

import (
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
	"pullcept/internal/review"
	"pullcept/tui/dialog"
	"pullcept/tui/internal/land"
	"pullcept/tui/internal/ui"
	"pullcept/tui/keys"
	"pullcept/tui/look"
	"pullcept/tui/picker"
)

func (t *tile) Context() keys.Context {
	if t.draft != nil {
		return keys.Comment
	}
	return keys.Review
}

// Hints leaves out what the person may not do, or has no use for now.
func (t *tile) Hints() (hints []look.Hint) {
	l, session := t.env.Look, t.env.Session
	if t.draft != nil {
		return l.Hints(keys.Comment)
	}
	add := func(applies bool, list ...keys.Action) {
		for _, action := range list {
			if applies {
				hints = append(hints, l.Hint(action))
			}
		}
	}
	add(session.Can(actions.Post), keys.ReviewComment)
	add(len(t.comments) > 0, keys.ReviewSend)
	add(t.view.current().kind == commentRow, keys.ReviewDelete)
	add(session.Can(actions.Land) && t.checkout.Base != "", keys.ReviewLand)
	add(true, keys.ListClose, keys.ReviewNextFile, keys.ReviewScope)
	return hints
}

func (t *tile) Do(action keys.Action) tea.Cmd {
	v := t.view
	switch action {
	case keys.CommentSave:
		return t.saveDraft()
	case keys.CommentNewLine:
		t.draft.update(tea.PasteMsg{Content: "\n"})
	case keys.CommentCancel:
		t.draft = nil
	case keys.ListChoose:
		return t.choose()
	case keys.ListClose:
		if v.anchor == none {
			t.env.RemoveTile(t)
		}
		v.anchor = none
	case keys.ReviewComment:
		return t.startDraft()
	case keys.ReviewDelete:
		return t.deleteComment()
	case keys.ReviewSend:
		return t.send()
	case keys.ReviewScope:
		return t.nextScope()
	case keys.ReviewFindFile:
		return t.findFile()
	case keys.ReviewCopy:
		return t.copyLines()
	case keys.ReviewEdit:
		return t.edit()
	case keys.ReviewLand:
		return land.Ask(t.env, t.seat.Account)
	default:
		v.do(action)
	}
	return nil
}

func (t *tile) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case ui.Changed:
		return t.seatChanged()
	case tea.MouseWheelMsg:
		t.view.scroll(look.WheelRows(msg))
	case tea.MouseClickMsg:
		t.view.click(uv.Pos(msg.X, msg.Y))
	default:
		if t.draft != nil {
			t.draft.update(msg)
		}
	}
	return nil
}

func (t *tile) choose() tea.Cmd {
	switch r := t.view.current(); r.kind {
	case listRow:
		t.view.goToFile(r.file)
		return nil
	case moreRow:
		return t.findFile()
	}
	return t.startDraft()
}

func (t *tile) findFile() tea.Cmd {
	l, files := t.env.Look, t.view.files
	items := make([]picker.Item, len(files))
	for i, f := range files {
		items[i] = picker.Item{Label: review.ShowPath(f.Path), Detail: counts(l, f).String(), Value: strconv.Itoa(i)}
	}
	return t.env.Show(dialog.Pick(l, l.Tr.T("Changed files"), items, func(value string) tea.Cmd {
		i, _ := strconv.Atoi(value)                    // one of the above
		t.view.goToFile(t.view.nearest(files[i].Path)) // the list may have changed meanwhile
		return nil
	}))
}

// copyLines copies the code as it is now, or if only removed lines are selected, those.
func (t *tile) copyLines() tea.Cmd {
	var text []string
	for _, line := range (review.Comment{Quote: t.view.selectedLines()}).Subject() {
		text = append(text, line.Text)
	}
	t.view.anchor = none
	return t.env.Copy(strings.Join(text, "\n"))
}

func (t *tile) edit() tea.Cmd {
	f, line := t.view.cursorLine()
	switch {
	case f == nil:
		return nil
	case t.checkout.Far != nil:
		return t.env.Fail(i18n.Errorf("that file is on %s; edit it there", t.seat.Machine))
	case f.Change == review.Deleted:
		return t.env.Fail(i18n.Errorf("%s was deleted, so there is nothing to edit", review.ShowPath(f.Path)))
	}
	return t.env.EditFile(t.checkout.Dir, f.Path, line)
}
