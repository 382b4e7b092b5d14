package chat

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Dialect is a template and the tokens that mark its turns, here or on a server.
type Dialect struct {
	Special  []string // markers that stay text in every message
	Ordinary []string // markers that stay text except in the assistant's, since it writes them: <think>, for one
	Render   func([]Message) (string, error)
	Markers  func(text string) ([]int, error) // the ids of the markers that text spells
}

// Render returns the text of a conversation, in which every marker is the template's own.
// Where a message spells a marker, the text has a stand-in, and restore puts the spelling back.
func Render(messages []Message, d Dialect) (text string, restore func(string) string, err error) {
	if err := check(messages); err != nil {
		return "", nil, err
	}
	r := replacementsFor(messages, d)
	hidden := replace(messages, r.hide, r.keep)
	text, err = d.Render(hidden)
	if err != nil {
		return "", nil, err
	}
	restore = strings.NewReplacer(r.show...).Replace
	if r.hide == nil {
		return text, restore, nil
	}
	// A template that edits or joins messages may yet put a marker together from
	// their parts. It cannot once the markers' first characters are gone.
	masked, err := d.Render(replace(hidden, r.mask, r.keep))
	if err != nil {
		return "", nil, err
	}
	got, err := d.Markers(text)
	if err != nil {
		return "", nil, err
	}
	want, err := d.Markers(masked)
	if err != nil {
		return "", nil, err
	}
	if !slices.Equal(got, want) {
		return "", nil, errors.New("the chat template would make a control token from parts of a message: " +
			"reword the message")
	}
	return text, restore, nil
}

// replacements are pairs of old and new strings, for the markers whose first character a message holds.
type replacements struct {
	hide []string // a marker by its stand-in
	show []string // the reverse
	mask []string // its first character by another
	keep []string // an ordinary marker by itself, for the assistant's messages
}

func replacementsFor(messages []Message, d Dialect) replacements {
	fence := unusedFence(messages)
	var r replacements
	for i, marker := range slices.Concat(d.Special, d.Ordinary) {
		first, _ := utf8.DecodeRuneInString(marker)
		if !slices.ContainsFunc(messages, func(m Message) bool { return strings.ContainsRune(m.Content, first) }) {
			continue
		}
		standIn := fence + strconv.Itoa(i) + "\ufdef"
		r.hide = append(r.hide, marker, standIn)
		r.show = append(r.show, standIn, marker)
		r.mask = append(r.mask, string(first), "\ufdee")
		if i >= len(d.Special) {
			r.keep = append(r.keep, marker, marker)
		}
	}
	return r
}

// replace applies pairs of old and new strings to every message. In the assistant's, those of keep come first.
func replace(messages []Message, pairs, keep []string) []Message {
	others := strings.NewReplacer(pairs...)
	assistant := strings.NewReplacer(slices.Concat(keep, pairs)...)
	messages = slices.Clone(messages)
	for i, m := range messages {
		if m.Role == "assistant" {
			messages[i].Content = assistant.Replace(m.Content)
		} else {
			messages[i].Content = others.Replace(m.Content)
		}
	}
	return messages
}

// unusedFence returns a string that no message holds. Unicode keeps its
// characters for a program's own use, so the first try seldom fails.
func unusedFence(messages []Message) string {
	fence := "\ufdd0"
	for slices.ContainsFunc(messages, func(m Message) bool { return strings.Contains(m.Content, fence) }) {
		fence += fence
	}
	return fence
}
