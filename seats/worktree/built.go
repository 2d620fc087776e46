package worktree

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pullcept/internal/disk"
)

// Nothing records who made an ignored file, so what tools make is known by its
// name or its first bytes. Anything else is taken for a seat's work.
var (
	// cacheFolders are filled by tools alone.
	cacheFolders = []string{
		"node_modules", ".pnpm-store", ".yarn", ".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".vite", ".nyc_output",
		"__pycache__", ".venv", ".tox", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".gradle", ".dart_tool", ".zig-cache",
		".terraform", ".cache", "Pods", "vendor", "DerivedData",
	}
	// outputFolders are filled by a build, but someone may also put notes there.
	outputFolders = []string{"build", "_build", ".build", "dist", "out", "target", "bin", "obj", "coverage", "htmlcov"}
	noteEndings   = []string{".md", ".patch", ".diff"}
	builtEndings  = []string{
		".o", ".a", ".obj", ".lib", ".so", ".dylib", ".dll", ".exe", ".pdb", ".class", ".jar", ".wasm", ".pyc", ".map", ".tsbuildinfo", ".log",
		".coverage", "coverage.out", ".eslintcache", ".DS_Store", "Thumbs.db", ".claude/settings.local.json",
	}
	// executableStarts are the first bytes of a program for Linux or macOS.
	executableStarts = []string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}
)

func isCacheFolder(dir string) bool {
	name := filepath.Base(dir)
	return slices.Contains(cacheFolders, name) || strings.HasSuffix(name, ".egg-info") ||
		disk.Exists(filepath.Join(dir, "CACHEDIR.TAG")) || disk.Exists(filepath.Join(dir, "pyvenv.cfg"))
}

// sourceFolders returns the folders that hold tracked files, given the entries of
// `git ls-files --stage`. A placeholder such as dist/.gitkeep does not count.
func sourceFolders(index []string) map[string]bool {
	folders := map[string]bool{}
	for _, entry := range index {
		_, name, _ := strings.Cut(entry, "\t")
		if strings.HasPrefix(filepath.Base(name), ".") {
			continue
		}
		for dir := filepath.Dir(name); dir != "." && !folders[dir]; dir = filepath.Dir(dir) {
			folders[dir] = true
		}
	}
	return folders
}

// inOutputFolder reports whether a file lies in one of outputFolders. A folder such as bin
// does not count if it holds tracked files.
func inOutputFolder(path string, sources map[string]bool) bool {
	for dir := filepath.Dir(path); dir != "." && !sources[dir]; dir = filepath.Dir(dir) {
		if slices.Contains(outputFolders, filepath.Base(dir)) {
			return true
		}
	}
	return false
}

// isBuilt reports whether the ignored file at path, from root, is a tool's output.
func isBuilt(root, path string, sources map[string]bool) bool {
	slashed := filepath.ToSlash(path)
	endsIn := func(endings []string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(slashed, ending) })
	}
	folders := strings.Split(filepath.ToSlash(filepath.Dir(path)), "/")
	inCache := slices.ContainsFunc(folders, func(name string) bool { return slices.Contains(cacheFolders, name) })
	// A copy of a file at the top, such as README.md, was put there by the build.
	isNote := endsIn(noteEndings) && !isCopy(filepath.Join(root, path), filepath.Join(root, filepath.Base(path)))
	isOutput := inOutputFolder(path, sources) && !isNote
	return inCache || isOutput || endsIn(builtEndings) || isExecutable(filepath.Join(root, path))
}

func isExecutable(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 4))
	return slices.Contains(executableStarts, string(start))
}

// isCopy reports whether two files have the same contents.
func isCopy(path, original string) bool {
	want, err := disk.Digest(original)
	if err != nil || want == "" {
		return false
	}
	got, err := disk.Digest(path)
	return err == nil && got == want
}
