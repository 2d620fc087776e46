package desktop

import (
	"encoding/json"
	"strings"

	"pullcept/internal/i18n"
)

func (r *run) bringServers() {
	var file struct {
		Entries map[string]json.RawMessage `json:"mcpServers"`
	}
	_, _ = readJSON(r.path("mcp-servers.json"), &file) // Open has judged it; this is for the unknown fields
	for _, server := range r.servers {
		note := func(err error) { r.leave(i18n.Errorf("server %s: %w", server.Key, err)) }
		if saved, known := r.Config.Server(server.Key); known {
			server = saved
		} else if err := r.Config.SaveServer(server, file.Entries[server.Key]); err != nil {
			note(i18n.Errorf("not brought: %w", err))
			continue
		} else {
			r.Servers++
		}
		for _, word := range append([]string{server.Command}, server.Args...) {
			if isMissing(word) {
				note(errMissing(word))
			} else if strings.HasSuffix(word, "webhook-bridge.mjs") {
				note(i18n.Errorf("it runs a file of the desktop app; before you uninstall that, change it to `npx -y github-webhook-mcp`"))
			}
		}
	}
}
