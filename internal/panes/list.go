package panes

import (
	"cmp"
	"crypto/rand"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"pullcept/internal/i18n"
	"pullcept/internal/wake"
	"pullcept/vterm"
)

// maxPanes bounds the listed panes. It leaves room beside the most seats that can run.
const maxPanes = 512

// Options say what a pane runs, and how it is listed.
type Options struct {
	// Cols and Rows hold while no terminal shows the pane. Zero is 120x40.
	vterm.Options
	Topic, Account string
	Title          Title
	// ByPerson is set for a shell or a command that a person has opened.
	ByPerson bool
	// Running, if set, is shown in place of a program that Open would start.
	Running Program
	// Unlisted is for a pane that belongs to one screen, such as its editor.
	Unlisted bool
	// Keep says whether the pane stays listed after its program has ended with this
	// code. If it is nil, the pane stays until it is removed.
	Keep func(exitCode int) bool
	// RefuseKeys may return why people cannot type now, and OnKeys is told of keys
	// as they reach the program. Either may be nil, and neither may block.
	RefuseKeys func() error
	OnKeys     func(keys []byte)
}

// List is the panes of one host. The zero value is empty and ready for use.
type List struct {
	// StartProgram, if set, takes the place of vterm.Start in a test.
	StartProgram func(vterm.Options) (Program, error)

	lastID   atomic.Int64
	watchers wake.Set
	ports    ports

	mu     sync.Mutex
	panes  []*Pane // oldest first
	closed bool
}

// Open starts a program in a new pane.
func (l *List) Open(o Options) (*Pane, error) {
	o.Cols, o.Rows = cmp.Or(o.Cols, 120), cmp.Or(o.Rows, 40)
	var release func()
	o.Env, release = l.WithPorts(o.Env, rand.Text())
	if o.Dir != "" && o.Env != nil { // some programs believe PWD over their real folder, and the caller's is another
		o.Env = (&exec.Cmd{Env: append(slices.Clip(o.Env), "PWD="+o.Dir)}).Environ()
	}
	program, err := l.start(o)
	if err != nil {
		release()
		return nil, err
	}
	go func() {
		<-program.Done()
		release()
	}()
	p := &Pane{
		Program: program, Topic: o.Topic, Title: o.Title, Dir: o.Dir, Account: o.Account, ByPerson: o.ByPerson,
		list: l, gate: gate{refuse: o.RefuseKeys, passed: o.OnKeys}, size: sizing{initial: size{o.Cols, o.Rows}},
	}
	if o.Unlisted {
		return p, nil
	}
	p.ID = "p" + strconv.FormatInt(l.lastID.Add(1), 10)
	if err := l.add(p); err != nil {
		p.Close()
		return nil, err
	}
	go func() {
		<-p.Done()
		if o.Keep != nil && !o.Keep(p.ExitCode()) {
			l.remove(p)
		}
		l.watchers.Notify()
	}()
	return p, nil
}

func (l *List) start(o Options) (Program, error) {
	switch {
	case o.Running != nil:
		return o.Running, nil
	case l.StartProgram != nil:
		return l.StartProgram(o.Options)
	}
	return vterm.Start(o.Options)
}

func (l *List) add(p *Pane) error {
	defer l.watchers.Notify()
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.closed:
		return i18n.Errorf("cannot start while the host is stopping")
	case len(l.panes) >= maxPanes:
		return i18n.Errorf("%d panes are open, which is the limit; close one first", maxPanes)
	}
	at := len(l.panes)
	for i, old := range l.panes {
		if restartsSeat := p.Account != "" && old.Account == p.Account && old.Topic == p.Topic; restartsSeat {
			at = i + 1
		}
	}
	l.panes = slices.Insert(l.panes, at, p)
	return nil
}

func (l *List) remove(p *Pane) {
	defer l.watchers.Notify()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.panes = slices.DeleteFunc(l.panes, func(other *Pane) bool { return other == p })
}

// All returns the listed panes of all topics, oldest first. The pane of a restarted
// seat follows its old one, so it has that one's place once that is removed.
func (l *List) All() []*Pane {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.panes)
}

// Watch sends on changed, without blocking, when a pane opens, ends or is removed,
// and when one is left with no viewer to take its size from.
func (l *List) Watch(changed chan<- struct{}) (stop func()) { return l.watchers.Watch(changed) }

// RemoveFunc removes the panes that match, and returns when their programs are gone.
func (l *List) RemoveFunc(match func(*Pane) bool) {
	var ending sync.WaitGroup
	for _, p := range l.All() {
		if match(p) {
			ending.Go(p.Remove)
		}
	}
	ending.Wait()
}

// Close removes all panes and refuses new ones. It returns when their programs are gone.
func (l *List) Close() {
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	l.RemoveFunc(func(*Pane) bool { return true })
}
