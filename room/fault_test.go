package room

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pullcept/internal/disk"
)

// faultyDisk is a log's file with each call open to interference.
type faultyDisk struct {
	appendFile
	full, stuck bool // writes stop half way; truncating fails
	sync        func() error
}

var errDisk = errors.New("no space left on device")

func interfere(topic *Topic) *faultyDisk {
	d := &faultyDisk{appendFile: topic.log.w, sync: func() error { return nil }}
	topic.log.w = d
	return d
}

func (d *faultyDisk) WriteAt(p []byte, off int64) (int, error) {
	if d.full {
		n, _ := d.appendFile.WriteAt(p[:len(p)/2], off)
		return n, errDisk
	}
	return d.appendFile.WriteAt(p, off)
}

func (d *faultyDisk) Truncate(size int64) error {
	if d.stuck {
		return errDisk
	}
	return d.appendFile.Truncate(size)
}

func (d *faultyDisk) Sync() error { return d.sync() }

func TestAPostIsNeitherSeenNorConfirmedBeforeItsSyncAndSpeakersShareOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		topic := newTopic(t)
		var syncs, confirmed atomic.Int32
		release := make(chan struct{})
		interfere(topic).sync = func() error { syncs.Add(1); <-release; return nil }
		for i := range 16 {
			go func() { say(topic, aki, fmt.Sprint(i)); confirmed.Add(1) }()
			synctest.Wait()
		}
		if confirmed.Load() != 0 || len(must(topic.After(0, 0))) != 0 {
			t.Fatal("a post showed before its sync")
		}
		close(release)
		synctest.Wait()
		if confirmed.Load() != 16 || syncs.Load() != 2 {
			t.Fatalf("%d posts took %d syncs", confirmed.Load(), syncs.Load())
		}
	})
}

func TestAFailedWriteLeavesNoTraceAndCanBeRetried(t *testing.T) {
	for name, harm := range map[string]func(*faultyDisk){
		"full":                  func(d *faultyDisk) { d.full = true },
		"full, and cannot undo": func(d *faultyDisk) { d.full, d.stuck = true, true },
		"sync fails":            func(d *faultyDisk) { d.sync = func() error { return errDisk } },
	} {
		t.Run(name, func(t *testing.T) {
			topic := newTopic(t)
			kept := Draft{ID: "1", Content: "kept"}
			must(topic.Post(aki, kept))
			d := interfere(topic)
			healthy := *d
			harm(d)
			for range 2 {
				if _, err := topic.Post(aki, Draft{ID: "2", Content: strings.Repeat("long ", 200)}); !errors.Is(err, errDisk) {
					t.Fatalf("got %v", err)
				}
			}
			if !must(topic.Post(aki, kept)).Repeat {
				t.Fatal("a repeat needs no disk")
			}
			*d = healthy
			must(topic.Post(aki, Draft{ID: "2", Content: "again"}))
			topic = reopen(t, topic, nil)
			wantContents(t, must(topic.After(0, 0)), "kept", "again")
			check(t, topic.Problem())
		})
	}
}

func TestAPostThatFailedDoesNotComeBackAtTheNextStart(t *testing.T) {
	topic := newTopic(t)
	say(topic, aki, "kept")
	d := interfere(topic)
	healthy := *d
	d.stuck, d.sync = true, func() error { return errDisk }
	if _, err := topic.Post(aki, Draft{Content: "failed"}); !errors.Is(err, errDisk) {
		t.Fatalf("got %v", err)
	}
	*d = healthy
	wantContents(t, must(reopen(t, topic, nil).After(0, 0)), "kept")
}

func TestALogChangedWhileOpenIsNotWrittenOver(t *testing.T) {
	topic := newTopic(t)
	say(topic, aki, "one")
	write(t, topic.log.path, string(must(os.ReadFile(topic.log.path)))+string(lineOf(Post{ID: "2", Content: "by hand"})))
	if _, err := topic.Post(aki, Draft{Content: "three"}); !errors.Is(err, errTampered) {
		t.Fatalf("got %v", err)
	}
	wantContents(t, must(reopen(t, topic, nil).After(0, 0)), "one", "by hand")
}

func TestIDsAreFoundWhileTheirIndexCannotBeWritten(t *testing.T) {
	topic := newTopic(t)
	check(t, os.Mkdir(topic.ids.path, 0o700))
	fill(topic, 0, 3*saveEvery)
	topic = reopen(t, topic, nil)
	fill(topic, 0, 3*saveEvery)
	if got := topic.Info().Posts; got != 3*saveEvery {
		t.Fatalf("%d posts", got)
	}
}

func TestAnIndexWhoseLastSaveWasCutShortIsCompleted(t *testing.T) {
	topic := newTopic(t)
	fill(topic, 0, 8000)
	topic = reopen(t, topic, nil)
	topic.ids.mu.Lock()
	old := topic.ids.head.bytes()
	topic.ids.mu.Unlock()
	fill(topic, 8000, 9000)
	topic = reopen(t, topic, func() {
		write(t, topic.ids.path, string(append(old, must(os.ReadFile(topic.ids.path))[len(old):]...)))
	})
	topic = reopen(t, topic, nil)
	fill(topic, 0, 9000)
	if got := topic.Info().Posts; got != 9000 {
		t.Fatalf("%d posts", got)
	}
}

