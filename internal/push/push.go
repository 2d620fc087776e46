// Package push tells a person who is away what waits in the inbox: on their phone, through
// an ntfy server, and through a program of their own. It also takes the answers that the
// buttons of a message send back. It checks no rights.
//
// Each of those three jobs has its own goroutine, so a slow server holds up nothing else.
package push

import (
	"context"
	"errors"
	"slices"
	"sync"

	"pullcept/internal/config"
	"pullcept/internal/disk"
	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/internal/inbox"
	"pullcept/internal/wake"
)

var errOff = i18n.Errorf("push is off; turn it on with `pullcept push setup`")

// Inbox is what this package needs of an inbox.Inbox.
type Inbox interface {
	Items() []inbox.Item
	Refresh()
	Watch(changed chan<- struct{}) (stop func())
}

// Service is the pushing of one host.
type Service struct {
	// Screens says whether an admin is at a screen.
	Screens Screens

	config  *config.Store
	inbox   Inbox
	answer  func(inbox.Item, Choice) error
	store   *store
	command workers

	switching sync.Mutex // held while the link is replaced
	phone     workers
	closed    bool
}

// Start pushes until Close. answer is called for a button that was pressed.
func Start(settings *config.Store, in Inbox, answer func(inbox.Item, Choice) error) *Service {
	s := &Service{config: settings, inbox: in, answer: answer, store: openStore(settings.Home())}
	s.command.start(func(ctx context.Context) { s.deliver(ctx, commandOutlet, s.runCommand) })
	s.startPhone()
	return s
}

// Close ends what Start started.
func (s *Service) Close() {
	s.switching.Lock()
	defer s.switching.Unlock()
	s.closed = true
	s.command.stop()
	s.phone.stop()
}

func (s *Service) startPhone() {
	send := func(ctx context.Context) { s.deliver(ctx, phoneOutlet, s.sendToPhone) }
	switch saved := s.store.link(); {
	case saved == nil || s.closed:
	case saved.Answers:
		s.phone.start(send, s.listen)
	default:
		s.phone.start(send)
	}
}

// Setup says where messages are to go.
type Setup struct {
	Server  string // an address; empty for DefaultServer
	Token   string // the server's access token, if it needs one
	Answers bool   // messages show requests and questions, and have buttons
	// Language is that of the messages while the setting is "auto".
	Language string
}

// Set makes new topics and pushes to them from now on. If the server fails a check, an
// earlier set-up stays and that is the error; a first one is saved, with a warning.
func (s *Service) Set(ctx context.Context, setup Setup) (warning, err error) {
	l, err := newLink(setup)
	if err != nil {
		return nil, err
	}
	warning = l.check(ctx)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if warning != nil && s.store.link() != nil {
		return nil, i18n.Errorf("%w. The earlier set-up stays; to replace it anyway, run `pullcept push off` first", warning)
	}
	saved, err := l.seal(s.config)
	if err != nil {
		return nil, err
	}
	return warning, s.replaceLink(saved)
}

// Off forgets the topics and the token, and with them every button's code.
func (s *Service) Off() error { return s.replaceLink(nil) }

func (s *Service) replaceLink(saved *savedLink) error {
	s.switching.Lock()
	defer s.switching.Unlock()
	s.phone.stop()
	defer s.startPhone()
	return s.store.replaceLink(saved)
}

// Test sends one message now.
func (s *Service) Test(ctx context.Context) error {
	l, err := s.openLink()
	if err != nil {
		return err
	}
	err = l.publish(ctx, message{Title: "pullcept", Text: s.translator(l).T("This is a test. What waits for you will arrive here.")})
	if ctx.Err() == nil {
		s.store.report(phoneOutlet, err)
	}
	return err
}

// Status is the present set-up.
type Status struct {
	URL     string // to subscribe to, which is a secret; empty while push is off
	Server  string
	Answers bool
	// Problems has the failure of each job whose last try failed.
	Problems []Problem
}

// Status returns the set-up. It may have to ask the system's keyring.
func (s *Service) Status() (Status, error) {
	l, err := s.openLink()
	if errors.Is(err, errOff) {
		return Status{Problems: s.store.problems()}, nil
	}
	if err != nil {
		return Status{}, err
	}
	return Status{URL: l.url(l.Topic), Server: l.Server, Answers: l.Answers, Problems: s.store.problems()}, nil
}

// IsOn reports whether anything is pushed, to a phone or to a program.
func (s *Service) IsOn() bool { return s.isOn(phoneOutlet) || s.isOn(commandOutlet) }

// Busy reports whether the host has to stay, for a message that has not gone yet or for
// the answer to a question.
func (s *Service) Busy() bool {
	isQuestion := func(item inbox.Item) bool { return item.Kind == inbox.Question }
	return s.isOn(phoneOutlet) && (slices.ContainsFunc(s.inbox.Items(), isQuestion) || len(s.unsent(phoneOutlet)) > 0)
}

// WatchBusy sends on changed, without blocking, when Busy may have changed.
func (s *Service) WatchBusy(changed chan<- struct{}) (stop func()) {
	return wake.Any(s.inbox.Watch, s.store.watchers.Watch)(changed)
}

func (s *Service) translator(l link) i18n.Translator {
	return i18n.New(i18n.Choose(s.config.Settings().Language, func(string) string { return l.Language }))
}

// Diagnose is for `doctor`, which runs outside the host and opens no secret. It returns
// the server, or "" if push is off, and what is wrong now or went wrong last.
func Diagnose(ctx context.Context, home config.Home) (server string, problems []Problem) {
	st := openStore(home)
	if st.unreadable != nil {
		err := st.unreadable
		if !errors.Is(err, disk.ErrNewer) {
			err = i18n.Errorf("%s cannot be read, so push is off; run `pullcept push setup` again: %w", st.path, err)
		}
		return "", []Problem{{Cause: event.Cause(err)}}
	}
	problems = st.problems()
	saved := st.link()
	if saved == nil {
		return "", problems
	}
	if err := (link{target: saved.target}).checkHealth(ctx); err != nil {
		problems = append(problems, Problem{Cause: event.Cause(err)})
	}
	return saved.Server, problems
}

// workers is a group of goroutines that are stopped together.
type workers struct {
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func (w *workers) start(jobs ...func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	w.cancel = cancel
	for _, job := range jobs {
		w.running.Go(func() { job(ctx) })
	}
}

func (w *workers) stop() {
	if w.cancel != nil {
		w.cancel()
	}
	w.running.Wait()
}
