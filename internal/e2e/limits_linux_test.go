package e2e_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"golang.org/x/sys/unix"

	"pullcept/internal/config"
	"pullcept/internal/e2e"
	"pullcept/mcpserver"
	"pullcept/room"
	"pullcept/room/socket"
)

// processBytes returns a size from the kernel's status of a process, such as VmRSS.
func processBytes(t *testing.T, pid int, field string) uint64 {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), field+":")
	var kilobytes uint64
	if _, scanErr := fmt.Sscan(rest, &kilobytes); scanErr != nil {
		t.Fatal(err, scanErr)
	}
	return kilobytes << 10
}

// endlessText never ends, so whatever refuses it has not tried to read it all.
type endlessText struct{}

func (endlessText) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = 'x'
	}
	return len(p), nil
}

func TestInputPastEachLimitIsRefusedUnderACapOnMemory(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	bot := newProgram(h, "bot")
	seat := program{bot.addr, h.StandIn("Lin", "> ").Start().Getenv("PULLCEPT_TOKEN")}
	host := h.Status().PID
	limitProcess(t, host, unix.RLIMIT_DATA, processBytes(t, host, "VmData")+256<<20)

	expect := func(what string, got any, want string) {
		t.Helper()
		if !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("%s: got %.300v, want %q", what, got, want)
		}
	}
	command := func(in io.Reader, args ...string) string {
		cmd := h.Command(e2e.Binary(t), args...)
		cmd.Stdin = in
		out, err := cmd.CombinedOutput()
		return fmt.Sprint(err, ": ", string(out))
	}
	huge := h.WriteFile("huge", "")
	if err := os.Truncate(huge, 64<<30); err != nil {
		t.Fatal(err)
	}
	expect("post", command(endlessText{}, "say", "-"), "over the limit")
	expect("attachment", command(nil, "say", "--attach", huge, "x"), "over the limit")
	expect("name", command(nil, "say", "--to", strings.Repeat("n", room.MaxName+1), "x"), "over the limit")
	expect("title", command(nil, "topic", "new", strings.Repeat("t", room.MaxTitle+1)), "over the limit")
	repeated := func(n int, words ...string) []string { return append([]string{"say", "x"}, slices.Repeat(words, n)...) }
	expect("addressees", command(nil, repeated(room.MaxAddressees+1, "--to", "Lin")...), "over the limit")
	expect("attachments", command(nil, repeated(room.MaxAttachments+1, "--attach", huge)...), "over the limit of 32")
	expect("options", command(nil, repeated(10_000, "--to", "Lin")...), "options are over the limit")
	expect("command line", command(nil, repeated(3, strings.Repeat("x", 100<<10))...), "command line is over the limit")
	expect("message id", command(nil, "say", "--id", strings.Repeat("i", room.MaxID+1), "x"), "over the limit")
	expect("account's name", command(nil, "account", "add", strings.Repeat("n", config.MaxNameLength+1), "--kind", "guide"), "at most 64")
	expect("size", command(nil, "seat", "start", "Lin", "--size", "1001x500"), "up to 1000x500")
	expect("file", command(nil, "invite", "Mio", "--key", huge), "larger than")
	expect("MCP on stdio", command(endlessText{}, "mcp", "--name", "guest"), "over the limit")

	for path, p := range map[string]program{"/mcp": bot, "/hook": seat} {
		// The host may hang up before the sender has stopped to read its answer.
		if status, answer, err := p.send(t.Context(), path, endlessText{}); err == nil {
			expect(path, fmt.Sprint(status, string(answer)), "413")
		}
	}
	_, answer, err := bot.send(t.Context(), "/mcp", strings.NewReader(strings.Repeat("[", mcpserver.MaxRequest)))
	expect("nesting", fmt.Sprint(string(answer), err), "error")

	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	var open []roomSocket
	for err = nil; err == nil && len(open) <= socket.MaxConnections; {
		var s roomSocket
		if s, err = bot.dial(ctx, socketFrame{Room: h.Topic}); err == nil {
			open = append(open, s)
		}
	}
	expect("connections", fmt.Sprint(len(open), " ", err), fmt.Sprint(socket.MaxConnections, " "))
	expect("connections", err, "503")
	result, _ := open[0].ask(ctx, socketFrame{Type: "post", Content: strings.Repeat("x", room.MaxContent+1)})
	expect("post on the socket", result.Error, "over the limit")
	go func() {
		if w, err := open[0].Writer(ctx, websocket.MessageText); err == nil {
			_, _ = io.Copy(w, endlessText{})
		}
	}()
	_, err = open[0].next(ctx)
	expect("frame", err, "StatusMessageTooBig")

	h.Say("still here")
	if h.Status().PID != host {
		t.Fatal("the host did not survive")
	}
	expectWholeLog(t, h, "still here")
}
