package document

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"
)

// links is what a block of Markdown needs to know of the whole.
type links struct {
	references map[string]parser.Reference
	footnotes  map[string]bool
	// labels has, by the offset of its Close, the label of each link whose text is its label.
	labels map[int]string
}

// A markdownReader adds the runs of goldmark's blocks, whose offsets count from start.
type markdownReader struct {
	*builder
	whole string
	start int
}

// readMarkdown finds the blocks first, and then reads the inline content of each by itself.
func (b *builder) readMarkdown(source string, start int) {
	root, references := b.parseBlocks(source[start:])
	b.links = links{map[string]parser.Reference{}, map[string]bool{}, map[int]string{}}
	for _, reference := range references {
		b.links.references[util.ToLinkReference(reference.Label())] = reference
	}
	noteFootnotes(root, b.links.footnotes)
	markdownReader{b, source, start}.readChildren(root, element{})
}

func noteFootnotes(parent ast.Node, labels map[string]bool) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if note, ok := n.(*extast.Footnote); ok {
			labels[string(note.Ref)] = true
		}
		noteFootnotes(n, labels)
	}
}

// readChildren reads the blocks in parent, and lets go of each. Of the traits, it uses the depth and the row.
func (r markdownReader) readChildren(parent ast.Node, traits element) {
	traits.depth++
	for n, first := parent.FirstChild(), true; n != nil; n, first = parent.FirstChild(), false {
		if n.Kind() == extast.KindTableRow || n.Kind() == extast.KindTableHeader {
			r.open.rows++
			traits.row = r.open.rows
		}
		if v, ok := r.viewOf(n); ok {
			r.view = v
			r.readBlock(n, traits, first)
		}
		r.readChildren(n, traits)
		parent.RemoveChild(parent, n)
	}
}

// viewOf returns the lines of a block, if it has any.
func (r markdownReader) viewOf(n ast.Node) (view, bool) {
	lines := make([]span, 0, n.Lines().Len()+1)
	for _, line := range n.Lines().Sliced(0, n.Lines().Len()) {
		lines = append(lines, span{r.start + line.Start, r.start + line.Stop})
	}
	if block, ok := n.(*ast.HTMLBlock); ok && block.HasClosure() {
		lines = append(lines, span{r.start + block.ClosureLine.Start, r.start + block.ClosureLine.Stop})
	}
	return joinedView(r.whole, lines), len(lines) > 0
}

var taskBox = regexp.MustCompile(`^\[[ xX]\](\s+|$)`)

// readBlock reads the view as the content of a block, which may be the first in its parent.
func (r markdownReader) readBlock(n ast.Node, traits element, first bool) {
	content := span{0, len(r.view.text)}.trimmed(r.view.text)
	if content.start == content.end {
		return
	}
	marks := strings.TrimRight(r.whole[:r.source(content.start)], " \t")
	r.place = inParagraph
	switch n := n.(type) {
	case *ast.HTMLBlock:
		r.readHTML(r.view, inHTMLBlock)
		for r.open.top().mode == asHidden { // the blocks that follow are Markdown again
			r.open.popTo(len(r.open.stack) - 1)
		}
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		r.addCode(r.view.text, span{r.source(content.start), r.source(content.end)})
	case *ast.LinkReferenceDefinition:
		if len(n.Title) > 0 {
			r.addLinkTitle(content.end, len(n.Title))
		}
	case *dialectBlock:
		r.readDialectBlock(n, content, traits)
	case *ast.Heading:
		if strings.HasSuffix(marks, "#") {
			r.place = inHeading
		}
		traits.kind, traits.level = Heading, uint8(n.Level)
		r.noteHeading(span{r.source(content.start), r.source(content.end)}) // before readInline narrows the view
		r.readInline(traits, content)
	case *extast.TableCell:
		r.place = inLeadingCell
		if strings.HasSuffix(marks, "|") {
			r.place = inCell
		}
		traits.kind = Cell
		r.readInline(traits, content)
	case *ast.Paragraph, *ast.TextBlock, *extast.DefinitionTerm:
		switch n.Parent().(type) {
		case *ast.ListItem:
			traits.kind = Item
			if first {
				content.start += len(taskBox.FindString(head(r.view.text[content.start:content.end])))
			}
		case *extast.DefinitionList, *extast.DefinitionDescription:
			traits.kind = Item
		}
		r.readInline(traits, content)
	}
}

// readDialectBlock reads a line that begins with markup of a dialect, and may go on with prose.
func (r markdownReader) readDialectBlock(n *dialectBlock, content span, traits element) {
	if n.isTitle {
		r.addInset(content.start, content.end, inArgument)
		return
	}
	r.place = inHTMLBlock // so that an element stays open for the blocks that follow
	scanner := r.newEmbedScanner(r.view.text)
	for content.start < content.end {
		e, found := scanner.embedAt(content.start)
		if !found {
			break
		}
		if e.role != asTag {
			e.role = asStatement
		}
		r.addEmbed(e)
		r.flush()
		content = span{min(e.end, content.end), content.end}.trimmed(r.view.text)
	}
	r.place = inParagraph
	r.readInline(traits, content)
}

// addLinkTitle notes the title of a link, given its size and the offset after its closing quote.
func (b *builder) addLinkTitle(end, size int) {
	start := end - 1 - size
	if start < 1 || b.open.top().mode != asProse {
		return
	}
	if quote := b.view.text[end-1]; (quote == '"' || quote == '\'') && b.view.text[start-1] == quote {
		b.addInset(start, end-1, inLinkValue)
	}
}
