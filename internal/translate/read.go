package translate

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/text/bitext"
	"github.com/plumb/plumb/internal/text/script"
)

// A reader decides which bytes of a run the model may see. Every offset is into the run's Text.
type reader struct {
	*translator
	doc   *document.Document
	text  string
	parts []placedPart
	// claims has for each byte what it is held back as, or nil for prose. A later claim replaces an earlier one.
	claims []*claim
}

type placedPart struct {
	document.Part
	span bitext.Span
}

// A claim holds a stretch of a run back from the model.
type claim struct {
	bitext.Span
	kind   kind
	name   string // see piece
	reason reason
	target string // of a glossary's term
}

// readRun returns a reader that has made all its claims on a run.
func (t *translator) readRun(ctx context.Context, j *job, run document.Run) *reader {
	r := &reader{translator: t, doc: j.doc, text: run.Text, claims: make([]*claim, len(run.Text))}
	r.parts = make([]placedPart, len(run.Parts))
	at := 0
	for i, part := range run.Parts {
		r.parts[i] = placedPart{part, bitext.Span{Start: at, End: at + len(part.Text)}}
		at += len(part.Text)
	}
	r.claimMarkup()
	r.claimSyntax()
	if j.isCatalogue {
		r.claimConventions()
	}
	r.claimDividers()
	r.claimOrnaments()
	r.claimIndices()
	r.claimNonWords()
	r.claimTerms(ctx)
	r.claimUnreadable(ctx)
	r.claimAffixes()
	return r
}

func (r *reader) claim(c claim) {
	for at := c.Start; at < c.End; at++ {
		r.claims[at] = &c
	}
}

// masked returns the text with letters for all that is kept, and spaces for the rest that is claimed.
func (r *reader) masked() string {
	text := []byte(r.text)
	for at, c := range r.claims {
		switch {
		case c == nil:
		case c.kind == kept:
			text[at] = 'x'
		default:
			text[at] = ' '
		}
	}
	return string(text)
}

func (r *reader) isKept(at int) bool {
	return at >= 0 && at < len(r.claims) && r.claims[at] != nil && r.claims[at].kind == kept
}

func (r *reader) isProse(span bitext.Span) bool {
	return !slices.ContainsFunc(r.claims[span.Start:span.End], func(c *claim) bool { return c != nil })
}

// kindOf returns the kind of a part that is not prose.
func kindOf(part document.Part) kind {
	switch {
	case part.Kind == document.Open:
		return opening
	case part.Kind == document.Close:
		return closing
	case part.Kind == document.Break || bitext.RoleOf(part.Text) == bitext.Separator:
		return boundary
	case script.AllBlank(part.Text):
		return floating
	}
	return kept
}

// claimMarkup claims what the document's format holds back.
func (r *reader) claimMarkup() {
	for _, p := range r.parts {
		if p.Kind != document.Prose {
			r.claim(claim{Span: p.span, kind: kindOf(p.Part)})
		}
	}
}

var kindOfRole = map[bitext.Role]kind{
	bitext.Value: kept, bitext.Separator: boundary, bitext.Opening: opening, bitext.Closing: closing,
}

// claimSyntax claims what lies in braces, tags and the like.
func (r *reader) claimSyntax() {
	for _, s := range bitext.FindSyntax(r.masked()) {
		r.claim(claim{Span: s.Span, kind: kindOfRole[s.Role], name: s.Name})
	}
}

func (r *reader) claimDividers() {
	for _, span := range bitext.Dividers(r.masked()) {
		r.claim(claim{Span: span, kind: boundary})
	}
}

func (r *reader) claimOrnaments() {
	for _, span := range bitext.Ornaments(r.masked()) {
		// The space before it goes with it, unless a word that follows needs that.
		hasSpace := span.Start > 0 && r.text[span.Start-1] == ' ' && r.claims[span.Start-1] == nil
		if hasSpace && !script.InWord(script.First(r.text[span.End:])) {
			span.Start--
		}
		r.claim(claim{Span: span, kind: floating})
	}
}

