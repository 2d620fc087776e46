package actions

import (
	"strings"
	"testing"

	"pullcept/seats"
)

func TestWhoeverWaitsIsToldEachHoldUpOnce(t *testing.T) {
	var told []string
	w := problemWarner{argument: `"Lin Wei"`, warn: func(err error) { told = append(told, err.Error()) }}
	w.approvals = func() []seats.Approval { return []seats.Approval{{Account: "with a request"}} }
	for _, status := range []seats.Status{
		{State: seats.Starting}, {State: seats.Asking, Activity: seats.Activity{Permission: true}},
		{State: seats.Asking, Pending: 1, Held: seats.HeldDialog},
		{State: seats.Working, Pending: 1, Held: seats.HeldBusy}, {State: seats.Idle, Held: seats.HeldPaused},
		{State: seats.Asking, Account: "with a request"}, {State: seats.Cold, Pending: 1, Held: seats.HeldCold},
	} {
		if err := w.check(status, false); err != nil {
			t.Fatal(err)
		}
	}
	want := []string{`attach --seat "Lin Wei"`, "pullcept approvals", `unlock "Lin Wei"`}
	if len(told) != len(want) {
		t.Fatalf("told %q", told)
	}
	for i := range want {
		if !strings.Contains(told[i], want[i]) {
			t.Errorf("%q lacks %q", told[i], want[i])
		}
	}
}
