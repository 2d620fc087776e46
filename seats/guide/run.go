package guide

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"golang.org/x/term"

	"pullcept/hooks"
	"pullcept/internal/i18n"
	"pullcept/room"
)

const (
	prompt = "guide> "
	// maxRefusals bounds the tries of one answer in a room that never stops talking.
	maxRefusals = 8
	maxRecent   = 1000
)

type guide struct {
	script
	room   *client.Client
	out    io.Writer
	width  func() int // of the pane now; 0 if it is not known
	getenv func(string) string
	// recent are the ids of the last posts, since one that a refusal listed may also be typed.
	recent []string
}

// Run is the command `pullcept guide LANGUAGE PREFIX`, which a guide's seat runs.
func Run(ctx context.Context, args []string, stdin, stdout *os.File, getenv func(string) string) error {
	if len(args) != 2 || getenv("PULLCEPT_MCP_URL") == "" {
		return errors.New("pullcept guide only works inside a seat: add one with `pullcept account add Guide --kind guide`")
	}
	restore, err := term.MakeRaw(int(stdin.Fd()))
	if err != nil {
		return err
	}
	defer term.Restore(int(stdin.Fd()), restore) //nolint:errcheck // the pane ends with us

	g := &guide{script: script{language: args[0], prefix: args[1]}, out: stdout, getenv: getenv}
	g.width = func() int {
		cols, _, _ := term.GetSize(int(stdout.Fd()))
		return cols
	}
	g.room, err = connect(ctx, getenv)
	if err != nil {
		return err
	}
	defer g.room.Close()
	g.print(i18n.New(g.language).T("The guide is a scripted program, not an AI. Write in the room's composer, and it answers there."))
	fmt.Fprint(stdout, ansi.SetModeBracketedPaste+"\r\n"+prompt+ansi.SetWindowTitle(Kind.Title))
	return g.readInput(ctx, stdin)
}

func connect(ctx context.Context, getenv func(string) string) (*client.Client, error) {
	c, err := client.NewStreamableHttpClient(getenv("PULLCEPT_MCP_URL"),
		transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer " + getenv("PULLCEPT_TOKEN")}))
	if err != nil {
		return nil, err
	}
	err = c.Start(ctx)
	if err == nil {
		_, err = c.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "pullcept-guide", Version: "1"}}})
	}
	if err == nil {
		_, err = c.ListTools(ctx, mcp.ListToolsRequest{})
	}
	return c, err
}

func (g *guide) print(line string) {
	rows := ansi.Wrap(room.OneLine(line), g.width(), "、。") // Japanese has no spaces to break at
	fmt.Fprint(g.out, "\r"+ansi.EraseEntireLine+strings.ReplaceAll(rows, "\n", "\r\n")+"\r\n")
}

// readInput takes lines until Ctrl+C or Ctrl+D.
func (g *guide) readInput(ctx context.Context, in io.Reader) error {
	var line editor
	buffer := make([]byte, 32<<10)
	for {
		n, err := in.Read(buffer)
		for _, b := range buffer[:n] {
			switch text, key := line.feed(b); key {
			case quit:
				return nil
			case enter:
				if err := g.handleInput(ctx, text); err != nil {
					g.print(err.Error())
				}
			case noKey:
			}
		}
		if err != nil {
			return err
		}
		fmt.Fprint(g.out, "\r"+prompt+line.visibleText()+ansi.EraseLineRight)
	}
}

// handleInput gives the receipt for an input, and answers its posts.
func (g *guide) handleInput(ctx context.Context, input string) error {
	posts := parse(input)
	if len(posts) == 0 {
		g.print(prompt + input)
		g.print(i18n.New(g.language).T("Only you see what you type here. Press %s and then i to write to the room.", g.prefix))
		return nil
	}
	fmt.Fprint(g.out, "\r"+ansi.EraseEntireLine) // Look takes a missing prompt for work
	report, err := json.Marshal(hooks.Event{Name: "UserPromptSubmit", Prompt: input})
	if err != nil {
		return err
	}
	if err := hooks.Relay(ctx, nil, bytes.NewReader(report), io.Discard, g.getenv); err != nil {
		return err
	}
	status, err := g.room.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: "status", Arguments: struct{}{}}})
	if err != nil {
		return err
	}
	present := parseStatus(resultText(status))
	for ; len(posts) > 0; posts = posts[1:] {
		if slices.Contains(g.recent, posts[0].ID) {
			continue
		}
		g.recent = append(g.recent[max(0, len(g.recent)-maxRecent):], posts[0].ID)
		g.print("← " + posts[0].From + ": " + ansi.Truncate(posts[0].text, 200, "…"))
		if posts[0].wantsAnswer(present) {
			missed, err := g.say(ctx, g.answer(posts[0]), posts[0].From)
			posts = append(posts, missed...)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func resultText(result *mcp.CallToolResult) string {
	var text strings.Builder
	for _, content := range result.Content {
		text.WriteString(mcp.GetTextFromContent(content))
	}
	return text.String()
}

type sayArguments struct {
	Content  string `json:"content"`
	To       string `json:"to"`
	LastSeen string `json:"last_seen,omitempty"`
}

// say posts, and returns the posts that the floor made it read first.
func (g *guide) say(ctx context.Context, text, to string) (missed []incomingPost, err error) {
	arguments := sayArguments{Content: text, To: to}
	for range maxRefusals {
		result, err := g.room.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: "say_to_room", Arguments: arguments}})
		if err != nil {
			return missed, err
		}
		if !result.IsError {
			g.print("→ say_to_room: " + text)
			return missed, nil
		}
		posts, newest := parseRefusal(resultText(result))
		if newest == "" {
			return missed, errors.New(resultText(result))
		}
		missed, arguments.LastSeen = append(missed, posts...), newest
	}
	return missed, errors.New("the room kept talking, so this answer was not sent")
}
