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
	Special  []string // markers that no message may give
	Ordinary []string // markers that the assistant's may, as it writes them itself: <think>, for one
	Render   func([]Message) (string, error)
	Markers  func(text string) ([]int, error) // the ids of the markers that text spells
}

// Render returns the text of a conversation, in which every marker is the
// template's own. The messages' have stand-ins, and restore puts them back.
func Render(messages []Message, d Dialect) (text string, restore func(string) string, err error) {
	if err := check(messages); err != nil {
		return "", nil, err
	}
	fence := unusedFence(messages)
	var hide, show, mask, keep []string
	for i, marker := range slices.Concat(d.Special, d.Ordinary) {
		first, _ := utf8.DecodeRuneInString(marker)
		if slices.ContainsFunc(messages, func(m Message) bool { return strings.ContainsRune(m.Content, first) }) {
			standIn := fence + strconv.Itoa(i) + "\ufdef"
			hide, show, mask = append(hide, marker, standIn), append(show, standIn, marker), append(mask, string(first), "\ufdee")
			if i >= len(d.Special) {
				keep = append(keep, marker, marker)
			}
		}
	}
	hidden := replace(messages, hide, keep)
	if text, err = d.Render(hidden); err != nil || hide == nil {
		return text, func(text string) string { return text }, err
	}
	// A template that edits or joins messages may yet put a marker together from
	// their parts. It cannot once the markers' first characters are gone.
	masked, err := d.Render(replace(hidden, mask, keep))
	if err != nil {
		return "", nil, err
	}
	got, err1 := d.Markers(text)
	want, err2 := d.Markers(masked)
	if err = errors.Join(err1, err2); err == nil && !slices.Equal(got, want) {
		err = errors.New("the chat template would make a control token from parts of a message: reword the message")
	}
	return text, strings.NewReplacer(show...).Replace, err
}

// replace applies pairs of old and new strings to every message. In the assistant's, those of keep come first.
func replace(messages []Message, pairs, keep []string) []Message {
	others, assistant := strings.NewReplacer(pairs...), strings.NewReplacer(slices.Concat(keep, pairs)...)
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
