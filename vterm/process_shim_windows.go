package vterm

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"golang.org/x/sys/windows"
)

// programTypes are the endings that we can start, in the order that cmd.exe tries them.
var programTypes = []string{".com", ".exe", ".bat", ".cmd"}

// executable returns the program at path, whose ending may be left off.
func executable(path string) (string, error) {
	endings := programTypes
	if slices.Contains(programTypes, strings.ToLower(filepath.Ext(path))) {
		endings = append([]string{""}, programTypes...)
	}
	for _, ending := range endings {
		if info, err := os.Stat(path + ending); err == nil && !info.IsDir() {
			return path + ending, nil
		}
	}
	if _, err := os.Stat(path); err == nil {
		return "", &exec.Error{Name: path, Err: errors.New("not an .exe, .com, .cmd or .bat file; name the program that runs it")}
	}
	return "", &exec.Error{Name: path, Err: fs.ErrNotExist}
}

// launch is a command in the terms of CreateProcess.
type launch struct {
	program, line string
	env           []string
}

// newLaunch keeps cmd.exe out of the way where it can, since that reads
// arguments as commands. An npm shim is replaced by what it would run.
func newLaunch(c Command) (launch, error) {
	argv := []string{c.Path}
	if ending := strings.ToLower(filepath.Ext(c.Path)); ending == ".cmd" || ending == ".bat" {
		script, err := os.ReadFile(c.Path)
		if err != nil {
			return launch{}, err
		}
		shim, ok := parseShim(string(script))
		if !ok {
			return batchLaunch(c)
		}
		argv, err = shim.argv(filepath.Dir(c.Path), c.Env)
		if err != nil {
			return launch{}, err
		}
	}
	return launch{argv[0], windows.ComposeCommandLine(append(argv, c.Args...)), c.Env}, nil
}

// shim is what one of npm's launchers runs.
type shim struct {
	interpreter string   // empty if the target is a program itself
	options     []string // from the target's #! line
	target      string   // relative to the launcher
}

// npmShim matches the whole of a launcher as npm has written it since version 7,
// so that a script that does anything more still runs as a script.
var npmShim = regexp.MustCompile(`(?i)^` + strings.ReplaceAll(
	`@ECHO off GOTO start :find_dp0 SET dp0=%~dp0 EXIT /b :start SETLOCAL CALL :find_dp0 `+
		`(?:IF EXIST "[^"]+" \( SET "_prog=[^"]+" \) ELSE \( SET "_prog=([^"]+)" (?:SET PATHEXT=\S+ )?\) `+
		`endLocal & goto #_undefined_# 2>NUL \|\| title %COMSPEC% & (?:set PATHEXT=\S+ & )?"%_prog%" ([^"%\n]*))?`+
		`"%dp0%\\([^"]+)" %\*\s*$`, " ", `\s+`))

func parseShim(script string) (shim, bool) {
	m := npmShim.FindStringSubmatch(script)
	if m == nil {
		return shim{}, false
	}
	return shim{interpreter: m[1], options: strings.Fields(m[2]), target: m[3]}, true
}

// argv is the command of a launcher that stands in dir. Like the launcher, it
// prefers an interpreter that stands there too.
func (s shim) argv(dir string, env []string) ([]string, error) {
	target := filepath.Join(dir, s.target)
	if s.interpreter == "" {
		return []string{target}, nil
	}
	interpreter, err := executable(filepath.Join(dir, s.interpreter+".exe"))
	if err != nil {
		interpreter, err = LookPath(s.interpreter, env)
	}
	if err == nil && !strings.EqualFold(filepath.Ext(interpreter), ".exe") {
		// CreateProcess would hand a script to cmd.exe, arguments unguarded.
		interpreter, err = LookPath(s.interpreter+".exe", env)
	}
	return slices.Concat([]string{interpreter}, s.options, []string{target}), err
}

const (
	batchVariable = "VTERM_BATCH"
	maxBatchLine  = 8191 // cmd.exe's limit, in UTF-16 units
)

// batchLaunch runs any other script by cmd.exe. Quotes disarm every character
// but %, so the line goes in a variable, whose value is not searched for % again.
func batchLaunch(c Command) (launch, error) {
	if len(filepath.VolumeName(c.Dir)) > len("C:") { // cmd.exe would go on in the Windows folder instead
		return launch{}, errors.New("a batch file cannot start in a network folder; give the folder a drive letter, or name the program that it runs")
	}
	words := []string{`"` + c.Path + `"`}
	for _, arg := range c.Args {
		if strings.ContainsAny(arg, "\r\n") {
			return launch{}, errors.New("a batch file cannot take an argument with a line break; name the program that it runs")
		}
		words = append(words, batchQuote(arg))
	}
	line := strings.Join(words, " ")
	if len(utf16.Encode([]rune(line))) > maxBatchLine {
		return launch{}, fmt.Errorf("a batch file takes at most %d characters of arguments; pass long values as files", maxBatchLine)
	}
	system, err := windows.GetSystemDirectory()
	return launch{
		program: filepath.Join(system, "cmd.exe"),
		line:    `cmd.exe /d /e:on /v:off /s /c "%` + batchVariable + `%"`,
		env:     append(slices.Clip(c.Env), batchVariable+"="+line),
	}, err
}

var (
	plainWord   = regexp.MustCompile(`^[\w./:@-]+$`)
	beforeQuote = regexp.MustCompile(`(\\+)("|$)`)
)

// batchQuote quotes arg both for cmd.exe and for the C runtime of the program
// that the script passes it to. A quote is doubled, since cmd.exe knows no \".
func batchQuote(arg string) string {
	if plainWord.MatchString(arg) {
		return arg // scripts compare %1 with bare words
	}
	arg = beforeQuote.ReplaceAllString(arg, "$1$1$2")
	return `"` + strings.ReplaceAll(arg, `"`, `""`) + `"`
}
