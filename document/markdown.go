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
)

// links is what a block of Markdown needs to know of the whole.
type links struct {
	references map[string]parser.Reference
	footnotes  map[string]bool
	// labels has, by the offset of its Close, the label of each link whose text is its label.
	labels    map[int]string
	fragments []string
}

var frontMatter = regexp.MustCompile(`^(?s:---[ \t]*\r?\n[^\r\n].*?\n(?:---|\.\.\.)|\+\+\+[ \t]*\r?\n.*?\n\+\+\+)[ \t]*(?:\r?\n|$)`)

// readMarkdown finds the blocks first, and then reads the inline content of each by itself.
func (b *builder) readMarkdown(source string, start int) {
	start += len(frontMatter.FindString(source[start:]))
	context := parser.NewContext()
	root := blockParser.Parse(text.NewReader(withLineFeeds(source[start:])), parser.WithContext(context))
	b.links = links{map[string]parser.Reference{}, map[string]bool{}, map[int]string{}, nil}
	for _, reference := range context.References() {
		b.links.references[util.ToLinkReference(reference.Label())] = reference
	}
	eachBlock(root, func(n ast.Node) {
		if note, ok := n.(*extast.Footnote); ok {
			b.links.footnotes[string(note.Ref)] = true
		}
	})
	eachBlock(root, func(n ast.Node) {
		var lines []span
		for i := range n.Lines().Len() {
			lines = append(lines, span{start + n.Lines().At(i).Start, start + n.Lines().At(i).Stop})
		}
		if block, ok := n.(*ast.HTMLBlock); ok && block.HasClosure() {
			lines = append(lines, span{start + block.ClosureLine.Start, start + block.ClosureLine.Stop})
		}
		if len(lines) > 0 {
			b.readBlock(n, source, joinedView(source, lines))
		}
	})
}

// withLineFeeds returns source with a line feed for each lone carriage return, which goldmark takes for text.
func withLineFeeds(source string) []byte {
	out := []byte(source)
	for i, c := range out {
		if c == '\r' && !strings.HasPrefix(source[i:], "\r\n") {
			out[i] = '\n'
		}
	}
	return out
}

func eachBlock(parent ast.Node, visit func(ast.Node)) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if n.Type() == ast.TypeBlock {
			visit(n)
			eachBlock(n, visit)
		}
	}
}

// What stands at the edge of a block's content and is no prose.
var (
	taskBox    = regexp.MustCompile(`^\[[ xX]\](\s+|$)`)
	alertLine  = regexp.MustCompile(`^(\[![A-Za-z]+\][ \t]*|:::.*)(\r?\n\s*|$)`)
	closingBar = regexp.MustCompile(`\n:::+$`)
	headingID  = regexp.MustCompile(`\s\{#[^{}\s]+\}$`)
)

func (b *builder) readBlock(n ast.Node, source string, v view) {
	from, to := spaceLen(v.text), len(strings.TrimRight(v.text, spaces))
	if from >= to {
		return
	}
	content := v.text[from:to]
	marks := strings.TrimRight(source[:v.source(from)], " \t")
	kind, where := Paragraph, inParagraph
	switch n.(type) {
	case *ast.HTMLBlock:
		b.readHTML(v, inHTMLBlock)
		for b.open.top().mode == asHidden { // the blocks that follow are Markdown again
			b.open.popTo(len(b.open.stack) - 1)
		}
		return
	case *ast.Heading:
		if kind = Heading; strings.HasSuffix(marks, "#") {
			where = inHeading
		}
		to -= len(headingID.FindString(content))
	case *extast.TableCell:
		if kind, where = Cell, inCell; !strings.HasSuffix(marks, "|") {
			where = inLeadingCell
		}
	case *ast.Paragraph, *ast.TextBlock:
		if strings.HasPrefix(content, "$$") && strings.HasSuffix(content, "$$") {
			return
		}
		if _, ok := n.Parent().(*ast.ListItem); ok {
			if kind = Item; n.PreviousSibling() == nil {
				from += len(taskBox.FindString(content))
			}
		}
		from += len(alertLine.FindString(v.text[from:to]))
		if strings.HasSuffix(content, ":::") {
			to -= len(closingBar.FindString(v.text[from:to]))
		}
	default:
		return
	}
	b.view, b.place = v, where
	b.readInline(kind, from, to)
	b.flush()
}

// blockParser is goldmark's, with bounds on the cases that would take it quadratic time.
var blockParser = func() parser.Parser {
	parsers := append(parser.DefaultBlockParsers(), util.Prioritized(footnoteInPlace{extension.NewFootnoteBlockParser()}, 999))
	for i, p := range parsers {
		if p := p.Value.(parser.BlockParser); bytes.ContainsAny(p.Trigger(), ">+[") {
			parsers[i].Value = shallow{p}
		}
	}
	return parser.NewParser(parser.WithBlockParsers(parsers...), parser.WithParagraphTransformers(
		util.Prioritized(definitionsInBatches{}, 100), util.Prioritized(denseTables{}, 200)))
}()

// footnoteInPlace leaves a footnote where it is written, which keeps the runs in order.
type footnoteInPlace struct{ parser.BlockParser }

func (footnoteInPlace) Close(ast.Node, text.Reader, parser.Context) {}

// maxDepth bounds the nesting of quotes and lists, where a list counts twice. Deeper marks are text.
const maxDepth = 64

type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	if _, inList := parent.(*ast.List); depth > maxDepth && !inList {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, context)
}

// definitionsInBatches takes link definitions off a paragraph some lines at a time.
type definitionsInBatches struct{}

func (definitionsInBatches) Transform(p *ast.Paragraph, reader text.Reader, context parser.Context) {
	const batch = 64
	lines := p.Lines()
	for n := batch; n < lines.Len(); n++ {
		if line := lines.At(n); !bytes.HasPrefix(bytes.TrimSpace(line.Value(reader.Source())), []byte("[")) {
			continue
		}
		head := ast.NewParagraph()
		head.Lines().AppendAll(lines.Sliced(0, n))
		p.Parent().InsertBefore(p.Parent(), p, head)
		parser.LinkReferenceParagraphTransformer.Transform(head, reader, context)
		if head.Parent() != nil { // the definitions end in this batch
			lines.SetSliced(n-head.Lines().Len(), lines.Len())
			p.Parent().RemoveChild(p.Parent(), head)
			return
		}
		lines.SetSliced(n, lines.Len())
		n = batch - 1
	}
	parser.LinkReferenceParagraphTransformer.Transform(p, reader, context)
}

// denseTables leaves as a paragraph what would be a table with far more cells than bytes.
type denseTables struct{}

func (denseTables) Transform(p *ast.Paragraph, reader text.Reader, context parser.Context) {
	const spareCells = 1000
	columns, size := 0, 0
	for _, line := range p.Lines().Sliced(0, p.Lines().Len()) {
		columns = max(columns, bytes.Count(line.Value(reader.Source()), []byte("|")))
		size += line.Len()
	}
	if columns <= (size+spareCells)/max(1, p.Lines().Len()) {
		extension.NewTableParagraphTransformer().Transform(p, reader, context)
	}
}
