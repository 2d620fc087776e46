package host

import (
	"slices"
	"strings"
)

// EnvironmentVariable is the ssh environment variable that carries the local client's
// whole environment, for the seats and panes that it starts. It is sent once for each
// of EnvironmentPieces. A Request cannot carry it: JSON would alter what is not UTF-8.
const EnvironmentVariable = "PULLCEPT_ENVIRONMENT"

// MaxEnvironment is the most bytes of an environment that the host takes.
const MaxEnvironment = maxEnvBytes / 2

// EnvironmentPieces cuts an environment into pieces that each fit an ssh packet. It
// returns false for one that is over MaxEnvironment.
func EnvironmentPieces(env []string) ([][]byte, bool) {
	const pieceSize = 32 << 10
	whole := []byte(strings.Join(env, "\x00"))
	if len(whole) > MaxEnvironment {
		return nil, false
	}
	return slices.Collect(slices.Chunk(whole, pieceSize)), true
}

// joinEnvironment finds the pieces among an ssh session's variables. It returns nil if there are none.
func joinEnvironment(variables []string) []string {
	var whole strings.Builder
	for _, variable := range variables {
		if piece, ok := strings.CutPrefix(variable, EnvironmentVariable+"="); ok {
			whole.WriteString(piece)
		}
	}
	if whole.Len() == 0 {
		return nil
	}
	return strings.Split(whole.String(), "\x00")
}
