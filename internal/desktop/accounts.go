package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/uuid"

	"pullcept/internal/config"
	"pullcept/internal/i18n"
	"pullcept/room"
)

// account is an entry of the desktop app's config.json.
type account struct {
	ID        string   `json:"id"`
	Name      string   `json:"name"`
	Nickname  string   `json:"nickname"`
	Kind      string   `json:"kind"`
	Hue       *float64 `json:"hue"`
	Avatar    bool     `json:"avatar"`
	Command   string   `json:"command"`
	Args      []string `json:"args"`
	Cwd       string   `json:"cwd"`
	Character string   `json:"character"`
	Resume    string   `json:"resume_command"`
	Server    string   `json:"server"`
	Env       []struct {
		Name   string `json:"name"`
		Sealed string `json:"sealed"`
	} `json:"env"`
	AppServer     *bool `json:"codex_app_server"`
	OutputStyle   *bool `json:"codex_output_style"`
	RemoteControl bool  `json:"codex_remote_control"`
	ResumeNotice  *bool `json:"resume_notice"`
}

const claude, codex, generic = "claude", "codex", "generic"

var (
	kinds = map[string]string{
		"admin": config.KindPerson, "user": config.KindPerson, "mcp": config.KindMCP,
		"claude_code": claude, "codex_cli": codex, "cli": generic,
	}
	defaultResume = map[string]string{claude: "claude --resume {session_id}", codex: "codex resume {session_id}"}
)

func readAccounts(path string) ([]account, error) {
	var file struct {
		Accounts []account `json:"accounts"`
		Tabs     []account `json:"tabs"` // their name in old versions
	}
	switch err := readJSON(path, &file); {
	case errors.Is(err, fs.ErrNotExist):
		return []account{{ID: "account-1", Name: "Claude Code", Command: claude, Kind: "claude_code"}}, nil
	case err != nil:
		return nil, err
	case file.Accounts != nil:
		return file.Accounts, nil
	case file.Tabs != nil:
		return file.Tabs, nil
	}
	return nil, i18n.Errorf("%s has no list of accounts, so it is not the desktop app's", path)
}

// kind is empty for one that is not known.
func (a account) kind() string {
	if written := strings.ToLower(strings.TrimSpace(a.Kind)); written != "" && written != "ai" {
		return kinds[written]
	}
	program := programName(a.Command)
	if own, known := defaultResume[program]; known && cmp.Or(strings.TrimSpace(a.Resume), own) == own {
		return program
	}
	return generic
}