// claimIndices claims the few characters that markup sets right after a word. They are an index
// in H<sub>2</sub>O and m<sup>2</sup>, and the mark of a note after a longer word or a stop.
func (r *reader) claimIndices() {
	const longestIndex, longestNote = 2, 8
	for i := 1; i+1 < len(r.parts); i++ {
		p := r.parts[i]
		if r.parts[i-1].Kind != document.Open || r.parts[i+1].Kind != document.Close || !r.isProse(p.span) {
			continue
		}
		before, after := script.Last(r.text[:p.span.Start]), script.First(r.text[p.span.End:])
		afterWord := script.InWord(before) && !script.Unspaced(before)
		isShort := len(p.Text) <= longestIndex || len(p.Text) <= longestNote && !hasLetter(p.Text)
		switch {
		case !isShort:
		case afterWord && (r.affixBefore(p.span.Start) > 0 || script.InWord(after)):
			r.claim(claim{Span: p.span, kind: kept})
		case afterWord || strings.ContainsRune(".,;:!?", before):
			r.claim(claim{Span: p.span, kind: floating})
		}
	}
}

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

// claimNonWords claims all that is not words with ordinary punctuation. The edge of a link or an emphasis ends a word.
func (r *reader) claimNonWords() {
	masked := r.masked()
	start := 0
	for i, p := range r.parts {
		if p.Kind != document.Open && p.Kind != document.Close && i < len(r.parts)-1 {
			continue
		}
		followsWord := start > 0 && masked[start-1] != ' '
		if followsWord && start < p.span.End && (masked[start] == '-' || masked[start] == '/') {
			start++ // it joins two words, as in "<b>Go</b>-based"
		}
		for _, span := range bitext.NonWords(masked[start:p.span.End]) {
			c := claim{Span: bitext.Span{Start: start + span.Start, End: start + span.End}, kind: kept}
			if c.In(masked) == "|" {
				c.kind = boundary
			}
			r.claim(c)
		}
		start = p.span.End
	}
}

// claimAffixes keeps a number or a very short word with the kept stretch that it touches, as in {size}px.
func (r *reader) claimAffixes() {
	var affixes []bitext.Span
	for at := range len(r.text) {
		if r.isKept(at) && !r.isKept(at-1) {
			affixes = append(affixes, bitext.Span{Start: at - r.affixBefore(at), End: at})
		}
		if r.isKept(at) && !r.isKept(at+1) {
			affixes = append(affixes, bitext.Span{Start: at + 1, End: at + 1 + r.affixAfter(at+1)})
		}
	}
	for _, span := range affixes {
		if r.isProse(span) {
			r.claim(claim{Span: span, kind: kept})
		}
	}
}

// longestAffix is the most bytes that are looked at for one.
const longestAffix = 24

func (r *reader) affixBefore(at int) int {
	text := r.text[max(0, at-longestAffix):at]
	return affixLen(text[len(strings.TrimRightFunc(text, inSpacedWord)):])
}

func (r *reader) affixAfter(at int) int {
	text := r.text[at:min(len(r.text), at+longestAffix)]
	return affixLen(text[:len(text)-len(strings.TrimLeftFunc(text, inSpacedWord))])
}

func inSpacedWord(c rune) bool { return script.InWord(c) && !script.Unspaced(c) }

// affixLen returns the length of a word that is an affix, and 0 for any other.
func affixLen(word string) int {
	if len(word) <= 2 || !hasLetter(word) {
		return len(word)
	}
	return 0
}

// claimTerms claims the glossary's terms that cannot go through the model: those that are no prose,
// and those whose translation it cannot write. A term that is only a part of something kept is none.
func (r *reader) claimTerms(ctx context.Context) {
	for _, p := range r.parts {
		if p.Kind != document.Prose {
			continue
		}
		for span, term := range termsIn(r.opts.Glossaries, p.Text) {
			span = bitext.Span{Start: p.span.Start + span.Start, End: p.span.Start + span.End}
			first, last := r.claims[span.Start], r.claims[span.End-1]
			if first != nil && first.Start < span.Start || last != nil && last.End > span.End {
				continue
			}
			needsMarker := len(bitext.NonWords(term.Targets[0])) > 0 || len(r.writable(ctx, term.Targets)) == 0
			if needsMarker || !r.isProse(span) {
				r.claim(claim{Span: span, kind: kept, reason: glossed, target: term.Targets[0]})
			}
		}
	}
}

