package e2e_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pullcept/internal/e2e"
)

// desktopSample copies the desktop app's sample folder to where Windows keeps it.
func desktopSample(t *testing.T, h *e2e.Home) string {
	t.Helper()
	dir := filepath.Join(h.Root, "Roaming", "org.liplus-project.pullcept")
	if err := os.CopyFS(dir, os.DirFS("../desktop/testdata/sample")); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestMovingInTwiceDoublesNothing(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t)
	dir := desktopSample(t, h)
	expectComplaint(t, h.Try("import", dir, "--me", "Nobody"), 1, "Aki", "nothing was imported")
	expectComplaint(t, h.Try("import", h.Work), 1, "no config.json")
	first := h.Try("import", dir)
	if expectComplaint(t, first, 0, "100%"); !strings.Contains(first.Stdout, "posts 9") || !strings.Contains(first.Stdout, "WIDGETS_MODE") || listAccounts(h)["Aki"].Me {
		t.Errorf("first import: %s", first)
	}
	second := h.Terminal(100, 30, e2e.Binary(t), "import", dir)
	second.Expect("1  Aki")
	second.Type("1\r")
	second.Expect("accounts 0", "posts 0", "You are Aki")
	second.ExpectExit(0)

	h.Run("say", "--topic", "Parser bug", "moved in")
	posts, accounts := h.Log("--topic", "Parser bug"), listAccounts(h)
	if len(posts) != 6 || posts[5].Account != posts[0].Account || len(accounts) != 4 || accounts["feed"].Kind != "mcp" {
		t.Errorf("posts %+v\naccounts %+v", posts, accounts)
	}
	expectComplaint(t, h.Try("seat", "start", "Birch"), 1, "WIDGETS_MODE")
}

func TestAnImportedSessionIsResumed(t *testing.T) {
	t.Parallel()
	h := e2e.Start(t)
	ada := h.Claude("Ada").Start()
	h.Say("remember the walrus")
	ada.ExpectTurns("remember the walrus")
	var transcripts []string
	e2e.Wait(t, "the transcript", func() bool {
		transcripts = claudeTranscripts(ada)
		return len(transcripts) == 1
	})
	ada.Stop()

	index, _ := json.Marshal(map[string]any{"topics": []any{map[string]any{
		"topic_id": "from-the-desktop", "title": "Old talk",
		"sessions": map[string]string{listAccounts(h)["Ada"].ID: strings.TrimSuffix(filepath.Base(transcripts[0]), ".jsonl")},
	}}})
	h.WriteFile("desktop/config.json", `{"accounts":[]}`)
	h.WriteFile("desktop/logs/main/index.json", string(index))
	h.Run("import", "desktop")
	h.Run("topic", "use", "Old talk")
	h.Run("seat", "start", "Ada", "--wait")
	h.Say("what was it?")
	if r := ada.ExpectSeen("what was it?"); !strings.Contains(r.Conversation, "remember the walrus") {
		t.Errorf("it started fresh: %s", r.Conversation)
	}
}