func TestTagsRuleOutNewIDsAndNoOldOne(t *testing.T) {
	const posts = 12_000
	topic := newTopic(t)
	fill(topic, 0, 10_000)
	topic = reopen(t, topic, nil)
	for _, upTo := range []int{11_000, posts} { // the first save reads the tags, and the second adds to them
		fill(topic, upTo-1000, upTo)
		topic.ids.save()
	}
	ruledOut := 0
	for i := range posts {
		if p, err := topic.Locate(fmt.Sprint("m-", i)); err != nil || p.Content != fmt.Sprint("post ", i) {
			t.Fatalf("m-%d is %+v, %v", i, p, err)
		}
		topic.ids.mu.Lock() // a timer saves the index too
		if topic.ids.tags.rulesOut(hashID(fmt.Sprint("new-", i))) {
			ruledOut++
		}
		topic.ids.mu.Unlock()
	}
	if ruledOut < posts*99/100 {
		t.Errorf("only %d of %d new ids are ruled out", ruledOut, posts)
	}
}

// Whatever is written over a part of ids.bin, no id leads to another's post. A header
// that was hit is noticed, and then every id is found again.
func FuzzIDIndex(f *testing.F) {
	const posts = 40
	f.Add(uint32(8), []byte("\xff\xff\xff\xff\xff\xff\xff\xff"))
	f.Add(uint32(bucketSize), bytes.Repeat([]byte{0xff}, firstBuckets*bucketSize))
	f.Fuzz(func(t *testing.T, at uint32, data []byte) {
		topic := newTopic(t)
		fill(topic, 0, posts)
		header, intact := topic.ids.head.bytes(), true
		topic = reopen(t, topic, func() {
			was := must(os.ReadFile(topic.ids.path))
			is := slices.Clone(was)
			copy(is[int(at)%len(is):], data)
			intact = bytes.HasPrefix(is, was[:len(header)])
			write(t, topic.ids.path, string(is))
		})
		for i := range posts {
			if p, err := topic.Locate(fmt.Sprint("m-", i)); err == nil && p.Content != fmt.Sprint("post ", i) || err != nil && !intact {
				t.Fatalf("m-%d is %+v, %v", i, p, err)
			}
		}
	})
}

func keptAsideIn(topic *Topic) (kept []string) {
	for _, path := range must(filepath.Glob(filepath.Join(topic.dir, damagedName, "*"))) {
		kept = append(kept, string(must(os.ReadFile(path))))
	}
	return kept
}

func TestTornAndCorruptLinesAreKeptAsideAndReported(t *testing.T) {
	topic := newTopic(t)
	say(topic, aki, "one")
	const corrupt, torn = "\x00\x00garbage\n", "{\"message_id\":\"9\",\"content\":\"\xe6\x97"
	topic = reopen(t, topic, func() {
		two := lineOf(Post{ID: "2", Content: "two"})
		write(t, topic.log.path, string(must(os.ReadFile(topic.log.path)))+corrupt+string(two)+torn)
	})
	say(topic, aki, "three")
	for range 2 {
		wantContents(t, must(topic.Before(topic.End(), 0)), "one", "two", "three")
		kept, problems := keptAsideIn(topic), topic.store.Problems()
		if slices.Sort(kept); !slices.Equal(kept, []string{corrupt, torn}) || len(problems) != 1 || topic.Info().Posts != 3 {
			t.Fatalf("kept %q, reported %v", kept, problems)
		}
		topic = reopen(t, topic, nil)
	}
}

func TestALostLogIsReported(t *testing.T) {
	topic := newTopic(t)
	say(topic, aki, "one")
	topic = reopen(t, topic, func() { check(t, os.Remove(topic.log.path)) })
	say(topic, aki, "two")
	if kept := keptAsideIn(topic); topic.Problem() == nil || len(kept) != 1 || !strings.Contains(kept[0], "held 1 posts") {
		t.Errorf("kept %q, reported %v", kept, topic.Problem())
	}
}

func TestATornLineIsNotCutUntilItsCopyIsSafe(t *testing.T) {
	topic := newTopic(t)
	obstacle := write(t, filepath.Join(topic.dir, damagedName), "")
	topic = reopen(t, topic, func() { write(t, topic.log.path, "torn") })
	if _, err := topic.Post(aki, Draft{Content: "x"}); err == nil || string(must(os.ReadFile(topic.log.path))) != "torn" || topic.Problem() == nil {
		t.Fatalf("posting gave %v, and the topic reports %v", err, topic.Problem())
	}
	check(t, os.Remove(obstacle))
	say(topic, aki, "x")
	if kept := keptAsideIn(topic); !slices.Equal(kept, []string{"torn"}) {
		t.Fatalf("kept %q", kept)
	}
}

