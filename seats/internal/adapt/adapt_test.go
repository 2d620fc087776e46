package adapt

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"pullcept/seats"
)

func TestFailuresAreSortedByStatusAndThenByWords(t *testing.T) {
	for _, c := range []struct {
		status  int
		message string
		want    seats.FailureKind
	}{
		{401, "no", seats.FailedSignIn},
		{529, "the api key service is down", seats.FailedOverload},
		{0, `[API Error: {"error":{"code":503,"message":"later"}}]`, seats.FailedOverload},
		{0, `{"error":{"code":400,"message":"API key not valid."}}`, seats.FailedSignIn},
		{0, `{"error":{"code":400,"message":"That tool is unavailable."}}`, seats.FailedOther},
		{0, "exceeded retry limit, last status: 429 Too Many Requests", seats.FailedOverload},
		{0, "stream disconnected before completion", seats.FailedOverload},
		{0, "Model stream ended without a finish reason.", seats.FailedOverload},
		{0, "The prompt has 500 tokens too many.", seats.FailedOther},
	} {
		if got := FailureKind(c.status, c.message); got != c.want {
			t.Errorf("%d %s: %s, want %s", c.status, c.message, got, c.want)
		}
	}
}

func TestOnlyATranscriptWrittenSinceTheLaunchIsFound(t *testing.T) {
	root, launch := t.TempDir(), time.Now().Add(-time.Minute)
	old, recent := filepath.Join(root, "a.jsonl"), filepath.Join(root, "b.jsonl")
	if err := errors.Join(os.WriteFile(old, []byte("one two\n"), 0o600), os.WriteFile(recent, []byte("two\n"), 0o600),
		os.Chtimes(old, time.Time{}, launch.Add(-time.Hour))); err != nil {
		t.Fatal(err)
	}
	for mark, want := range map[string]string{"one": "", "two": recent} {
		if got, err := FindTranscript(t.Context(), root, "*.jsonl", launch, mark); got != want || err != nil {
			t.Errorf("%s: %q, %v", mark, got, err)
		}
	}
}
