// Package summarize picks the sentences that sum up a text or answer a question about it. It reads
// plain text, Markdown, web pages, mail and subtitles, in any language, and has nothing to download.
//
// [Text] summarizes one text and [All] several. Package document finds the prose, a policy rates
// its sentences, and package extractive picks among them. The usual policy is one of two built-in
// models: that of package extractive/news for English of any kind, and that of extractive/anytext for
// other languages.
//
// The package links no net/http. The library that finds the article in a web page does, so here a page
// is read by its markup alone, and more of its furniture may reach the summary. Set
// [Options.ReadPage] to page.Parse, or call plumb.Summarize, which does.
package summarize
