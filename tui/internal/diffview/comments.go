package diffview

import (
	"context"
	"errors"
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/google/uuid"

	"pullcept/internal/actions"
	"pullcept/internal/i18n"
	"pullcept/internal/review"
	"pullcept/room"
	"pullcept/tui/dialog"
	"pullcept/tui/internal/ui"
	"pullcept/tui/theme"
)

// draft is a comment being written. The library edits its text, and rows lays that out.
type draft struct {
	comment review.Comment
	input   textarea.Model
}

func newDraft(comment review.Comment) *draft {
	d := &draft{comment, textarea.New()}
	d.input.Prompt, d.input.ShowLineNumbers, d.input.MaxHeight = "", false, 0
	d.input.KeyMap.Paste.SetEnabled(false) // it would read the host's clipboard, not the typist's
	d.input.SetVirtualCursor(false)
	d.input.SetValue(comment.Text)
	d.input.Focus()
	return d
}

func (d *draft) text() string { return strings.TrimSpace(d.input.Value()) }

func (d *draft) update(msg tea.Msg) {
	if paste, ok := msg.(tea.PasteMsg); ok {
		msg = tea.PasteMsg{Content: strings.ReplaceAll(paste.Content, "\r\n", "\n")}
	}
	d.input, _ = d.input.Update(msg)
	d.input.ClearSelection() // it would not be drawn
}

// rows wraps the text, and returns the cursor's place among the rows.
func (d *draft) rows(width int) (rows []string, cursor uv.Position) {
	d.input.SetWidth(width)
	for i, line := range strings.Split(d.input.Value(), "\n") {
		at := -1
		if i == d.input.Line() {
			at = len(theme.Clean(string([]rune(line)[:d.input.Column()])))
		}
		line = theme.Clean(line)
		starts := append(theme.Breaks(line, width), len(line))
		for j, start := range starts[:len(starts)-1] {
			if at >= start {
				cursor = uv.Pos(min(theme.Width(line[start:at]), width), len(rows))
			}
			rows = append(rows, line[start:starts[j+1]])
		}
	}
	return rows, cursor
}

func (t *tile) startDraft() tea.Cmd {
	v, r := t.view, t.view.current()
	if !t.env.Allowed(actions.Post) || r.file == none {
		return nil
	}
	comment := review.Comment{ID: uuid.NewString(), Path: v.files[r.file].Path, Quote: v.selectedLines()}
	if r.kind == commentRow && v.anchor == none {
		comment = v.comments[r.comment]
	}
	if len(comment.Quote) > review.MaxQuote {
		return t.env.Fail(i18n.Errorf("a comment quotes at most %d lines; select fewer, or comment on the file's name", review.MaxQuote))
	}
	t.draft = newDraft(comment)
	return nil
}

// takeDraft closes the draft, and returns the comment as it was written.
func (t *tile) takeDraft() review.Comment {
	comment := t.draft.comment
	comment.Text = t.draft.text()
	t.draft, t.view.anchor = nil, none
	return comment
}

func (t *tile) saveDraft() tea.Cmd {
	d := t.draft
	comment := t.takeDraft()
	return t.save(func() error { return t.review.Put(comment) }, func(err error) tea.Cmd {
		if err != nil && t.draft == nil {
			t.draft = d
		}
		return t.env.Fail(err)
	})
}

// save runs a change of the comments after those before it, and then done on the screen.
func (t *tile) save(change func() error, done func(error) tea.Cmd) tea.Cmd {
	result := make(chan error, 1)
	t.saves.add(func() { result <- change() })
	return func() tea.Msg {
		err := <-result
		return ui.Then(func() tea.Cmd { return done(err) })
	}
}

// awaitComments shows the comments as they are saved, at any of the person's terminals.
func (t *tile) awaitComments(changed ui.Wake) tea.Cmd {
	return func() tea.Msg {
		select {
		case <-t.ctx.Done():
			return nil
		case <-changed:
		}
		notes, err := t.review.Notes()
		return ui.Then(func() tea.Cmd {
			t.comments = notes.Comments
			if t.loaded { // or every comment would seem to have lost its lines
				t.view.set(t.view.changed, t.comments)
			}
			return tea.Batch(t.env.Fail(err), t.awaitComments(changed))
		})
	}
}

func (t *tile) deleteComment() tea.Cmd {
	r, l := t.view.current(), t.env.Look
	if r.kind != commentRow {
		return t.env.Fail(i18n.Errorf("move to a comment to delete it"))
	}
	comment := t.view.comments[r.comment]
	return t.env.Show(dialog.Confirm(l, l.Tr.T("Delete the comment"), comment.Text, l.Tr.T("delete"), func() tea.Cmd {
		return t.save(func() error { return t.review.Put(review.Comment{ID: comment.ID}) }, t.env.Fail)
	}))
}

// send also starts a new look, so that what the seat does next is what is new.
func (t *tile) send() tea.Cmd {
	tr, checkout := t.env.Look.Tr, t.checkout
	var result room.Result
	return t.save(func() (err error) {
		ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
		defer cancel()
		result, err = t.review.Send(ctx, tr, checkout)
		return err
	}, func(err error) tea.Cmd {
		if err != nil {
			return t.env.Fail(err)
		}
		t.markSeen()
		return tea.Batch(t.env.Say(tr.T("Sent your comments to %s", t.seat.Name)), t.env.Fail(errors.Join(result.Warnings...)), t.loadSeen())
	})
}
