package e2e_test

import (
	"testing"

	"pullcept/internal/e2e"
	"pullcept/internal/preset"
)

// presetDialogs has what each preset's CLI shows when it asks to run a command.
var presetDialogs = map[string]string{"qwen": "Allow execution", "pi": "Run this command?"}

func TestEveryPresetAnswersWaitsAtADialogAndResumes(t *testing.T) {
	t.Parallel()
	for _, name := range preset.Names() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := &conformance{seatKind: seatKind{role: "cli", bare: true, dialog: presetDialogs[name]}, t: t, room: e2e.Start(t)}
			c.seat = c.room.Agent(name, "Ada", e2e.Setup{}).Start()
			c.roundTrip()
			c.answerInThePane()
			c.resume()
		})
	}
}
