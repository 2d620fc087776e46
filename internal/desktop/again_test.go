package desktop

import (
	"os"
	"path/filepath"
	"testing"

	"pullcept/room"
)

func TestTheOldLogIsNotDoubledOnceTheAppHasMovedIt(t *testing.T) {
	f, first := newFixture(t), post("1", `"content":"from before topics"`)+"\n"
	f.bring(folder(t, map[string]string{"logs/main.jsonl": first}))
	moved := folder(t, map[string]string{"logs/main/its-new-id.jsonl": first + post("2", `"content":"later"`)})
	f.equal(f.bring(moved), Report{Posts: 1})
	f.equal(f.bring(moved), Report{})
}

func TestAnAttachmentIsNotTakenForAnotherOfItsName(t *testing.T) {
	f := newFixture(t)
	f.bring(folder(t, map[string]string{"logs/main/the-topic.jsonl": ""}))
	topic, mine := must(f.Rooms.Topic("the-topic")), folder(t, map[string]string{"image.png": "attached here"})
	must(topic.Post(room.Speaker{Name: "Aki"}, room.Draft{Content: "mine", Attachments: []string{filepath.Join(mine, "image.png")}}))
	later := folder(t, map[string]string{
		"logs/main/the-topic.jsonl":                 post("1", `"content":"添付:\n/logs/main/attachments/the-topic/image.png"`),
		"logs/main/attachments/the-topic/image.png": "attached there",
	})
	f.equal(f.bring(later), Report{Posts: 1, Attachments: 1})
	f.equal(f.bring(later), Report{})
	for i, want := range []string{"attached here", "attached there"} {
		f.equal(string(must(os.ReadFile(must(topic.After(0, 0))[i].Attachments[0]))), want)
	}
}

func TestWhatOlderVersionsLeaveUnsaidIsWorkedOutOrListed(t *testing.T) {
	f := newFixture(t)
	f.bring(folder(t, map[string]string{
		"config.json":               `{"accounts":[{"id":"a","name":"Own","command":"claude","resume_command":"claude -c","character":"strict"}]}`,
		"mcp-servers.json":          `{"mcpServers":{"feed":{"command":"node"}}}`,
		"logs/main/the-topic.jsonl": post("1", `"content":"[push] a/b","account":"mcp-feed"`) + "\n" + post("2", `"content":"hi","account":"a"`),
	}), "cannot wear a character")
	posts := must(must(f.Rooms.Topic("the-topic")).After(0, 0))
	f.equal([]any{posts[0].Notice(), posts[1].Role}, []any{true, ""})
}
