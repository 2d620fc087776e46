package git

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"pullcept/internal/wake"
)

// settleTime gathers the several writes of one git command into one signal.
const settleTime = 50 * time.Millisecond

// WatchRefs sends on changed, without blocking, when a branch of dir's repository
// moves, comes or goes, and when any of its worktrees checks out something else.
// It ends with ctx, or with stop.
func WatchRefs(ctx context.Context, dir string, changed chan<- struct{}) (stop func(), err error) {
	return watch(ctx, dir, changed, false)
}

// WatchCheckout is WatchRefs, and also tells of changes to the index and the files of
// dir's checkout. It leaves out ignored folders, and those past the limit in canWatch.
func WatchCheckout(ctx context.Context, dir string, changed chan<- struct{}) (stop func(), err error) {
	return watch(ctx, dir, changed, true)
}

// canWatch reports whether this many of a checkout's folders, with this many files
// in them, may be watched.
func canWatch(folders, files int) bool {
	switch runtime.GOOS {
	case "linux":
		return folders <= 2000 // all of a user's programs may share as few as 8,192 watches
	case "windows":
		return folders <= 1 // a folder cannot be renamed while one inside it is watched
	}
	return folders+files <= 1000 // kqueue holds each one open
}

type watcher struct {
	*fsnotify.Watcher
	repo  Repo
	files bool // the checkout's files and index are watched too
}

func watch(ctx context.Context, dir string, changed chan<- struct{}, files bool) (stop func(), err error) {
	repo, err := Find(ctx, dir)
	if err != nil {
		return nil, err
	}
	notifier, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := watcher{notifier, repo, files && !repo.Bare}
	if err := w.Add(repo.CommonDir); err != nil {
		_ = w.Close()
		return nil, err
	}
	w.addFolders(ctx)
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer w.Close()
		w.run(ctx, changed)
	}()
	return func() { cancel(); <-done }, nil
}

func (w watcher) run(ctx context.Context, changed chan<- struct{}) {
	var settled <-chan time.Time
	newFolders := false
	for {
		select {
		case <-ctx.Done():
			return
		case <-settled:
			if newFolders { // first, so that whoever looks now misses nothing in them
				w.addFolders(ctx)
			}
			settled, newFolders = nil, false
			wake.Send(changed)
			continue
		case <-w.Errors: // events were lost
			newFolders = true
		case event := <-w.Events:
			if event.Op == fsnotify.Chmod || !w.matters(event.Name) {
				continue
			}
			if event.Has(fsnotify.Create) && isFolder(event.Name) {
				newFolders = true
			}
		}
		if settled == nil {
			settled = time.After(settleTime)
		}
	}
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// matters reports whether a change at path is worth a signal. Most files in the git folder are not.
func (w watcher) matters(path string) bool {
	inGitDir, ok := strings.CutPrefix(path, w.repo.CommonDir+string(filepath.Separator))
	isWatchedIndex := w.files && path == filepath.Join(w.repo.GitDir, "index")
	if !ok || isWatchedIndex {
		return true
	}
	parts := strings.Split(inGitDir, string(filepath.Separator))
	if parts[0] == "worktrees" && len(parts) > 2 {
		parts = parts[2:]
	}
	return slices.Contains([]string{"HEAD", "packed-refs", "refs", "reftable", "worktrees"}, parts[0]) && !strings.HasSuffix(path, ".lock")
}

// addFolders ignores errors: most of these folders need not exist, and any may go meanwhile.
func (w watcher) addFolders(ctx context.Context) {
	common := w.repo.CommonDir
	for _, name := range []string{"refs", "reftable", "worktrees"} {
		_ = w.Add(filepath.Join(common, name))
	}
	_ = filepath.WalkDir(filepath.Join(common, "refs", "heads"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = w.Add(path)
		}
		return nil
	})
	worktrees, _ := os.ReadDir(filepath.Join(common, "worktrees"))
	for _, entry := range worktrees {
		_ = w.Add(filepath.Join(common, "worktrees", entry.Name()))
		_ = w.Add(filepath.Join(common, "worktrees", entry.Name(), "reftable"))
	}
	if w.files {
		w.addCheckout(ctx)
	}
}

// addCheckout watches the folders nearest to the top first.
func (w watcher) addCheckout(ctx context.Context) {
	ignored, _ := List(ctx, w.repo.Root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	skip := map[string]bool{}
	for _, name := range ignored {
		skip[filepath.Join(w.repo.Root, name)] = true
	}
	queue, files := []string{w.repo.Root}, 0
	for i := 0; i < len(queue); i++ {
		entries, _ := os.ReadDir(queue[i])
		files += len(entries)
		if !canWatch(i+1, files) {
			return
		}
		_ = w.Add(queue[i])
		for _, entry := range entries {
			if path := filepath.Join(queue[i], entry.Name()); entry.IsDir() && entry.Name() != ".git" && !skip[path] {
				queue = append(queue, path)
			}
		}
	}
}
