//go:build unix

package e2e_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pullcept/internal/config"
	"pullcept/internal/e2e"
	"pullcept/internal/e2e/model"
)

// farMachine is another home, behind the real OpenSSH on loopback.
type farMachine struct {
	*e2e.Home
	t    *testing.T
	sshd *machineSSH
	// via reaches it, except while the file down exists.
	via, down string
}

// newFarMachine is called before the room is made, so that it outlasts the room's host.
func newFarMachine(t *testing.T) *farMachine {
	t.Helper()
	m := &farMachine{Home: e2e.NewHome(t), t: t}
	m.sshd, m.down = startSSHD(t, m.Home), filepath.Join(m.Root, "down")
	m.via = "sh " + m.WriteFile(filepath.Join(m.Root, "box"), fmt.Sprintf(
		"[ -e %s ] && { echo 'No route to host' >&2; exit 255; }\nexec ssh %s \"$@\"\n", m.down, config.JoinArgs(m.sshd.args(nil))))
	t.Cleanup(func() {
		if logs, _ := filepath.Glob(filepath.Join(m.Dir, "far", "*", "host.log")); t.Failed() && len(logs) > 0 {
			text, _ := os.ReadFile(logs[0])
			t.Logf("the keeper's log:\n%s", text[max(0, len(text)-6000):])
		}
		if pid := m.keeper(); pid != 0 && e2e.Alive(t, pid) { // sshd ends with the test, before the room can stop a seat
			e2e.Kill(t, pid)
		}
	})
	return m
}

func (m *farMachine) goOffline() {
	m.WriteFile(m.down, "")
	m.sshd.cut()
}

func (m *farMachine) comeBack() {
	if err := os.Remove(m.down); err != nil {
		m.t.Fatal(err)
	}
}

func (m *farMachine) signal(pid int, signal syscall.Signal) {
	m.t.Helper()
	if pid == 0 || syscall.Kill(pid, signal) != nil {
		m.t.Fatalf("process %d took no %v", pid, signal)
	}
}

// keeper returns the process that last ran the machine's one seat.
func (m *farMachine) keeper() int {
	var address struct{ PID int }
	if paths, _ := filepath.Glob(filepath.Join(m.Dir, "far", "*", "keeper.json")); len(paths) > 0 {
		data, _ := os.ReadFile(paths[0])
		_ = json.Unmarshal(data, &address)
	}
	return address.PID
}

func (m *farMachine) expectNothingRuns(cli int) {
	m.t.Helper()
	e2e.Wait(m.t, "the far CLI and its keeper to end", func() bool { return !e2e.Alive(m.t, cli) && !e2e.Alive(m.t, m.keeper()) })
}

