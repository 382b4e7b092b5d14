// Package document reads plain text, Markdown, HTML and mail as runs of prose
// with offsets into the source, and writes the source back with runs replaced.
//
// A [Run] is the inline content of one block. To read it, take [Run.Text] and
// lead offsets back to the source with [Document.Span]. To rewrite it, give
// [Document.Replace] new prose among the run's own [Part]s.
//
// Time and memory are linear in the source. Malformed markup, a byte-order mark
// and bytes that are not UTF-8 pass through. Package
// [github.com/plumb/plumb/document/page] finds the article in a web page.
package document
