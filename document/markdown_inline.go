package document

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"golang.org/x/net/html"
)

// inlineMarks are the characters at which goldmark may search the rest of a block.
const inlineMarks = "*_~`[]<("

// window is how many marks goldmark is sure to see on either side of a point. Giving it no more
// at once keeps its time linear. So a link or emphasis that holds more may be read as text.
const window = 512

// readInline adds the runs of a block's inline content. Of the traits, it uses the kind, level, depth and row.
func (b *builder) readInline(traits element, content span) {
	first := len(b.runs)
	b.addInline(traits, content)
	b.flush()
	if len(b.runs) > first+1 {
		for i := first; i < len(b.runs); i++ {
			b.runs[i].shared = true
		}
	}
}

// addInline is readInline, except that it leaves the last run under way.
func (b *builder) addInline(traits element, content span) {
	b.view = b.view.slice(content.start, content.end)
	b.embeds = b.newEmbedScanner(b.view.text).inline()
	text := masked(b.view.text, b.embeds, '%')

	block := b.open.child("")
	block.become(traits.kind)
	block.level = traits.level
	block.depth += traits.depth
	block.row = max(block.row, traits.row)
	block.whole = b.place.isCell()
	b.open.push(block)
	for from := 0; from < len(text); {
		middle := from + afterMarks(text[from:], window)
		end := middle + afterMarks(text[middle:], window)
		if end == len(text) {
			middle = end
		}
		from = b.readWindow(text, from, middle, end)
	}
	b.open.popTo(block.floor)
}

// afterMarks returns the offset of the mark that follows the first n, or else the end.
func afterMarks(text string, n int) int {
	for i := range len(text) {
		if strings.IndexByte(inlineMarks, text[i]) < 0 {
			continue
		}
		if n == 0 {
			return i
		}
		n--
	}
	return len(text)
}

// readWindow parses source[from:to], adds it up to a point near middle that is inside
// no markup, and returns that point. The source is the view with its embeds masked.
func (b *builder) readWindow(source string, from, middle, to int) int {
	if !strings.ContainsAny(source[from:to], inlineMarks) {
		b.content(from, to, unescapeMarkdown)
		return to
	}
	r := inlineReader{builder: b, source: source, at: from, base: from, extents: map[ast.Node]extent{}}
	r.Context = parser.NewContext()
	root := inlineParser.Parse(text.NewReader(withLineFeeds(source[from:to])), parser.WithContext(&r))
	if root.HasChildren() {
		for n := root.FirstChild().FirstChild(); n != nil; n = n.NextSibling() {
			if e, ok := r.extents[n]; ok && e.open.start >= middle {
				break
			}
			r.read(n)
		}
	}
	end := max(r.at, middle)
	if end < to {
		// A delimiter means what it does by its neighbours, so cut before a word.
		if space := strings.LastIndexByte(source[r.at:end], ' '); space > 0 {
			end = b.afterEmbed(r.at + space + 1)
		} else if end > r.at+1 && source[end-1] == '\\' {
			end--
		}
	}
	r.proseTo(end)
	return end
}

// An extent is where a node's markup stands. Only emphasis, links and images have a close.
type extent struct{ open, close span }

// An inlineReader turns goldmark's nodes to parts. It is also the parser's
// context, which is how the parsers below reach it.
type inlineReader struct {
	parser.Context
	builder *builder
	source  string // the view, with its embeds masked
	base    int    // the offset of the window that goldmark was given
	at      int    // up to which parts have been added
	extents map[ast.Node]extent
}

func (r *inlineReader) Reference(label string) (parser.Reference, bool) {
	reference, ok := r.builder.links.references[label]
	return reference, ok
}

func (r *inlineReader) proseTo(end int) {
	r.builder.content(r.at, end, unescapeMarkdown)
	r.at = end
}

func (r *inlineReader) read(n ast.Node) {
	e, ok := r.extents[n]
	if !ok || e.open.start < r.at {
		return
	}
	b := r.builder
	r.proseTo(e.open.start)
	from, to := e.open.start, e.open.end
	r.at = to
	switch raw := r.source[from:to]; n := n.(type) {
	case *extast.FootnoteLink:
		b.add(Kept, from, to)
	case *ast.Image:
		b.add(Kept, from, to)
		r.readImage(n, e)
	case *ast.CodeSpan:
		ticks := len(raw) - len(strings.TrimLeft(raw, "`"))
		inner := raw[ticks : len(raw)-ticks]
		start := from + ticks + spaceLen(inner)
		end := from + ticks + len(strings.TrimRight(inner, spaces))
		r.keep(from, start, end, to)
	case *ast.AutoLink:
		if raw[0] == '<' {
			r.keep(from, from+1, to-1, to)
		} else {
			b.content(from, to, noEscapes)
		}
	case *ast.RawHTML:
		z := html.NewTokenizer(strings.NewReader(raw))
		b.markup(z, z.Next(), r.source, e.open)
	default:
		r.readPair(n, e)
	}
}

// readImage notes an image's description, unless that has markup or is the image's label, and its title.
func (r *inlineReader) readImage(image *ast.Image, e extent) {
	b := r.builder
	isPlain := image.Reference == nil || image.Reference.Type == ast.ReferenceLinkFull
	for child := image.FirstChild(); child != nil; child = child.NextSibling() {
		isPlain = isPlain && child.Kind() == ast.KindText
	}
	if isPlain && b.open.top().mode == asProse {
		b.addInset(e.open.start+len("!["), e.close.start, inLinkValue)
	}
	if image.Reference == nil {
		r.readTitle(image.Title, e.close)
	}
}

