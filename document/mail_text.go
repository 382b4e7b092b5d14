package document

import (
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/text/sentence"
)

// readTextPart adds the runs of a part that is in UTF-8 by now.
func (r *mailReader) readTextPart(s mailText, env envelope, isHTML bool, parameters map[string]string) {
	if strings.HasPrefix(s.text, byteOrderMark) {
		s = s.slice(len(byteOrderMark), len(s.text))
	}
	text, start := r.source[:s.end], s.start
	if s.decoded {
		text, start = s.text, 0
		r.spendOnLines(text)
		defer r.spanWhole(s.span)()
	}
	r.open = newBuilder().open
	if isHTML {
		r.readHTMLPart(viewOf(text, start), env)
		return
	}
	lines := r.linesOf(text, start)
	for i := range lines {
		l := &lines[i]
		switch raw := strings.TrimRight(text[l.start:l.end], "\r\n"); {
		case raw == signatureSeparator:
			l.text = raw
		case strings.HasPrefix(raw, ">From "): // as a mailbox escapes it
			l.start++
		}
	}
	if strings.EqualFold(parameters["format"], "flowed") {
		unflow(text, lines, strings.EqualFold(parameters["delsp"], "yes"))
		r.encoded = true
	}
	letters := r.markLetters(lines, env, false)
	for from, to := 0, 0; from < len(lines); from = to {
		for to < len(lines) && letters[to] == letters[from] {
			to++
		}
		r.readText(text, lines[from:to])
		r.credit(letters[from], len(r.runs))
	}
}

// spanWhole returns a function that gives all text that was added in the meantime one span of the source.
func (r *mailReader) spanWhole(whole span) func() {
	r.encoded = true
	r.anchors = append(r.anchors, anchor{at: len(r.text), start: whole.start, end: whole.end})
	anchors, runs, code := len(r.anchors), len(r.runs), len(r.code)
	return func() {
		r.anchors = r.anchors[:anchors]
		for i := code; i < len(r.code); i++ {
			r.code[i].Start, r.code[i].End = whole.start, whole.end
		}
		for i := range r.runs[runs:] {
			run := &r.runs[runs+i]
			run.Start, run.End = whole.start, whole.end
			for j := range run.Parts {
				run.Parts[j].Start, run.Parts[j].End = whole.start, whole.end
			}
		}
	}
}

// unflow takes the line end out of each line that format=flowed (RFC 3676) continues, by ending it with a space.
func unflow(text string, lines []line, deleteSpace bool) {
	for i := 0; i+1 < len(lines); i++ {
		l, next := &lines[i], &lines[i+1]
		content := strings.TrimRight(text[l.start:l.end], "\r\n")
		if l.text == "" || next.text == "" || !strings.HasSuffix(content, " ") || next.depth != l.depth ||
			l.text == signatureSeparator || next.text == signatureSeparator {
			continue
		}
		l.end = l.start + len(content)
		if deleteSpace {
			l.end--
		}
		if text[next.start] == ' ' { // put there by the sender, to protect what follows
			next.start++
		}
	}
}

// readHTMLPart takes each run for a line, to find the quotations and signatures that the markup does not show.
func (r *mailReader) readHTMLPart(v view, env envelope) {
	first := len(r.runs)
	r.open.mail = true
	r.readHTML(v, inHTML)
	runs := r.runs[first:]
	r.spend(len(runs) * blockCost)
	lines := make([]line, len(runs))
	for i, run := range runs {
		text := strings.TrimSpace(r.textOfRun(run))
		marks := sentence.QuoteMarks(text)
		lines[i] = line{text: text[len(marks):], depth: strings.Count(marks, ">")}
		if run.Kind == Quoted {
			lines[i].depth++
		}
	}
	letters := r.markLetters(lines, env, true)
	for i, l := range lines {
		// The markup's own word stands, such as Item or Signature, unless the line is more of an aside.
		if runs[i].Kind == Quoted || l.kind != Paragraph && runs[i].Kind <= Signature {
			runs[i].Kind = l.kind
		}
		r.credit(letters[i], first+i+1)
	}
}

// markLetters sets the kind of each line, and returns the letter that each belongs to.
func (r *mailReader) markLetters(lines []line, env envelope, unwrapped bool) []*letter {
	letters, byLine := r.lettersOf(lines, env)
	for _, l := range slices.Backward(letters) { // what is quoted came first
		r.letters++
		l.number = r.letters
		if l.history && !r.thread {
			for _, at := range l.lines {
				lines[at].kind = Quoted
			}
			continue
		}
		own := make([]line, len(l.lines))
		for i, at := range l.lines {
			own[i] = line{text: lines[at].text}
		}
		signer{l.sender, unwrapped}.mark(own)
		for i, at := range l.lines {
			lines[at].kind = own[i].kind
		}
	}
	return byLine
}

// credit notes that the runs from the last credited one up to end are of a letter.
func (r *mailReader) credit(l *letter, end int) {
	for i := len(r.origins); i < end; i++ {
		r.origins = append(r.origins, runOrigin{r.date, l.number, l.history})
		run := &r.runs[i]
		if run.Speaker == "" && run.Kind != Quoted && (r.thread || r.mailbox) {
			run.Speaker = l.sender
		}
	}
}
