package syntax

import (
	"errors"
	"slices"
	"sync"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
)

// maxStall is how many rules in a row may match nothing.
const maxStall = 1000

// registry returns chroma's lexers, each made to give up when it stops
// advancing. In chroma 2.27 some go round for ever on a few bytes (Jungle on
// `;"`), inside one call, where no deadline reaches them. They are replaced in
// chroma's own registry, because Markdown's lexer looks others up there.
var registry = sync.OnceValue(func() *chroma.LexerRegistry {
	for _, lexer := range slices.Clone(lexers.GlobalLexerRegistry.Lexers) {
		if original, ok := lexer.(*chroma.RegexLexer); ok {
			lexers.Register(chroma.MustNewLexer(original.Config(), func() chroma.Rules { return guarded(original.MustRules()) }))
		}
	}
	return lexers.GlobalLexerRegistry
})

func guarded(rules chroma.Rules) chroma.Rules {
	rules = rules.Clone()
	for _, state := range rules {
		for i, rule := range state {
			if _, atCompile := rule.Mutator.(chroma.LexerMutator); !atCompile {
				state[i].Mutator = guard{rule.Mutator}
			}
		}
	}
	return rules
}

// guard runs before a rule's own mutator, if it has one.
type guard struct{ own chroma.Mutator }

type stalls struct{}

func (g guard) Mutate(state *chroma.LexerState) error {
	count, _ := state.Get(stalls{}).(int)
	switch {
	case state.Groups[0] != "" && count > 0:
		state.Set(stalls{}, 0)
	case state.Groups[0] == "" && count >= maxStall:
		return errors.New("the lexer does not advance") // chroma panics with it
	case state.Groups[0] == "":
		state.Set(stalls{}, count+1)
	}
	if g.own == nil {
		return nil
	}
	return g.own.Mutate(state)
}
