package review

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// maxPairs bounds the search for the best partners among a change's removed and added
// lines. A larger change is paired in order.
const maxPairs = 400

// pairLines sets Pair in each run of removed lines and the added ones after it.
func pairLines(lines []Line) {
	skip := func(i int, sign rune) int {
		for i < len(lines) && lines[i].Sign == sign {
			i++
		}
		return i
	}
	for i := 0; i < len(lines); {
		added := skip(i, Removed)
		end := skip(added, Added)
		pairRuns(lines, i, added, end)
		i = max(end, i+1)
	}
}

// pairRuns pairs lines[removed:added] with lines[added:end], in order, skipping any on
// either side so that the pairs are as similar as possible.
func pairRuns(lines []Line, removed, added, end int) {
	old, now := lines[removed:added], lines[added:end]
	pair := func(i, j int) { old[i].Pair, now[j].Pair = int32(added+j), int32(removed+i) }
	if n := len(old) * len(now); n <= 1 || n > maxPairs {
		for i := range min(len(old), len(now)) {
			pair(i, i)
		}
		return
	}
	// best[i][j] is the highest score for old[i:] and now[j:].
	best := make([][]int, len(old)+1)
	for i := range best {
		best[i] = make([]int, len(now)+1)
	}
	ifPaired := func(i, j int) int { return 1 + sharedEnds(old[i].Text, now[j].Text) + best[i+1][j+1] }
	for i := range slices.Backward(old) {
		for j := range slices.Backward(now) {
			best[i][j] = max(ifPaired(i, j), best[i+1][j], best[i][j+1])
		}
	}
	for i, j := 0, 0; i < len(old) && j < len(now); {
		switch best[i][j] {
		case ifPaired(i, j):
			pair(i, j)
			i, j = i+1, j+1
		case best[i+1][j]:
			i++
		default:
			j++
		}
	}
}

// sharedEnds counts the bytes that two lines start and end with, apart from their indents.
func sharedEnds(a, b string) int {
	a, b = strings.TrimSpace(a), strings.TrimSpace(b)
	shortest, head, tail := min(len(a), len(b)), 0, 0
	for head < shortest && a[head] == b[head] {
		head++
	}
	for head+tail < shortest && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head + tail
}

// word matches a word, or any one character with its marks. Japanese, which has
// no spaces, is compared by character.
var word = regexp.MustCompile(`[\w\p{Latin}\p{Cyrillic}\p{Greek}\p{M}]+|.\p{M}*`)

// ChangedWords returns the byte ranges in which two lines differ. It returns none
// for lines that have so little in common that marks would not help.
func ChangedWords(before, after string) (inBefore, inAfter [][]int) {
	a, b := word.FindAllString(before, -1), word.FindAllString(after, -1)
	startsA, startsB := offsets(a), offsets(b)
	kept := len(strings.ReplaceAll(before, " ", ""))
	for _, d := range lcs.DiffLines(a, b) {
		inBefore = addRange(inBefore, before, startsA[d.Start], startsA[d.End])
		inAfter = addRange(inAfter, after, startsB[d.ReplStart], startsB[d.ReplEnd])
		kept -= len(strings.ReplaceAll(before[startsA[d.Start]:startsA[d.End]], " ", ""))
	}
	if shortest := min(len(strings.TrimSpace(before)), len(strings.TrimSpace(after))); kept*3 < shortest {
		return nil, nil
	}
	return inBefore, inAfter
}

func offsets(words []string) []int {
	starts := make([]int, len(words)+1)
	for i, w := range words {
		starts[i+1] = starts[i] + len(w)
	}
	return starts
}

// addRange joins ranges that only spaces lie between.
func addRange(ranges [][]int, text string, from, to int) [][]int {
	last := len(ranges) - 1
	switch {
	case from == to:
	case last >= 0 && strings.TrimSpace(text[ranges[last][1]:from]) == "":
		ranges[last][1] = to
	default:
		ranges = append(ranges, []int{from, to})
	}
	return ranges
}
