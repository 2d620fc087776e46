package bill

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"pullcept/internal/event"
	"pullcept/internal/i18n"
	"pullcept/room"
	"pullcept/seats"
)

// warnAt is the share of a budget at which the room is warned.
const warnAt = 0.8

// Budget is the most that a topic may spend. A limit of zero is none.
type Budget struct {
	Cost   float64 `json:"cost_usd,omitempty"`
	Tokens int64   `json:"tokens,omitempty"` // input and output together
	Turns  int     `json:"turns,omitempty"`
}

// ParseBudget reads limits as people write them: "$5", "2M tokens", "40 turns", several
// of them, or "off".
func ParseBudget(text string) (b Budget, _ error) {
	rest := strings.ToLower(strings.TrimSpace(width.Fold.String(text)))
	if rest == "off" {
		return b, nil
	}
	for {
		m := limitPattern.FindStringSubmatch(rest)
		if m == nil || (m[dollarGroup] == "") == (m[unitGroup] == "") { // it needs a $ or a unit, and not both
			return Budget{}, i18n.Errorf("%q is no budget; write for example 5 usd, 2M tokens, 40 turns or off", text)
		}
		amount, _ := strconv.ParseFloat(strings.ReplaceAll(m[numberGroup], ",", ""), 64) // the pattern admits only numbers
		amount *= map[string]float64{"": 1, "k": 1e3, "m": 1e6}[m[scaleGroup]]
		switch m[unitGroup] {
		case "token":
			b.Tokens = int64(math.Ceil(amount))
		case "turn":
			b.Turns = int(min(math.Ceil(amount), math.MaxInt32))
		default:
			b.Cost = amount
		}
		if amount == 0 {
			return Budget{}, i18n.Errorf("a budget must be above 0; write off for none")
		}
		rest = rest[len(m[0]):]
		if rest == "" {
			return b, nil
		}
	}
}

var limitPattern = regexp.MustCompile(`^(\$?)(\d{1,3}(?:,\d{3}){1,3}|\d{1,12}(?:\.\d+)?)([km]?) *(?:(usd|token|turn)s?)?(?:,? +|$)`)

// The groups of limitPattern.
const (
	dollarGroup = iota + 1
	numberGroup
	scaleGroup
	unitGroup
)

// String writes a budget as ParseBudget reads it.
func (b Budget) String() string {
	var limits []string
	if b.Cost > 0 {
		limits = append(limits, "$"+strconv.FormatFloat(b.Cost, 'f', -1, 64))
	}
	if b.Tokens > 0 {
		limits = append(limits, strconv.FormatInt(b.Tokens, 10)+" tokens")
	}
	if b.Turns == 1 {
		limits = append(limits, "1 turn")
	} else if b.Turns > 1 {
		limits = append(limits, strconv.Itoa(b.Turns)+" turns")
	}
	return cmp.Or(strings.Join(limits, ", "), "off")
}

// Used returns the share of the budget that is spent, by the limit that is nearest.
func (b Bill) Used() (share float64) {
	total, limit := b.Total(), b.Budget
	if limit.Cost > 0 && total.Cost != nil {
		share = *total.Cost / limit.Cost
	}
	if limit.Tokens > 0 && total.Input != nil && total.Output != nil {
		share = max(share, float64(*total.Input+*total.Output)/float64(limit.Tokens))
	}
	if limit.Turns > 0 {
		share = max(share, float64(total.Turns)/float64(limit.Turns))
	}
	return share
}

// Percent is Used as a percentage, rounded down.
func (b Bill) Percent() int { return int(min(100*b.Used(), math.MaxInt32)) }

// Uncounted returns the seats that have had turns, but report nothing that the budget limits.
func (b Bill) Uncounted() (names []string) {
	counts := func(s seats.Spending) bool {
		return b.Budget.Turns > 0 || b.Budget.Tokens > 0 && s.Input != nil || b.Budget.Cost > 0 && s.Cost != nil
	}
	for _, line := range b.Lines {
		if b.Budget != (Budget{}) && line.Turns > 0 && !counts(line.Spending) {
			names = append(names, line.Name)
		}
	}
	return names
}

// level is how much of a budget is spent.
type level int

const (
	within level = iota
	nearly
	spent
)

type budgetNotice struct {
	Budget  Budget `json:"budget"`
	Percent int    `json:"percent"`
	By      string `json:"by,omitempty"`
}

var (
	budgetSet = event.Define("budget.set", func(n budgetNotice, r event.Reader) string {
		if n.Budget == (Budget{}) {
			return r.T("%s removed this topic's budget.", n.By)
		}
		return r.T("%s set this topic's budget to %s.", n.By, n.Budget)
	})
	budgetNearly = event.DefineCard("budget.warned", func(n budgetNotice, r event.Reader) event.Card {
		return event.Card{Tone: event.Warning, Title: r.T("This topic has used %d%% of its budget (%s).", n.Percent, n.Budget), Body: r.T("It is paused once all of it is used.")}
	})
	budgetSpent = event.DefineCard("budget.spent", func(n budgetNotice, r event.Reader) event.Card {
		return event.Card{Tone: event.Bad, Title: r.T("This topic has used its budget (%s), and is paused.", n.Budget), Body: r.T("An admin can raise it with `pullcept budget`.")}
	})
)

// SetBudget replaces a topic's budget, which counts all that the topic has ever spent.
func (b *Book) SetBudget(topic *room.Topic, budget Budget, by string) error {
	b.follow(true)
	b.mu.Lock()
	defer b.mu.Unlock()
	f, err := b.load(topic)
	if err != nil || f.Budget == budget {
		return err
	}
	f.Budget, f.Told = budget, within
	if _, err := event.Post(topic, budgetSet.New("", budgetNotice{budget, f.Percent(), by})); err != nil {
		return err
	}
	return b.save(topic, f)
}

// enforce pauses a topic while its budget is spent, and tells the room of each level once.
func (b *Book) enforce(topic *room.Topic, f *file) error {
	reached, kind := within, budgetNearly
	switch used := f.Used(); {
	case used >= 1:
		reached, kind = spent, budgetSpent
	case used >= warnAt:
		reached = nearly
	}
	if b.seats.Paused(topic).ByBudget != (reached == spent) {
		b.seats.SetOverBudget(topic, reached == spent)
	}
	if reached <= f.Told {
		return nil
	}
	_, err := event.Post(topic, kind.New("", budgetNotice{Budget: f.Budget, Percent: f.Percent()}))
	if err == nil {
		f.Told = reached
	}
	return err
}
