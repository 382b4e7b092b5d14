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
//
// # Formats
//
// Markdown is GitHub's, with tables, task lists, strikethrough and footnotes, and HTML within it
// is read as HTML. To keep the time linear, these are read as text: quotes nested over 64 deep
// or lists over 32, and a table with far more cells than bytes.
//
// HTML may be a page or a fragment. The content of script, style, pre, textarea, svg, math and
// template is never prose.
//
// Plain text has a run for each paragraph or item. Lines are joined where they were hard-wrapped,
// and otherwise stand alone, as in an address. A text in which two or more people take turns is a
// transcript: each turn begins a run, and the name before it is the run's Speaker.
//
// In mail, earlier messages are found by '>' marks, by mail programs' markup and by the lines that
// introduce them. A forwarded message counts as the mail's own words. Greetings, sign-offs and footers
// go by stock phrases of the main European languages, so an unusual one stays a Paragraph. Parts may
// be nested 16 deep.
package document
