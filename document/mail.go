package document

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"net/textproto"
	"regexp"
	"strings"

	"github.com/plumb/plumb/internal/text/sentence"
)

// A body is a MIME entity: a message or one of its parts, whose content is source[start:end].
type body struct {
	header textproto.MIMEHeader
	span
}

// A mailReader walks a message's parts.
type mailReader struct {
	*builder
	source  string
	letter  letter
	skipped string // the type of the last part that was no text
	read    bool   // whether any part was text
}

var forwardSubject = regexp.MustCompile(`(?i)^\s*(fwd?|wg|tr|rv|enc)\s*:`)

func (b *builder) readMail(source string, start int) error {
	r := mailReader{builder: b, source: source}
	if err := r.readMessage(span{start, len(source)}, 0); err != nil {
		return err
	}
	if !r.read {
		return fmt.Errorf("it has no text part, only %s", r.skipped)
	}
	return nil
}

// readMessage reads a message, or a body with no header.
func (r *mailReader) readMessage(s span, depth int) error {
	text := r.source[s.start:s.end]
	if strings.HasPrefix(text, "From ") { // a mailbox file's separator
		text = text[strings.IndexByte(text, '\n')+1:]
	}
	m, err := mail.ReadMessage(strings.NewReader(text))
	if err != nil || !isMailHeader(m.Header) {
		return r.readBody(body{span: s}, depth)
	}
	r.letter = letter{forwarded: forwardSubject.MatchString(m.Header.Get("Subject"))}
	if from, err := mail.ParseAddress(m.Header.Get("From")); err == nil {
		r.letter.sender = from.Name
	}
	return r.readBody(body{textproto.MIMEHeader(m.Header), span{s.end - len(text) + headerLen(text), s.end}}, depth)
}

// isMailHeader tells a header from a pasted body that begins "Update: …".
func isMailHeader(h mail.Header) bool {
	return h.Get("From") != "" || h.Get("Content-Type") != "" || h.Get("Subject") != "" || h.Get("Received") != ""
}

// headerLen measures text up to the end of its first empty line.
func headerLen(text string) int {
	n := 0
	for line := range strings.Lines(text) {
		if n += len(line); line == "\n" || line == "\r\n" {
			break
		}
	}
	return n
}

// mediaType returns the type and its parameters. A missing or malformed type is plain text, as RFC 2045 says.
func (b body) mediaType() (string, map[string]string) {
	name, parameters, _ := mime.ParseMediaType(b.header.Get("Content-Type"))
	if !strings.Contains(name, "/") {
		name = "text/plain"
	}
	return name, parameters
}

func (r *mailReader) readBody(b body, depth int) error {
	const deepest = 16
	name, parameters := b.mediaType()
	if disposition, _, _ := mime.ParseMediaType(b.header.Get("Content-Disposition")); disposition == "attachment" {
		r.skipped = "an attachment"
		return nil
	}
	switch {
	case name == "text/plain" || name == "text/html":
		return r.readTextPart(b, name == "text/html", parameters)
	case depth == deepest:
		return fmt.Errorf("its parts are nested more than %d deep", deepest)
	case name == "message/rfc822":
		return r.readMessage(b.span, depth+1)
	case !strings.HasPrefix(name, "multipart/") || name == "multipart/encrypted":
		r.skipped = name
		return nil
	}
	parts, err := r.partsOf(b, parameters["boundary"])
	if err != nil {
		return fmt.Errorf("its %s is damaged or cut short: %w", name, err)
	}
	// Alternatives go from the plainest to the richest, and a related part's first is its text.
	one, before := name == "multipart/alternative" || name == "multipart/related", len(r.runs)
	for _, part := range parts {
		if err := r.readBody(part, depth+1); err != nil || one && len(r.runs) > before {
			return err
		}
	}
	return nil
}

func (r *mailReader) partsOf(b body, boundary string) ([]body, error) {
	var parts []body
	reader := multipart.NewReader(strings.NewReader(r.source[b.start:b.end]), boundary)
	for at := b.start; ; {
		part, err := reader.NextRawPart()
		if err == io.EOF && len(parts) > 0 { //nolint:errorlint // a wrapped EOF is a missing boundary
			return parts, nil
		}
		if err != nil {
			return nil, err
		}
		content, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		// The reader gives no offsets, so look for the content after the part's header.
		at += max(0, strings.Index(r.source[at:b.end], "--"+boundary))
		at += headerLen(r.source[at:b.end])
		offset := strings.Index(r.source[at:b.end], string(content))
		if offset < 0 {
			return nil, errors.New("a part's header has no end")
		}
		at += offset + len(content)
		parts = append(parts, body{part.Header, span{at - len(content), at}})
	}
}

func (r *mailReader) readTextPart(b body, isHTML bool, parameters map[string]string) error {
	raw := viewOf(r.source[:b.end], b.start)
	steps, err := decode(raw, b.header.Get("Content-Transfer-Encoding"), parameters["charset"])
	if err != nil {
		return err
	}
	if !isHTML && strings.EqualFold(parameters["format"], "flowed") {
		steps = append(steps, unflowed(steps[len(steps)-1].text, strings.EqualFold(parameters["delsp"], "yes")))
	}
	text := steps[len(steps)-1].text
	r.decodings, r.read, r.encoded = steps, true, r.encoded || text != raw.text
	r.open = newBuilder().open
	if !isHTML {
		lines := linesOf(text, 0)
		r.letter.mark(lines)
		r.readText(text, lines)
		return nil
	}
	first := len(r.runs)
	r.open.mail = true
	r.readHTML(viewOf(text, 0), inHTML)
	r.markRuns(r.runs[first:])
	return nil
}

// markRuns finds the quotations and the signature in HTML that does not mark them.
func (r *mailReader) markRuns(runs []Run) {
	lines := make([]line, len(runs))
	for i, run := range runs {
		last := run.Parts[len(run.Parts)-1]
		lines[i] = line{text: strings.TrimSpace(string(r.text[run.Parts[0].at : last.at+last.size]))}
		if run.Kind >= Quoted {
			lines[i].kind = run.Kind
		}
		if run.Kind == Quoted || sentence.QuoteMarks(lines[i].text) != "" {
			lines[i].kind, lines[i].depth = Quoted, 1
		}
	}
	letter := r.letter
	letter.unwrapped = true
	letter.mark(lines)
	for i, l := range lines {
		if l.kind != Paragraph || runs[i].Kind == Quoted {
			runs[i].Kind = l.kind
		}
	}
}
