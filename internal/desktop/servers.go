package desktop

import (
	"strings"

	"pullcept/internal/i18n"
)

func (r *importer) importServers() {
	for _, server := range r.servers {
		warn := func(err error) { r.warn(i18n.Errorf("server %s: %w", server.Key, err)) }
		if saved, known := r.Config.Server(server.Key); known {
			server = saved
		} else if err := r.Config.SaveServer(server, server.Raw); err != nil {
			warn(i18n.Errorf("not brought: %w", err))
			continue
		} else {
			r.Servers++
		}
		for _, word := range append([]string{server.Command}, server.Args...) {
			if isMissing(word) {
				warn(errMissing(word))
			} else if strings.HasSuffix(word, "webhook-bridge.mjs") {
				warn(i18n.Errorf("it runs a file of the desktop app; before you uninstall that, change it to `npx -y github-webhook-mcp`"))
			}
		}
	}
}
