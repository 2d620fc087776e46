package wake

import (
	"context"
	"errors"
	"io"
	"testing"
)

func TestAwaitGivesUpOnACallThatBlocks(t *testing.T) {
	if got, err := Await(t.Context(), func() (int, error) { return 7, io.EOF }); got != 7 || !errors.Is(err, io.EOF) {
		t.Errorf("a call that returned gave %d, %v", got, err)
	}
	ctx, cancel := context.WithCancelCause(t.Context())
	_, err := Await(ctx, func() (int, error) {
		cancel(io.ErrNoProgress)
		<-t.Context().Done()
		return 7, nil
	})
	if !errors.Is(err, io.ErrNoProgress) {
		t.Errorf("a call that blocks gave %v, not the cause", err)
	}
}
