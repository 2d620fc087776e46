package claude

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"pullcept/seats"
)

// Transcripts finds the subagents' files in a folder that is named as the conversation's file is.
func (a *adapter) Transcripts(session seats.Session) []string {
	own := a.transcript(session)
	if own == "" {
		return nil
	}
	paths := []string{own}
	_ = filepath.WalkDir(filepath.Join(strings.TrimSuffix(own, ".jsonl"), "subagents"), func(path string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, ".jsonl") {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

func (*adapter) Response(line []byte) seats.Response {
	var entry struct {
		Type      string
		Timestamp time.Time
		Message   struct {
			ID    string
			Usage struct {
				Input   int64 `json:"input_tokens"`
				Written int64 `json:"cache_creation_input_tokens"`
				Read    int64 `json:"cache_read_input_tokens"`
				Output  int64 `json:"output_tokens"`
			}
		}
	}
	if !bytes.Contains(line, []byte(`"usage"`)) || json.Unmarshal(line, &entry) != nil || entry.Type != "assistant" {
		return seats.Response{}
	}
	u := entry.Message.Usage
	return seats.Response{ID: entry.Message.ID, At: entry.Timestamp, Input: u.Input + u.Written + u.Read, Output: u.Output}
}

// costs follows the status line's cost, which is a total for the conversation. It has
// the subagents in it, starts from 0 after /clear, and from the old total after a resume.
type costs struct {
	last  map[string]float64 // by conversation
	spent float64
}

// take notes a report. A conversation's first one only says where its total starts.
func (c *costs) take(session string, total float64) {
	if c.last == nil {
		c.last = map[string]float64{}
	}
	last, known := c.last[session]
	if known {
		c.spent += max(total-last, 0) // reports can overtake each other
	}
	c.last[session] = max(total, last)
}

func (a *adapter) Cost() (usd float64, reported bool) {
	a.locked(func() { usd = a.costs.spent })
	return usd, usd > 0
}
