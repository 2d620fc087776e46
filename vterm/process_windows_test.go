package vterm

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/windows"
)

// detachFromTree takes cmd out of reach of the console's closing.
func detachFromTree(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}
}

func ignoreRequestsToEnd() {}

func awaitMark() {}

func underWine() bool {
	return windows.NewLazySystemDLL("ntdll.dll").NewProc("wine_get_version").Find() == nil
}

// Launchers as npm writes them, for a script and for a program.
const (
	launcherHead   = "@ECHO off\r\nGOTO start\r\n:find_dp0\r\nSET dp0=%~dp0\r\nEXIT /b\r\n:start\r\nSETLOCAL\r\nCALL :find_dp0\r\n"
	scriptLauncher = launcherHead + "\r\nIF EXIST \"%dp0%\\node.exe\" (\r\n  SET \"_prog=%dp0%\\node.exe\"\r\n) ELSE (\r\n" +
		"  SET \"_prog=node\"\r\n  SET PATHEXT=%PATHEXT:;.JS;=;%\r\n)\r\n\r\n" +
		`endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%" --no-warnings "%dp0%\node_modules\@a\b\cli.js" %*` + "\r\n"
	programLauncher = launcherHead + `"%dp0%\node.exe"   %*` + "\r\n"
)

// install writes files, and this test binary as node.exe, into a folder with an
// awkward name. It returns the folder and a command that looks for "tool" there.
func install(t *testing.T, files map[string]string) (string, Command) {
	t.Helper()
	c := roleCommand("report", "")
	binary, err := os.ReadFile(c.Path)
	dir := filepath.Join(t.TempDir(), "Program Files (x86)", "道具")
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	files["node.exe"] = string(binary)
	for name, content := range files {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), []byte(content), 0o700)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	c.Path, c.Env = "tool", append(c.Env, "Path="+dir, "VALUE=expanded")
	return dir, c
}

func TestACLIInstalledAsThreeLaunchersStartsWithItsArguments(t *testing.T) {
	t.Parallel()
	dir, c := install(t, map[string]string{"tool": "#!/bin/sh\n", "tool.ps1": "exit 1", "tool.cmd": scriptLauncher})
	c.Args = awkwardArgs
	want := append([]string{"--no-warnings", filepath.Join(dir, `node_modules\@a\b\cli.js`)}, awkwardArgs...)
	if got := reportOf(t, c).Args; !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestALauncherOfAProgramPassesItsArguments(t *testing.T) {
	t.Parallel()
	_, c := install(t, map[string]string{"TOOL.CMD": programLauncher})
	c.Args = awkwardArgs
	if got := reportOf(t, c).Args; !slices.Equal(got, awkwardArgs) {
		t.Errorf("got %q", got)
	}
}

func TestAnyOtherBatchFileRunsAndItsArgumentsStayText(t *testing.T) {
	t.Parallel()
	_, c := install(t, map[string]string{"tool.cmd": "@echo off\r\nset VALUE=by the script\r\n\"%~dp0node.exe\" %*\r\n"})
	c.Args = []string{"plain", "", "two words", "a&b|c", "(x)^<y>", "!VALUE!", "日本語", `C:\Program Files (x86)\`, `say "hi&bye"`}
	if !underWine() { // whose cmd.exe, unlike Microsoft's, expands a variable's value again
		c.Args = slices.Insert(c.Args, 1, "%VALUE%", "100%")
	}
	if got := reportOf(t, c); !slices.Equal(got.Args, c.Args) || got.Value != "by the script" {
		t.Errorf("got  %q\nwant %q", got, c.Args)
	}
}

func TestWhatWindowsCannotPassIsRefusedWithACure(t *testing.T) {
	t.Parallel()
	dir, c := install(t, map[string]string{"tool.cmd": "@echo off\r\n", "other.ps1": ""})
	for _, bad := range []struct{ path, arg, want string }{
		{"tool", "two\nlines", "line break"},
		{"tool", strings.Repeat("x", maxBatchLine), "as files"},
		{"node", strings.Repeat("x", maxCommandLine), "as files"},
		{filepath.Join(dir, "other.ps1"), "", "name the program"},
	} {
		c.Path, c.Args = bad.path, []string{bad.arg}
		if _, err := StartProcess(c); err == nil || !strings.Contains(err.Error(), bad.want) {
			t.Errorf("%s: got %v, want %q", bad.path, err, bad.want)
		}
	}
	if _, err := batchLaunch(Command{Path: filepath.Join(dir, "tool.cmd"), Dir: `\\server\share\project`}); err == nil || !strings.Contains(err.Error(), "drive letter") {
		t.Errorf("in a network folder: got %v", err)
	}
}

func TestALauncherThatDoesMoreIsNotReplaced(t *testing.T) {
	edited := strings.Replace(scriptLauncher, "\r\nIF EXIST", "@SET NODE_OPTIONS=--x\r\nIF EXIST", 1)
	for _, script := range []string{edited, scriptLauncher + "echo done\r\n"} {
		if s, ok := parseShim(script); ok {
			t.Errorf("%q was read as %+v", script, s)
		}
	}
}

func FuzzParseShim(f *testing.F) {
	f.Add(scriptLauncher)
	f.Add(programLauncher)
	f.Fuzz(func(t *testing.T, script string) {
		if s, ok := parseShim(script); ok && (s.target == "" || strings.Contains(s.target, `"`)) {
			t.Errorf("target %q", s.target)
		}
	})
}
