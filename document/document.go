package document

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// A Document is a source and the prose in it. Its methods change nothing, so
// goroutines may share it.
type Document struct {
	Source string
	// Runs are in the order of their starts. An Attribute or Hidden run may lie
	// within the markup of an earlier run, and those of a mail's decoded part all have
	// its span. No others overlap. A caller may delete some, and their source is then left alone.
	Runs []Run
	// Code lists the blocks of code, which are no prose.
	Code []CodeBlock
	// Warnings names the parts of a mail that are damaged or unknown, and what was lost of each.
	Warnings []string

	format  Format
	parsed  int     // how many runs there were before a caller deleted any
	text    string  // what a reader sees of every run, end to end
	anchors anchors // from text to the source
	encoded bool    // whether Source is a mail that spells its text in another encoding
	layouts
}

// layouts holds what writing a format needs to know besides the runs.
type layouts struct {
	links        links           // of Markdown
	codeOpenings map[string]bool // the first lines of the shortcodes that were found to hold code
	headings     headings        // of Markdown
	declarations []declaration   // of the language and the character set
	catalogue    catalogue       // of a PO file
	slots        []slot          // of subtitles
}

// A CodeBlock is the content of a code block of Markdown or of a pre element.
type CodeBlock struct {
	Text       string // with its line breaks, and without the indentation or marks of what holds it
	Start, End int    // in the source
}

// A Run is the inline content of one block, Source[Start:End]. Indentation, list
// markers, '#' marks, a speaker's name and the like lie outside it.
type Run struct {
	Kind       Kind
	Text       string // what a reader sees: the Text of the parts, joined
	Start, End int
	Parts      []Part // they cover the run with no gap
	Speaker    string // whose turn it is in a transcript or subtitles, or the sender in a mailbox or a thread
	Level      int    // of a Heading: 1 to 6, or 0 if the source gives none
	Row        int    // the same number, from 1, for the runs of one row of a table

	place  place
	depth  uint8 // how many blocks hold it, modulo 256
	inset  bool  // whether it lies within markup
	shared bool  // whether its block of Markdown has other runs
	main   bool  // whether it is in a page's main or article element
}

// A Kind is the role of a run. A text's own statements are in the first three.
type Kind int

// The kinds of run.
const (
	Paragraph  Kind = iota // or a message of a catalogue
	Item                   // in a list
	Cell                   // in a table
	Heading                // or a page's title
	Caption                // of a figure or table
	Navigation             // what surrounds a page's article, such as menus and notices, and runs that are all links
	Quoted                 // earlier mail, with the line that introduces it
	Signature              // a mail's greeting, signature and legal footer
	Attribute              // text within markup: alt, title, placeholder, a page's description
	Hidden                 // what a page does not show at first
)

var kindNames = []string{
	"Paragraph", "Item", "Cell", "Heading", "Caption", "Navigation", "Quoted", "Signature", "Attribute", "Hidden",
}

// String returns the name of the constant.
func (k Kind) String() string { return nameOf(k, "Kind", kindNames) }

// A Part is a piece of a run, Source[Start:End]. New text for [Document.Rewrite]
// is Part{Kind: Prose, Text: text}.
type Part struct {
	Kind       PartKind
	Text       string // what a reader sees, which may be nothing
	Start, End int
	Struck     bool // whether it is struck out

	at, size int // of Text in Document.text
}

// A PartKind says what may be done with a part.
type PartKind int

// The kinds of part.
const (
	// Prose may be rewritten. Its Text has entities and escapes resolved, and a
	// space for each soft line wrap. Bare URLs and placeholders such as %s are in it.
	Prose PartKind = iota
	// Kept must stay as it is: code, math, a template's expression, an autolink, an
	// image, a comment, a footnote mark, a stray tag, or an element marked
	// translate="no" or class="notranslate". It has Text if it stands for a word.
	Kept
	// Break is a hard line break, or markup that no sentence crosses. Its Text is "\n".
	Break
	// Open begins emphasis, a link or an inline element. It has no Text.
	Open
	// Close ends the innermost Open. In a run, the two are always paired.
	Close

	unpaired // an Open whose Close has not been seen
)

var partKindNames = []string{"Prose", "Kept", "Break", "Open", "Close"}

// String returns the name of the constant.
func (k PartKind) String() string { return nameOf(k, "PartKind", partKindNames) }

// ErrNoArticle is the error of a search for the article in a page that has no
// running text: a list of links, a form, or a page that scripts would have to fill.
// It is declared here so that code can test for it without linking package page.
var ErrNoArticle = errors.New("document: the page has no article")

const byteOrderMark = "\uFEFF"

// Parse reads a source in UTF-8. A block with no letter or digit makes no run.
//
// Any source is valid Text, Markdown, MDX and HTML. For a catalogue or subtitles that are not valid,
// the error gives the line. For markup far denser than that of real documents, it is [ErrTooDense].
//
// A Mail or a Mailbox is given as its bytes, since it names its own character sets. The
// runs are those of its text parts, without attachments, and of two alternatives the plain
// one. In a part that had to be decoded, every run, part and span has the offsets of that
// whole part. Parse fails only if no part has text that can be read: see [Document.Warnings].
func Parse(source string, f Format) (*Document, error) {
	return ParseContext(context.Background(), source, f)
}

// ParseContext is like [Parse], and gives up when ctx is done.
func ParseContext(ctx context.Context, source string, f Format) (*Document, error) {
	if err := ctx.Err(); err != nil {
		return nil, fmt.Errorf("document: %w", err)
	}
	b := newBuilder()
	b.budget = budgetFor(ctx, source)
	return b.parse(source, f)
}

func (b *builder) parse(source string, f Format) (d *Document, err error) {
	defer catchAbort(&err)
	b.format = f
	start := len(source) - len(strings.TrimPrefix(source, byteOrderMark))
	switch f {
	case Text:
		b.spend(countLineEnds(source) * lineCost)
		b.readText(source, b.linesOf(source, start))
	case Markdown, MDX:
		b.readMarkdown(source, b.readFrontMatter(source, start))
	case HTML:
		b.readPage(source, b.readFrontMatter(source, start))
	case Mail, Mailbox, mailThread:
		err = b.readMail(source, start, f == mailThread)
	case SRT, VTT:
		err = b.readSubtitles(source, start)
	case PO:
		err = b.readCatalogue(source, start)
	case JSON:
		err = b.readJSON(source, start)
	default:
		return nil, unknownFormat(f.String())
	}
	if err != nil {
		if f == mailThread {
			f = Mail
		}
		return nil, fmt.Errorf("document: %v: %w", f, err)
	}
	return b.finish(source), nil
}

// syntaxError describes a fault at an offset of the source.
func syntaxError(source string, at int, problem string) error {
	return fmt.Errorf("line %d: %s", 1+countLineEnds(source[:at]), problem)
}
