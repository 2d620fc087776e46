package event

// Shorten cuts text that an event repeats to at most n characters, and marks the cut.
func Shorten(text string, n int) string {
	if runes := []rune(text); len(runes) > n {
		return string(runes[:n-1]) + "…"
	}
	return text
}
