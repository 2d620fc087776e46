package e2e_test

import (
	"path/filepath"
	"strings"
	"testing"

	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
)

func TestOpencodeAndCopilotAreBriefedStoppedBilledAndFollowed(t *testing.T) {
	t.Parallel()
	for _, kind := range []struct{ cli, writeTool, pathKey, textKey, newConversation string }{
		{"opencode", "write", "filePath", "content", "/new"},
		{"copilot", "create", "path", "file_text", "/clear"},
	} {
		t.Run(kind.cli, func(t *testing.T) {
			t.Parallel()
			room := e2e.Start(t)
			ada := room.Agent(kind.cli, "Ada", e2e.Setup{Flags: []string{"--brief", "You mind the garden."}})
			if kind.cli == "opencode" { // as after its first run
				room.WriteFile(filepath.Join(ada.Home, ".config/opencode/node_modules/@opencode-ai/plugin/package.json"), "{}")
			}
			ada.Start()
			file := map[string]string{kind.pathKey: filepath.Join(room.Work, "seeds.txt"), kind.textKey: "radish\n"}
			ada.Model.On("list the seeds", model.Tool(kind.writeTool, file), model.Text("Listed. Shall I sow them?"))
			room.Say("list the seeds")
			if seen := ada.ExpectSeen("list the seeds"); !strings.Contains(seen.System, "You mind the garden.") {
				t.Error("the brief is not in the system prompt")
			}
			room.Run("approve", room.ExpectApproval("+radish").ID)
			expectItem(t, room, "finished", "Shall I sow them?")
			if !room.Exists("seeds.txt") {
				t.Error("the allowed edit was not made")
			}
			e2e.Wait(t, "both requests to be on the bill", func() bool {
				var bill []struct {
					Input int `json:"input_tokens"`
				}
				room.JSON(&bill, "usage", "--json")
				return len(bill) == 1 && bill[0].Input == 2000
			})

			if kind.cli == "opencode" {
				ada.Model.On("your password", model.Shell(`echo "password=[$OPENCODE_SERVER_PASSWORD]"`))
				room.Say("your password")
				room.Run("approve", room.ExpectApproval("PASSWORD").ID)
				ada.ExpectResult("password=[]")
				ada.ExpectSettled()
			}

			s := supervised{t, room, ada, kind.cli}
			s.stopBeforeTheCommit()
			s.stopAtAPermissionRequest()
			s.denyWithAReason()

			ada.Draft(kind.newConversation)
			ada.Press("Enter")
			ada.ExpectGone("use the other folder")
			ada.Draft("a clean page")
			ada.Press("Enter")
			ada.ExpectSeen("a clean page")
			room.Say("still there?")
			if seen := ada.ExpectSeen("still there?"); !strings.Contains(seen.Conversation, "a clean page") || strings.Contains(seen.Conversation, "list the seeds") {
				t.Errorf("the post did not follow the pane into its new conversation: %q", seen.Conversation)
			}
		})
	}
}
