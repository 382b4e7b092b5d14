package document

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A place is where a run stands, which decides how its text is escaped.
type place uint8

const (
	inText    place = iota
	inString        // of JSON, TOML or YAML, in double quotes
	inMessage       // of a PO file
	inCue           // of WebVTT
	inSubRip        // a cue of SubRip, which has no escapes

	inAttribute     // of HTML, in quotes
	inBareAttribute // of HTML, without them
	inArgument      // of a shortcode or an admonition, in double quotes and with no escapes
	inLinkValue     // an image's description or a link's title, in Markdown
	inSingleQuotes  // of YAML
	inLiteral       // of TOML, in single quotes and with no escapes
	inPlainScalar   // of YAML, without quotes
	inBlockScalar   // of YAML, after '|' or '>'

	inHTML      // of a page
	inHTMLBlock // of Markdown, which a blank line would end

	inParagraph   // of Markdown, as are the rest
	inHeading     // after '#'
	inCell        // after '|'
	inLeadingCell // at the start of a row with no '|' before it
)

func (p place) isMarkdown() bool  { return p >= inParagraph }
func (p place) isHTML() bool      { return p == inHTML || p == inHTMLBlock }
func (p place) isCell() bool      { return p == inCell || p == inLeadingCell }
func (p place) keepsSpaces() bool { return p <= inMessage }

// An unescaper decodes the escape or entity that begins text. A size of 0 means there is none.
type unescaper func(text string) (decoded string, size int)

func noEscapes(string) (string, int) { return "", 0 }

// A spelling is how a place that holds only text writes its special characters.
type spelling struct {
	unescape unescaper
	escape   func(text string) string
}

func verbatim(text string) string { return text }

var (
	escapeAttribute = replacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&#39;", "{", "&#123;")
	escapeLinkValue = replacer(`\`, `\\`, "[", `\[`, "]", `\]`, "*", `\*`, "_", `\_`, "`", "\\`", "{", `\{`,
		"&", "&amp;", "<", "&lt;", `"`, "&quot;", "'", "&#39;", "|", "&#124;", "$", "&#36;", "~", "&#126;")
)

var spellings = [inHTML]spelling{
	inText:          {noEscapes, verbatim},
	inString:        {unescapeString, escapeString},
	inMessage:       {unescapeMessage, escapeMessage},
	inCue:           {unescapeHTML, replacer("&", "&amp;", "<", "&lt;", ">", "&gt;")},
	inSubRip:        {noEscapes, escapeSubRip},
	inAttribute:     {unescapeHTML, escapeAttribute},
	inBareAttribute: {unescapeHTML, escapeAttribute},
	inArgument:      {noEscapes, replacer(`"`, "'", `\`, "/", "{", "(", "}", ")")},
	inLinkValue:     {unescapeMarkdown, escapeLinkValue},
	inSingleQuotes:  {unescapeSingleQuotes, replacer("'", "''")},
	inLiteral:       {noEscapes, replacer("'", "’")},
	inPlainScalar:   {noEscapes, verbatim},
	inBlockScalar:   {noEscapes, verbatim},
}

func replacer(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }

var (
	// plainScalar matches how text may begin and end for YAML to read it as a string without quotes.
	plainScalar = regexp.MustCompile(`^\pL(.*[^:])?$`)
	yamlWords   = setOf("y n yes no on off true false null")
)

// quoted returns a value that stood without quotes, with them if it now needs them.
func (p place) quoted(value string) string {
	switch p {
	case inBareAttribute:
		return `"` + strings.ReplaceAll(value, `"`, "&quot;") + `"`
	case inPlainScalar:
		special := strings.Contains(value, ": ") || strings.Contains(value, " #") || yamlWords[strings.ToLower(value)]
		if special || !plainScalar.MatchString(value) {
			return `"` + escapeString(value) + `"`
		}
	}
	return value
}

// shortEscapes has what follows a backslash in both JSON and C. A tab or a line end breaks the line.
var shortEscapes = map[byte]string{
	'"': `"`, '\\': `\`, '/': "/", '\'': "'", 'b': "\b", 'n': "\n", 'r': "\n", 't': "\n", 'f': "\n",
}

func unescapeString(text string) (string, int) {
	const unit = len(`\u0000`)
	first, ok := codeUnit(text)
	if !ok {
		return unescapeShort(text)
	}
	second, _ := codeUnit(text[unit:])
	if pair := utf16.DecodeRune(first, second); pair != utf8.RuneError {
		return string(pair), 2 * unit
	}
	if first != ' ' && first < utf8.RuneSelf && isSpace(byte(first)) {
		return "\n", unit
	}
	return string(first), unit
}

func unescapeShort(text string) (string, int) {
	if len(text) < 2 || text[0] != '\\' || shortEscapes[text[1]] == "" {
		return "", 0
	}
	return shortEscapes[text[1]], 2
}

// codeUnit decodes the \uXXXX that begins text.
func codeUnit(text string) (rune, bool) {
	if len(text) < len(`\u0000`) || !strings.HasPrefix(text, `\u`) {
		return 0, false
	}
	n, err := strconv.ParseUint(text[2:6], 16, 16)
	return rune(n), err == nil
}

func escapeString(text string) string { return backslashed(text, `\u%04x`) }

func unescapeSingleQuotes(text string) (string, int) {
	if strings.HasPrefix(text, "''") {
		return "'", 2
	}
	return "", 0
}

// backslashed escapes text for double quotes, writing a control character by the given verb.
func backslashed(text, control string) string {
	var out strings.Builder
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"' || c == '\\':
			out.WriteByte('\\')
			out.WriteByte(c)
		case c < ' ':
			fmt.Fprintf(&out, control, c)
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}
