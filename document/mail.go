package document

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"mime"
	"net/mail"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

// A mailReader walks the parts of a mail, or of each mail in a mailbox.
type mailReader struct {
	*builder
	source  string
	thread  bool // whether quoted history is read as earlier messages
	mailbox bool // whether the source has several mails

	origins []runOrigin // of each run
	letters int         // how many have been read

	// Of the mail under way:
	number  int // from 1
	date    time.Time
	hasText bool
	skipped string // the type of its last part that was no text
}

// An envelope is what a message's header says about its text.
type envelope struct {
	sender, subject string
}

// readMail adds the runs of a mail or a mailbox. It fails only if there is no text to read at all.
func (b *builder) readMail(source string, start int, thread bool) error {
	if !strings.Contains(source, "\n") {
		source = strings.ReplaceAll(source, "\r", "\n") // which moves no offset
	}
	whole := mailText{text: source[start:], span: span{start, len(source)}}
	if hasUTF16Mark(source) { // as an editor may save it
		text, _ := inUTF8(source, "")
		whole = whole.decodedAs(text)
	}
	b.spendOnLines(whole.text)
	mails := mailsOf(whole)
	r := mailReader{builder: b, source: source, thread: thread, mailbox: len(mails) > 1}
	hasText := false
	for _, m := range mails {
		r.readOne(entityOf(m))
		hasText = hasText || r.hasText
	}
	if !hasText {
		return errors.New(strings.Join(b.warnings, "; "))
	}
	if thread {
		b.runs = r.oldestFirst()
		b.encoded = true // such runs cannot be written back
	}
	return nil
}

// spendOnLines counts the most that a line of mail can take, as a field of a header or in a letter.
func (b *builder) spendOnLines(text string) {
	const bytesPerLine = 448
	b.spend(bytesPerLine * min(strings.Count(text, "\n"), math.MaxInt/bytesPerLine))
}

// mailboxSeparator matches the line that begins a mail in a mailbox, and the name of the field after it.
var mailboxSeparator = regexp.MustCompile(`^From \S+ .*\d:\d\d.*\n[!-9;-~]+:`)

// mailsOf cuts a mailbox into its mails. Anything else is one mail.
func mailsOf(s mailText) []mailText {
	const longestSeparator = 400
	begins := func(at int) bool {
		rest := s.text[at:min(len(s.text), at+longestSeparator)]
		return strings.HasPrefix(rest, "From ") && mailboxSeparator.MatchString(rest)
	}
	at := len(s.text) - len(strings.TrimLeft(s.text, "\r\n"))
	if !begins(at) {
		return []mailText{s.slice(at, len(s.text))}
	}
	var mails []mailText
	start := -1
	for line := range strings.Lines(s.text[at:]) {
		if begins(at) {
			if start >= 0 {
				mails = append(mails, s.slice(start, at))
			}
			start = at + len(line)
		}
		at += len(line)
	}
	return append(mails, s.slice(start, at))
}

// IsMail reports whether text begins with a mail's header, or is a mailbox.
func IsMail(text string) bool {
	const enough = 64 << 10
	text = strings.TrimPrefix(text[:min(len(text), enough)], byteOrderMark)
	header := entityOf(mailsOf(mailText{text: text})[0]).header
	return header.Has("From") && slices.ContainsFunc([]string{"To", "Subject", "Received"}, header.Has)
}

func (r *mailReader) readOne(m mimeEntity) {
	r.number++
	r.hasText = false
	r.skipped = ""
	if date, err := mail.ParseDate(m.header.Get("Date")); err == nil { // or else it follows the mail before
		r.date = date
	}
	r.readEntity(m, envelopeOf(m), "text/plain", 0)
	if !r.hasText && r.skipped != "" {
		r.warn("it has no text part, only " + r.skipped)
	}
}

func envelopeOf(m mimeEntity) envelope {
	words := &mime.WordDecoder{CharsetReader: charsetReader}
	field := func(key string) string {
		text, err := words.DecodeHeader(m.header.Get(key))
		if err != nil {
			text = m.header.Get(key)
		}
		return strings.ToValidUTF8(text, "\uFFFD")
	}
	return envelope{sender: nameIn(field("From")), subject: field("Subject")}
}

func (r *mailReader) warn(text string) {
	const most = 100
	if r.mailbox {
		text = fmt.Sprintf("mail %d: %s", r.number, text)
	}
	switch {
	case len(r.warnings) < most:
		r.warnings = append(r.warnings, text)
	case len(r.warnings) == most:
		r.warnings = append(r.warnings, "further parts are damaged")
	}
}

// readEntity reads a message or a part, which is of the default type unless it names one.
func (r *mailReader) readEntity(e mimeEntity, env envelope, defaultType string, depth int) {
	const deepest = 16
	r.checkDeadline()
	name, parameters := e.mediaType()
	name = cmp.Or(name, defaultType)
	// check leaves a warning. What could be read of the part is still used.
	check := func(err error) {
		if err != nil {
			r.warn(fmt.Sprintf("the %.60s at byte %d: %v", name, e.body.start, err))
		}
	}
	switch {
	case e.keyword("Content-Disposition") == "attachment":
		r.skipped = "an attachment"
	case name == "text/plain" || name == "text/html":
		content, err := e.content()
		check(err)
		label := parameters["charset"]
		if label == "" && name == "text/html" && !utf8.ValidString(content.text) {
			_, label, _ = charset.DetermineEncoding([]byte(content.text), "")
		}
		text, charsetErr := inUTF8(content.text, label)
		check(charsetErr)
		if text != "" || err == nil && charsetErr == nil {
			r.hasText = true
			r.readTextPart(content.decodedAs(text), env, name == "text/html", parameters)
		}
	case depth == deepest:
		check(fmt.Errorf("it is nested more than %d deep", deepest))
	case name == "message/rfc822" || name == "message/global":
		content, err := e.content()
		check(err)
		r.spendOnLines(content.text)
		enclosed := entityOf(content)
		r.readEntity(enclosed, envelopeOf(enclosed), "text/plain", depth+1)
	case name == "multipart/encrypted" || name == "application/pkcs7-mime":
		check(errors.New("it is encrypted"))
	case strings.HasPrefix(name, "multipart/"):
		parts, err := e.parts(parameters["boundary"])
		check(err)
		if err == nil && len(parts) == 0 {
			r.skipped = "an empty " + name
		}
		r.readParts(parts, name, env, depth+1)
	default:
		r.skipped = name
	}
}

func (r *mailReader) readParts(parts []mimeEntity, of string, env envelope, depth int) {
	defaultType := "text/plain"
	if of == "multipart/digest" {
		defaultType = "message/rfc822"
	}
	// Alternatives go from the plainest to the richest, and a related part's first is its text.
	oneIsEnough := of == "multipart/alternative" || of == "multipart/related"
	before := len(r.runs)
	for _, part := range parts {
		r.readEntity(part, env, defaultType, depth)
		if oneIsEnough && len(r.runs) > before {
			return
		}
	}
}
