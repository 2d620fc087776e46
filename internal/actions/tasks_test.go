package actions

import (
	"errors"
	"testing"

	"pullcept/internal/config"
	"pullcept/internal/tasks"
	"pullcept/room/agent"
)

func TestRolesApplyToTasks(t *testing.T) {
	svc := openService(t, config.Home(t.TempDir()))
	ctx, admin := t.Context(), svc.Owner()
	topic, other := must(admin.NewTopic("one")), must(admin.NewTopic("two"))
	member, viewer := guest(svc, "Mo", Member), guest(svc, "Vi", Viewer)
	elsewhere := must(svc.SignInToken(must(admin.Guests().IssueToken("bot", other.ID()))))
	must(admin.Tasks(topic).Add(tasks.Draft{Title: "the admin's"}, ""))
	must(member.Tasks(topic).Add(tasks.Draft{Title: "the member's"}, "Mo"))

	for name, err := range map[string]error{
		"a viewer adds":            second(viewer.Tasks(topic).Add(tasks.Draft{Title: "x"}, "")),
		"a viewer claims":          second(viewer.Tasks(topic).Claim(ctx, 1)),
		"a viewer pins":            viewer.Tasks(topic).Pin("any", true),
		"a viewer's agent claims":  second(viewer.taskTool(ctx, topic, agent.TaskCall{Action: "claim"})),
		"a read-only admin claims": second(admin.ReadOnly().Tasks(topic).Claim(ctx, 1)),
	} {
		if !errors.Is(err, ErrDenied) {
			t.Errorf("%s: %v", name, err)
		}
	}
	for name, err := range map[string]error{
		"another topic's token lists":      second(elsewhere.Tasks(topic).List()),
		"another topic's token claims":     second(elsewhere.Tasks(topic).Claim(ctx, 1)),
		"a member drops another's":         second(member.Tasks(topic).Drop(1)),
		"an admin's agent drops another's": second(admin.taskTool(ctx, topic, agent.TaskCall{Action: "drop", Number: 2})),
		"a task is for an unknown account": second(admin.Tasks(topic).Assign(ctx, 1, "nobody")),
	} {
		if err == nil {
			t.Errorf("%s, and is not refused", name)
		}
	}
	must(member.Tasks(topic).Claim(ctx, 1))
	must(admin.Tasks(topic).Drop(2))
	if list := must(viewer.Tasks(topic).List()).Tasks; list[0].Owner.Name != "Mo" || list[1].State != tasks.Dropped {
		t.Errorf("the tasks are %+v", list)
	}
}
