package commands

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"pullcept/internal/actions"
	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/internal/push"
)

type pushCmd struct {
	Status pushStatusCmd `cmd:"" default:"withargs" help:"Print the address to subscribe to again, and what has failed."`
	Setup  pushSetupCmd  `cmd:"" help:"Make new, unguessable ntfy topics, and print the address to subscribe to with its QR code."`
	Test   pushTestCmd   `cmd:"" help:"Send one message."`
	Off    pushOffCmd    `cmd:"" help:"Stop pushing, and forget the topics and the token."`
}

type pushSetupCmd struct {
	Server    string `arg:"" optional:"" help:"The ntfy server. Default: https://ntfy.sh, which is public."`
	Answers   bool   `help:"Send the text of requests and questions too, with buttons that answer them."`
	Token     string `xor:"token" placeholder:"TOKEN" help:"The server's access token. It is stored encrypted."`
	TokenFile string `xor:"token" placeholder:"FILE|-" help:"Read the token, which keeps it out of your shell's history."`
	JSON      bool   `help:"Print a JSON object."`
}

func (cmd *pushSetupCmd) Run(c *Call) error {
	if err := c.Session.Need(actions.ManageAccess); err != nil {
		return err
	}
	setup := push.Setup{Server: cmd.Server, Token: cmd.Token, Answers: cmd.Answers, Language: c.Tr.Lang()}
	if cmd.TokenFile != "" {
		text, err := c.readText(cmd.TokenFile)
		if err != nil {
			return err
		}
		setup.Token = string(text)
		if strings.TrimSpace(setup.Token) == "" {
			return i18n.Errorf("%s holds no token", cmd.TokenFile)
		}
	}
	warning, err := c.Session.Phone().Set(c.Ctx, setup)
	if err != nil {
		return err
	}
	for _, sentence := range setup.Disclosure(c.Tr) {
		c.note(sentence)
	}
	if err := (&pushStatusCmd{JSON: cmd.JSON}).Run(c); err != nil {
		return err
	}
	c.note(c.Tr.T("Subscribe to this address in the ntfy app, and keep it secret. `pullcept push test` sends a message."))
	if warning != nil {
		c.Warn(i18n.Errorf("push is set up, but does not work yet: %w", warning))
	}
	return nil
}

type pushStatusCmd struct {
	JSON bool `help:"Print a JSON object."`
}

type pushJSON struct {
	On       bool     `json:"on"`
	URL      string   `json:"url,omitempty"`
	Server   string   `json:"server,omitempty"`
	Answers  bool     `json:"answers"`
	Problems []string `json:"problems"`
}

func (cmd *pushStatusCmd) Run(c *Call) error {
	status, err := c.Session.Phone().Status()
	if err != nil {
		return err
	}
	if cmd.JSON {
		out := pushJSON{On: status.URL != "", URL: status.URL, Server: status.Server, Answers: status.Answers, Problems: []string{}}
		for _, problem := range status.Problems {
			out.Problems = append(out.Problems, problem.In(event.Reader{}))
		}
		return c.JSON(out)
	}
	for _, problem := range status.Problems {
		c.note(problem.In(c.reader()))
	}
	if status.URL == "" {
		c.note(c.Tr.T("push is off; turn it on with `pullcept push setup`"))
		return nil
	}
	lines := []string{status.URL}
	for _, row := range push.QRCode(status.URL) {
		if c.Terminal {
			row = ansi.Style{}.ForegroundColor(ansi.BrightWhite).BackgroundColor(ansi.Black).Styled(row)
		}
		lines = append(lines, row)
	}
	return c.println(strings.Join(lines, "\n"))
}

type (
	pushTestCmd struct{}
	pushOffCmd  struct{}
)

func (*pushTestCmd) Run(c *Call) error { return c.Session.Phone().Test(c.Ctx) }
func (*pushOffCmd) Run(c *Call) error  { return c.Session.Phone().Off() }
