package document

import (
	"regexp"
	"sort"
	"strings"
)

// An embedScanner finds what dialects add to Markdown: templates, math, attribute lists, wiki links and JSX.
type embedScanner struct {
	*builder
	text      string
	templates []embed
	misses    int // searches that read to the end of text in vain
}

// maxMisses keeps a scan linear. After so many, what would need such a search is taken for text.
const maxMisses = 16

func (b *builder) newEmbedScanner(text string) *embedScanner {
	s := &embedScanner{builder: b, text: text}
	if b.format != MDX {
		s.templates = b.templatesIn(text)
	}
	return s
}

// inline returns the embeds of a block's content, among them the markup that its lines begin with.
func (s *embedScanner) inline() []embed {
	var embeds []embed
	shaper := lineShaper{place: s.place}
	startsLine := s.place == inParagraph
	for at := 0; at < len(s.text); {
		if isSpace(s.text[at]) {
			startsLine = startsLine || isLineEnd(s.text[at])
			at++
			continue
		}
		s.checkDeadline()
		e, found := s.embedAt(at)
		if startsLine {
			startsLine = false
			var markup int
			embeds, markup = s.startLine(embeds, &shaper, at, found)
			if markup > 0 {
				at += markup
				continue
			}
		}
		if !found {
			at = s.skip(at)
			continue
		}
		s.spend(noteCost)
		if e.role == asValue && s.standsApart(e.span) {
			e.role = asStatement
		}
		embeds = s.appendEmbed(embeds, e)
		at = e.end
	}
	return embeds
}

// startLine adds a statement for the start of the line at an offset, if it stands apart, and measures its markup.
func (s *embedScanner) startLine(embeds []embed, shaper *lineShaper, at int, isEmbed bool) ([]embed, int) {
	end := lineEnd(s.text, at)
	if isEmbed && s.text[at] != '<' {
		*shaper = lineShaper{place: s.place, previous: s.text[at:end]}
		return embeds, 0
	}
	apart, markup := s.shapeLine(shaper, at, end)
	if !apart {
		return embeds, 0
	}
	if isEmbed {
		markup = 0
	}
	return s.appendEmbed(embeds, embed{span{at, at + markup}, asStatement}), markup
}

// appendEmbed appends an embed. A statement takes in the line breaks beside it, so that they stay where they are.
func (s *embedScanner) appendEmbed(embeds []embed, e embed) []embed {
	if e.role != asStatement {
		return append(embeds, e)
	}
	floor := 0
	if len(embeds) > 0 {
		floor = embeds[len(embeds)-1].end
	}
	before := floor + len(strings.TrimRight(s.text[floor:e.start], spaces))
	if strings.ContainsAny(s.text[before:e.start], "\r\n") {
		if before > floor && s.text[before-1] == '\\' && isLineEnd(s.text[before]) {
			before--
		}
		embeds = append(embeds, embed{span{before, e.start}, asStatement})
	}
	if e.start == e.end {
		return embeds
	}
	if after := e.end + spaceLen(s.text[e.end:]); strings.ContainsAny(s.text[e.end:after], "\r\n") {
		e.end = after
	}
	return append(embeds, e)
}

// standsApart reports whether a value is no word of a sentence: it has its lines to
// itself, or is a shortcode at an end of the block, whose partner may be in another.
func (s *embedScanner) standsApart(e span) bool {
	if s.undivided || s.place != inParagraph {
		return false
	}
	name, _ := shortcodeName(s.text[e.start:e.end])
	atEdge := e.start == 0 || e.end == len(s.text)
	return name != "" && atEdge || beginsLine(s.text, e.start) && endsLine(s.text, e.end)
}

func beginsLine(text string, at int) bool {
	before := strings.TrimRight(text[:at], " \t")
	return before == "" || isLineEnd(before[len(before)-1])
}

func endsLine(text string, at int) bool {
	after := strings.TrimLeft(text[at:], " \t")
	return after == "" || isLineEnd(after[0])
}

// skip returns the next offset at which an embed or a line may begin. None does in an escape or a code span.
func (s *embedScanner) skip(at int) int {
	text := s.text
	switch {
	case text[at] == '\\' && at+1 < len(text) && isPunctuation(text[at+1]):
		return at + 2
	case text[at] == '`':
		return s.afterCodeSpan(at)
	}
	if next := strings.IndexAny(text[at+1:], "\r\n\\`$[{<"); next >= 0 {
		return at + 1 + next
	}
	return len(text)
}

func (s *embedScanner) afterCodeSpan(at int) int {
	afterTicks := func(at int) int { return len(s.text) - len(strings.TrimLeft(s.text[at:], "`")) }
	opened := afterTicks(at)
	for end := opened; ; {
		start := s.find(end, s.text[at:opened])
		if start < 0 {
			return opened
		}
		end = afterTicks(start)
		if end-start == opened-at {
			return end
		}
	}
}

// find returns the offset of the next closer, or -1.
func (s *embedScanner) find(from int, closer string) int {
	if s.misses >= maxMisses {
		return -1
	}
	i := strings.Index(s.text[from:], closer)
	if i < 0 {
		s.misses++
		return -1
	}
	return from + i
}

var (
	// attributeList matches {: .a}, {#id}, { .class } and {key=value}.
	attributeList = regexp.MustCompile(`^\{(:[^{}\r\n]*|` +
		`\s*([#.][^\s{}#]+|[\w-]+=("[^"{}]*"|[^\s{}]+))(\s[^{}\r\n]*)?)\}`)
	wikiLink    = regexp.MustCompile(`^\[\[[^\[\]\r\n]+\]\]`)
	environment = regexp.MustCompile(`^\\begin(\{[A-Za-z*]+\})`)
)

// embedAt returns the embed that begins at an offset, if one does.
func (s *embedScanner) embedAt(at int) (embed, bool) {
	const longest = 512 // of an attribute list or a wiki link
	i := sort.Search(len(s.templates), func(i int) bool { return s.templates[i].start >= at })
	if i < len(s.templates) && s.templates[i].start == at {
		return s.templates[i], true
	}
	e := embed{span{at, at}, asValue}
	near := s.text[at:min(len(s.text), at+longest)]
	switch s.text[at] {
	case '$':
		e.end = s.dollarMathEnd(at)
	case '\\':
		e.end = s.texMathEnd(at)
	case '[':
		link := wikiLink.FindString(near)
		if !strings.HasPrefix(near[len(link):], "(") {
			e.end += len(link)
		}
	case '{':
		e = s.bracesAt(at, near)
	case '<':
		if s.format == MDX {
			e = embed{span{at, s.tagEnd(at)}, asTag}
		}
	}
	return e, e.end > at
}

func (s *embedScanner) bracesAt(at int, near string) embed {
	list := attributeList.FindString(near)
	switch {
	case list == "" && s.format == MDX && strings.HasPrefix(near, "{/*"):
		return embed{span{at, s.expressionEnd(at)}, asStatement}
	case list == "" && s.format == MDX:
		return embed{span{at, s.expressionEnd(at)}, asValue}
	case at > 0 && strings.IndexByte(")]*_`", s.text[at-1]) >= 0:
		return embed{span{at, at + len(list)}, asAttributes}
	case endsLine(s.text, at+len(list)):
		s.headings.attributes = s.headings.attributes || list != ""
		return embed{span{at, at + len(list)}, asStatement}
	}
	return embed{span{at, at + len(list)}, asValue}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
