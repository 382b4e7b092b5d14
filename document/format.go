package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A Format is the markup that a source is written in.
type Format int

// The formats that [Parse] reads.
const (
	Text     Format = iota // plain text, transcripts included
	Markdown               // GitHub's dialect, with the additions of Hugo, Jekyll and MkDocs
	HTML                   // a page, a fragment or a template
	Mail                   // a MIME message, or a body pasted without headers
	MDX                    // Markdown with imports, components and expressions
	Mailbox                // mails in an mbox file
	SRT                    // SubRip subtitles
	VTT                    // WebVTT subtitles
	PO                     // a gettext catalogue or its template
	JSON                   // a catalogue whose string values are messages
)

var formatNames = []string{"text", "markdown", "html", "mail", "mdx", "mbox", "srt", "vtt", "po", "json"}

var formatsByExtension = map[string]Format{
	".md": Markdown, ".markdown": Markdown, ".mdown": Markdown, ".mkd": Markdown, ".mkdn": Markdown,
	".html": HTML, ".htm": HTML, ".xhtml": HTML,
	".eml": Mail, ".mbox": Mailbox,
	".mdx": MDX,
	".srt": SRT, ".vtt": VTT,
	".po": PO, ".pot": PO,
	".json": JSON,
}

// unsupported lists the extensions of structured formats that would be damaged if they were read as text.
var unsupported = map[string]string{
	"YAML":             ".yml .yaml",
	"TOML":             ".toml",
	"reStructuredText": ".rst .rest",
	"AsciiDoc":         ".adoc .asciidoc",
	"Org":              ".org",
	"TeX":              ".tex .latex .ltx .sty .bib",
	"XML":              ".xml .xlf .xliff .resx .svg .plist .rss .atom .dita .tmx .ttml .xsl",
	"a table":          ".csv .tsv .xls .xlsx .ods",
	"a list of keys":   ".ini .cfg .conf .properties .strings .ftl .arb .json5 .jsonc .jsonl .ndjson",
	"a notebook":       ".ipynb .rmd .qmd",
	"ASS subtitles":    ".ass .ssa",
	"PDF":              ".pdf",
	"an office file":   ".doc .docx .odt .rtf .ppt .pptx .odp .epub .msg",
	"a template":       ".php .erb .ejs .jsp .cshtml .vue .svelte .astro .j2 .jinja .njk .hbs .liquid .twig",
	"source code": `.go .py .js .mjs .cjs .jsx .ts .tsx .java .kt .scala .c .h .cc .cpp .hpp .cs .rs .rb .swift
		.m .r .pl .lua .dart .sh .bash .ps1 .bat .sql .css .scss .less .proto`,
}

// The errors of [Detect].
var (
	ErrUnsupportedFormat = errors.New("document: unsupported format")
	ErrFormatNeeded      = errors.New("document: the format must be given")
)

// evidence lists the lines that plain text does not hold.
var evidence = []struct {
	name   string
	format Format
	line   *regexp.Regexp
}{
	{"a code fence", Markdown, regexp.MustCompile("^(```+[^`]*|~~~+[ \t]*[a-z].*)$")},
	{"a doctype", HTML, regexp.MustCompile(`<!(?i:doctype\s+html)`)},
	{"an html element", HTML, regexp.MustCompile(`^<(?i:html)(\s|>|$)`)},
	{"a WEBVTT header", VTT, regexp.MustCompile(`^WEBVTT\b`)},
	{"the times of subtitles", SRT, regexp.MustCompile(`^\d+:\d\d:\d\d,\d+ --> \d`)},
	{"a msgstr", PO, regexp.MustCompile(`^msgstr(\[0\])? "`)},
}

var texPreamble = regexp.MustCompile(`^(\s|%.*\n)*\\documentclass\b`)

// FormatOf returns the format that a file's extension stands for, or else Text.
func FormatOf(filename string) Format {
	return formatsByExtension[strings.ToLower(filepath.Ext(filename))]
}

// Detect returns the format of a file by its extension, looking past a final ".gz".
// Unlike [FormatOf], it does not take for Text what plainly is not.
//
// The error is [ErrUnsupportedFormat] if the extension names a structured format that
// is not read here, such as YAML or source code. It is [ErrFormatNeeded] if there is no
// extension, as for standard input, and the content holds markup such as a doctype,
// a code fence or front matter, or is JSON.
func Detect(filename, content string) (Format, error) {
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(filename), ".gz"))
	if extension == "" {
		return Text, checkPlain(strings.TrimPrefix(content, byteOrderMark))
	}
	for name, extensions := range unsupported {
		if slices.Contains(strings.Fields(extensions), extension) {
			return Text, fmt.Errorf("%w: %s is %s", ErrUnsupportedFormat, filename, name)
		}
	}
	return formatsByExtension[extension], nil
}

func holdsFrontMatter(content string) bool {
	secondLine := content[afterLineBreak(content, lineEnd(content, 0)):]
	return !strings.HasPrefix(content, "{") && frontMatterKey.MatchString(head(secondLine)) &&
		frontMatterEnd(content, 0) > 0
}

// checkPlain returns an error if content is plainly not plain text.
func checkPlain(content string) error {
	if texPreamble.MatchString(content) {
		return fmt.Errorf("%w: the input is TeX", ErrUnsupportedFormat)
	}
	if holdsFrontMatter(content) {
		return fmt.Errorf("%w: the input holds front matter, so it may be %v", ErrFormatNeeded, Markdown)
	}
	if strings.IndexAny(strings.TrimSpace(content), "{[") == 0 && strings.Contains(content, `"`) &&
		json.Valid([]byte(content)) {
		return fmt.Errorf("%w: the input is %v", ErrFormatNeeded, JSON)
	}
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		for _, e := range evidence {
			if e.line.MatchString(line) {
				return fmt.Errorf("%w: the input holds %s, so it may be %v", ErrFormatNeeded, e.name, e.format)
			}
		}
	}
	return nil
}

// String returns the format's name, such as "markdown".
func (f Format) String() string { return nameOf(f, "Format", formatNames) }

// MarshalText returns the format's name.
func (f Format) MarshalText() ([]byte, error) {
	if f < 0 || int(f) >= len(formatNames) {
		return nil, unknownFormat(f.String())
	}
	return []byte(f.String()), nil
}

// UnmarshalText sets the format by its name: text, markdown, html, mail, mdx, mbox, srt, vtt, po or json.
func (f *Format) UnmarshalText(name []byte) error {
	i := slices.Index(formatNames, strings.ToLower(string(name)))
	if i < 0 {
		return unknownFormat(string(name))
	}
	*f = Format(i)
	return nil
}

func unknownFormat(name string) error {
	return fmt.Errorf("document: unknown format %q: want one of %s", name, strings.Join(formatNames, ", "))
}

func nameOf[T ~int](value T, typeName string, names []string) string {
	if value < 0 || int(value) >= len(names) {
		return fmt.Sprintf("%s(%d)", typeName, int(value))
	}
	return names[value]
}
