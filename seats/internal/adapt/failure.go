package adapt

import (
	"net/http"
	"regexp"
	"strconv"

	"pullcept/seats"
)

var (
	statusInMessage = regexp.MustCompile(`(?i)\b(?:status|code|API Error)\W{1,4}([45]\d\d)\b`)
	signInWords     = regexp.MustCompile(`(?i)unauthori[sz]ed|unauthenticated|invalid_grant|api[ _]key|(sign|log) in again|missing environment variable`)
	overloadWords   = regexp.MustCompile(`(?i)overloaded|high demand|unavailable|rate limit|stream (disconnected|ended without)|` +
		`terminated|fetch failed|incomplete json|error sending request|connection (failed|refused|reset|error|closed|lost)|unable to connect|stream_truncated|timed out|ECONN|ETIMEDOUT`)
)

// FailureKind sorts a failed turn by its HTTP status, which is 0 if the CLI gives
// none, and by the words of its error message.
func FailureKind(status int, message string) seats.FailureKind {
	if found := statusInMessage.FindStringSubmatch(message); status == 0 && found != nil {
		status, _ = strconv.Atoi(found[1]) // three digits
	}
	switch {
	case status >= 500, status == http.StatusTooManyRequests, status == http.StatusRequestTimeout:
		return seats.FailedOverload
	case status == http.StatusUnauthorized, signInWords.MatchString(message): // Google answers a bad key with 400
		return seats.FailedSignIn
	case status == 0 && overloadWords.MatchString(message):
		return seats.FailedOverload
	}
	return seats.FailedOther
}
