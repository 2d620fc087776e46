package hooks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Relay is the command `pullcept hook [--quiet|--tee] [EVENT]`, for reports that a
// CLI will only hand to a command. It posts its input to the host of the seat
// that it runs in and prints the reply. With --quiet it prints nothing; with
// --tee it prints its input, whatever becomes of the report, so that a command
// of the user's can be piped after it.
func Relay(ctx context.Context, args []string, stdin io.Reader, stdout io.Writer, getenv func(string) string) error {
	body, err := io.ReadAll(io.LimitReader(stdin, maxBody+1))
	if err != nil {
		return err
	}
	if slices.Contains(args, "--tee") {
		if _, err := stdout.Write(body); err != nil {
			return err
		}
		stdout = io.Discard
	}
	if slices.Contains(args, "--quiet") {
		stdout = io.Discard
	}
	target, err := url.Parse(getenv("PULLCEPT_MCP_URL"))
	if err != nil || target.Host == "" {
		return errors.New("pullcept hook only works inside a seat")
	}
	target.Path, target.RawQuery = Path, ""
	if i := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") }); i >= 0 {
		target.RawQuery = url.Values{"event": {args[i]}}.Encode()
	}
	return post(ctx, target.String(), getenv("PULLCEPT_TOKEN"), string(body), stdout)
}

func post(ctx context.Context, target, token, body string, reply io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+token)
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
