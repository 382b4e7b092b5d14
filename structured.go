package plumb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/beam/grammar"
)

// Regexp makes the whole of each output match a regular expression in the syntax
// of package [regexp]. A model that continues "Answer:" would begin with a space,
// so let the pattern have one. It replaces [Schema], and is otherwise like it.
func Regexp(pattern string) Option { return structure{"Regexp", pattern}.option() }

// Schema makes each output one JSON value that is valid under a JSON Schema. The
// model is not shown the schema, so say in the text what is wanted. The value is
// closed within [MaxLen]; if that is not given, it is raised to suit the schema.
//
// A Generator keeps what it has compiled. A refusal wraps [ErrUnwritable] or
// [ErrOption], and one of the errors of package [grammar].
func Schema(schema []byte) Option { return structure{"Schema", string(schema)}.option() }

// A structure is a pattern or a schema.
type structure struct {
	name   optionName
	source string
}

func (st structure) option() Option {
	return Option{st.name, opening | generating, func(s *settings) { s.structure = st.constrain }}
}

func (st structure) constrain(ctx context.Context, p *plan, o *beam.Options) error {
	switch {
	case len(p.stops) > 0:
		return failf(ErrOption, "%v would cut the output short of %v", optionName("StopAt"), st.name)
	case len(o.EOS) == 0:
		return failf(ErrOption, "%v needs a model with an end token", st.name)
	}
	g, err := p.grammars.compile(ctx, p, st, o.EOS)
	if err != nil {
		return err
	}
	if len(o.Prefix) < len(p.head) {
		o.Prefix = p.head
	}
	o.Constraint = g.Constraint(p.head...)
	after := o.Constraint
	for _, token := range o.Prefix {
		if after = after.Next(token); after == nil {
			return failf(ErrOption, "no output that meets %v begins with %v %q", st.name, optionName("Start"), p.start)
		}
	}
	if p.maxLen == nil && o.MaxLen == p.own.MaxLen {
		// The shortest output has empty strings and lists, so leave room for what they hold.
		o.MaxLen = min(max(o.MaxLen, usualMaxLen, len(o.Prefix)+4*g.MinTokens()), p.maxOutput)
	}
	if !slices.ContainsFunc(after.Mask(nil, o.MaxLen-len(o.Prefix)), func(word uint64) bool { return word != 0 }) {
		return failf(ErrOption, "%v %d leaves no room to meet %v, whose shortest output takes %d tokens",
			optionName("MaxLen"), o.MaxLen, st.name, len(p.head)+g.MinTokens())
	}
	return nil
}

// A Generator keeps this many grammars, and vocabularies for this many sets of end tokens.
const (
	maxGrammars     = 32
	maxVocabularies = 2
)

// A grammarCache keeps the patterns and schemas that calls have compiled.
type grammarCache struct {
	vocabularies recent[string, *grammar.Vocabulary]
	grammars     recent[grammarKey, *grammar.Grammar]
}

type grammarKey struct {
	structure
	eos string
}

func (c *grammarCache) compile(ctx context.Context, p *plan, st structure, eos []int) (*grammar.Grammar, error) {
	key := grammarKey{st, fmt.Sprint(eos)}
	return c.grammars.slot(key, maxGrammars).get(func() (g *grammar.Grammar, err error) {
		v, err := c.vocabularies.slot(key.eos, maxVocabularies).get(func() (*grammar.Vocabulary, error) {
			pieces, err := p.model.pieces(ctx)
			if err != nil {
				return nil, err
			}
			// A row may be longer than the tokenizer's vocabulary, or shorter.
			tokens := make([][]byte, p.vocab)
			copy(tokens, pieces)
			return grammar.NewVocabulary(tokens, grammar.VocabularyOptions{EOS: eos, StripsSpace: p.stripsSpace})
		})
		if err != nil {
			return nil, err
		}
		if st.name == "Regexp" {
			g, err = grammar.Regexp(v, st.source)
		} else {
			g, err = grammar.Schema(v, []byte(st.source))
		}
		if err == nil {
			return g, nil
		}
		kind := ErrOption
		if errors.Is(err, grammar.ErrUnwritable) {
			kind = ErrUnwritable
		}
		return nil, failf(kind, "%v: %v", st.name, errors.Unwrap(err))
	})
}

// spelled returns the text that a grammar has read in tokens. A tokenizer's own
// decoding may tidy spaces away, and the text would then no longer match.
func (p *plan) spelled(ctx context.Context, tokens []int) (string, error) {
	var text strings.Builder
	for _, token := range tokens {
		piece, err := p.model.piece(ctx, token)
		if err != nil {
			return "", err
		}
		text.WriteString(piece)
	}
	whole := strings.ToValidUTF8(text.String(), "\uFFFD") // a stream may pause inside a character
	if p.stripsSpace {
		return strings.TrimPrefix(whole, " "), nil
	}
	return whole, nil
}
