package codex

import (
	"bufio"
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"pullcept/seats"
)

// Transcripts finds the subagents' rollouts among those of today and yesterday. Their
// first line names the conversation that they belong to.
func (s *seat) Transcripts(session seats.Session) []string {
	paths := []string{session.Transcript}
	if session.Transcript == "" {
		paths[0] = findRollout(s.Env, session)
	}
	for _, day := range []time.Time{time.Now().AddDate(0, 0, -1), time.Now()} {
		folder := filepath.Join(home(s.Env), "sessions", day.Format("2006/01/02"))
		entries, _ := os.ReadDir(folder) // there is none on a day with no conversation
		for _, entry := range entries {
			path := filepath.Join(folder, entry.Name())
			if rolloutID(path) != session.ID && isRecent(entry) && belongsTo(path, session.ID) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// isRecent spares opening old rollouts. One that was returned once goes on being read.
func isRecent(entry os.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && time.Since(info.ModTime()) < time.Hour
}

func belongsTo(path, conversation string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := bufio.NewReader(file).Peek(512)
	return conversation != "" && bytes.Contains(head, []byte(`"session_id":"`+conversation+`"`))
}

func (*seat) Response(line []byte) seats.Response {
	var entry struct {
		Timestamp time.Time
		Payload   struct {
			ID    string `json:"response_id"`
			Usage struct {
				Input  int64 `json:"input_tokens"`
				Output int64 `json:"output_tokens"`
			}
		}
	}
	if !bytes.Contains(line[:min(len(line), 160)], []byte(`"token_usage_record"`)) || json.Unmarshal(line, &entry) != nil {
		return seats.Response{}
	}
	return seats.Response{ID: entry.Payload.ID, At: entry.Timestamp, Input: entry.Payload.Usage.Input, Output: entry.Payload.Usage.Output}
}
