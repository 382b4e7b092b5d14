package document

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

// readHTML adds the runs of a page, or of an HTML block in Markdown.
func (b *builder) readHTML(v view, p place) {
	b.view, b.place = v, p
	z := html.NewTokenizer(strings.NewReader(v.text))
	for at, first := 0, true; ; {
		token := z.Next()
		end := at + len(z.Raw())
		switch {
		case token == html.ErrorToken:
			b.flush()
			return
		case token == html.TextToken && b.open.top().mode != asHidden:
			b.prose(at, end, unescapeHTML)
		default:
			b.markup(z, token, at, end)
			if first && p == inHTMLBlock { // this tag is what makes it a block, and must stay first
				b.flush()
			}
			first = false
		}
		at = end
	}
}

// markup adds a token that is no prose.
func (b *builder) markup(z *html.Tokenizer, token html.TokenType, from, to int) {
	if token != html.StartTagToken && token != html.SelfClosingTagToken && token != html.EndTagToken {
		b.add(Kept, from, to)
		return
	}
	tag, attributes := z.TagName()
	name := string(tag)
	if len(name) == 2 && name[0] == 'h' && '1' <= name[1] && name[1] <= '6' {
		name = "h1"
	}
	hidden := b.open.top().mode == asHidden
	switch {
	case name == "br" && b.open.mail && !hidden: // mail is read by its lines
		b.flush()
		return
	case name == "br":
		b.lineBreak(from, to)
		return
	case token == html.EndTagToken:
		b.endTag(name, from, to)
		return
	case blocks[name] && !hidden:
		b.boundary(from, to)
		b.open.closeImplied(name)
	}
	if token == html.SelfClosingTagToken && (hidden || !rawText[name]) || voids[name] {
		z.NextIsNotRawText()
		if hidden || !blocks[name] {
			b.add(Kept, from, to)
		}
		return
	}
	e := b.open.describe(name, z, attributes)
	if blocks[name] && !hidden {
		b.open.push(e)
	} else {
		b.openInline(e, from, to)
	}
}

// boundary ends the run at a block's tag. Inside a paragraph or cell of Markdown, it only breaks the line.
func (b *builder) boundary(from, to int) {
	if b.place >= inParagraph {
		b.lineBreak(from, to)
	} else {
		b.flush()
	}
}

func (b *builder) endTag(name string, from, to int) {
	i := b.open.innermost[name]
	found := i > b.open.top().floor
	switch {
	case found && blocks[name] && b.open.stack[i-1].mode != asHidden:
		b.boundary(from, to)
		b.open.popTo(i)
	case found:
		b.closeInline(i, from, to)
	case blocks[name] && b.open.top().mode != asHidden:
		b.boundary(from, to)
	default:
		b.add(Kept, from, to)
	}
}

func (b *builder) openInline(e element, from, to int) {
	e.part, e.flushes = len(b.run.Parts), b.flushes
	b.open.push(e)
	b.add(unpaired, from, to)
}

// closeInline closes the element at index i of the stack.
func (b *builder) closeInline(i, from, to int) {
	e := b.open.stack[i]
	b.open.popTo(i)
	if e.mode != asProse || e.flushes != b.flushes {
		b.add(Kept, from, to)
		return
	}
	b.run.Parts[e.part].Kind = Open
	b.add(Close, from, to)
}

// A name needs no semicolon in HTML, so more is matched than may be an entity.
var htmlEntity = regexp.MustCompile(`^&(#[0-9]+|#[xX][0-9a-fA-F]+|[a-zA-Z][a-zA-Z0-9]{1,31});?`)

func unescapeHTML(text string) (string, int) {
	raw := htmlEntity.FindString(text)
	decoded := html.UnescapeString(raw)
	if decoded == raw {
		return "", 0
	}
	for raw[1] != '#' && len(decoded) > 1 && raw[len(raw)-1] == decoded[len(decoded)-1] {
		raw, decoded = raw[:len(raw)-1], decoded[:len(decoded)-1]
	}
	return spaceForControl(decoded), len(raw)
}

// spaceForControl makes a space of an entity for a tab or a line end.
func spaceForControl(decoded string) string {
	if isSpace(decoded[0]) {
		return " "
	}
	return decoded
}
