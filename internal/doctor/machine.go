package doctor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"pullcept/internal/config"
	"pullcept/internal/version"
	"pullcept/seats"
	"pullcept/vterm"
)

func (c checker) home(context.Context) []finding {
	tr, dir := c.Tr, string(c.Home)
	if err := writable(dir); err != nil {
		return []finding{{failure, tr.T("%s cannot be written: %s", dir, err), tr.T("set PULLCEPT_HOME to a folder of your own")}}
	}
	var found []finding
	switch private, err := c.Home.Private(); {
	case errors.Is(err, fs.ErrNotExist):
		return []finding{{level: good, fact: tr.T("%s will be made on first use", dir)}}
	case private:
		found = append(found, finding{level: good, fact: tr.T("%s is yours alone", dir)})
	default:
		found = append(found, finding{warning, tr.T("other users can read %s", dir),
			tr.T("the host closes it as it starts; if this stays, set PULLCEPT_HOME to a disk that keeps permissions")})
	}
	for _, err := range []error{config.Inspect(c.Home, c.Config), c.SignIn} {
		if err != nil {
			found = append(found, finding{level: failure, fact: tr.Error(err)}) // a mistake names its own cure
		}
	}
	if c.Home.UsesKeyFile() {
		found = append(found, finding{note, tr.T("there was no keyring, so the key to your secrets is the file %s", c.Home.KeyFile()),
			tr.T("leave it out of backups and copies that others can read")})
	}
	return found
}

// writable tries dir, or the nearest folder above it that exists.
func writable(dir string) error {
	f, err := os.CreateTemp(dir, ".doctor-*")
	if err == nil {
		return errors.Join(f.Close(), os.Remove(f.Name()))
	}
	if _, missing := os.Lstat(dir); missing != nil && filepath.Dir(dir) != dir {
		return writable(filepath.Dir(dir))
	}
	return errors.Unwrap(err) // without the trial file's name
}

// cliKinds returns the kinds that have a program to look for.
func (c checker) cliKinds() []seats.Kind {
	return slices.DeleteFunc(slices.Clone(c.Kinds), func(k seats.Kind) bool { return k.Command == "" || k.BuiltIn })
}

func (c checker) clis(ctx context.Context) []finding {
	return atOnce(c.cliKinds(), func(k seats.Kind) finding { return c.cli(ctx, k) })
}

func (c checker) cli(ctx context.Context, k seats.Kind) finding {
	tr := c.Tr
	path, err := vterm.LookPath(k.Command, c.Env)
	if err != nil {
		return finding{note, tr.T("%s: %s is not on PATH", k.Title, k.Command), tr.T("to install it: %s", k.Install)}
	}
	answer, err := c.output(ctx, path, "--version")
	if err != nil {
		return finding{warning, tr.T("%s: %s does not run: %s", k.Title, path, tr.Error(err)), tr.T("to install it again: %s", k.Install)}
	}
	installed := version.Find(answer)
	switch order := version.Compare(installed, k.Tested); {
	case installed == "":
		return finding{warning, tr.T("%s: %s names no version, and may be another program", k.Title, path), tr.T("to install it: %s", k.Install)}
	case order < 0 && k.Oldest != "" && version.Compare(installed, k.Oldest) >= 0:
		return finding{level: good, fact: tr.T("%s %s (%s) is known to work", k.Title, installed, path)}
	case order < 0:
		return finding{warning, tr.T("%s %s (%s) is older than the tested %s", k.Title, installed, path, k.Tested), tr.T("to upgrade it: %s", k.Install)}
	case order > 0:
		return finding{note, tr.T("%s %s (%s) is newer than the tested %s", k.Title, installed, path, k.Tested),
			tr.T("if its seats show as unknown, upgrade pullcept or go back to %s", k.Tested)}
	}
	return finding{level: good, fact: tr.T("%s %s (%s) is the tested version", k.Title, installed, path)}
}

// proxies never prints a proxy's address, which may hold a password.
func (c checker) proxies(context.Context) []finding {
	tr := c.Tr
	names := []string{"HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"}
	i := slices.IndexFunc(names, func(name string) bool { return c.getenv(name) != "" })
	if i < 0 {
		return []finding{{level: good, fact: tr.T("no proxy is set in the environment")}}
	}
	// Programs differ in which spelling they prefer, so each one that is set has to be right.
	lists := slices.DeleteFunc([]string{c.getenv("NO_PROXY"), c.getenv("no_proxy")}, func(list string) bool { return list == "" })
	if len(lists) == 0 || slices.ContainsFunc(lists, missesLoopback) {
		return []finding{{warning, tr.T("%s would catch scripts and outside agents that call the room on 127.0.0.1; seats pass it by", names[i]),
			tr.T("add 127.0.0.1,localhost to both NO_PROXY and no_proxy")}}
	}
	return []finding{{level: good, fact: tr.T("%s is set, and passes over 127.0.0.1", names[i])}}
}

func missesLoopback(list string) bool {
	hosts := strings.FieldsFunc(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	return !slices.Contains(hosts, "127.0.0.1") && !slices.Contains(hosts, "*")
}
