// Package bridgetest is a stdio MCP server for tests, which sends the frames of
// the GitHub webhook bridge. It shares no code with the client that it tests.
package bridgetest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"
)

// ScriptVariable names the file that the server plays. A test binary that finds
// it in its environment calls Serve in place of its tests.
const ScriptVariable = "BRIDGETEST_SCRIPT"

// A Step is one line of the script, which may grow while the server runs.
type Step struct {
	ID      string `json:",omitempty"` // with Content: push a notification
	Content string `json:",omitempty"`
	Payload string `json:",omitempty"` // what get_event has for ID; "silent" never answers
	Raw     string `json:",omitempty"` // write this line on stdout
	Stderr  string `json:",omitempty"` // write this on stderr, with $NAME expanded
	Exit    int    `json:",omitempty"`
}

// Append adds steps to a script in one write.
func Append(script string, steps ...Step) error {
	var text []byte
	for _, step := range steps {
		line, _ := json.Marshal(step)
		text = append(append(text, line...), '\n')
	}
	f, err := os.OpenFile(script, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = f.Write(text)
	return err
}

type request struct {
	ID     json.RawMessage
	Method string
	Params struct {
		ProtocolVersion, Name string
		ClientInfo            struct{ Name string }
		Arguments             map[string]string
	}
}

// Serve plays the script from its start once the client has said that it is
// initialized. Like the real bridge, it does not end when its input does.
func Serve(script string) {
	requests := make(chan request)
	go func() {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			var r request
			if json.Unmarshal(lines.Bytes(), &r) == nil {
				requests <- r
			}
		}
	}()
	var (
		payloads = map[string]string{}
		tick     <-chan time.Time
		played   int
	)
	for {
		select {
		case r := <-requests:
			if r.Method == "notifications/initialized" {
				tick = time.Tick(20 * time.Millisecond)
			}
			answer(r, payloads)
		case <-tick:
			text, _ := os.ReadFile(script)
			lines := strings.Split(string(text), "\n")
			for ; played < len(lines)-1; played++ {
				var step Step
				_ = json.Unmarshal([]byte(lines[played]), &step)
				payloads[step.ID] = step.Payload
				play(step)
			}
		}
	}
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text)
	return quoted
}

func answer(r request, payloads map[string]string) {
	reply := func(format string, args ...any) {
		// Written loosely, as some servers do.
		fmt.Printf(`{"id":%s,"method":null,"result":%s,"error":null}`+"\n", r.ID, fmt.Sprintf(format, args...))
	}
	switch id := r.Params.Arguments["event_id"]; r.Method {
	case "initialize":
		fmt.Fprintf(os.Stderr, "hello %s %s\n", r.Params.ClientInfo.Name, r.Params.ProtocolVersion)
		reply(`{"protocolVersion":"2025-06-18","capabilities":{"tools":{},"experimental":{"claude/channel":{}}},"serverInfo":{"name":"bridgetest","version":"1"}}`)
	case "tools/call":
		fmt.Fprintf(os.Stderr, "called %s %s\n", r.Params.Name, id)
		switch payloads[id] {
		case "silent":
		case "":
			reply(`{"isError":true,"content":[{"type":"text","text":"no such event"}]}`)
		default:
			reply(`{"content":[{"type":"text","text":%s}]}`, quote(fmt.Sprintf(`{"id":%s,"processed":false,"payload":%s}`, quote(id), payloads[id])))
		}
	}
}

func play(step Step) {
	switch {
	case step.Exit != 0:
		os.Exit(step.Exit)
	case step.Stderr != "":
		fmt.Fprintln(os.Stderr, os.ExpandEnv(step.Stderr))
	case step.Raw != "":
		fmt.Println(step.Raw)
	default:
		fmt.Printf(`{"jsonrpc":"2.0","method":"notifications/claude/channel","params":{"content":%s,"meta":{"chat_id":"github","message_id":%s}}}`+"\n",
			quote(step.Content), quote(step.ID))
	}
}
