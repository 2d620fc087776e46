package host

import (
	"log/slog"
	"os"
	"runtime/debug"

	"gopkg.in/natefinch/lumberjack.v2"

	"pullcept/internal/config"
)

// The log keeps logBackups older files beside it, each of at most logMegabytes.
const (
	logMegabytes = 10
	logBackups   = 2
)

// openLog sends all logging to host.log, and the trace of a fatal error, which
// a detached process would otherwise lose, to crash.log. That is a file apart,
// because Windows cannot rotate a log that is held open.
func openLog(home config.Home) (closeLog func()) {
	file := &lumberjack.Logger{Filename: home.HostLog(), MaxSize: logMegabytes, MaxBackups: logBackups}
	previous := slog.Default()
	slog.SetDefault(slog.New(slog.NewTextHandler(file, nil)))
	if crashes, err := os.OpenFile(home.Path("crash.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		logFailure("record crashes", debug.SetCrashOutput(crashes, debug.CrashOptions{}))
		_ = crashes.Close()
	}
	return func() {
		slog.Info("stopped")
		slog.SetDefault(previous)
		_ = debug.SetCrashOutput(nil, debug.CrashOptions{})
		_ = file.Close()
	}
}

func logFailure(what string, err error) {
	if err != nil {
		slog.Error("cannot "+what, "error", err)
	}
}
