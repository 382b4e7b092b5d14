package document

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

// A Document is a source and the prose in it. Its methods change nothing, so
// goroutines may share it.
type Document struct {
	Source string
	// Runs are in order and never overlap. A caller may delete some, and Replace
	// then leaves their source alone.
	Runs []Run
	// Code lists the blocks of code, which are no prose.
	Code []CodeBlock
	// Warnings names the parts of a mail that are damaged or unknown, and what was lost of each.
	Warnings []string

	text    string  // what a reader sees of every run, end to end
	anchors anchors // from text to the source
	links   links   // of Markdown
	encoded bool    // whether Source is a mail that spells its text in another encoding
}

// A CodeBlock is the content of a code block of Markdown or a pre element, Source[Start:End].
type CodeBlock struct {
	Text       string
	Start, End int
}

// A Run is the inline content of one block, Source[Start:End]. Indentation, list
// markers, '#' marks, a speaker's name and the like lie outside it.
type Run struct {
	Kind       Kind
	Text       string // what a reader sees: the Text of the parts, joined
	Start, End int
	Parts      []Part // they cover the run with no gap
	Speaker    string // whose turn it is in a transcript, or the sender in a mailbox or a thread
	Level      int    // of a Heading: 1 to 6, or 0 if the source gives none
	Row        int    // the same number, from 1, for the runs of one row of a table

	place place
}

// A Kind is the role of a run. A text's own statements are in the first three.
type Kind int

// The kinds of run.
const (
	Paragraph  Kind = iota
	Item            // in a list
	Cell            // in a table
	Heading         // or a page's title
	Caption         // of a figure or table
	Navigation      // menus, sidebars, a page's footer, and runs that are all links
	Quoted          // earlier mail, with the line that introduces it
	Signature       // a mail's greeting, signature and legal footer
	Attribute       // text within markup: alt, title, placeholder, a page's description
	Hidden          // what a page does not show at first
)

var kindNames = []string{
	"Paragraph", "Item", "Cell", "Heading", "Caption", "Navigation", "Quoted", "Signature", "Attribute", "Hidden",
}

func (k Kind) String() string { return nameOf(k, "Kind", kindNames) }

// A Part is a piece of a run, Source[Start:End]. New text for [Document.Render]
// is Part{Kind: Prose, Text: text}.
type Part struct {
	Kind       PartKind
	Text       string // what a reader sees, which may be nothing
	Start, End int

	at, size int // of Text in Document.text
}

// A PartKind says what may be done with a part.
type PartKind int

// The kinds of part.
const (
	// Prose may be rewritten. Its Text has entities and escapes resolved, and a
	// space for each soft line wrap. Bare URLs and placeholders are in it.
	Prose PartKind = iota
	// Kept must stay as it is: code, an autolink, an image, a comment, a footnote
	// mark, an element marked translate="no" or class="notranslate", a stray tag.
	Kept
	// Break is a hard line break. Its Text is "\n".
	Break
	// Open begins emphasis, a link or an inline element. It has no Text.
	Open
	// Close ends the innermost Open. In a run, the two are always paired.
	Close

	unpaired // an Open whose Close has not been seen
)

var partKindNames = []string{"Prose", "Kept", "Break", "Open", "Close"}

func (k PartKind) String() string { return nameOf(k, "PartKind", partKindNames) }

// A place is where a run stands, which decides how new text is escaped.
type place uint8

const (
	inText        place = iota
	inHTML              // of a page
	inHTMLBlock         // of Markdown, which a blank line would end
	inParagraph         // of Markdown, as are the rest
	inHeading           // after '#'
	inCell              // after '|'
	inLeadingCell       // at the start of a row with no '|' before it
)

// ErrNoArticle is the error of a search for the article in a page that has no
// running text: a list of links, a form, or a page that scripts would have to fill.
// It is declared here so that code can test for it without linking package page.
var ErrNoArticle = errors.New("document: the page has no article")

const byteOrderMark = "\uFEFF"

// Parse reads a source in UTF-8. Any source is valid Text, Markdown and HTML.
//
// A Mail or a Mailbox is given as its bytes, since it names its own character sets. The
// runs are those of its text parts, without attachments, and of two alternatives the plain
// one. In a part that had to be decoded, every run, part and span has the offsets of that
// whole part. Parse fails only if no part has text that can be read: see [Document.Warnings].
func Parse(source string, f Format) (*Document, error) {
	return ParseContext(context.Background(), source, f)
}

// ErrTooDense is the error for a source that has too many parts for its size.
var ErrTooDense = errors.New("document: the markup is too dense")

// ParseContext is like [Parse], and gives up when ctx is done.
func ParseContext(ctx context.Context, source string, f Format) (*Document, error) {
	if err := ctx.Err(); err != nil {
		return nil, fmt.Errorf("document: %w", err)
	}
	b := newBuilder()
	start := len(source) - len(strings.TrimPrefix(source, byteOrderMark))
	switch f {
	case Text:
		b.readText(source, linesOf(source, start))
	case Markdown, MDX:
		b.readMarkdown(source, start)
	case HTML:
		b.readHTML(viewOf(source, start), inHTML)
	case Mail, Mailbox, mailThread:
		if err := b.readMail(source, start, f == mailThread); err != nil {
			return nil, fmt.Errorf("document: mail: %w", err)
		}
	default:
		return nil, unknownFormat(f.String())
	}
	return b.finish(source), nil
}

// Replace writes the source with each run made of the parts that with returns
// for its index, as [Document.Render] does. For no parts, the run stays as it is.
// Each run is written before the next is asked for, so output can stream.
//
// It refuses to change a mail that had to be decoded.
func (d *Document) Replace(w io.Writer, with func(run int) []Part) error {
	written := 0
	for i, run := range d.Runs {
		parts := with(i)
		if len(parts) == 0 {
			parts = run.Parts
		}
		if d.encoded && !d.unchanged(&run, parts) {
			return errors.New("document: cannot rewrite a mail that is encoded or flowed: give its body as text")
		}
		if d.encoded {
			continue
		}
		if _, err := io.WriteString(w, d.Source[written:run.Start]+d.Render(i, parts)); err != nil {
			return err
		}
		written = run.End
	}
	_, err := io.WriteString(w, d.Source[written:])
	return err
}