// readTitle notes the title that stands in the end of a link or an image.
func (r *inlineReader) readTitle(title []byte, end span) {
	if len(title) > 0 {
		r.builder.addLinkTitle(len(strings.TrimRight(r.source[:end.end-len(")")], spaces)), len(title))
	}
}

// keep adds a Kept part, of which a reader sees the stretch from start to end.
func (r *inlineReader) keep(from, start, end, to int) {
	b := r.builder
	e := b.open.child("")
	e.mode = max(e.mode, asKept)
	b.openInline(e, from, to)
	if start < end {
		b.prose(start, end, noEscapes)
	}
	b.closeInline(e.floor, to, to)
}

func (r *inlineReader) readPair(n ast.Node, e extent) {
	b := r.builder
	pair := b.open.child("")
	link, isLink := n.(*ast.Link)
	pair.linked = pair.linked || isLink
	pair.struck = pair.struck || n.Kind() == extast.KindStrikethrough
	pair.whole = true
	b.openInline(pair, e.open.start, e.open.end)
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		r.read(child)
	}
	r.proseTo(e.close.start)
	b.closeInline(pair.floor, e.close.start, e.close.end)
	r.at = e.close.end
	switch {
	case !isLink || b.undivided:
	case link.Reference == nil:
		r.readTitle(link.Title, e.close)
	case link.Reference.Type != ast.ReferenceLinkFull:
		b.links.labels[b.view.source(e.close.start)] = strings.Join(strings.Fields(string(link.Reference.Value)), " ")
	}
}

var markdownEntity = regexp.MustCompile(`^&(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});`)

func unescapeMarkdown(text string) (string, int) {
	if text[0] == '\\' && len(text) > 1 && util.IsPunct(text[1]) {
		return text[1:2], 2
	}
	raw := markdownEntity.FindString(head(text))
	if raw == "" {
		return "", 0
	}
	if _, named := util.LookUpHTML5EntityByName(raw[1 : len(raw)-1]); !named && raw[1] != '#' {
		return "", 0
	}
	return spaceForControl(html.UnescapeString(raw)), len(raw)
}

// inlineParser takes its source as one paragraph.
var inlineParser = func() parser.Parser {
	parsers := append(parser.DefaultInlineParsers(), util.Prioritized(footnoteParser{}, 101),
		util.Prioritized(extension.NewStrikethroughParser(), 500), util.Prioritized(extension.NewLinkifyParser(), 999))
	for i, p := range parsers {
		parsers[i].Value = measured{p.Value.(parser.InlineParser)}
	}
	return parser.NewParser(parser.WithInlineParsers(parsers...),
		parser.WithBlockParsers(util.Prioritized(anyParagraph{parser.NewParagraphParser()}, 0)))
}()

type anyParagraph struct{ parser.BlockParser }

func (anyParagraph) CanAcceptIndentedLine() bool { return true }

// measured notes the extent of each node that a parser makes, which goldmark does not keep.
type measured struct{ parser.InlineParser }

func (m measured) Parse(parent ast.Node, block text.Reader, context parser.Context) ast.Node {
	line, before := block.PeekLine()
	n := m.InlineParser.Parse(parent, block, context)
	if n == nil {
		return nil
	}
	r := context.(*inlineReader)
	_, after := block.Position()
	read := span{r.base + before.Start, r.base + after.Start}
	read.end = read.start + len(strings.TrimRight(r.source[read.start:read.end], spaces))
	switch n := n.(type) {
	case *parser.Delimiter:
		n.Processor = &delimiter{DelimiterProcessor: n.Processor, reader: r, unused: read}
	case *ast.Link:
		r.extents[n] = extent{span{r.base + n.Pos(), r.base + n.Pos() + 1}, read}
	case *ast.Image:
		r.extents[n] = extent{span{r.base + n.Pos(), read.end}, read}
	case *ast.AutoLink:
		if line[0] != '<' { // a bare address, with the character before it
			read.start = read.end - len(n.Label(block.Source()))
		}
		r.extents[n] = extent{open: read}
	case *extast.FootnoteLink:
		read.start += bytes.IndexByte(line, '[')
		r.extents[n] = extent{open: read}
	case *ast.CodeSpan, *ast.RawHTML:
		r.extents[n] = extent{open: read}
	}
	return n
}

func (m measured) CloseBlock(parent ast.Node, block text.Reader, context parser.Context) {
	if closer, ok := m.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, context)
	}
}

// A delimiter follows one run of '*', '_' or '~' as emphasis uses it up from both ends.
type delimiter struct {
	parser.DelimiterProcessor
	reader *inlineReader
	unused span
	closer *delimiter // the last that was tried
}

func (d *delimiter) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	d.closer = closer.Processor.(*delimiter)
	return d.DelimiterProcessor.CanOpenCloser(opener, closer)
}

func (d *delimiter) OnMatch(size int) ast.Node {
	n := d.DelimiterProcessor.OnMatch(size)
	left, right := &d.unused, &d.closer.unused
	d.reader.extents[n] = extent{span{left.end - size, left.end}, span{right.start, right.start + size}}
	left.end -= size
	right.start += size
	return n
}

// footnoteParser finds references to footnotes. Goldmark's own works only on a whole document.
type footnoteParser struct{}

var footnoteLabel = regexp.MustCompile(`^!?\[\^([^\[\]\r\n]+)\]`)

func (footnoteParser) Trigger() []byte { return []byte("![") }

func (footnoteParser) Parse(_ ast.Node, block text.Reader, context parser.Context) ast.Node {
	line, _ := block.PeekLine()
	match := footnoteLabel.FindSubmatch(line)
	if match == nil || !context.(*inlineReader).builder.links.footnotes[string(match[1])] {
		return nil
	}
	block.Advance(len(match[0]))
	return extast.NewFootnoteLink(0)
}
