// Package document reads text, Markdown, MDX, HTML, mail, subtitles and message
// catalogues as runs of prose with offsets into the source, and writes the source
// back with runs replaced.
//
// A [Run] is the inline content of one block. To read it, take [Run.Text] and
// lead offsets back to the source with [Document.Span]. To rewrite it, give
// [Document.Rewrite] new prose among the run's own [Part]s.
//
// Time and memory are linear in the source. A byte-order mark, bytes that are not
// UTF-8 and malformed Markdown or HTML pass through. Package
// [github.com/plumb/plumb/document/page] finds the article in a web page.
package document
