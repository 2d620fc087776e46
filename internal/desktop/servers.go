package desktop

import (
	"strings"

	"pullcept/internal/i18n"
)

func (r *run) bringServers() {
	for _, server := range r.servers {
		note := func(err error) { r.leave(i18n.Errorf("server %s: %w", server.Key, err)) }
		if saved, known := r.Config.Server(server.Key); known {
			server = saved
		} else if err := r.Config.SaveServer(server, server.Raw); err != nil {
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
