package document

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/util"
)

// This file parses new Markdown again, to learn whether it reads as it was meant.

var (
	// These make a heading, table or rule of their line together with the one before, or with a list marker.
	ruleLine = regexp.MustCompile(`^([-:|\s]*-[-:|\s]*|=+|[*\s]+)$`)
	// Some dialect begins a block with each of these, whatever follows. The space after a colon may lie past the run's end.
	dialectStart = regexp.MustCompile(`^(:(\s|$)|\$\$|!!!|\?\?\?|===|///)`)
	// A link's definition may go on in the next line.
	definitionStart = regexp.MustCompile(`^\[(\\.|[^\[\]\\])*\]:`)
)

// startsBlock reports whether a line would be anything but a paragraph's.
func (d *Document) startsBlock(line string, first bool) bool {
	switch {
	case line == "" || first && d.format == MDX && moduleLine.MatchString(line):
		return true
	case line[0] == '\\' || !isPunctuation(line[0]) && !isDigit(line[0]):
		return false
	case ruleLine.MatchString(line) || dialectStart.MatchString(line):
		return true
	case first && (taskBox.MatchString(line) || definitionStart.MatchString(line)):
		return true
	}
	b := newBuilder()
	b.format = d.format
	root, _ := b.parseBlocks(line)
	return !ast.IsParagraph(root.FirstChild())
}

func isPunctuation(c byte) bool { return util.IsPunct(c) }

// readsAs reports whether inline content has the prose and markup of segments, space aside.
func (d *Document) readsAs(content string, p place, segments []segment) bool {
	b := newBuilder()
	b.format = d.format
	b.links = d.links
	b.codeOpenings = d.codeOpenings
	b.view, b.place = viewOf(content, 0), p
	b.undivided = true
	b.addInline(element{}, span{0, len(content)})
	var got, want []byte
	for _, part := range keepUnpaired(b.run.Parts) {
		got = appendGist(got, part.Kind, string(b.textOf(part)), content[part.Start:part.End])
	}
	for _, s := range segments {
		want = appendGist(want, s.Kind, s.Text, s.raw)
	}
	return string(got) == string(want)
}

// appendGist appends what must not change of a part, in a form that is the same however parts are cut or wrapped.
func appendGist(gist []byte, kind PartKind, text, raw string) []byte {
	if kind != Prose {
		text = strings.ReplaceAll(raw, ">", "")
	}
	if kind == Break { // a template's tag is one or the other by what else is in its block
		kind = Kept
	}
	for i := range len(text) {
		if !isSpace(text[i]) {
			gist = append(gist, byte(kind), text[i])
		}
	}
	return gist
}
