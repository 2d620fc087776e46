package codex

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// The real server pairs only with a real account, so this one answers as its schema says.
func TestPairingGivesTheCodeThatAPersonCanType(t *testing.T) {
	results := map[string]string{
		`remoteControl/enable {"ephemeral":true}`:         `{"status":"connected"}`,
		`remoteControl/pairing/start {"manualCode":true}`: `{"pairingCode":"long","manualPairingCode":"ABCD-1234","environmentId":"e","expiresAt":1800000000}`,
	}
	fake := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ws, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer func() { _ = ws.CloseNow() }()
		for m := (message{}); wsjson.Read(r.Context(), ws, &m) == nil; m = (message{}) {
			result, known := results[m.Method+" "+string(m.Params)]
			if !known && m.Method != "initialize" && m.Method != "initialized" {
				t.Errorf("it called %s with %s", m.Method, m.Params)
			}
			_ = wsjson.Write(r.Context(), ws, message{ID: m.ID, Result: json.RawMessage(result)})
		}
	}))
	defer fake.Close()
	c, err := dial(t.Context(), &server{url: fake.URL}, func(*conn, message) {})
	if err != nil {
		t.Fatal(err)
	}
	defer c.close()
	pairing, err := (&serverSeat{conn: c}).Pair(t.Context())
	if err != nil || pairing.Code != "ABCD-1234" || pairing.Expires.Unix() != 1800000000 {
		t.Errorf("got %+v, %v", pairing, err)
	}
}
