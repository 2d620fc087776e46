package codex

import (
	"slices"
	"testing"

	"pullcept/seats"
)

func TestAPatchIsReadWholeOrNotAtAll(t *testing.T) {
	const text = "*** Begin Patch\n*** Add File: a\n+*** Delete File: x\n*** Update File: b\n*** Move to: c\n@@\n-1\n+2\n*** Delete File: d\n*** End Patch"
	want := []seats.FileChange{
		{Kind: seats.CreateFile, Path: "a", Hunks: "+*** Delete File: x\n"},
		{Kind: seats.EditFile, Path: "b", MovedTo: "c", Hunks: "@@\n-1\n+2\n"},
		{Kind: seats.DeleteFile, Path: "d"},
	}
	if got := parsePatch(text); got == nil || !slices.Equal(got.Files, want) {
		t.Errorf("got %+v", got)
	}
	for _, unknown := range []string{"", "rm x\n" + text, text + "\nrm x", "*** Add File: a\n *** Delete File: b\n"} {
		if got := parsePatch(unknown); got != nil {
			t.Errorf("%q gives %+v", unknown, got)
		}
	}
}