// inSeat runs pullcept as a program in a far seat would.
func (m *farMachine) inSeat(seat *e2e.StandIn, args ...string) (string, error) {
	cmd := m.Command(e2e.Binary(m.t), args...)
	cmd.Env = append(cmd.Env, "PULLCEPT_HOME="+seat.Getenv("PULLCEPT_HOME"), "PULLCEPT_TOKEN="+seat.Getenv("PULLCEPT_TOKEN"))
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func TestAFarSeatOutlastsItsLinkAndItsHost(t *testing.T) {
	t.Parallel()
	there, room := newFarMachine(t), e2e.NewHome(t)
	room.Setenv("ONLY_HERE", "secret")
	room.Run("topic", "new", "test")
	ada := room.StandIn("Ada", "\x1b[?2004h> ", "--via", there.via, "--env", "OWN=hers").Start("--size", "90x20")
	cli := ada.Status().PID
	if ada.Getenv("ONLY_HERE") != "" || ada.Getenv("OWN") != "hers" || ada.Getenv("HOME") != there.Getenv("HOME") {
		t.Error("the far CLI has more or less than its machine's variables and its account's")
	}
	if status := room.Run("status"); !strings.Contains(status, "at "+filepath.Join(there.Root, "box")) {
		t.Errorf("its row does not name the machine:\n%s", status)
	}

	room.Run("say", "--attach", room.WriteFile("plan.txt", "the plan"), "<first>")
	ada.ExpectReceived("plan.txt")
	copies, _ := filepath.Glob(filepath.Join(there.Dir, "far", "*", "topics", "*", "*", "plan.txt"))
	if len(copies) != 1 || !strings.Contains(ada.Received(), copies[0]) {
		t.Errorf("the attachment's copies are %q, and the seat was given %q", copies, ada.Received())
	}
	ada.ExpectSettled()

	tooMany := append([]string{"say", "all of them"}, slices.Repeat([]string{"--attach=missing.txt"}, 33)...)
	if out, err := there.inSeat(ada, tooMany...); err == nil || !strings.Contains(out, "over the limit of 32") {
		t.Errorf("33 attachments were not refused before the first was fetched: %s", out)
	}
	there.WriteFile("result.txt", "made there")
	room.WriteFile("result.txt", "a file of this machine")
	if out, err := there.inSeat(ada, "say", "--attach", "result.txt", "done"); err != nil {
		t.Fatal(out)
	}
	room.ExpectPost("Ada", "done")
	if saved, _ := filepath.Glob(filepath.Join(room.Dir, "topics", "*", "*", "result.txt")); len(saved) != 1 {
		t.Errorf("its attachment was saved as %q", saved)
	} else if text, _ := os.ReadFile(saved[0]); string(text) != "made there" {
		t.Errorf("its attachment holds %q", text)
	}
	if out, err := there.inSeat(ada, "topic", "new", "mine"); err == nil || !strings.Contains(out, "not allowed") {
		t.Errorf("it has more than a seat's rights: %s", out)
	}

	there.goOffline()
	ada.ExpectHeld("offline")
	room.Say("<second>")
	ada.Print(strings.Repeat("\r\nfiller", 30) + "\r\nprinted meanwhile\r\n> ")
	room.KillHost()
	room.Say("<third>")
	ada.ExpectHeld("offline")
	there.comeBack()
	ada.ExpectReceived("<third>")
	ada.Expect("printed meanwhile")
	ada.ExpectSettled()

	// A host that is told to go, as at a shutdown, leaves it running. A link that only goes silent is found out.
	host := room.Status().PID
	there.signal(host, syscall.SIGTERM)
	e2e.Wait(t, "the host to end", func() bool { return !e2e.Alive(t, host) })
	room.Say("<fourth>")
	ada.ExpectReceived("<fourth>")
	there.signal(there.keeper(), syscall.SIGSTOP)
	room.Say("<fifth>")
	ada.ExpectHeld("offline")
	there.signal(there.keeper(), syscall.SIGCONT)
	ada.ExpectSettled()
	ada.Type("a key")
	ada.ExpectReceived("a key")
	for _, mark := range []string{"<first>", "<second>", "<third>", "<fourth>", "<fifth>"} {
		if n := strings.Count(ada.Received(), mark); n != 1 {
			t.Errorf("%s came %d times", mark, n)
		}
	}
	if n := strings.Count(ada.Text("--scrollback"), "filler"); n != 30 || ada.Status().PID != cli {
		t.Errorf("its pane has %d of 30 lines, and its process went from %d to %d", n, cli, ada.Status().PID)
	}

	ada.Press("Enter")
	room.Settings("[guards]\nloop_posts = 2\n")
	for _, text := range []string{"thanks", "thanks again"} {
		if out, err := there.inSeat(ada, "say", text); err != nil {
			t.Fatal(out)
		}
	}
	runAs(t, room, strings.TrimSpace(room.Run("token", "Bot")), 0, "say", "<held>")
	ada.ExpectHeld("loop")
	room.Run("unlock", "Ada")
	ada.ExpectReceived("<held>")

	there.goOffline()
	ada.ExpectHeld("offline")
	ada.Stop()
	there.comeBack()
	there.expectNothingRuns(cli)

	cli = ada.Start().Status().PID
	ada.Exit(3)
	ada.ExpectState("exited")
	there.expectNothingRuns(cli)
	cli = ada.Start().Status().PID
	room.Run("stop")
	there.expectNothingRuns(cli)
}

func TestAMachineThatCannotBeUsedSaysWhy(t *testing.T) {
	t.Parallel()
	there, room := newFarMachine(t), e2e.Start(t)
	script := func(name, text string) string { return "sh " + room.WriteFile(name+".sh", text) }
	ssh := func(options ...string) string {
		return "ssh " + config.JoinArgs(append(options, there.sshd.args(nil)...))
	}
	cases := []struct{ name, via, want string }{
		{"Missing", there.via + " env PATH=/nowhere", "finds no pullcept"},
		{"Other", script("other", "echo pullcept far 0.0.1; cat"), "version 0.0.1"},
		{"Prompt", script("prompt", `printf "me@box's password: " >&2; cat`), "ssh-copy-id"},
		{"Refused", ssh("-o", "PubkeyAuthentication=no"), "ssh-copy-id"},
		{"Stranger", ssh("-o", "StrictHostKeyChecking=ask", "-o", "UserKnownHostsFile=none"), "is unknown"},
		{"Banner", there.via + ` "echo Welcome;"`, "login banner"},
		{"NoFolder", there.via, "/no/such/folder is missing"},
	}
	for _, c := range cases {
		room.Run("account", "add", c.name, "--kind", "generic", "--command", "cat", "--via", c.via, "--dir", "/no/such/folder")
		if r := room.Try("seat", "start", c.name); r.Code != 1 || !strings.Contains(r.Stderr, c.want) {
			t.Errorf("want %q: %v", c.want, r)
		}
	}
	room.Run("account", "add", "Sound", "--kind", "generic", "--command", "cat", "--via", there.via)
	report := room.Try("doctor").Stdout
	for _, c := range append(cases, struct{ name, via, want string }{"Sound", "", "answers, and has"}) {
		if !slices.ContainsFunc(strings.Split(report, "\n"), func(line string) bool { return holdsEach(line, c.name+":", c.want) }) {
			t.Errorf("doctor does not say %q of %s:\n%s", c.want, c.name, report)
		}
	}
}

func holdsEach(text string, parts ...string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
}

func TestFarSeatsKeepThePromise(t *testing.T) {
	t.Parallel()
	for _, kind := range seatKinds {
		if kind.name != "Claude" && kind.name != "Codex" {
			continue
		}
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			there := newFarMachine(t)
			kind.setup.Flags = []string{"--via", there.via}
			c := &conformance{seatKind: kind, t: t, room: e2e.Start(t)}
			c.seat = c.room.Agent(kind.cli, "Ada", kind.setup).Start()
			for _, step := range slices.Concat(screenSteps, slowSteps) {
				if step.name != "crash" && step.name != "stop" { // which expect the CLI to be the host's own process
					t.Log(step.name)
					step.run(c)
				}
			}
			gate := c.keepBusy()
			c.say("owed at the crash")
			c.room.KillHost()
			c.say("said to the next host")
			c.seat.ExpectHeld("busy")
			gate.Open()
			c.expectAll()
			c.askToTouch("refused")
			c.room.Run("deny", c.room.ExpectApproval("touch refused").ID, "--reason", "use the other folder")
			c.seat.ExpectSeen("use the other folder")
			c.seat.ExpectSettled()
			c.seat.Model.Then(model.Text("never").After(model.NewGate()))
			c.room.Say("an endless job")
			c.seat.ExpectSeen("an endless job")
			c.room.Run("seat", "interrupt", "Ada")
			c.seat.ExpectState("idle")
			if usage := c.room.Run("usage", "--json"); !strings.Contains(usage, "input_tokens") {
				t.Errorf("its figures did not cross: %s", usage)
			}
			c.room.Settings("[guards]\ncold_after = \"1s\"\ncold_tokens = 1\n")
			c.seat.ExpectState("cold")
			c.room.Say("for a cold seat")
			c.seat.ExpectHeld("cold")
			c.room.Settings("[guards]\ncold_after = \"1h\"\n")
			c.seat.ExpectSeen("for a cold seat")
			cli := c.seat.Status().PID
			c.seat.Stop()
			there.expectNothingRuns(cli)
		})
	}
}

