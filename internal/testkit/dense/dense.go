// Package dense makes documents with as many pieces, or as costly a search, as their size allows.
package dense

import (
	"strconv"
	"strings"
)

// An Input is a kind of document: a unit that repeats, between a head and a tail.
type Input struct {
	Extension, Name  string
	head, unit, tail string
}

// counter stands in a unit for its number.
const counter = "¤"

const mailHeader = "From: a@example.com\nSubject: b\nMIME-Version: 1.0\n"

// Inputs has the dense ones of every format, and ordinary prose beside them.
var Inputs = []Input{
	{"txt", "prose", "", "The council voted on Monday to ask\nMayor Lind to reopen the harbour.\n\n", ""},
	{"txt", "paragraphs", "", "a\n\n", ""},
	{"txt", "blank lines", "", "\n", "a"},
	{"txt", "sentences", "", "Go. ", ""},
	{"txt", "words", "", "a ", ""},
	{"txt", "one word", "", "a", ""},
	{"txt", "new words", "", "W¤ w¤ w¤. ", ""},
	{"txt", "Chinese", "", "好。", ""},
	{"txt", "lines", "", "a\n", ""},
	{"txt", "quotes", "", "> a\n>> b\n", ""},
	{"txt", "turns", "", "Al: Go.\nBo: No.\n", ""},
	{"txt", "cues", "", "0:0-->0:0\na\n", ""},
	{"txt", "placeholders", "", "a %s ", ""},
	{"txt", "brackets", "", "a {(\"", ""},
	{"html", "prose", "", "<p>The council <a href=/v>voted</a> on Monday &amp; asked the mayor to reopen it.</p>\n", ""},
	{"html", "paragraphs", "", "<p>a", ""},
	{"html", "open tags", "", "<b><div>a</i>", ""},
	{"html", "attributes", "<img ", "alt=a ", ">"},
	{"html", "hidden", "", "<b hidden>a", "</b>"},
	{"html", "templates", "", "{{<%<?{%{#", ""},
	{"html", "shortcodes", "", "{{< a >}}b{{< /a >}}", ""},
	{"html", "math", "<math>", "<mi>a", "</math>b"},
	{"html", "entities", "", "&a", ""},
	{"html", "pairs", "", "<b>a</b>", ""},
	{"html", "sentences", "<p>", "Go. ", ""},
	{"html", "blocks", "", "<div>The council voted, too.</div>", ""},
	{"html", "nested blocks", "", strings.Repeat("<div>The council voted, too, today.", 500) + strings.Repeat("</div>", 500), ""},
	{"md", "prose", "", "## Vote\n\nThe council [voted](/v) on *Monday* to ask\nthe mayor to `reopen` it.\n\n- Soon\n\n", ""},
	{"md", "paragraphs", "", "a\n\n", ""},
	{"md", "items", "", "- a\n", ""},
	{"md", "cells", "a|b\n-|-\n", "a|b\n", ""},
	{"md", "wide table", strings.Repeat("a|", 5000) + "\n" + strings.Repeat("-|", 5000) + "\n", "a\n", ""},
	{"md", "quotes", "", ">", "a"},
	{"md", "lists", "", "- ", "a"},
	{"md", "links", "", "[a](", ""},
	{"md", "brackets", "", "[[a", ""},
	{"md", "emphasis", "", "*a_ ", ""},
	{"md", "pairs", "", "*a* ", ""},
	{"md", "escapes", "", "\\*", "a"},
	{"md", "lines", "", "a [b]\n", ""},
	{"md", "terms", "", "a\n: b\n", ""},
	{"md", "definitions", "", "[a]: b\n", ""},
	{"md", "footnotes", "", "[^a]: b[^a]\n", ""},
	{"md", "formulas", "", "\\begin{a} \\( $a {a=\n", ""},
	{"md", "braces", "", "{a=b ", ""},
	{"md", "admonitions", "", "!!! a\n", ""},
	{"md", "front matter", "---\n", "title: 'a\n", "---\n"},
	{"md", "headings", "", "# a\n[b](#a)\n", ""},
	{"mdx", "expressions", "", "{a <A b=\"\n", ""},
	{"mdx", "components", "a ", "<A>b", ""},
	{"mdx", "imports", "", "import (\n\n", ""},
	{"json", "strings", "[", `"a",`, "1]"},
	{"json", "prose", "{", `"key¤": "The council voted on Monday, {name}.",`, `"a": 1}`},
	{"json", "arrays", "[", "[],", `"a"]`},
	{"json", "plurals", `["`, "{n, plural, one {a} other {b}} ", `"]`},
	{"po", "messages", "", "msgid \"a\"\nmsgstr \"\"\n", ""},
	{"po", "prose", "", "#: vote.c:¤\nmsgid \"The council voted on Monday, %s.\"\nmsgstr \"\"\n\n", ""},
	{"po", "lines", "msgid \"\"\n", "\"a \"\n", "msgstr \"\"\n"},
	{"po", "comments", "", "#.\n", "msgid \"a\"\nmsgstr \"\"\n"},
	{"srt", "cues", "", "0:0-->0:0\na\n", ""},
	{"srt", "prose", "", "1\n00:00:01,000 --> 00:00:02,000\nThe council voted. It asked\nthe mayor to\n\n", ""},
	{"vtt", "tags", "0:0-->0:0\n", "<i>a{", ""},
	{"vtt", "turns", "0:0-->0:0\n", "- a\n", ""},
	{"eml", "prose", mailHeader + "\n", "The council voted on Monday to ask\nMayor Lind to reopen the harbour.\n\n", ""},
	{"eml", "lines", mailHeader + "\n", "a\n", ""},
	{"eml", "history", mailHeader + "\n", "From: a\nSent: b\nTo: c\n\nd\n\n", ""},
	{"eml", "headers", mailHeader, "a:b\n", "\nc"},
	{"eml", "parts", mailHeader + "Content-Type: multipart/mixed; boundary=b\n\n", "--b\n\na\n", "--b--\n"},
	{"eml", "nested parts", mailHeader, "Content-Type: multipart/mixed; boundary=b¤\n\n--b¤\n", "\na"},
	{"eml", "encoded", mailHeader + "Content-Transfer-Encoding: quoted-printable\n\n", "=41\n\n", ""},
	{"eml", "markup", mailHeader + "Content-Type: text/html\n\n", "<p>a", ""},
	{"mbox", "mails", "", "From a Mon Jan  1 00:00:00 2024\nFrom: a@b\n\nc\n\n", ""},
}

// File returns a name whose extension gives the format.
func (in Input) File() string { return in.Name + "." + in.Extension }

// Source returns a document of about size bytes.
func (in Input) Source(size int) string {
	var source strings.Builder
	source.Grow(size + len(in.head) + 2*len(in.unit) + len(in.tail))
	source.WriteString(in.head)
	for n := 0; source.Len() < len(in.head)+size; n++ {
		source.WriteString(strings.ReplaceAll(in.unit, counter, strconv.Itoa(n)))
	}
	source.WriteString(in.tail)
	return source.String()
}