func TestATornLineThatWasMendedByHandIsNotCut(t *testing.T) {
	topic := newTopic(t)
	obstacle := write(t, filepath.Join(topic.dir, damagedName), "")
	line := string(lineOf(Post{ID: "1", Content: "mended"}))
	topic = reopen(t, topic, func() { write(t, topic.log.path, line[:20]) })
	write(t, topic.log.path, line)
	check(t, os.Remove(obstacle))
	if _, err := topic.Post(aki, Draft{Content: "x"}); !errors.Is(err, errTampered) {
		t.Errorf("got %v", err)
	}
	wantContents(t, must(reopen(t, topic, nil).After(0, 0)), "mended")
}

func TestAJumpingClockChangesNeitherOrderNorFloor(t *testing.T) {
	topic := newTopic(t)
	var last Post
	for i, jump := range []time.Duration{0, 1e6 * time.Hour, -4e5 * time.Hour, 0} {
		last = must(topic.Post(aki, Draft{ID: fmt.Sprint(i), Content: fmt.Sprint(i), TS: timestamp(time.Now().Add(jump))})).Post
	}
	topic = reopen(t, topic, nil)
	wantContents(t, must(topic.Before(last.Pos, 0)), "0", "1", "2", "3")
	wantContents(t, must(topic.Post(birch, Draft{Content: "x", Floor: SeenID("1")})).Missed, "2", "3")
}

func TestATimeThatJSONCannotHoldSpoilsNoListOfTopics(t *testing.T) {
	for _, ts := range []string{"2026-03-01T00:00:00+24:00", "2026-03-01T00:00:00-23:60"} {
		topic := must(openStore(t, t.TempDir()).Ensure("t", "", time.Time{}))
		if _, err := topic.Post(aki, Draft{Content: "x", TS: ts}); err == nil {
			t.Errorf("%s was admitted", ts)
		}
		must(topic.Import([]Post{{ID: "1", Content: "x", TS: ts}}))
		must(json.Marshal(topic.store.Topics()))
		check(t, topic.store.Pin("t", true))
	}
}

func TestATopicWhoseMakingWasCutShortCanBeMadeAgain(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"half", "notes"} {
		check(t, os.Mkdir(filepath.Join(dir, name), 0o700))
	}
	write(t, filepath.Join(dir, "half", disk.TempPrefix+"1"), `{"vers`)
	others := []string{write(t, filepath.Join(dir, "notes", "mine.txt"), "x"), write(t, filepath.Join(dir, "stray"), "")}
	_, err := openStore(t, dir).Ensure("half", "", time.Now())
	check(t, err)
	for _, path := range others {
		must(os.Stat(path))
	}
}

func TestClosingUnderSpeakersKeepsExactlyTheConfirmedPosts(t *testing.T) {
	topic := newTopic(t)
	var confirmed atomic.Int64
	var speakers sync.WaitGroup
	enough := make(chan struct{})
	for range 8 {
		speakers.Go(func() {
			for {
				if _, err := topic.Post(aki, Draft{Content: "x"}); err != nil {
					return
				}
				if confirmed.Add(1) == saveEvery+50 {
					close(enough)
				}
			}
		})
	}
	<-enough
	if got := len(must(reopen(t, topic, speakers.Wait).After(0, 0))); int64(got) != confirmed.Load() {
		t.Fatalf("%d in the log, %d confirmed", got, confirmed.Load())
	}
}

// Whatever a log holds, it opens, reads alike both ways, takes a post, and loses no byte.
func FuzzLog(f *testing.F) {
	f.Add([]byte("{\"message_id\":\"1\",\"attachments\":[\"../x\"]}\r\n\nnull\n{\"message_id\":\"1\"}"))
	f.Add([]byte(strings.Repeat("x", 3*firstRead) + "\n{\"message_id\":\"2\",\"to\":[]}\n{\"mess"))
	f.Fuzz(func(t *testing.T, data []byte) {
		dir := filepath.Join(t.TempDir(), "t")
		check(t, os.Mkdir(dir, 0o700))
		path := write(t, filepath.Join(dir, logName), string(data))
		topic := must(openStore(t, filepath.Dir(dir)).Topic("t"))
		added := say(topic, aki, "new")
		forward, backward := must(topic.After(0, 0)), must(topic.Before(topic.End(), 0))
		same := func(a, b Post) bool { return a.ID == b.ID && a.Start == b.Start && a.Pos == b.Pos }
		if !slices.EqualFunc(forward, backward, same) || len(forward) != topic.Info().Posts || !same(forward[len(forward)-1], added) {
			t.Fatalf("%+v\n%+v", forward, backward)
		}
		old := must(os.ReadFile(path))[:added.Start]
		if cut, shorter := bytes.CutPrefix(data, old); shorter && len(cut) > 0 && !slices.Contains(keptAsideIn(topic), string(cut)) ||
			!shorter && !bytes.HasPrefix(old, data) {
			t.Fatalf("%q became %q", data, old)
		}
	})
}

func lineOf(p Post) []byte {
	var line bytes.Buffer
	must(0, encode(&line, p))
	return line.Bytes()
}
