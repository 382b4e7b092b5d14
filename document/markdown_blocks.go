package document

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// The block parsers are goldmark's, with the dialects and with bounds on the cases that would take quadratic time.
var markdownParser, mdxParser = newBlockParser(Markdown), newBlockParser(MDX)

func newBlockParser(f Format) parser.Parser {
	parsers := []util.PrioritizedValue{
		util.Prioritized(rootParser{}, 0),
		util.Prioritized(markupParser{}, 50),
		util.Prioritized(shallow{admonitionParser{}}, 60),
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(shallow{extension.NewDefinitionListParser()}, 101),
		util.Prioritized(shallow{extension.NewDefinitionDescriptionParser()}, 102),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(shallow{parser.NewListParser()}, 300),
		util.Prioritized(shallow{parser.NewListItemParser()}, 400),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(shallow{parser.NewBlockquoteParser()}, 800),
		util.Prioritized(shallow{footnoteInPlace{extension.NewFootnoteBlockParser()}}, 999),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	}
	if f == MDX { // which has no indented code, and JSX in place of HTML
		parsers = append(parsers, util.Prioritized(indentParser{}, 500))
	} else {
		parsers = append(parsers,
			util.Prioritized(parser.NewCodeBlockParser(), 500), util.Prioritized(parser.NewHTMLBlockParser(), 900))
	}
	return parser.NewParser(parser.WithBlockParsers(parsers...), parser.WithParagraphTransformers(
		util.Prioritized(definitionsInBatches{}, 100), util.Prioritized(denseTables{}, 200)))
}

// A blockContext is how the block parsers reach the builder and the source's embeds.
type blockContext struct {
	parser.Context
	*embedScanner
	root ast.Node
}

// parseBlocks returns a node that holds the blocks of source, and the definitions of links.
func (b *builder) parseBlocks(source string) (ast.Node, []parser.Reference) {
	context := &blockContext{parser.NewContext(), b.newEmbedScanner(source), &dialectBlock{}}
	input := withLineFeeds(source)
	for _, tag := range disjoint(slices.Clone(context.templates)) {
		raw := input[tag.start:tag.end]
		if bytes.ContainsAny(raw, "\n`") {
			continue
		}
		for i, c := range raw {
			if c == '|' { // a template's filter does not end a cell
				raw[i] = ' '
			}
		}
	}
	p := markdownParser
	if b.format == MDX {
		p = mdxParser
	}
	p.Parse(text.NewReader(input), parser.WithContext(context))
	return context.root, context.References()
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

// rootParser opens a block around the whole document. Since goldmark shows it each line, it can keep to the
// budget. At the end it takes the block out of the tree, so that goldmark parses no inline content.
type rootParser struct{}

func (rootParser) Trigger() []byte {
	all := make([]byte, 256)
	for i := range all {
		all[i] = byte(i)
	}
	return all
}

func (rootParser) Open(parent ast.Node, _ text.Reader, context parser.Context) (ast.Node, parser.State) {
	if parent.Kind() != ast.KindDocument {
		return nil, parser.NoChildren
	}
	return context.(*blockContext).root, parser.HasChildren
}

func (rootParser) Continue(_ ast.Node, reader text.Reader, context parser.Context) parser.State {
	if line, _ := reader.PeekLine(); util.IsBlank(line) {
		context.(*blockContext).checkDeadline()
	} else {
		context.(*blockContext).spend(blockCost)
	}
	return parser.Continue | parser.HasChildren
}

func (rootParser) Close(n ast.Node, _ text.Reader, _ parser.Context) {
	n.Parent().RemoveChild(n.Parent(), n)
}
func (rootParser) CanInterruptParagraph() bool { return false }
func (rootParser) CanAcceptIndentedLine() bool { return true }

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
	inList := parent.Kind() == ast.KindList || parent.Kind() == extast.KindDefinitionList
	if depth > maxDepth && !inList {
		return nil, parser.NoChildren
	}
	n, state := s.BlockParser.Open(parent, reader, context)
	if n != nil {
		context.(*blockContext).spend(blockCost)
	}
	return n, state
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
		context.(*blockContext).spend(batch * noteCost)
		first := ast.NewParagraph()
		first.Lines().AppendAll(lines.Sliced(0, n))
		p.Parent().InsertBefore(p.Parent(), p, first)
		parser.LinkReferenceParagraphTransformer.Transform(first, reader, context)
		if first.Parent() != nil { // the definitions end in this batch
			lines.SetSliced(n-first.Lines().Len(), lines.Len())
			p.Parent().RemoveChild(p.Parent(), first)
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
	var columns, size int
	hasRule := false // a line that could lie under a table's header
	for _, line := range p.Lines().Sliced(0, p.Lines().Len()) {
		text := line.Value(reader.Source())
		columns = max(columns, bytes.Count(text, []byte("|")))
		hasRule = hasRule || len(bytes.Trim(text, "-:|"+spaces)) == 0
		size += line.Len()
	}
	if !hasRule || columns > (size+spareCells)/p.Lines().Len() {
		return
	}
	b := &context.(*blockContext).budget
	extension.NewTableParagraphTransformer().Transform(p, paidRows{reader, b, (columns + 1) * blockCost}, context)
}

// paidRows keeps the making of a table to the budget, since goldmark asks for the source once for each row.
type paidRows struct {
	text.Reader
	budget *budget
	cost   int
}

func (r paidRows) Source() []byte {
	r.budget.spend(r.cost)
	return r.Reader.Source()
}
