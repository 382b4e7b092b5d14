package main

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// adviseOnReference warns, once, of a reference that the ASCII-only reward would mostly discard.
func (c corpusReader) adviseOnReference(doc inputDocument) {
	flag := c.env.flags.Lookup("unicode")
	if flag != nil && flag.Value.String() == "true" {
		return
	}
	var letters, unread int
	for _, r := range doc.Reference {
		if unicode.IsLetter(r) {
			letters++
			if r >= utf8.RuneSelf {
				unread++
			}
		}
	}
	switch {
	case 3*unread <= letters:
	case flag != nil:
		c.env.warnOnce("%s: the reference is scored by its ASCII letters alone; -unicode reads every script", doc.place)
	default:
		c.env.warnOnce("%s: the reference is scored by its ASCII letters alone", doc.place)
	}
}

// adviseOnList warns, once, of a list whose items are too long to be sentences.
func (c corpusReader) adviseOnList(doc inputDocument, items []string) {
	const longSentence = 1000 // bytes
	total := 0
	for _, item := range items {
		total += len(item)
	}
	if len(items) > 1 && total > longSentence*len(items) {
		c.env.warnOnce("%s: the list in %q is read as the sentences of one document; give each document a record of its own", doc.place, *c.article)
	}
}

// adviseOnProse warns, once, of a file that is read as plain text though its name says otherwise.
func (e *env) adviseOnProse(path string) {
	ext := filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
	if slices.Contains([]string{".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".html", ".htm", ".xml"}, ext) {
		e.warnOnce("%s is read as plain text, with its %s syntax", path, strings.ToUpper(ext[1:]))
	}
}
