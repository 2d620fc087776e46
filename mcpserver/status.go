package mcpserver

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"pullcept/room"
	"pullcept/room/agent"
)

func (s *Server) status(_ context.Context, c call, _ struct{}) (string, error) {
	var b strings.Builder
	b.WriteString("In the room now:")
	for _, p := range agent.Who(s.host, c.topic, c.Speaker.Origin) {
		b.WriteString("\n- " + who(p.Name, p.FullName, p.Role))
		if p.You {
			b.WriteString(" (you)")
		}
		if p.Doing != "" {
			b.WriteString(": " + room.OneLine(p.Doing))
		}
		if where := s.where(c.topic.ID(), p.Account); where != "" {
			b.WriteString("\n  " + room.OneLine(where))
		}
	}
	return b.String(), nil
}

// where says in which folder and on which branch an account's seat works, if the host knows.
func (s *Server) where(topicID, accountID string) string {
	if host, ok := s.host.(interface {
		Where(topicID, accountID string) string
	}); ok {
		return host.Where(topicID, accountID)
	}
	return ""
}

const notReported = "not reported"

func usage(_ context.Context, c call, _ struct{}) (string, error) {
	u, err := c.Usage()
	if err != nil {
		return "", err
	}
	context, received := notReported, "Your CLI has sent no figures yet."
	if u.Context != nil {
		context = used(*u.Context)
	}
	if !u.ReceivedAt.IsZero() {
		received = fmt.Sprintf("Received %s, %d min ago.", localTime(u.ReceivedAt), max(0, int(time.Since(u.ReceivedAt).Minutes())))
	}
	return fmt.Sprintf("5h: %s\nweekly: %s\ncontext: %s\n%s", window(u.FiveHour), window(u.SevenDay), context, received), nil
}

func window(w *agent.Window) string {
	switch {
	case w == nil:
		return notReported
	case w.ResetsAt.IsZero():
		return used(w.UsedPercentage)
	}
	return used(w.UsedPercentage) + ", resets " + localTime(w.ResetsAt)
}

func used(percent float64) string {
	return strings.TrimSuffix(strconv.FormatFloat(percent, 'f', 1, 64), ".0") + "% used"
}

func localTime(t time.Time) string { return t.Local().Format("2006-01-02T15:04-07:00") }
