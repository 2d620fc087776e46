package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
)

func TestGeminiWorksInASmallPaneWithTheUsersOwnFiles(t *testing.T) {
	t.Parallel()
	room := e2e.Start(t)
	gem := room.Gemini("Gem")
	settings := filepath.Join(gem.Home, ".gemini", "settings.json")
	usual, _ := os.ReadFile(settings)
	own := `{ // my hook
"hooks": {"BeforeAgent": [{"hooks": [{"type": "command", "command": "echo 1 > hooked"}]}]},` + string(usual[1:])
	room.WriteFile(settings, own)
	room.WriteFile(filepath.Join(gem.Home, ".gemini", "GEMINI.md"), "Always cite the ticket.")
	gem.Model.SetUsage(model.Usage{Tokens: 1 << 18})
	gem.Start("--size", "48x14")

	const command = "touch a-name-that-is-longer-than-the-pane-is-wide"
	gem.Model.Then(model.Tool("write_file", map[string]string{"file_path": "a.txt", "content": "the new line"}), model.Shell(command), model.Tool("my_usage", nil))
	room.Say("get to work")
	expectCard(room, "Create a.txt", "+the new line")
	room.Run("approve", room.ExpectApproval("+the new line").ID)
	room.Run("approve", room.ExpectApproval(command).ID)
	gem.ExpectResult("25")
	gem.ExpectSettled()
	for _, file := range []string{"a.txt", strings.Fields(command)[1], "hooked"} {
		if !room.Exists(file) {
			t.Errorf("%s was not made", file)
		}
	}
	if !strings.Contains(string(gem.Model.Last().Body), "Always cite the ticket.") {
		t.Error("the user's GEMINI.md did not reach the model")
	}
	if after, _ := os.ReadFile(settings); string(after) != own {
		t.Errorf("the user's settings now read %s", after)
	}

	gem.Model.Limit(time.Now().Add(time.Hour))
	room.Say("one more thing")
	gem.Expect("1. Keep trying")
	room.Say("are you there?")
	gem.ExpectHeld("dialog")
}
