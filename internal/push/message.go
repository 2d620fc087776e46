package push

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/internal/inbox"
	"pullcept/room"
)

// ntfy takes 4,096 bytes of text and three buttons. On the way to a phone it cuts the text
// until the whole message, which holds it twice as JSON, fits in 4,000 bytes. A request
// has to arrive whole, and should fit an opened notification.
const (
	maxButtons      = 3
	maxRequestSize  = 1000 // bytes, as JSON
	maxRequestLines = 12
	maxQuestionSize = 3000 // bytes, as JSON
	previewWidth    = 200  // cells of a text that is too long
	labelWidth      = 24
	nameWidth       = 40
	maxSummaryLines = 10
	// maxQuestions is how many questions of one burst get a message of their own.
	maxQuestions = 3
)

// highPriority makes a phone vibrate, and wakes one that dozes.
const highPriority = 4

// message is what is published, in ntfy's JSON. Unlike its headers, that takes any text.
type message struct {
	Topic    string   `json:"topic"`
	Title    string   `json:"title,omitempty"`
	Text     string   `json:"message"`
	Priority int      `json:"priority,omitempty"`
	Buttons  []button `json:"actions,omitempty"`
	// SequenceID finds the message again. A phone shows only the last of those that share one.
	SequenceID string `json:"sequence_id,omitempty"`
}

// button has the phone post Body to URL. It has no headers, and so no token.
type button struct {
	Action string `json:"action"`
	Label  string `json:"label"`
	URL    string `json:"url"`
	Method string `json:"method"`
	Body   string `json:"body"`
	Clear  bool   `json:"clear"`
}

func (m message) withID(itemIDs []string) message {
	m.SequenceID = sequenceID(itemIDs)
	return m
}

func sequenceID(itemIDs []string) string {
	sum := sha256.Sum256([]byte(strings.Join(itemIDs, " ")))
	return hex.EncodeToString(sum[:12])
}

// groupByMessage puts a round's items in one message, except those that need buttons of
// their own: every request, since its seat stands still, and the first few questions.
func (l link) groupByMessage(items []inbox.Item) (groups [][]inbox.Item) {
	var rest []inbox.Item
	questions := 0
	for _, item := range items {
		if item.Kind == inbox.Question {
			questions++
		}
		needsButtons := item.Kind == inbox.Approval || item.Kind == inbox.Question && questions <= maxQuestions
		if l.Answers && needsButtons {
			groups = append(groups, []inbox.Item{item})
		} else {
			rest = append(rest, item)
		}
	}
	if len(rest) > 0 {
		groups = append(groups, rest)
	}
	return groups
}

func (l link) compose(group []inbox.Item, tr i18n.Translator) message {
	switch item := group[0]; {
	case !l.Answers || len(group) > 1:
	case item.Kind == inbox.Approval:
		return l.requestMessage(item, tr)
	case item.Kind == inbox.Question:
		return l.questionMessage(item, tr)
	}
	return summary(group, tr)
}

// summary names the seats and the kinds of wait, and nothing else.
func summary(items []inbox.Item, tr i18n.Translator) message {
	m := message{Title: "pullcept"}
	var lines []string
	counts := map[string]int{}
	for _, item := range items {
		line := headline(item, tr)
		if counts[line] == 0 {
			lines = append(lines, line)
		}
		counts[line]++
		if item.Kind != inbox.Finished && item.Kind != inbox.Review {
			m.Priority = highPriority
		}
	}
	if len(lines) > maxSummaryLines {
		lines = slices.Replace(lines, maxSummaryLines, len(lines), "…")
	}
	for i, line := range lines {
		if counts[line] > 1 {
			lines[i] = fmt.Sprintf("%s (%d)", line, counts[line])
		}
	}
	if len(items) > 1 {
		m.Title = tr.T("pullcept: %d things wait for you", len(items))
	}
	m.Text = strings.Join(lines, "\n")
	return m
}

func headline(item inbox.Item, tr i18n.Translator) string {
	name := shorten(room.OneLine(item.Name), nameWidth)
	switch item.Kind {
	case inbox.Approval:
		return tr.T("%s waits for an approval", name)
	case inbox.Question:
		return tr.T("%s has a question", name)
	case inbox.Dialog:
		return tr.T("%s waits at a dialog", name)
	case inbox.Review:
		return tr.T("%s has work for review", name)
	case inbox.Finished:
		return tr.T("%s has finished", name)
	default:
		return tr.T("%s has failed or cannot go on", name)
	}
}

func (l link) requestMessage(item inbox.Item, tr i18n.Translator) message {
	m := message{Title: headline(item, tr), Text: item.Text.In(event.Reader{}), Priority: highPriority}
	if fitsWhole(item) {
		m.Buttons = append(m.Buttons, l.button(item, Choice{Allow: true}, tr.T("Allow")))
	} else {
		m.Text = tr.T("Too long to show whole, so it can only be denied from here.") + "\n\n" + shorten(room.OneLine(m.Text), previewWidth)
	}
	m.Buttons = append(m.Buttons, l.button(item, Choice{}, tr.T("Deny")))
	return m
}

func fitsWhole(request inbox.Item) bool {
	text := request.Text.In(event.Reader{})
	return len(text) <= maxRequestSize && sizeAsJSON(text) <= maxRequestSize && strings.Count(text, "\n") < maxRequestLines
}

func (l link) questionMessage(item inbox.Item, tr i18n.Translator) message {
	text := item.Text.In(event.Reader{})
	m := message{Title: headline(item, tr), Text: text, Priority: highPriority}
	labelsSayAll := len(item.Options) <= maxButtons &&
		!slices.ContainsFunc(item.Options, func(option string) bool { return shorten(option, labelWidth) != option })
	for i, option := range item.Options {
		label := option
		if !labelsSayAll {
			label = fmt.Sprintf("%d. %s", i+1, option)
			m.Text += "\n" + label
		}
		if i < maxButtons {
			m.Buttons = append(m.Buttons, l.button(item, Choice{Option: option}, shorten(label, labelWidth)))
		}
	}
	switch {
	case sizeAsJSON(m.Text) > maxQuestionSize:
		m.Text, m.Buttons = tr.T("Too long to show whole; answer it in pullcept.")+"\n\n"+shorten(room.OneLine(text), previewWidth), nil
	case len(item.Options) > maxButtons:
		m.Text += "\n\n" + tr.T("Only the first three have a button.")
	}
	return m
}

func (l link) button(item inbox.Item, choice Choice, label string) button {
	return button{Action: "http", Label: label, URL: l.url(l.ReplyTopic), Method: "POST", Body: l.code(item, choice), Clear: true}
}

// shorten cuts text to a width in cells. It also bounds the bytes, because combining marks
// can put any number of them in one cell.
func shorten(text string, width int) string {
	const bytesPerCell = 6
	if limit := width * bytesPerCell; len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return ansi.Truncate(text, width, "…")
}

func sizeAsJSON(text string) int {
	encoded, _ := json.Marshal(text) // a string cannot fail
	return len(encoded)
}
