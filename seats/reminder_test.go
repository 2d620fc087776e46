package seats

import (
	"strings"
	"testing"
	"time"

	"pullcept/room"
)

func TestAFreshOrCompactedSeatIsRemindedOnceAndIsNotWokenForIt(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		pinned := w.say("use tabs")
		w.manager.SetReminder(func(*room.Topic, string) (string, []room.Post) { return "Your task: 7", []room.Post{pinned} })
		seat := w.start()
		say := func(text string) {
			w.say(text)
			w.pass(time.Minute)
		}
		w.pass(time.Minute)
		w.expectPrompts()
		say("one")
		say("two")
		ReportCompaction(link{seat})
		w.pass(time.Minute)
		say("three")
		ReportCompaction(link{seat})
		if first, second := TakeReminder(link{seat}), TakeReminder(link{seat}); !strings.Contains(first, "use tabs") || second != "" {
			t.Errorf("a hook got %q, and then %q", first, second)
		}
		say("four")
		link{seat}.Session(Session{ID: "after /clear"})
		say("five")
		w.expectPrompts("one", "two", "three", "four", "five")
		for i, prompt := range w.prompts() {
			reminded := strings.Contains(prompt, "Your task: 7") && strings.Contains(prompt, `"role":"admin","from":"Aki","message_id":"`+pinned.ID)
			if reminded != (i%2 == 0) {
				t.Errorf("prompt %d is %q", i, prompt)
			}
		}
	})
}

func TestALongReminderLeavesRoomForThePosts(t *testing.T) {
	l := ledger{record: record{NeedsReminder: true}, remind: func() (string, []room.Post) {
		return "Your task: 7", []room.Post{{ID: "p", Content: strings.Repeat("長い\n", 100_000)}}
	}}
	for _, limit := range []int{300, 4000, maxInput} {
		text := l.reminder(plainFormat(limit))
		if !strings.HasPrefix(text, probeText) || !strings.HasSuffix(text, moreReminders) || len(text) > max(limit/3, 250) {
			t.Errorf("within %d bytes it is %.300q (%d)", limit, text, len(text))
		}
	}
}

func TestTheStepFollowsThePlan(t *testing.T) {
	inWorld(t, nil, func(w *world) {
		seat := w.start()
		for want, plan := range map[Step][]Todo{
			{"run the tests", 2, 3}: {{Text: "read"}, {"run the\ntests\x1b", true}, {Text: "commit"}},
			{}:                      {{Text: "read"}},
		} {
			ReportTodos(link{seat}, plan)
			w.pass(time.Second)
			if got := seat.Status().Step; got != want {
				t.Errorf("the step is %+v, want %+v", got, want)
			}
		}
	})
}
