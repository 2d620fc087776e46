package version

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"
)

var number = regexp.MustCompile(`\d+\.\d+\.\d+`)

// Find returns the first version such as 1.2.3 in what a program printed, or nothing.
func Find(text string) string { return number.FindString(text) }

// Compare orders two versions that Find returned.
func Compare(a, b string) int { return slices.Compare(parts(a), parts(b)) }

// IsNewer reports whether one build of pullcept is known to be later than another. Both
// are as String returns them.
func IsNewer(a, b string) bool {
	return semver.IsValid("v"+b) && semver.Compare("v"+a, "v"+b) > 0
}

func parts(version string) (numbers []int) {
	for part := range strings.SplitSeq(version, ".") {
		n, _ := strconv.Atoi(part)
		numbers = append(numbers, n)
	}
	return numbers
}