// programName is the bare name of a program, whichever system its path is from.
func programName(command string) string {
	base := path.Base(strings.ToLower(strings.ReplaceAll(strings.TrimSpace(command), `\`, "/")))
	return strings.TrimSuffix(base, path.Ext(base))
}

// accountID keeps an id unless it could not name a file.
func accountID(id string) string {
	if key, ok := strings.CutPrefix(id, "mcp-"); ok {
		return config.ServerAccountID(key)
	}
	if id == "" || config.ValidID(id) {
		return id
	}
	return derivedID(id)
}

// derivedID is the same in every import, so a second import adds no duplicates.
func derivedID(seed string) string {
	return uuid.NewSHA1(uuid.NameSpaceOID, []byte(seed)).String()
}

func oneLine(text string, limit int) string {
	return fmt.Sprintf("%.*s", limit, room.OneLine(ansi.Strip(text))) // which counts characters
}

// identity is who the account is, without how it is launched.
func (a account) identity() config.Account {
	full := oneLine(a.Name, config.MaxNameLength)
	imported := config.Account{ID: accountID(a.ID), Name: cmp.Or(oneLine(a.Nickname, config.MaxNameLength), full), FullName: full, Kind: a.kind()}
	if a.Hue != nil {
		imported.Hue = new(math.Mod(math.Mod(*a.Hue, 360)+360, 360))
	}
	if imported.Kind == config.KindMCP {
		imported.Server = cmp.Or(a.Server, strings.TrimPrefix(a.ID, "mcp-"))
	}
	return imported
}

func (r *importer) importAccounts(ctx context.Context) error {
	seen := map[string]bool{}
	for _, a := range r.accounts {
		if err := ctx.Err(); err != nil {
			return err
		}
		imported := a.identity()
		warn := func(err error) { r.warn(i18n.Errorf("account %s: %w", cmp.Or(imported.Name, imported.ID), err)) }
		switch {
		case imported.ID == "" || seen[imported.ID]:
			warn(i18n.Errorf("not brought, because it has no id of its own"))
		case imported.Kind == "":
			warn(i18n.Errorf("not brought, because its kind %q is not known", a.Kind))
		default:
			seen[imported.ID] = true
			if err := r.importAccount(a, imported, warn); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *importer) importAccount(a account, imported config.Account, warn func(error)) error {
	if imported.IsSeat() {
		a.addLaunch(&imported, warn)
		a.addEnv(&imported, warn)
	}
	saved, known := r.Config.Account(imported.ID)
	if !known {
		if _, mistake := r.Config.Check(imported); mistake == nil && a.Avatar { // Save reports the mistake
			r.importAvatar(a, &imported, warn)
		}
		var err error
		saved, err = r.Config.Save(imported)
		if errors.As(err, new(*config.Mistake)) {
			warn(i18n.Errorf("not brought: %w", err))
			return nil
		} else if err != nil {
			return err
		}
		r.Accounts++
	}
	r.checkUsable(saved, warn)
	return nil
}

func (a account) addLaunch(imported *config.Account, warn func(error)) {
	imported.Dir, imported.Command, imported.Args = a.Cwd, strings.TrimSpace(a.Command), slices.Clone(a.Args)
	imported.Character = strings.TrimSpace(a.Character)
	imported.NoAutoResume = a.ResumeNotice != nil && !*a.ResumeNotice
	switch imported.Kind {
	case claude:
		imported.Args = withoutSessionID(imported.Args)
	case codex:
		if a.AppServer != nil && !*a.AppServer {
			imported.Mode = config.ModeHooks
		}
		imported.RemoteControl = a.RemoteControl && imported.Mode != config.ModeHooks
		if a.RemoteControl && !imported.RemoteControl {
			warn(i18n.Errorf("remote control needs the CLI's own server, and so does not work in hook mode"))
		}
		if a.OutputStyle != nil {
			warn(i18n.Errorf("the switch for Codex's output style was not brought; a character applies whenever the account names one"))
		}
	case generic:
		if imported.Character != "" {
			warn(i18n.Errorf("an account of kind %s cannot wear a character", generic))
		}
		imported.Character = ""
		words, err := config.SplitArgs(a.Resume)
		if err != nil || len(words) > 0 && programName(words[0]) != programName(a.Command) {
			warn(i18n.Errorf("its resume command was not brought, because it does not run the account's own command"))
		} else if len(words) > 0 {
			imported.ResumeArgs = words[1:]
		}
	}
}

// withoutSessionID drops the option that old versions kept among the user's own.
func withoutSessionID(args []string) []string {
	var kept []string
	for i := 0; i < len(args); i++ {
		if args[i] == "--session-id" {
			i++
		} else if !strings.HasPrefix(args[i], "--session-id=") {
			kept = append(kept, args[i])
		}
	}
	return kept
}

var dpapiValue = regexp.MustCompile(`^dpapi:[0-9a-f]*$`)

// addEnv carries values over still sealed. One that will not open here stops
// the launch with its name, which is safer than launching without it.
func (a account) addEnv(imported *config.Account, warn func(error)) {
	imported.Env = config.Env{}
	for _, variable := range a.Env {
		value := config.Secret(cmp.Or(dpapiValue.FindString(strings.ToLower(variable.Sealed)), "dpapi:"))
		if err := config.CheckEnv(variable.Name, value); err != nil {
			warn(i18n.Errorf("a variable was not brought: %w", err))
			continue
		}
		imported.Env[variable.Name] = value
	}
}

func (r *importer) importAvatar(a account, imported *config.Account, warn func(error)) {
	picture, err := config.ReadAvatar(r.path("avatars", config.EscapeID(a.ID)+".png"))
	if err == nil {
		err = r.Config.Home().SaveAvatar(imported.ID, picture)
	}
	if err != nil {
		warn(i18n.Errorf("its avatar was not brought: %w", err))
		return
	}
	imported.Avatar = config.AvatarImage
	r.Avatars++
}

// checkUsable warns of what the user has to correct in a stored account.
func (r *importer) checkUsable(a config.Account, warn func(error)) {
	for _, name := range a.Env.Names() {
		if _, err := r.Config.Reveal(config.Env{name: a.Env[name]}); err != nil {
			warn(err)
		}
	}
	for _, path := range []string{a.Dir, a.Command} {
		if isMissing(path) {
			warn(errMissing(path))
		}
	}
	if _, err := r.Config.Find(a.Name); err != nil {
		warn(err)
	}
}

var windowsPath = regexp.MustCompile(`^([A-Za-z]:[\\/]|\\\\)`)

// isMissing reports whether text is an absolute path that leads nowhere here.
func isMissing(text string) bool {
	if !filepath.IsAbs(text) {
		return windowsPath.MatchString(text)
	}
	isShare := strings.HasPrefix(text, `\\`) // Stat could hang on one
	return !isShare && !exists(text)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func errMissing(path string) error {
	return i18n.Errorf("%s is not on this machine; edit the account to change it", path)
}
