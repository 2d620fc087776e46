package claude

import (
	"encoding/json"
	"os"
	"time"

	"pullcept/seats/internal/adapt"
)

// fileStatus is what a status file says that its Claude Code is doing.
type fileStatus string

const (
	fileUnknown fileStatus = ""
	fileIdle    fileStatus = "idle"
	fileShell   fileStatus = "shell" // idle, with a command running in the background
	fileBusy    fileStatus = "busy"
	fileWaiting fileStatus = "waiting" // any dialog or menu
)

func (s fileStatus) isIdle() bool { return s == fileIdle || s == fileShell }

// statusFile reads sessions/PID.json, which each running Claude Code keeps up to
// date in the user's folder. It needs neither hooks nor the terminal. The file is
// not documented, so nothing depends on finding it.
type statusFile struct {
	folder   string
	launched time.Time
	path     string // once it is found
	last     statusEntry
}

type statusEntry struct {
	PID       int
	SessionID string
	StartedAt int64 // Unix milliseconds
	Status    fileStatus
}

func (f *statusFile) read(sessionID string, pid int) fileStatus {
	if f.path == "" {
		f.path = f.find(sessionID, pid)
	}
	if f.path == "" {
		return fileUnknown
	}
	switch entry, err := readStatusEntry(f.path); {
	case err == nil:
		f.last = entry
	case os.IsNotExist(err):
		f.path, f.last = "", statusEntry{}
	} // any other error is a file that is being written, and the last entry stands
	return f.last.Status
}

// find matches a file by the conversation's id or by the pid, which fails behind a wrapper script.
// It passes over the file of an earlier run, which a crash leaves behind.
func (f *statusFile) find(sessionID string, pid int) string {
	for _, path := range adapt.Glob(f.folder, "*.json") {
		entry, err := readStatusEntry(path)
		ours := sessionID != "" && entry.SessionID == sessionID || pid != 0 && entry.PID == pid
		if err == nil && ours && entry.StartedAt >= f.launched.UnixMilli() {
			return path
		}
	}
	return ""
}

func readStatusEntry(path string) (entry statusEntry, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &entry)
	}
	return entry, err
}
