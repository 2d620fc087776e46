package e2e_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/tools"
)

// toolIn runs a developer's tool in dir, and returns its output.
func toolIn(t *testing.T, dir string, env []string, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	var complaints bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &complaints)
	}
	return string(out)
}

// publish makes a repository of the source as it is now, uncommitted changes
// included, with the tag v1.2.3, and returns its URL.
func publish(t *testing.T, dir string) string {
	t.Helper()
	source, err := filepath.Abs(filepath.Join("..", ".."))
	if err != nil {
		t.Fatal(err)
	}
	bare := filepath.Join(dir, "pullcept.git")
	toolIn(t, dir, nil, "git", "init", "--quiet", "--bare", bare)
	env := []string{"GIT_DIR=" + bare, "GIT_WORK_TREE=" + source, "GIT_CONFIG_GLOBAL=" + os.DevNull}
	toolIn(t, source, env, "git", "add", "--all")
	toolIn(t, source, env, "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "--quiet", "--message=Release")
	toolIn(t, source, env, "git", "tag", "v1.2.3")
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(bare), "/")}).String()
}

func readAll(t *testing.T, elem ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(elem...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// tryInstalled does a new user's first steps with the program in dir, and returns its path.
func tryInstalled(t *testing.T, dir, version string) string {
	t.Helper()
	program, err := exec.LookPath(filepath.Join(dir, "pullcept"))
	if err != nil {
		t.Fatal(err)
	}
	h := e2e.NewHome(t)
	h.Setenv("PATH", dir)
	run := func(args ...string) string {
		out, err := h.Command(program, args...).CombinedOutput()
		if err != nil {
			t.Fatalf("pullcept %q: %v\n%s", args, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	if got := run("--version"); !regexp.MustCompile(`(^| )` + version + `$`).MatchString(got) {
		t.Errorf("--version says %q, want %s", got, version)
	}
	run("account", "add", "Guide", "--kind", "guide")
	run("seat", "start", "Guide", "--wait")
	if run("ask", "Guide", "hello") == "" {
		t.Error("the guide said nothing")
	}
	run("stop")
	return program
}

// snapshot has goreleaser build into dist, with builds in place of the list of targets.
func snapshot(t *testing.T, clone string, env []string, builds, skip string) {
	t.Helper()
	goreleaser, err := tools.Goreleaser()
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "config.yaml")
	config := regexp.MustCompile(`goos: \[.*\]\s+goarch: \[.*\]`).ReplaceAll(readAll(t, clone, ".goreleaser.yaml"), []byte(builds))
	if err := os.WriteFile(path, config, 0o600); err != nil {
		t.Fatal(err)
	}
	toolIn(t, clone, env, goreleaser, "release", "--snapshot", "--clean", "--skip="+skip, "--config", path)
}

// The two ways run in turn and with the same flags, so the second finds the code compiled.
func TestInstallingOutsideTheCheckout(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	clone := filepath.Join(root, "clone")
	toolIn(t, root, nil, "git", "clone", "--quiet", publish(t, root), clone)
	env := []string{"CGO_ENABLED=0", "GOFLAGS=-trimpath"}

	t.Run("from a clone", func(t *testing.T) {
		bin := t.TempDir()
		toolIn(t, clone, append(env, "GOBIN="+bin), "go", "install", ".")
		tryInstalled(t, bin, `1\.2\.3`)
	})

	t.Run("from a snapshot archive", func(t *testing.T) {
		// Of the six targets, only the one that can run here is built.
		snapshot(t, clone, env, fmt.Sprintf("targets: [%s_%s]", runtime.GOOS, runtime.GOARCH), "nfpm,scoop,winget,homebrew")

		var sum, archive string
		if _, err := fmt.Sscan(string(readAll(t, clone, "dist", "checksums.txt")), &sum, &archive); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%x", sha256.Sum256(readAll(t, clone, "dist", archive))); got != sum {
			t.Errorf("%s has the sum %s, not %s", archive, got, sum)
		}
		dir, tar := t.TempDir(), "tar"
		if runtime.GOOS == "windows" {
			tar = filepath.Join(os.Getenv("SystemRoot"), "System32", "tar.exe") // Git's own reads no zip
		}
		toolIn(t, dir, nil, tar, "-xf", filepath.Join(clone, "dist", archive))
		program := tryInstalled(t, dir, `1\.2\.3-SNAPSHOT-\w+`)

		info, err := buildinfo.ReadFile(program)
		if err != nil {
			t.Fatal(err)
		}
		notices := string(readAll(t, dir, "THIRD-PARTY-NOTICES.txt"))
		for _, module := range info.Deps {
			if !strings.Contains(notices, "\n"+module.Path+" "+module.Version+"\n") {
				t.Errorf("the notices leave out %s", module.Path)
			}
		}
		if strings.Contains(notices, "pgregory.net/rapid") {
			t.Error("the notices list a module that only tests use")
		}
		for _, name := range []string{"pullcept.bash", "_pullcept", "pullcept.fish", "pullcept.ps1"} {
			if !bytes.Contains(readAll(t, dir, "completions", name), []byte("pullcept")) {
				t.Errorf("%s is no completion", name)
			}
		}
	})

	t.Run("the Windows archive and the manifests", func(t *testing.T) {
		const repository = "https://github.com/owner/fork"
		toolIn(t, clone, nil, "git", "remote", "set-url", "origin", repository+".git")
		// An empty program stands in for ours, which would take minutes to compile twice more.
		if err := os.WriteFile(filepath.Join(clone, "main.go"), []byte("package main\n\nfunc main() {}\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		snapshot(t, clone, env, "targets: [windows_amd64, darwin_amd64]", "nfpm,before")

		zips, _ := filepath.Glob(filepath.Join(clone, "dist", "*.zip"))
		if len(zips) != 1 {
			t.Fatalf("the zip files are %v", zips)
		}
		archive, err := zip.OpenReader(zips[0])
		if err != nil {
			t.Fatal(err)
		}
		defer archive.Close()
		for name, start := range map[string]string{"pullcept.exe": "MZ", "conpty.dll": "MZ", "OpenConsole.exe": "MZ", "CONPTY-NOTICE.txt": "conpty.dll"} {
			if data, err := fs.ReadFile(archive, name); !bytes.HasPrefix(data, []byte(start)) {
				t.Errorf("%s is missing or wrong: %v", name, err)
			}
		}
		for _, pattern := range []string{"scoop/pullcept.json", "homebrew/Casks/pullcept.rb", "winget/manifests/*/*/*/*/*.installer.yaml"} {
			found, _ := filepath.Glob(filepath.Join(clone, "dist", pattern))
			if len(found) != 1 || !bytes.Contains(readAll(t, found[0]), []byte(repository+"/releases/download/")) {
				t.Errorf("%s, found as %v, does not point at the repository", pattern, found)
			}
		}
	})
}
