package far

import (
	"bytes"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/yamux"

	"pullcept/internal/config"
	"pullcept/seats"
)

func TestAKeeperEndsADayAfterItsLastLink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k, ended := new(keeper), make(chan time.Time, 1)
		go func() {
			k.awaitEnd(t.Context())
			ended <- time.Now()
		}()
		synctest.Wait()
		for _, link := range []*yamux.Session{nil, {}} { // the first came and went unseen
			k.change(func() { k.served, k.seating, k.link = true, new(seating), link })
			time.Sleep(lease - time.Minute)
		}
		time.Sleep(2 * lease)
		dropped := time.Now()
		k.change(func() { k.link = nil })
		if waited := (<-ended).Sub(dropped); waited != lease {
			t.Errorf("it ended %v after the link dropped", waited)
		}
	})
}

func TestAPostGetsAnIDSoThatItCanBeSentAgain(t *testing.T) {
	const call = `{"id":7,"method":"tools/call","params":{"name":"say_to_room","arguments":{"content":"hi"}}}`
	m := readToolMessage([]byte(call))
	id := m.Params.Arguments.PostID
	if again := readToolMessage(m.body); id == "" || again.Params.Arguments.PostID != id || !bytes.Contains(m.body, []byte(`"content":"hi"`)) {
		t.Fatalf("it became %s", m.body)
	}
	other := readToolMessage([]byte(strings.Replace(call, "say_to_room", "task", 1)))
	if !m.repeatable() || other.repeatable() {
		t.Error("a post, and no other call, may be sent again")
	}
	for _, c := range []struct {
		toolMessage
		sent bool
		want string
	}{{m, false, "Nothing was done or posted"}, {m, true, id}, {other, true, "Check before you repeat"}} {
		response := httptest.NewRecorder()
		c.refuse(response, c.sent)
		if text := response.Body.String(); !strings.Contains(text, c.want) || !strings.Contains(text, `"id":7,"result":{"isError":true`) {
			t.Errorf("the refusal lacks %q: %s", c.want, text)
		}
	}
}

func TestSpendingIsBilledOnce(t *testing.T) {
	var s spending
	s.add("a", seats.Spending{Cost: new(5.0)}, true)
	s.add("a", seats.Spending{Cost: new(7.0)}, false)
	s.add("a", seats.Spending{Cost: new(7.0)}, false)
	s.add("b", seats.Spending{Cost: new(1.0)}, false)
	if *s.total.Cost != 3 || s.total.Input != nil {
		t.Errorf("the total is %v dollars, with the tokens %v", *s.total.Cost, s.total.Input)
	}
}

func TestAReportCannotDriveTheTerminal(t *testing.T) {
	r := report{Status: seats.Status{Dir: "/a\x1b[2J", Activity: seats.Activity{Tool: "\x07Bash"}}}
	if status := r.status(); status.Dir != "/a[2J" || status.Activity.Tool != "Bash" {
		t.Errorf("its status is %+v", status)
	}
}

func TestANewerFileOfStopsIsLeftAsItIs(t *testing.T) {
	const newer = `{"version":99}`
	store, err := config.OpenWith(config.Home(t.TempDir()), config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	m := &Machines{Config: store}
	if err := os.WriteFile(m.stopsPath(), []byte(newer), 0o600); err != nil {
		t.Fatal(err)
	}
	m.Open()
	m.stopLater(pendingStop{Seating: "1"}) // it has no command, so nothing is run
	m.Close()
	if now, _ := os.ReadFile(m.stopsPath()); string(now) != newer || !m.Busy() {
		t.Errorf("the file is %s, and the stop is kept in memory: %v", now, m.Busy())
	}
}
