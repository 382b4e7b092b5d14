package document

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// A catalogue is what writing a PO file needs to know of it.
type catalogue struct {
	messages   []entry // those with a translation to fill
	header     *entry
	fields     []string // the lines of the header
	translated bool     // whether any message has a translation
	hasPlurals bool     // whether any has one in several forms
	newline    string
}

// An entry is a message of a PO file.
type entry struct {
	start        int  // of its first keyword, or of the "#|" lines before that
	flags        span // its "#," line, which is empty if it has none
	hasContext   bool
	id, plural   field
	translations []field
}

// A field is a keyword and its strings.
type field struct {
	span
	strings []span // without their quotes
}

func (f field) isEmpty() bool {
	return !slices.ContainsFunc(f.strings, func(s span) bool { return s.start < s.end })
}

// value returns the span from the first character of a field's strings to the last.
func (f field) value() span { return span{f.strings[0].start, f.strings[len(f.strings)-1].end} }

func (m *entry) end() int { return m.translations[len(m.translations)-1].end }

// A catalogueReader reads a PO file line by line.
type catalogueReader struct {
	*builder
	source  string
	current entry
	field   *field // which a further string would belong to
	begun   bool   // whether current has its start
	comment bool   // whether the last line was one
}

var keyword = regexp.MustCompile(`^(msgctxt|msgid_plural|msgid|msgstr(\[\d+\])?)[ \t]*"`)

// readCatalogue adds a run for each msgid and msgid_plural that lacks its translation.
func (b *builder) readCatalogue(source string, start int) error {
	b.view, b.place = viewOf(source, 0), inMessage
	b.catalogue.newline = newlineOf(source)
	r := catalogueReader{builder: b, source: source}
	for line := range lineSpans(source, start) {
		b.checkDeadline()
		if err := r.readLine(line.trimmed(source)); err != nil {
			return syntaxError(source, line.start, err.Error())
		}
	}
	if r.field != nil && len(r.current.translations) == 0 {
		return syntaxError(source, r.field.start, "the message has no msgstr")
	}
	r.endMessage()
	return nil
}

func (r *catalogueReader) readLine(line span) error {
	text := r.source[line.start:line.end]
	if text == "" {
		return nil
	}
	if text[0] == '"' && r.comment {
		return errors.New("a string follows a comment, and not its keyword")
	}
	r.comment = text[0] == '#'
	if text[0] == '"' {
		return r.readStrings(line)
	}
	if !strings.HasPrefix(text, "msgstr") {
		r.endMessage()
	}
	m := &r.current
	if !r.begun && (text[0] != '#' || strings.HasPrefix(text, "#|")) {
		m.start, r.begun = line.start, true
	}
	if text[0] == '#' {
		switch {
		case strings.HasPrefix(text, "#,"):
			m.flags = line
		case strings.HasPrefix(text, "#~") && r.field == nil: // the comments so far were an obsolete message's
			r.current, r.begun = entry{}, false
		}
		return nil
	}
	match := keyword.FindStringSubmatch(head(text))
	if match == nil {
		return fmt.Errorf("%.30q is no comment, keyword or string", text)
	}
	switch hasID := m.id.strings != nil; {
	case match[1] == "msgctxt" && !hasID:
		m.hasContext = true
		r.field = &field{}
	case match[1] == "msgid" && !hasID:
		r.field = &m.id
	case match[1] == "msgid_plural" && hasID && m.plural.strings == nil:
		r.field = &m.plural
	case strings.HasPrefix(match[1], "msgstr") && hasID && (m.plural.strings != nil) == (match[2] != ""):
		m.translations = append(m.translations, field{})
		r.field = &m.translations[len(m.translations)-1]
	default:
		return fmt.Errorf("%s is out of place", match[1])
	}
	r.field.start = line.start
	return r.readStrings(span{line.start + len(match[0]) - 1, line.end})
}

// readStrings adds the strings of a line to the field under way.
func (r *catalogueReader) readStrings(line span) error {
	if r.field == nil {
		return errors.New("a string stands before any keyword")
	}
	for line.start < line.end {
		end := closingQuote(r.source[:line.end], line.start)
		if r.source[line.start] != '"' || end < 0 {
			return errors.New("a string lacks a quote")
		}
		r.spend(noteCost)
		r.field.strings = append(r.field.strings, span{line.start + 1, end})
		r.field.end = end + 1
		line = span{end + 1, line.end}.trimmed(r.source)
	}
	return nil
}

// endMessage takes in the message under way, if it is whole.
func (r *catalogueReader) endMessage() {
	m, c := r.current, &r.catalogue
	if len(m.translations) == 0 {
		return
	}
	r.current, r.field, r.begun = entry{}, nil, false
	if m.id.isEmpty() && !m.hasContext && m.plural.strings == nil {
		c.header = new(m)
		c.fields = r.headerLines(m.translations[0])
		return
	}
	if slices.ContainsFunc(m.translations, func(f field) bool { return !f.isEmpty() }) {
		c.translated = true
		c.hasPlurals = c.hasPlurals || m.plural.strings != nil
	}
	if slices.ContainsFunc(m.translations, field.isEmpty) {
		c.messages = append(c.messages, m)
		r.readField(m.id)
		r.readField(m.plural)
	}
}

// readField adds a run. The quotes between two strings go with the part before them.
func (r *catalogueReader) readField(f field) {
	for _, s := range f.strings {
		if n := len(r.run.Parts); n > 0 && s.start < s.end {
			r.run.Parts[n-1].End = s.start
		}
		r.prose(s.start, s.end, unescapeMessage)
	}
	r.flush()
}

// headerLines returns the lines of the header, still escaped.
func (r *catalogueReader) headerLines(f field) []string {
	var text strings.Builder
	for _, s := range f.strings {
		text.WriteString(r.source[s.start:s.end])
	}
	return slices.DeleteFunc(strings.Split(text.String(), `\n`), func(line string) bool { return line == "" })
}

var byteEscape = regexp.MustCompile(`^\\([0-7]{1,3}|x[0-9A-Fa-f]{1,2}|[av])`)

func unescapeMessage(text string) (string, int) {
	raw := byteEscape.FindString(head(text))
	if raw == "" {
		return unescapeShort(text)
	}
	value, err := strconv.ParseUint("0"+raw[1:], 0, 8)
	if err != nil || value < ' ' { // a control character, which no sentence crosses
		return "\n", len(raw)
	}
	return string([]byte{byte(value)}), len(raw)
}

func escapeMessage(text string) string {
	return backslashed(strings.ReplaceAll(text, "\x00", ""), `\%03o`)
}

// messageAt returns the message that holds an offset of one of its runs.
func (c *catalogue) messageAt(at int) *entry {
	return &c.messages[sort.Search(len(c.messages), func(i int) bool { return c.messages[i].start > at })-1]
}

// startOf returns the first offset that rewriting the run at an offset may change, in any format.
func (c *catalogue) startOf(at int) int {
	if len(c.messages) == 0 {
		return at
	}
	m := c.messageAt(at)
	if m.flags.end > 0 {
		return min(m.flags.start, m.start)
	}
	return m.start
}
