package hooks

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
)

// NextCommandVariable holds the command that Relay runs with --next-in.
const NextCommandVariable = "PULLCEPT_NEXT_COMMAND"

// Relay is the command `pullcept hook [OPTION...] [EVENT]`, for reports that a CLI
// will only hand to a command. It posts its input to the host of the seat that it
// runs in and prints the reply.
//
//	--quiet         print nothing
//	--tee           print the input instead, for a command of the user's to be piped after it
//	--next-in=BASH  run the user's command from NextCommandVariable on the input instead,
//	                in this bash or, if it is empty, in PowerShell
//	--env=NAME      pass this variable on, as Event.Env
//
// The user's command gets its input whatever becomes of the report.
func Relay(ctx context.Context, args []string, stdin io.Reader, stdout io.Writer, getenv func(string) string) error {
	body, err := io.ReadAll(io.LimitReader(stdin, maxBody+1))
	if err != nil {
		return err
	}
	var next *exec.Cmd
	query, env, reply := url.Values{}, url.Values{}, stdout
	for _, arg := range args {
		switch option, value, _ := strings.Cut(arg, "="); {
		case option == "--quiet":
			reply = io.Discard
		case option == "--tee":
			reply = io.Discard
			if _, err := stdout.Write(body); err != nil {
				return err
			}
		case option == "--next-in":
			reply, next = io.Discard, shellCommand(ctx, value, getenv(NextCommandVariable))
		case option == "--env":
			env.Set(value, getenv(value))
		case !strings.HasPrefix(arg, "-"):
			query.Add("event", arg)
		}
	}
	err = post(ctx, getenv, query, env, body, reply)
	if next == nil {
		return err
	}
	next.Stdin, next.Stdout, next.Stderr = bytes.NewReader(body), stdout, os.Stderr
	return next.Run()
}

func shellCommand(ctx context.Context, bash, command string) *exec.Cmd {
	if bash != "" {
		return exec.CommandContext(ctx, bash, "-c", command)
	}
	powerShell := "pwsh"
	if _, err := exec.LookPath(powerShell); err != nil {
		powerShell = "powershell" // the older one, which comes with Windows
	}
	return exec.CommandContext(ctx, powerShell, "-NoProfile", "-NonInteractive", "-Command", command)
}

func post(ctx context.Context, getenv func(string) string, query, env url.Values, body []byte, reply io.Writer) error {
	target, err := url.Parse(getenv("PULLCEPT_MCP_URL"))
	if err != nil || target.Host == "" {
		return errors.New("pullcept hook only works inside a seat")
	}
	target.Path, target.RawQuery = Path, query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+getenv("PULLCEPT_TOKEN"))
	request.Header.Set(envHeader, env.Encode())
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		why, _ := io.ReadAll(response.Body)
		return fmt.Errorf("the host refused the report: %s", strings.TrimSpace(string(why)))
	}
	_, err = io.Copy(reply, response.Body)
	return err
}