// claimUnreadable claims each word or sign that has a character which would not come through the model.
func (r *reader) claimUnreadable(ctx context.Context) {
	masked := r.masked()
	lost := r.lostRunes(ctx, norm.NFC.String(masked))
	if len(lost) == 0 {
		return
	}
	// A letter and its accents are lost if the character that they compose is.
	hasLost := func(text string) bool {
		return strings.ContainsFunc(norm.NFC.String(text), func(c rune) bool { return lost[c] })
	}
	for start, end := range script.Words(masked) {
		if hasLost(masked[start:end]) {
			r.claim(claim{Span: bitext.Span{Start: start, End: end}, kind: kept, reason: unreadable})
		}
	}
	for at, c := range masked {
		if !lost[c] || r.claims[at] != nil {
			continue
		}
		sign := claim{Span: bitext.Span{Start: at, End: at + utf8.RuneLen(c)}, kind: floating}
		if unicode.IsSymbol(c) {
			sign.kind = kept
		}
		r.claim(sign)
	}
}

// lostRunes returns the characters of text that the model cannot read, and the symbols that it cannot write.
func (r *reader) lostRunes(ctx context.Context, text string) map[rune]bool {
	symbols := strings.Join(strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsSymbol(c) }), "")
	lost := map[rune]bool{}
	for _, s := range slices.Concat(r.model.Unreadable(ctx, text), r.model.Unwritable(ctx, symbols)) {
		if utf8.RuneCountInString(s) == 1 && !script.AllBlank(s) && script.First(s) != utf8.RuneError {
			lost[script.First(s)] = true
		}
	}
	return lost
}

// pieces cuts the run's parts where their claims change.
func (r *reader) pieces() []piece {
	var pieces []piece
	for _, p := range r.parts {
		if p.Kind != document.Prose {
			whole := piece{kind: kindOf(p.Part), text: p.Text, start: p.span.Start, part: p.Part}
			if whole.kind == boundary && r.isKept(p.span.Start) && p.Text != "" {
				whole.kind = kept // a line ends within braces
			}
			pieces = append(pieces, whole)
			continue
		}
		for start := p.span.Start; start < p.span.End; {
			end := start + 1
			for end < p.span.End && r.claims[end] == r.claims[start] {
				end++
			}
			pieces = r.appendSlice(pieces, p, bitext.Span{Start: start, End: end})
			start = end
		}
	}
	return pieces
}

// appendSlice appends the pieces for a span of a prose part that has one claim, or none.
func (r *reader) appendSlice(pieces []piece, p placedPart, span bitext.Span) []piece {
	part := r.doc.Slice(p.Part, span.Start-p.span.Start, span.End-p.span.Start)
	next := piece{text: part.Text, start: span.Start, part: part}
	c := r.claims[span.Start]
	if c == nil {
		return appendProse(pieces, r.doc, next)
	}
	next.kind, next.name, next.reason = c.kind, c.name, c.reason
	if c.reason == glossed && c.target != part.Text {
		next.part = document.Part{Kind: document.Prose, Text: c.target}
	}
	if (c.kind == opening || c.kind == closing) && c.Span != span {
		next.kind = kept // a tag with other markup in it cannot move as one
	}
	return append(pieces, next)
}

// appendProse appends prose as words, with any space at its ends in pieces of its own.
func appendProse(pieces []piece, doc *document.Document, prose piece) []piece {
	end := len(strings.TrimRightFunc(prose.text, script.Space))
	start := end - len(strings.TrimLeftFunc(prose.text[:end], script.Space))
	for _, p := range []piece{
		prose.slice(doc, space, 0, start),
		prose.slice(doc, words, start, end),
		prose.slice(doc, space, end, len(prose.text)),
	} {
		if p.text != "" {
			pieces = append(pieces, p)
		}
	}
	return pieces
}

// slice returns text[from:to] of a piece of prose, as a piece of some kind.
func (p piece) slice(doc *document.Document, k kind, from, to int) piece {
	return piece{kind: k, text: p.text[from:to], start: p.start + from, part: doc.Slice(p.part, from, to)}
}
