package tokenizer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// build makes the tokenizer that p describes, with c's special tokens and k's frame.
func build(p *pipeline, c *config, k *class) (*Tokenizer, error) {
	target := cmp.Or(p.target, p)
	t := &Tokenizer{unknown: p.Model.unknown(), literal: c.Literal, named: map[string]string{}}
	t.findLanguages(p, c, k)
	added := c.addedTokens(p)
	ids := make(map[string]int, len(added))
	t.tokens, t.special = target.Model.Vocab.tokens, map[int]bool{}
	for _, a := range added {
		if err := checkToken(a.Content, a.ID); err != nil {
			return nil, fmt.Errorf("added tokens: %w", err)
		}
		ids[a.Content] = a.ID
		t.tokens = setToken(t.tokens, a.ID, a.Content)
		t.special[a.ID] = a.Special
	}
	t.size = max(len(t.tokens), len(p.Model.Vocab.tokens))
	if err := t.setSides(p); err != nil {
		return nil, err
	}
	native := k.model == "" && k != generic // a class that transformers runs without the tokenizers library
	for _, a := range added {
		if native || !valueOr(a.Normalized, !a.Special) {
			t.raw.add(a.Content, a)
			continue
		}
		normal := t.source.normalize(a.Content)
		if t.normalized.add(normal, a); !a.Special {
			t.tokens[a.ID] = normal
		}
	}
	if err := t.setStages(&target.Decoder); err != nil {
		return nil, fmt.Errorf("%s: %w", p.file, err)
	}
	// As in transformers, BPE's spaces are not cleaned up: its tokens keep them exactly.
	t.trim, t.cleanUp = native, c.CleanUp && (native || p.Model.Type != "BPE")
	if err := t.setFrame(p, c, k, ids); err != nil {
		return nil, err
	}
	t.warnings = c.warnings
	return t, nil
}

func (t *Tokenizer) setSides(p *pipeline) (err error) {
	t.source, err = p.side(t.special)
	if err != nil || p.target == nil {
		t.target = t.source
		return err
	}
	t.target, err = p.target.side(t.special)
	t.source, t.target = withLanguage(t.source, &p.Model), withLanguage(t.target, &p.target.Model)
	return err
}

// findLanguages collects the tokens of languages and, but for Marian's, makes them special.
func (t *Tokenizer) findLanguages(p *pipeline, c *config, k *class) {
	if k.language == nil {
		return
	}
	l := languages{
		placement: k.placement, ids: map[string]int{},
		from: cmp.Or(c.From, "en"), to: cmp.Or(c.To, c.MarianTarget),
	}
	l.pair = [2]string{c.MarianSource, c.MarianTarget}
	if c.LanguageLast {
		l.placement = sourceEndsItsText
	}
	consider := func(token string, id int) {
		if !strings.ContainsAny(token, "_<") {
			return
		}
		if m := k.language.FindStringSubmatch(token); m != nil {
			l.ids[m[1]] = id
			if l.placement != targetOpensSource {
				c.Extra = append(c.Extra, namedToken{Content: token})
			}
		}
	}
	for id, token := range p.Model.Vocab.tokens {
		consider(token, id)
	}
	for _, a := range c.addedTokens(p) {
		consider(a.Content, a.ID)
	}
	t.languages = l
}

// setFrame sets the ids around a text. The ids of the special tokens are given.
func (t *Tokenizer) setFrame(p *pipeline, c *config, k *class, ids map[string]int) (err error) {
	for role, token := range c.named {
		if _, ok := ids[token.Content]; ok {
			t.named[role] = token.Content
		}
	}
	find := func(role, what string, wanted bool) []int {
		token := c.named[role+"_token"].Content
		if id, ok := ids[token]; ok {
			return []int{id}
		} else if wanted {
			err = cmp.Or(err, fmt.Errorf("the vocabulary lacks the %s token %q", what, token))
		}
		return nil
	}
	t.end = find("eos", "end", false)
	switch {
	case k.end != "":
		t.last, t.first = find(k.end, "end", true), find(k.start, "start", k.start != "")
	case p.file == pipelineFile:
		t.first, t.last, err = p.PostProcessor.frame()
		if err != nil {
			return fmt.Errorf("%s: %w", p.file, err)
		}
		starts, ends := t.first != nil, t.last != nil
		if valueOr(c.AddStart, starts) != starts || valueOr(c.AddEnd, ends) != ends {
			c.warn("%s: add_bos_token and add_eos_token are ignored, as %s says otherwise", configFile, pipelineFile)
		}
	default:
		if valueOr(c.AddStart, false) {
			t.first = find("bos", "start", true)
		}
		if valueOr(c.AddEnd, false) {
			t.last = find("eos", "end", true)
		}
	}
	l := t.languages
	for _, id := range slices.Concat(t.first, t.last, slices.Collect(maps.Values(l.ids))) {
		err, t.size = cmp.Or(err, checkToken("", id)), max(t.size, id+1)
	}
	from, _ := l.find("source", l.from)
	to, _ := l.find("target", cmp.Or(l.to, l.from))
	t.source.before, t.source.after = l.around(from, t.first, t.last)
	t.target.before, t.target.after = l.around(to, t.first, t.last)
	return err
}
