package seats

import "time"

// Response is what one response of a model used. Input includes the cached tokens,
// and Output those of reasoning.
type Response struct {
	// ID is the same on each line that tells of this response.
	ID            string
	At            time.Time
	Input, Output int64
}

// Metered is an Adapter whose CLI writes its use of tokens to files, a record per line.
type Metered interface {
	// Transcripts returns the files of a conversation and of its subagents.
	Transcripts(Session) []string
	// Response reads one of their lines, and returns a zero value if it is about something else.
	Response(line []byte) Response
}

// Counted is an Adapter that adds up its CLI's tokens itself, as there are no such files.
type Counted interface {
	// Tokens returns those used since the launch, subagents included.
	Tokens() (input, output int64, reported bool)
}

// Priced is an Adapter whose CLI reports what it costs.
type Priced interface {
	// Cost returns the US dollars spent since the launch, subagents included.
	Cost() (usd float64, reported bool)
}

// Spending is what has been used. A figure that was never reported is nil, which is not 0.
type Spending struct {
	Turns  int      `json:"turns"`
	Input  *int64   `json:"input_tokens,omitempty"`
	Output *int64   `json:"output_tokens,omitempty"`
	Cost   *float64 `json:"cost_usd,omitempty"`
}

// Plus returns the sum, which has each figure that either has.
func (s Spending) Plus(more Spending) Spending {
	return Spending{s.Turns + more.Turns, plus(s.Input, more.Input), plus(s.Output, more.Output), plus(s.Cost, more.Cost)}
}

func plus[N int64 | float64](a, b *N) *N {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return new(*a + *b)
}

// Meter adds up what one seat has spent since its launch. The zero value is ready, for
// use by one goroutine at a time.
type Meter struct {
	files         map[string]*Tail
	responses     map[string]Response
	input, output int64
}

// Read takes in what the seat's CLI has written since the last time, and returns the total.
func (m *Meter) Read(s *Seat) (total Spending) {
	defer s.recoverPanic()
	status := s.Status()
	total.Turns = status.Turns
	if status.Started.IsZero() {
		return total
	}
	if adapter, ok := s.adapter.(Metered); ok {
		m.read(adapter, s.session(), status.Started)
	}
	if len(m.responses) > 0 {
		total.Input, total.Output = new(m.input), new(m.output)
	}
	if adapter, ok := s.adapter.(Counted); ok {
		if input, output, reported := adapter.Tokens(); reported {
			total.Input, total.Output = &input, &output
		}
	}
	if adapter, ok := s.adapter.(Priced); ok {
		if usd, reported := adapter.Cost(); reported {
			total.Cost = &usd
		}
	}
	return total
}

// read counts each response once, by its id: CLIs write one several times as it grows,
// and copy it into the file of a fork. Those from before the launch are not the seat's.
func (m *Meter) read(adapter Metered, session Session, launched time.Time) {
	if m.files == nil {
		m.files, m.responses = map[string]*Tail{}, map[string]Response{}
	}
	for _, path := range adapter.Transcripts(session) {
		if m.files[path] == nil && path != "" {
			m.files[path] = &Tail{Path: path}
		}
	}
	for _, file := range m.files {
		_ = file.Read(func(line []byte) { // one that is not there yet is read the next time
			r := adapter.Response(line)
			old := m.responses[r.ID]
			if r.ID == "" || r.At.Before(launched) || r.Input+r.Output <= old.Input+old.Output {
				return
			}
			m.responses[r.ID] = r
			m.input, m.output = m.input+r.Input-old.Input, m.output+r.Output-old.Output
		})
	}
}
