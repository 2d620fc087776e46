package desktop

import (
	"fmt"
	"testing"
	"time"
)

func TestDatesAreReadInEveryFormThatMeansOneDay(t *testing.T) {
	utc, local := time.Date(2026, 3, 2, 5, 0, 12, 0, time.UTC), time.Date(2026, 3, 2, 5, 0, 12, 0, time.Local)
	for text, want := range map[string]time.Time{
		"2026-03-02 05:00:12": local, "2026-03-02T05:00:12.000": local, "2026/3/2 5:00:12 am": local,
		"2026-03-02 14:00:12+09:00": utc, "2026-03-02 14:00:12 +0900": utc, "2026-03-02t05:00:12z": utc, "2026-03-02 05:00:12 UTC": utc,
		"Mon, 02 Mar 2026 05:00:12 GMT": utc, "20260302T050012Z": utc, "1772427612": utc, "1772427612000": utc,
		"2026-03-02": time.Date(2026, 3, 2, 0, 0, 0, 0, time.Local), "02/03/2026": {}, "": {},
	} {
		if got, _ := parseDate(text); !got.Equal(want) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestAGuessedDateIsReportedAndNoPostIsDatedYearOne(t *testing.T) {
	var log string
	for i, date := range []string{"2026-03-02 05:00:12", "02/03/2026"} {
		log += fmt.Sprintf(`{"message_id":"%d","speaker":"Aki","content":"hello","ts":%q}`+"\n", i, date)
	}
	f, dir := newFixture(t), folder(t, map[string]string{"logs/main/dated-topic.jsonl": log})
	f.bring(dir, `no time zone, read in this machine's: 1, the first "2026-03-02 05:00:12"`, `"02/03/2026" at`)
	for _, p := range must(must(f.Rooms.Topic("dated-topic")).After(0, 0)) {
		f.equal(p.Time().UTC(), time.Date(2026, 3, 2, 5, 0, 12, 0, time.Local).UTC())
	}
	f.equal(f.bring(dir).Posts, 0)
}
