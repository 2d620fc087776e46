package doctor

import (
	"context"

	"pullcept/internal/event"
	"pullcept/internal/push"
)

func (c checker) push(ctx context.Context) (found []finding) {
	server, problems := push.Diagnose(ctx, c.Home)
	for _, problem := range problems {
		found = append(found, finding{level: warning, fact: problem.In(event.Reader{Translator: c.Tr})})
	}
	switch {
	case server == "":
	case len(found) == 0:
		found = append(found, finding{level: good, fact: c.Tr.T("push goes to %s, which answers", server)})
	default:
		found[len(found)-1].cure = c.Tr.T("a running host keeps trying the server; `pullcept push test` tries it now")
	}
	return found
}
