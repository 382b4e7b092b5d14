package document

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// A dialectBlock is a block that CommonMark lacks. Its one line, if it has one, is a title, or begins with embeds.
type dialectBlock struct {
	ast.BaseBlock
	isTitle bool
	indent  int // of the blocks that it holds, in columns
}

var kindDialect = ast.NewNodeKind("Dialect")

func (*dialectBlock) Kind() ast.NodeKind { return kindDialect }

func (n *dialectBlock) Dump(source []byte, level int) { ast.DumpHelper(n, source, level, nil, nil) }

// restOfLine returns the span of the reader's line, without the space around it.
func (c *blockContext) restOfLine(reader text.Reader) span {
	_, line := reader.PeekLine()
	return span{line.Start, line.Stop}.trimmed(c.text)
}

// titled returns a block whose title is the first group of a match on a line that took part.
func titled(line span, match []int) *dialectBlock {
	n := &dialectBlock{isTitle: true}
	for i := 2; i < len(match); i += 2 {
		if match[i] >= 0 {
			n.Lines().Append(text.NewSegment(line.start+match[i], line.start+match[i+1]))
			break
		}
	}
	return n
}

// markupParser reads lines that are markup: tags of templates or JSX, formulas, imports and ::: fences.
type markupParser struct{}

// colonFence matches a line that opens or closes a container, with the title in :::tip[Title] or :::tip Title.
var colonFence = regexp.MustCompile(`^:::+(?: ?[A-Za-z][\w-]*(?:\[([^][]+)\]|[ \t]+([^\p{Ll}\pP\pS\s][^={}]*)$))?`)

var (
	// holdsMarkdown matches a tag whose attribute says that Markdown follows, with or without a blank line.
	holdsMarkdown = regexp.MustCompile(`^<[a-z]+\s([^<>]*\s)?markdown(="?(1|block|span)"?)?(\s[^<>]*)?>$`)
	// importLine matches an import of MDX, which Docusaurus reads in .md files too.
	importLine = regexp.MustCompile(`^import .* from ['"][^'"]+['"];?$`)
)

func (markupParser) Trigger() []byte { return []byte(`{<$\:ie`) }

func (markupParser) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	c := context.(*blockContext)
	line := c.restOfLine(reader)
	content := c.text[line.start:line.end]
	if content == "" || c.format != MDX && context.BlockIndent() > 3 {
		return nil, parser.NoChildren
	}
	if c.format != MDX && holdsMarkdown.MatchString(content) {
		tag := ast.NewHTMLBlock(ast.HTMLBlockType7)
		tag.Lines().Append(text.NewSegment(line.start, line.end))
		reader.AdvanceToEOL()
		return tag, parser.NoChildren
	}
	var n *dialectBlock
	end := line.end
	switch content[0] {
	case ':':
		match := colonFence.FindStringSubmatchIndex(content)
		if match == nil {
			return nil, parser.NoChildren
		}
		n = titled(line, match)
	case 'i', 'e':
		continues := ast.IsParagraph(context.LastOpenedBlock().Node)
		isModule := c.format == MDX && moduleLine.MatchString(head(content)) || importLine.MatchString(content)
		if parent != c.root || continues || !isModule {
			return nil, parser.NoChildren
		}
		n = &dialectBlock{}
		end = c.moduleEnd(line.start)
	default:
		end = c.markupEnd(line)
		if end < 0 {
			return nil, parser.NoChildren
		}
		n = &dialectBlock{}
		n.Lines().Append(text.NewSegment(line.start, end))
	}
	for _, at := reader.Position(); at.Stop < end; _, at = reader.Position() {
		reader.AdvanceLine()
	}
	reader.AdvanceToEOL()
	return n, parser.NoChildren
}

// markupEnd returns the end of the line on which the embeds that begin a line end. It
// returns -1 if they are only words of a paragraph: they share their one line with prose.
func (c *blockContext) markupEnd(line span) int {
	first := c.text[line.start:line.end]
	if first[0] == '$' && !strings.HasPrefix(first, "$$") || strings.HasPrefix(strings.TrimLeft(first, `\`), "(") {
		return -1
	}
	for at := line.start; at < line.end; {
		e, found := c.embedAt(at)
		if !found {
			return -1
		}
		if e.end > line.end {
			return lineEnd(c.text, e.end)
		}
		at = e.end + spaceLen(c.text[e.end:line.end])
	}
	return line.end
}

func (markupParser) Continue(ast.Node, text.Reader, parser.Context) parser.State { return parser.Close }
func (markupParser) Close(ast.Node, text.Reader, parser.Context)                 {}
func (markupParser) CanInterruptParagraph() bool                                 { return true }
func (markupParser) CanAcceptIndentedLine() bool                                 { return true }

// indentedBody is the part of a block parser that holds the lines indented under its first.
type indentedBody struct{}

func (indentedBody) Continue(n ast.Node, reader text.Reader, context parser.Context) parser.State {
	line, _ := reader.PeekLine()
	if util.IsBlank(line) {
		return parser.Continue | parser.HasChildren
	}
	indent := n.(*dialectBlock).indent
	width, _ := util.IndentWidth(line, reader.LineOffset())
	inFence := context.LastOpenedBlock().Node.Kind() == ast.KindFencedCodeBlock
	if width < indent && !inFence {
		return parser.Close
	}
	reader.AdvanceAndSetPadding(util.IndentPosition(line, reader.LineOffset(), min(width, indent)))
	return parser.Continue | parser.HasChildren
}

func (indentedBody) Close(ast.Node, text.Reader, parser.Context) {}
func (indentedBody) CanInterruptParagraph() bool                 { return true }

// admonitionParser reads the admonitions and tabs of MkDocs: !!! note "Title", ??? tip and === "Tab".
type admonitionParser struct{ indentedBody }

var admonition = regexp.MustCompile(`^(?:(?:!!!|\?\?\?\+?) ?[\pL\w-][\pL\w -]*|===[!+]* +")(?:"?([^"].*)?")?$`)

func (admonitionParser) Trigger() []byte             { return []byte("!?=") }
func (admonitionParser) CanAcceptIndentedLine() bool { return false }

func (admonitionParser) Open(_ ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	const bodyIndent = 4
	c := context.(*blockContext)
	line := c.restOfLine(reader)
	match := admonition.FindStringSubmatchIndex(c.text[line.start:line.end])
	if match == nil {
		return nil, parser.NoChildren
	}
	n := titled(line, match)
	n.indent = bodyIndent
	reader.AdvanceToEOL()
	return n, parser.HasChildren
}

// indentParser takes the indentation off the lines of MDX, where it means nothing.
type indentParser struct{ indentedBody }

func (indentParser) Trigger() []byte             { return nil }
func (indentParser) CanAcceptIndentedLine() bool { return true }

// blockStart matches the start of a block that may end a paragraph.
var blockStart = regexp.MustCompile("^\\s*(```|~~~|#{1,6} |[-+*>] |1\\. )")

func (indentParser) Open(_ ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	width, size := util.IndentWidth(line, reader.LineOffset())
	continues := ast.IsParagraph(context.LastOpenedBlock().Node) && !blockStart.Match(line)
	if width < 4 || util.IsBlank(line) || continues {
		return nil, parser.NoChildren
	}
	reader.Advance(size)
	return &dialectBlock{indent: width}, parser.HasChildren
}
