package plumb

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/beam/grammar"
)

// Regexp makes the whole of each output match a regular expression in the syntax
// of package [regexp]. A model that continues "Answer:" would begin with a space,
// so let the pattern have one. It replaces [Schema], and is otherwise like it.
func Regexp(pattern string) Option { return structure{"Regexp", pattern}.option() }

// Schema makes each output one JSON value that is valid under a JSON Schema. The
// model is not shown the schema, so say in the text what is wanted. Package [grammar]
// lists the keywords. The value is closed within [MaxLen], with [WarnCutOff] if that
// took all the room; if MaxLen is not given, it is raised to suit the schema.
//
// A Generator keeps the last 32 that it compiled. A refusal wraps [ErrUnwritable] or
// [ErrOption], and one of the errors of package grammar.
func Schema(schema []byte) Option { return structure{"Schema", string(schema)}.option() }

// A structure is a pattern or a schema.
type structure struct {
	name   optionName
	source string
}

func (st structure) option() Option {
	return Option{st.name, opening | generating, func(s *settings) { s.structure = &st }}
}

func (k *constraints) limitToStructure(ctx context.Context, sh *shape) error {
	st, head := *k.settings.structure, k.codec.Head()
	if len(sh.EOS) == 0 {
		return failf(ErrOption, "%v needs a model with an end token", st.name)
	}
	g, err := k.compile(ctx, st, sh.EOS)
	if err != nil {
		return err
	}
	if len(sh.Prefix) < len(head) {
		sh.Prefix = head
	}
	sh.Constraint = g.Constraint(head...)
	afterPrefix := sh.Constraint
	for _, token := range sh.Prefix {
		afterPrefix = afterPrefix.Next(token)
		if afterPrefix == nil {
			return failf(ErrOption, "no output that meets %v begins with %v %q", st.name, optionName("Start"), k.settings.start)
		}
	}
	if !sh.maxLenGiven {
		// The shortest output has empty strings and lists, so leave room for what they hold.
		sh.MaxLen = max(sh.MaxLen, usualMaxLen, len(sh.Prefix)+4*g.MinTokens())
		sh.MaxLen = min(sh.MaxLen, k.model.Traits().MaxOutput)
	}
	first := afterPrefix.Mask(nil, sh.MaxLen-len(sh.Prefix))
	if !slices.ContainsFunc(first, func(word uint64) bool { return word != 0 }) {
		return failf(ErrOption, "%v %d leaves no room to meet %v, whose shortest output takes %d tokens",
			optionName("MaxLen"), sh.MaxLen, st.name, len(head)+g.MinTokens())
	}
	if k.settings.unhurried {
		sh.Constraint = unhurried{sh.Constraint}
		sh.ForceEOS = false
	}
	return nil
}

// An unhurried constraint is never told that room is running out. So an output
// that does not fit is cut off, and not closed with less than the model would have written.
type unhurried struct{ inner beam.Constraint }

func (u unhurried) Mask(dst []uint64, _ int) []uint64 {
	const ample = 1 << 30
	return u.inner.Mask(dst, ample)
}

func (u unhurried) Next(token int) beam.Constraint {
	next := u.inner.Next(token)
	if next == nil {
		return nil
	}
	return unhurried{next}
}

type grammarKey struct {
	structure
	eos string
}

func (k *constraints) compile(ctx context.Context, st structure, eos []int) (*grammar.Grammar, error) {
	key := grammarKey{st, fmt.Sprint(eos)}
	return k.compiled.grammars.get(ctx, key, func() (*grammar.Grammar, error) {
		vocabulary, err := k.compiled.vocabularies.get(ctx, key.eos, func() (*grammar.Vocabulary, error) {
			pieces, err := k.model.Pieces(ctx)
			if err != nil {
				return nil, err
			}
			opts := grammar.VocabularyOptions{EOS: eos, StripsSpace: k.model.Traits().StripsSpace}
			return grammar.NewVocabulary(pieces, opts)
		})
		if err != nil {
			return nil, err
		}
		return st.compile(vocabulary)
	})
}

func (st structure) compile(vocabulary *grammar.Vocabulary) (g *grammar.Grammar, err error) {
	if st.name == "Regexp" {
		g, err = grammar.Regexp(vocabulary, st.source)
	} else {
		g, err = grammar.Schema(vocabulary, []byte(st.source))
	}
	switch {
	case err == nil:
		return g, nil
	case errors.Is(err, grammar.ErrUnwritable):
		return nil, failf(ErrUnwritable, "%v: %v", st.name, errors.Unwrap(err))
	}
	return nil, failf(ErrOption, "%v: %v", st.name, errors.Unwrap(err))
}
