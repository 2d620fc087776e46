package far

import (
	"context"
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
	"strings"

	"pullcept/internal/git"
)

// Commits travel between the machines as git bundles, in both directions. The host lists
// commits that it has, and a bundle leaves out all that both sides have already.

// knownCommits is how many of the project's newest commits a keeper is told of, so that
// it sends only what is missing.
const knownCommits = "2000"

func newestCommits(ctx context.Context, dir string) ([]string, error) {
	ids, err := git.Look(ctx, dir, "rev-list", "--max-count="+knownCommits, "--branches", "--remotes")
	return strings.Fields(ids), err
}

// sharedCommits returns those of the other machine's commits that a repository has too.
func sharedCommits(ctx context.Context, dir string, known []string) ([]string, error) {
	ids, err := git.Command{
		Dir: dir, Args: []string{"rev-list", "--ignore-missing", "--no-walk", "--stdin"}, Stdin: strings.Join(known, "\n") + "\n",
		Look: true, Extra: git.ViewVariables(),
	}.Text(ctx)
	return strings.Fields(ids), err
}

func newSendingRef() string { return "refs/pullcept/sending/" + rand.Text() }

// writeBundle writes the history of commit, less that of the shared commits, to path.
// git bundles only refs, so ref is made for the purpose and deleted afterwards.
func writeBundle(ctx context.Context, dir, ref, commit string, shared []string, path string) error {
	run := func(ctx context.Context, input string, args ...string) error {
		_, err := git.Command{Dir: dir, Args: args, Stdin: input, Config: []string{"core.hooksPath=" + os.DevNull}}.Output(ctx)
		return err
	}
	if err := run(ctx, "", "update-ref", ref, commit); err != nil {
		return err
	}
	defer func() { _ = run(context.WithoutCancel(ctx), "", "update-ref", "-d", ref) }() // one that stays does no harm
	return run(ctx, "^"+strings.Join(shared, "\n^")+"\n", "bundle", "create", "--quiet", path, ref, "--stdin")
}

func sendBundle(ctx context.Context, s *stream, dir, commit string, shared []string) error {
	scratch, err := os.MkdirTemp("", "pullcept-bundle-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, "bundle")
	if err := writeBundle(ctx, dir, newSendingRef(), commit, shared, path); err != nil {
		return err
	}
	file, head, err := openFile(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := s.send(head); err != nil {
		return err
	}
	_, err = io.CopyN(s, file, head.Size)
	return err
}

func receiveBundle(ctx context.Context, s *stream, dir string) error {
	var head fileHead
	if err := s.receive(&head); err != nil || head.Size == 0 {
		return err
	}
	scratch, err := os.MkdirTemp("", "pullcept-bundle-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	bundle, err := saveFile(scratch, head, s)
	if err == nil {
		_, err = git.Run(ctx, dir, "bundle", "unbundle", bundle)
	}
	return err
}
