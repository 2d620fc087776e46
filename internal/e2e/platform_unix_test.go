//go:build unix

package e2e_test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"pullcept/internal/e2e"
)

func TestTheHostKeepsNoneOfItsStartersFilesOpen(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t)
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	cmd := h.Command(e2e.Binary(t), "topic", "new")
	cmd.ExtraFiles = []*os.File{w}
	if err := cmd.Run(); err != nil {
		t.Fatal(err)
	}
	_ = w.Close()
	_ = r.SetReadDeadline(time.Now().Add(e2e.Patience))
	if _, err := io.ReadAll(r); err != nil || !h.Status().Running {
		t.Errorf("the pipe was held until the host ended, or longer: %v", err)
	}
}

// windowsKey is a press and a release as Windows Terminal reports them.
func windowsKey(virtual int, char uint16, held int) string {
	return fmt.Sprintf("\x1b[%[1]d;0;%[2]d;1;%[3]d;1_\x1b[%[1]d;0;%[2]d;0;%[3]d;1_", virtual, char, held)
}

// windowsText is text that comes from no key: an input method's, or a paste.
func windowsText(text string) (records string) {
	for _, unit := range utf16.Encode([]rune(text)) {
		records += windowsKey(0, unit, 0)
	}
	return records
}

// Wine's console cannot carry these records, so they are typed at the Unix build,
// as they are when Windows Terminal comes by ssh.
func TestWindowsTerminalsKeysReachTheRoomAndASeat(t *testing.T) {
	t.Parallel()
	const shift, altGr = 0x10, 0x08 | 0x01
	typed := windowsKey(0x11, 0, 0x08) + windowsKey(0x12, 0, altGr) + windowsKey('Q', '@', altGr) + // on a German layout
		windowsText("Sam 日本語🙂") + windowsKey(0x10, 0, shift) + windowsKey('\r', '\r', shift) +
		windowsText("\x1b[200~one\rtwo\rthree\x1b[201~")
	h := e2e.Start(t)
	sam := h.StandIn("Sam", "\x1b[?2004h> ").Start()

	room := h.Attach(100, 30)
	room.Expect("Sam")
	fmt.Fprint(room, typed)
	room.Expect("three")
	fmt.Fprint(room, windowsKey('\r', '\r', 0))
	if post := h.ExpectPost("", "three"); post.Content != "@Sam 日本語🙂\none\ntwo\nthree" || strings.Join(post.To, ",") != "Sam" {
		t.Errorf("posted %+v", post)
	}
	sam.ExpectReceived("three")
	sam.ExpectSettled()
	room.Close()

	pane := h.Attach(100, 30, "attach", "--seat", "Sam")
	pane.Expect("help")
	fmt.Fprint(pane, typed)
	sam.ExpectReceived("@Sam 日本語🙂\n\x1b[200~one\rtwo\rthree\x1b[201~")
}
