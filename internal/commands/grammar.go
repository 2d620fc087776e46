// Package commands is the command line: its grammar, what each command does and
// what it prints. The local client parses a line to catch mistakes and requests
// for help; the host parses it again and runs it, exactly as for a line that
// came from any other ssh client.
package commands

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/alecthomas/kong"

	"pullcept/internal/i18n"
	"pullcept/internal/preset"
	"pullcept/internal/version"
	"pullcept/room"
)

// screenGrammar is enough for a line that opens the screen. The client and the host each
// build a grammar before the first frame, and the whole one takes longer than that frame.
type screenGrammar struct {
	Version kong.VersionFlag `help:"Print the version."`

	Attach attachCmd `cmd:"" group:"Host" default:"withargs" help:"Open the screen. This is what pullcept does with no command."`
}

// grammar is every command. Help, completion and docs/reference/commands.md are made from it.
type grammar struct {
	screenGrammar

	Serve   ServeOptions   `cmd:"" group:"Host" help:"Run the host in the foreground."`
	Stop    stopCmd        `cmd:"" group:"Host" help:"End every seat and the host, and return when they are gone."`
	Restart RestartOptions `cmd:"" group:"Host" help:"Replace the host with this program once the seats' turns have ended, and resume them."`
	Status  statusCmd      `cmd:"" group:"Host" help:"Show the host and its seats. Starts no host."`

	Say    sayCmd    `cmd:"" group:"Posts" help:"Post, and print the post's id once it is on disk."`
	Ask    askCmd    `cmd:"" group:"Posts" help:"Post to one participant, wait for their answer, and print it."`
	Log    logCmd    `cmd:"" group:"Posts" help:"Print a topic's posts, oldest first."`
	Search searchCmd `cmd:"" group:"Posts" help:"Print the posts of all topics that hold some text, newest first."`
	Export exportCmd `cmd:"" group:"Posts" help:"Print a topic as Markdown."`
	Events eventsCmd `cmd:"" group:"Posts" help:"Print posts, seats' states and permission requests as they come."`
	Pin    pinCmd    `cmd:"" group:"Posts" help:"Pin a post. A seat that starts fresh or is compacted is told the pinned posts."`
	Unpin  unpinCmd  `cmd:"" group:"Posts" help:"Unpin a post."`
	Pins   pinsCmd   `cmd:"" group:"Posts" help:"Print the pinned posts."`
	Topic  topicCmd  `cmd:"" group:"Posts" help:"Create, list and arrange topics."`

	Seat      seatCmd      `cmd:"" group:"Seats" help:"Start, stop, watch and type into seats."`
	Pane      paneCmd      `cmd:"" group:"Seats" help:"Open, watch and type into shells and other panes."`
	Worktree  worktreeCmd  `cmd:"" group:"Seats" help:"List and delete the seats' git worktrees."`
	Approvals approvalsCmd `cmd:"" group:"Seats" help:"List the open permission requests."`
	Approve   approveCmd   `cmd:"" group:"Seats" help:"Allow what a permission request asks."`
	Deny      denyCmd      `cmd:"" group:"Seats" help:"Refuse a permission request."`
	Pause     pauseCmd     `cmd:"" group:"Seats" help:"Interrupt a topic's seats and hold their posts, until an admin posts or unlocks it."`
	Unlock    unlockCmd    `cmd:"" group:"Seats" help:"Let a cold, limited or paused seat be woken, or end a topic's pause."`
	Usage     usageCmd     `cmd:"" group:"Seats" help:"Print the turns, tokens and reported cost of a topic's seats."`
	Budget    budgetCmd    `cmd:"" group:"Seats" help:"Print or set a topic's budget. The room is warned at 80%, and the topic is paused at 100%."`

	Team  teamCmd  `cmd:"" group:"Projects" help:"Seat a project's team."`
	Trust trustCmd `cmd:"" group:"Projects" help:"Print all that a project's .pullcept.toml runs, and agree to it."`
	Init  initCmd  `cmd:"" group:"Projects" help:"Write a .pullcept.toml from a topic's seats."`

	Task     taskCmd     `cmd:"" group:"Inbox" help:"Add, claim, assign and finish a topic's tasks."`
	Inbox    inboxCmd    `cmd:"" group:"Inbox" help:"List all that waits for a person."`
	Question questionCmd `cmd:"" group:"Inbox" help:"Ask a person, and print the question's id at once. The answer comes as a post."`
	Answer   answerCmd   `cmd:"" group:"Inbox" help:"Answer a question, by a post of yours to whoever asked."`
	Push     pushCmd     `cmd:"" group:"Inbox" help:"Send what waits to your phone, through ntfy."`

	Account   accountCmd   `cmd:"" group:"Accounts" help:"Create, list, change and delete accounts."`
	Character characterCmd `cmd:"" group:"Accounts" help:"Read and write the output styles that accounts wear."`
	Server    serverCmd    `cmd:"" group:"Accounts" help:"Watch and restart local MCP servers."`
	Settings  settingsCmd  `cmd:"" group:"Accounts" help:"Print the settings, or change one."`
	Import    importCmd    `cmd:"" group:"Accounts" help:"Bring in the desktop app's accounts, topics and servers. Safe to repeat."`

	Invite inviteCmd `cmd:"" group:"Guests" help:"Let a person in over ssh, by their public key."`
	Revoke revokeCmd `cmd:"" group:"Guests" help:"Withdraw a person's keys and tokens, and end their connections."`
	Token  tokenCmd  `cmd:"" group:"Guests" help:"Print a new bearer token for the room socket, the MCP server and commands."`
	Guests guestsCmd `cmd:"" group:"Guests" help:"List the invited keys and the issued tokens."`
	MCP    mcpCmd    `cmd:"" group:"Guests" name:"mcp" help:"Serve the room's tools on standard input and output, for an agent that pullcept did not start."`

	Doctor     DoctorOptions `cmd:"" group:"Set-up" help:"Check the terminal, the home folder and the agent CLIs, and say how to fix what is wrong."`
	Completion completionCmd `cmd:"" group:"Set-up" help:"Print the script that completes pullcept's commands in a shell."`
	Complete   completeCmd   `cmd:"" hidden:"" name:"__complete" passthrough:""`
	Health     healthCmd     `cmd:"" hidden:""`
}

