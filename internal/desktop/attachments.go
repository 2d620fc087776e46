package desktop

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"pullcept/internal/i18n"
)

// attachmentsHeading starts the list of paths that ends a post with attachments.
const attachmentsHeading = "\n\n添付:\n"

var (
	// attachmentPath fits a path under the attachments folder of any machine.
	attachmentPath = regexp.MustCompile(`(?i)^(?:[a-z]:)?[\\/](?:.*[\\/])?logs[\\/]main[\\/]attachments[\\/](.+)$`)
	fenceLine      = regexp.MustCompile("^ {0,3}(`{3,}|~{3,})(.*)")
)

// cutAttachments splits a post's text from the list at its end, which it returns
// as paths below the attachments folder. A list with any other path in it, or
// within a code fence, is text.
func cutAttachments(content string) (text string, paths []string) {
	if !strings.Contains(content, "添付:") {
		return content, nil
	}
	padded := "\n\n" + strings.ReplaceAll(content, "\r\n", "\n")
	at := strings.LastIndex(padded, attachmentsHeading)
	if at < 0 || endsInFence(padded[:at]) {
		return content, nil
	}
	for line := range strings.SplitSeq(strings.TrimRight(padded[at+len(attachmentsHeading):], "\n"), "\n") {
		m := attachmentPath.FindStringSubmatch(line)
		if m == nil {
			return content, nil
		}
		path := filepath.FromSlash(strings.ReplaceAll(m[1], `\`, "/"))
		if !filepath.IsLocal(path) {
			return content, nil
		}
		paths = append(paths, path)
	}
	return padded[min(2, at):at], paths
}

func endsInFence(text string) bool {
	open := ""
	for line := range strings.SplitSeq(text, "\n") {
		switch m := fenceLine.FindStringSubmatch(line); {
		case m == nil:
		case open == "" && !strings.Contains(m[2], "`"):
			open = m[1]
		case strings.HasPrefix(m[1], open) && strings.TrimSpace(m[2]) == "":
			open = ""
		}
	}
	return open != ""
}

// attach copies a file below the attachments folder into the topic, once, and
// returns its path there. A missing file keeps its place in the post, so that a
// later import can still bring it.
func (t *topicImporter) attach(path string) string {
	if saved, done := t.attached[path]; done {
		return saved
	}
	saved := filepath.Join(t.to.AttachmentsDir(), filepath.Base(path))
	if copied, added, err := t.copyAttachment(path); err == nil {
		saved = copied
		if added {
			t.Attachments++
		}
	} else if !exists(saved) {
		t.warn(i18n.Errorf("the attachment %q was not brought: %w", filepath.Base(path), err))
	}
	t.attached[path] = saved
	return saved
}

func (t *topicImporter) copyAttachment(path string) (saved string, added bool, err error) {
	folder := t.path("logs", "main", "attachments")
	root, err := os.OpenRoot(folder)
	if err != nil {
		return "", false, err
	}
	defer root.Close()
	if _, err := root.Stat(path); err != nil { // also refuses a link that leaves the folder
		return "", false, err
	}
	return t.to.ImportAttachment(filepath.Join(folder, path))
}
