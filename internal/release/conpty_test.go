package main

import (
	"strings"
	"testing"
)

func TestAPackageWithAnotherChecksumIsRefused(t *testing.T) {
	if _, err := unpack([]byte("something else"), conptySHA256); err == nil || !strings.Contains(err.Error(), "not the pinned") {
		t.Errorf("got %v", err)
	}
}
