package worktree

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pullcept/internal/config"
	"pullcept/internal/git"
)

// folderName returns a name such as blog-ada-1a2b3c4d. Hashes in place of ids keep
// the path well below Windows' 260 characters.
func folderName(o Options, repo, suffix string) string {
	switch {
	case strings.HasSuffix(o.Folder, suffix):
		return filepath.Base(o.Folder)
	case o.Unnamed:
		return cmp.Or(slug(filepath.Base(repo)), "seat") + suffix
	case strings.HasPrefix(filepath.Base(repo), "."): // as in blog/.bare
		repo = filepath.Dir(repo)
	}
	return joinSlugs(strings.TrimSuffix(filepath.Base(repo), ".git"), o.Account.Name) + suffix
}

// branchName returns a name such as pullcept/ada-fix-the-feed that is still free.
func branchName(ctx context.Context, o Options, repo string) (string, error) {
	refs, err := git.Look(ctx, repo, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
	taken := strings.Fields(strings.ToLower(refs)) // some disks ignore case
	others, _ := List(o.Home)                      // their names stay taken even if the branch was deleted
	for _, other := range others {
		if other.Repo == repo {
			taken = append(taken, other.Branch)
		}
	}
	prefix := "pullcept/"
	if slices.Contains(taken, "pullcept") { // git cannot have both a and a/b
		prefix = "pullcept-"
	}
	first := prefix + joinSlugs(o.Account.Name, cmp.Or(slug(o.TopicTitle), shortHash(o.TopicID)[:4]))
	name := first
	for n := 2; slices.ContainsFunc(taken, func(other string) bool { return strings.HasPrefix(other+"/", name+"/") }); n++ {
		name = fmt.Sprint(first, "-", n)
	}
	return name, err
}

func joinSlugs(a, b string) string {
	return cmp.Or(strings.Trim(strings.TrimSuffix(slug(a), "-")+"-"+slug(b), "-"), "seat")
}

func topicDir(home config.Home, topicID string) string {
	return filepath.Join(home.Worktrees(), shortHash(topicID))
}

func shortHash(parts ...string) string {
	return fmt.Sprintf("%.4x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

var notInSlug = regexp.MustCompile(`[^\pL\pN]+`)

// slug makes a name safe for both a branch and a folder. It may be empty.
func slug(name string) string {
	letters := []rune(strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(name), "-"), "-"))
	return string(letters[:min(len(letters), 24)])
}