const description = `A terminal multiplexer in which people and AI coding CLIs share one room.

A command starts the host if there is none. PULLCEPT_HOME selects the home folder, and with it the host. With PULLCEPT_TOKEN set, as it is inside a seat, a command has only that token's rights.

Exit codes: 0 done, 1 failed, 2 wrong usage, 3 refused by the floor, 4 timed out.`

// Command is a command line that has been parsed.
type Command struct {
	parsed *kong.Context
	kinds  []string
}

// grammarFor returns a grammar that has all that a command line needs.
func grammarFor(args []string) any {
	if len(args) == 0 || args[0] == "attach" || slices.Equal(args, []string{"--version"}) {
		return &screenGrammar{}
	}
	return &grammar{}
}

func newParser(root any, options ...kong.Option) *kong.Kong {
	return kong.Must(root, append([]kong.Option{
		kong.Name("pullcept"), kong.Description(description),
		kong.Vars{"version": "pullcept " + version.String(), "kinds": "A kind of seat", "presets": strings.Join(preset.Names(), ", ")},
	}, options...)...)
}

// Parse reads a command line. It returns nil and an exit code if there is
// nothing left to do: it has printed help, the version or what is wrong. kinds
// are the names of the kinds of seat, for the help. translator is called only if there
// is something to print, since reading the settings and the catalogue takes time.
func Parse(args, kinds []string, translator func() i18n.Translator, stdout, stderr io.Writer) (*Command, int) {
	if countFlags(args) > maxFlags {
		fmt.Fprintln(stderr, "pullcept:", translator().T("the options are over the limit of %d; put -- before words that are text", maxFlags))
		return nil, ExitUsage
	}
	printedHelp := false
	parser := newParser(grammarFor(args), kong.Writers(stdout, stderr), kong.Exit(func(int) { printedHelp = true }),
		kong.Help(func(_ kong.HelpOptions, ctx *kong.Context) error { return printHelp(ctx, translator()) }),
		kong.Vars{"kinds": strings.Join(kinds, ", ")})
	parsed, err := parser.Parse(normalizeArgs(args))
	switch {
	case printedHelp:
		return nil, ExitDone
	case err != nil:
		meant, _ := findCommand(parser.Model.Node, args)
		tr := translator()
		fmt.Fprintln(stderr, "pullcept:", room.Plain(explainMistake(err, parser.Model.Node, args, tr)))
		fmt.Fprintln(stderr, tr.T("Run `%s --help` for usage.", pathOf(meant)))
		return nil, ExitUsage
	}
	return &Command{parsed: parsed, kinds: kinds}, ExitDone
}

// maxFlags bounds the options of a line, since kong's time grows with their square.
const maxFlags = 1000

func countFlags(args []string) (n int) {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		if strings.HasPrefix(arg, "-") {
			n++
		}
	}
	return n
}

// normalizeArgs accepts two things that people type and kong would refuse: "help X",
// and last text that begins with a dash but can be no flag, as in a Markdown list.
func normalizeArgs(args []string) []string {
	last := len(args) - 1
	switch {
	case last >= 0 && args[0] == "help":
		return append(slices.Clone(args[1:]), "--help")
	case last > 0 && isDashedText(args[last]) && !slices.Contains(args, "--"):
		return slices.Insert(slices.Clone(args), last, "--")
	}
	return args
}

func isDashedText(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	rest, dashed := strings.CutPrefix(name, "-")
	// "-tMy title" is a short flag with its value.
	return dashed && strings.ContainsAny(rest, " \n") && (rest[0] > unicode.MaxASCII || !unicode.IsLetter(rune(rest[0])))
}

// findCommand follows the words that name commands, and returns the rest.
func findCommand(node *kong.Node, words []string) (*kong.Node, []string) {
	for len(words) > 0 {
		i := slices.IndexFunc(node.Children, func(child *kong.Node) bool {
			return child.Name == words[0] || slices.Contains(child.Aliases, words[0])
		})
		if i < 0 {
			break
		}
		node, words = node.Children[i], words[1:]
	}
	return node, words
}

// pathOf returns the words that lead to a command, as in "pullcept seat start".
func pathOf(node *kong.Node) string {
	if node.Parent == nil {
		return node.Name
	}
	return pathOf(node.Parent) + " " + node.Name
}

// Name returns the first word of the command, such as "attach" or "seat".
func (c *Command) Name() string { return strings.Fields(pathOf(c.parsed.Selected()))[1] }

// OptionsOf returns the flags of a command that the client has a part in. T must be the
// type that goes with its Name, such as ServeOptions with "serve".
func OptionsOf[T any](c *Command) T { return c.parsed.Selected().Target.Interface().(T) }

// Where says where a command runs.
type Where int

// A command that runs in the client is given a Call with no Session and no Host.
const (
	InHost        Where = iota // which is started if need be
	InRunningHost              // or, if there is none, in the client
	InClient
)

// Where says where the command runs.
func (c *Command) Where() Where {
	switch c.Name() {
	case "serve", "doctor", "completion":
		return InClient
	case "stop", "restart", "status", "__complete":
		return InRunningHost
	}
	return InHost
}
