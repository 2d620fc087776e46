//go:build unix

package direct

import (
	"io"
	"os"
	"testing"
)

func TestTryWriteTakesWhatFitsAndNeverWaits(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	flood := make([]byte, 8<<20)
	key, part, rest := TryWrite(w, []byte("k")), TryWrite(w, flood), TryWrite(w, flood)
	_ = w.Close()
	got, _ := io.ReadAll(r)
	if key != 1 || part == 0 || part == len(flood) || len(got) != key+part+rest || TryWrite(w, flood) != 0 {
		t.Errorf("took %d, %d and %d bytes, and %d arrived", key, part, rest, len(got))
	}
}