func TestPostsReachAFarModelOnceAmidCutsAndKills(t *testing.T) {
	t.Parallel()
	there, room := newFarMachine(t), e2e.Start(t)
	ada := room.Agent("claude", "Ada", e2e.Setup{Flags: []string{"--via", there.via}}).Start()
	var marks []string
	for round := range 20 {
		for i := range 10 {
			marks = append(marks, fmt.Sprintf("<post %d>", len(marks)))
			room.Say(marks[len(marks)-1])
			if i != 3+round%7 {
				continue
			}
			switch round % 5 {
			case 1:
				room.KillHost()
			case 3:
				e2e.Kill(t, there.keeper())
			default:
				there.sshd.cut()
			}
		}
		ada.ExpectSeen(marks[len(marks)-10]) // so that each fault meets a seat that is taking posts
		ada.Until("online", func(s e2e.SeatStatus) bool { return s.Held != "offline" && s.State != "starting" })
	}
	ada.ExpectOnce(marks...)

	// What it says while the link is down waits, and is posted once.
	gate := model.NewGate()
	ada.Model.Then(model.Say("said offline").After(gate))
	room.Say("answer me")
	ada.ExpectSeen("answer me")
	there.goOffline()
	ada.ExpectHeld("offline")
	gate.Open()
	there.comeBack()
	ada.ExpectResult("Posted.")
	if n := strings.Count(room.Run("log"), "said offline"); n != 1 {
		t.Errorf("it was posted %d times", n)
	}
	cli := ada.Status().PID
	ada.Stop()
	there.expectNothingRuns(cli)
}
