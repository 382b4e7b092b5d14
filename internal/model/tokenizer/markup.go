package tokenizer

import (
	"slices"
	"strings"
)

// A Markup encodes what a chat template writes. Its markers are the special tokens, and
// any other added tokens that the template spells, as some checkpoints' roles are.
type Markup struct {
	Special, Ordinary []string // the markers

	markers addedTokens
	plain   Tokenizer // it reads every marker as text
}

// Markup returns the markup of a template, given its source.
func (t *Tokenizer) Markup(template string) *Markup {
	m := &Markup{plain: *t}
	for _, added := range []*addedTokens{&m.plain.raw, &m.plain.normalized} {
		added.list = slices.Clone(added.list)
		for i, a := range added.list {
			switch {
			case a.Special:
				m.Special = append(m.Special, a.Content)
			case strings.ContainsAny(a.Content, "<[") && strings.Contains(template, a.Content):
				m.Ordinary, added.list[i].Special = append(m.Ordinary, a.Content), true
			default:
				continue
			}
			m.markers.add(a.Content, a)
		}
	}
	return m
}

// Markers returns the ids of the markers in text.
func (m *Markup) Markers(text string) []int {
	e := &encoding{control: true}
	m.markers.split(e, text, func(*encoding, string) {})
	return e.ids
}

// Encode returns the ids of text. What lies between its markers passes through
// restore, and stays ordinary text whatever it then spells.
func (m *Markup) Encode(text string, restore func(string) string) []int {
	e := &encoding{control: true}
	m.markers.split(e, text, func(e *encoding, text string) {
		e.control = false
		m.plain.encode(e, &m.plain.source, restore(text))
		e.control = true
	})
	return e.ids
}
