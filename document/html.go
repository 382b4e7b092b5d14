package document

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

// readPage adds the runs of a page. If most of its paragraphs are in main or article elements, the rest is Navigation.
func (b *builder) readPage(source string, start int) {
	b.readHTML(viewOf(source, start), inHTML)
	lead := 0 // of the text within those elements over the text outside
	for _, run := range b.runs {
		if run.Kind != Paragraph {
			continue
		}
		last := run.Parts[len(run.Parts)-1]
		if size := last.at + last.size - run.Parts[0].at; run.main {
			lead += size
		} else {
			lead -= size
		}
	}
	for i, run := range b.runs {
		if lead > 0 && !run.main && run.Kind <= Cell {
			b.runs[i].Kind = Navigation
		}
	}
}

// readHTML adds the runs of a page, or of an HTML block in Markdown.
func (b *builder) readHTML(v view, p place) {
	b.view, b.place = v, p
	b.embeds = b.templateEmbeds(v.text)
	b.declareEncoding()
	text := masked(v.text, b.embeds, ' ')
	z := html.NewTokenizer(strings.NewReader(text))
	for at, first := 0, true; ; {
		b.checkDeadline()
		token := z.Next()
		end := at + len(z.Raw())
		switch {
		case token == html.ErrorToken:
			b.flush()
			return
		case token == html.TextToken && b.open.top().mode != asHidden:
			b.content(at, end, unescapeHTML)
		default:
			// In Markdown, the first tag is what makes the block, and a tag on a line of its own stays there.
			apart := p == inHTMLBlock && b.open.top().mode == asProse && beginsLine(text, at) && endsLine(text, end)
			if apart {
				b.flush()
			}
			b.markup(z, token, text, span{at, end})
			if apart || first && p == inHTMLBlock {
				b.flush()
			}
			first = false
		}
		at = end
	}
}

// A tag is a start or end tag of HTML or JSX.
type tag struct {
	span          // in the view
	text   string // with any templates in it masked
	name   string // h1 for every heading
	level  uint8  // of a heading
	closes bool
	empty  bool // whether it ends in "/>"
}

// markup adds a token that is no prose. The text is that of the view, with its embeds masked.
func (b *builder) markup(z *html.Tokenizer, token html.TokenType, text string, s span) {
	if token != html.StartTagToken && token != html.SelfClosingTagToken && token != html.EndTagToken {
		b.add(Kept, s.start, s.end)
		return
	}
	name, _ := z.TagName()
	t := tag{span: s, text: text[s.start:s.end], name: string(name), closes: token == html.EndTagToken}
	t.empty = token == html.SelfClosingTagToken && (b.open.top().mode == asHidden || !rawText[t.name])
	if t.empty || t.name == "noscript" {
		z.NextIsNotRawText()
	}
	b.readTag(t)
}

func (b *builder) readTag(t tag) {
	if len(t.name) == 2 && t.name[0] == 'h' && '1' <= t.name[1] && t.name[1] <= '6' {
		t.level = t.name[1] - '0'
		t.name = "h1"
	}
	hidden := b.open.top().mode == asHidden
	isBlock := blocks[t.name] && !hidden
	switch {
	case t.name == "br" && b.open.mail && !hidden: // mail is read by its lines
		b.flush()
		return
	case t.name == "br":
		b.lineBreak(t.start, t.end)
		return
	case t.closes:
		b.endTag(t)
		return
	case isBlock:
		b.boundary(t.span)
		b.open.closeImplied(t.name)
	}
	e := b.describe(t)
	switch isEmpty := t.empty || voids[t.name]; {
	case isEmpty && isBlock:
	case isEmpty:
		b.add(Kept, t.start, t.end)
	case isBlock:
		b.push(e)
	default:
		b.openInline(e, t.start, t.end)
	}
}

// boundary ends the run at a block's tag. Inside a paragraph or cell of Markdown, it only breaks the line.
func (b *builder) boundary(s span) {
	if b.place.isMarkdown() {
		b.lineBreak(s.start, s.end)
	} else {
		b.flush()
	}
}

func (b *builder) endTag(t tag) {
	i := b.open.innermost[t.name]
	found := i > b.open.top().floor
	switch {
	case found && blocks[t.name] && b.open.stack[i-1].mode != asHidden:
		e := b.open.stack[i]
		b.boundary(t.span)
		b.open.popTo(i)
		b.readPassed(e, t.span)
	case found:
		e := b.open.stack[i]
		b.closeInline(i, t.start, t.end)
		b.readPassed(e, t.span)
	case blocks[t.name] && b.open.top().mode != asHidden:
		b.boundary(t.span)
	default:
		b.add(Kept, t.start, t.end)
	}
}

// readPassed reads the content of an element that was passed over, once its end tag has been added.
func (b *builder) readPassed(e element, end span) {
	if e.reading == unread || e.content > end.start {
		return
	}
	content := b.view.text[e.content:end.start]
	switch e.reading {
	case readAsInset:
		b.addInset(e.content, end.start, b.place)
	case readAsMath:
		b.show(b.linearMath(content), e.content, end.start)
	case readAsIndex:
		b.show(indexText(e.name, content), e.content, end.start)
	case readAsCode:
		b.addCode(textContent(content), span{b.source(e.content), b.source(end.start)})
	}
}

// addCode adds a block of code, given its span in the source.
func (b *builder) addCode(text string, s span) {
	if strings.TrimSpace(text) != "" && !b.open.mail {
		b.spend(noteCost)
		b.code = append(b.code, CodeBlock{strings.Trim(text, "\r\n"), s.start, s.end})
	}
}

// textContent returns HTML without its tags.
func textContent(markup string) string {
	var text strings.Builder
	z := html.NewTokenizer(strings.NewReader(markup))
	for token := z.Next(); token != html.ErrorToken; token = z.Next() {
		if token == html.TextToken {
			text.Write(z.Text())
		} else if name, _ := z.TagName(); string(name) == "br" {
			text.WriteByte('\n')
		}
	}
	return text.String()
}

// push opens an element, and pays for the room that the stack grows by.
func (b *builder) push(e element) {
	before := cap(b.open.stack)
	b.open.push(e)
	b.spend(blockCost * (cap(b.open.stack) - before))
}

func (b *builder) openInline(e element, from, to int) {
	e.part = len(b.run.Parts)
	e.flushes = b.flushes
	b.push(e)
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
	raw := htmlEntity.FindString(head(text))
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
