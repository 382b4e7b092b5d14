package document

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/emersion/go-message"
	"github.com/emersion/go-message/textproto"
	"golang.org/x/net/html/charset"
)

// A mailText is a piece of a mail, and where the source has it.
type mailText struct {
	text string
	span
	decoded bool // whether the source spells it otherwise, so that only the span of the whole is known
}

func (s mailText) slice(from, to int) mailText {
	s.text = s.text[from:to]
	if !s.decoded {
		s.span = span{s.start + from, s.start + to}
	}
	return s
}

// decodedAs returns the mailText with the text that it spells.
func (s mailText) decodedAs(text string) mailText {
	s.decoded = s.decoded || text != s.text
	s.text = text
	return s
}

// A mimeEntity is a message or one of its parts.
type mimeEntity struct {
	header message.Header
	body   mailText
}

// entityOf cuts a message into its header and its body. One that was pasted without a header is all body.
func entityOf(s mailText) mimeEntity {
	size := 0
	for line := range strings.Lines(s.text) {
		size += len(line)
		if strings.TrimRight(line, "\r\n") == "" {
			break
		}
	}
	const longestHeader = 1 << 20
	reader := bufio.NewReaderSize(strings.NewReader(s.text[:min(size, longestHeader)]), min(size, longestHeader))
	header, err := textproto.ReadHeader(reader)
	// A body may begin "Update: …", or even "Subject: …" above lines that are no fields.
	evidence := []string{"Content-Type", "Mime-Version", "Received", "Message-Id"}
	if err == nil {
		evidence = append(evidence, "From", "Subject")
	}
	for err != nil && !errors.Is(err, io.EOF) { // read on after a line that is no field
		var rest textproto.Header
		rest, err = textproto.ReadHeader(reader)
		for fields := rest.Fields(); fields.Next(); {
			header.Add(fields.Key(), fields.Value())
		}
	}
	if slices.ContainsFunc(evidence, header.Has) {
		return mimeEntity{message.Header{Header: header}, s.slice(size, len(s.text))}
	}
	return mimeEntity{body: s}
}

var (
	typePattern      = regexp.MustCompile(`^[\w.+-]+/[\w.+-]+`)
	parameterPattern = regexp.MustCompile(`([\w-]+)\s*=\s*(?:"([^"]*)"|"?([^\s;(]+))`)
)

// mediaType returns the type, or "" if there is none, and its parameters.
func (e mimeEntity) mediaType() (string, map[string]string) {
	field := e.header.Get("Content-Type")
	name := strings.ToLower(typePattern.FindString(field))
	_, parameters, err := e.header.ContentType()
	if err != nil { // the library takes neither RFC 2045's comments nor a parameter that lacks its quotes
		parameters = map[string]string{}
		for _, match := range parameterPattern.FindAllStringSubmatch(field, -1) {
			parameters[strings.ToLower(match[1])] = match[2] + match[3]
		}
	}
	return name, parameters
}

// keyword returns the first word of a field, in small letters.
func (e mimeEntity) keyword(key string) string {
	field := strings.ToLower(e.header.Get(key))
	if end := strings.IndexAny(field, " ;("); end >= 0 {
		field = field[:end]
	}
	return strings.Trim(field, `"`)
}

// parts returns those of a multipart that can be read, and what is wrong with the others.
func (e mimeEntity) parts(boundary string) ([]mimeEntity, error) {
	const mostDamaged = 16
	var parts []mimeEntity
	var damage error
	text := e.body.text
	// A reader cannot go on after an error, so each damaged part is followed by a new one.
	at := 0
	for range mostDamaged {
		delimiter := strings.Index(text[at:], "--"+boundary)
		if delimiter < 0 || boundary == "" {
			break
		}
		at += delimiter
		lines := &lineReader{text: text, at: at}
		reader := textproto.NewMultipartReader(lines, boundary)
		for {
			part, err := reader.NextPart()
			if err == io.EOF { //nolint:errorlint // only the bare EOF is the closing boundary
				return parts, damage
			}
			if err != nil {
				damage = errors.New("a part is damaged")
				break
			}
			start := lines.at
			size, err := io.Copy(io.Discard, part)
			at = min(start+int(size), len(text))
			parts = append(parts, mimeEntity{message.Header{Header: part.Header}, e.body.slice(start, at)})
			if err != nil {
				return parts, errors.New("it is cut short")
			}
		}
		at += max(0, strings.Index(text[at:], "--"+boundary)) + 1 // into the damaged part's own delimiter
		at = min(at, len(text))
	}
	return parts, cmp.Or(damage, errors.New("its boundary is missing"))
}

// A lineReader gives at most a line at a time. Whoever reads a header from
// it has read nothing more, and so at is where the body begins.
type lineReader struct {
	text string
	at   int
}

func (r *lineReader) Read(p []byte) (int, error) {
	if r.at == len(r.text) {
		return 0, io.EOF
	}
	next := r.text[r.at:min(len(r.text), r.at+len(p))]
	if end := strings.IndexByte(next, '\n'); end >= 0 {
		next = next[:end+1]
	}
	r.at += len(next)
	return copy(p, next), nil
}

// base64Lines returns the lines of base64 that begin a body. Mailing lists append plain text to them.
func base64Lines(body string) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	size := 0
	allowed := alphabet
	for line := range strings.Lines(body) {
		rest := strings.TrimLeft(strings.TrimSpace(line), allowed)
		if strings.Trim(rest, "=") != "" {
			break
		}
		if rest != "" { // padding ends the data
			allowed = ""
		}
		size += len(line)
	}
	return body[:size]
}

// content undoes the transfer encoding. With an error, it returns what came before the damage.
func (e mimeEntity) content() (mailText, error) {
	encoding := e.keyword("Content-Transfer-Encoding")
	raw := e.body.text
	if encoding == "base64" {
		raw = base64Lines(raw)
	}
	var header message.Header
	header.Set("Content-Transfer-Encoding", encoding)
	// Quoted-printable is decoded only in lines that fit the buffer.
	decoder, err := message.New(header, bufio.NewReaderSize(strings.NewReader(raw), len(raw)+1))
	if err != nil {
		return mailText{}, fmt.Errorf("its encoding %.40q is unknown", encoding)
	}
	data, err := io.ReadAll(decoder.Body)
	if err != nil || len(raw) < len(e.body.text) {
		err = fmt.Errorf("it ends in something that is not %s, which is left out", encoding)
	}
	return e.body.decodedAs(string(data)), err
}

// windowsCharsets are the names that mail programs use and browsers do not.
var windowsCharsets = map[string]string{"cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5"}

// charsetReader decodes a character set as browsers and mail programs do: ISO 8859-1 is Windows-1252, for one.
func charsetReader(name string, input io.Reader) (io.Reader, error) {
	return charset.NewReaderLabel(cmp.Or(windowsCharsets[strings.ToLower(name)], name), input)
}

// inUTF8 decodes text that declares a character set, or none. With an error, it returns what can be trusted.
func inUTF8(text, name string) (string, error) {
	switch {
	case hasUTF16Mark(text):
		name = map[byte]string{0xFE: "utf-16be", 0xFF: "utf-16le"}[text[0]]
		text = text[2:]
	case strings.EqualFold(name, "utf-16"):
		name = "utf-16be" // as RFC 2781 says for want of a mark
	case utf8.ValidString(text) && !strings.ContainsAny(text, "\x00\x1b") && !isUTF16(name):
		// ASCII is the same in any character set that uses no escapes. And a mail that
		// was pasted or saved anew is in UTF-8, whatever its header still says.
		return text, nil
	}
	if name == "" && utf8.ValidString(text) {
		return text, nil
	}
	if name == "" {
		return "", errors.New("it is not UTF-8 and names no charset: save it as UTF-8")
	}
	reader, err := charsetReader(name, strings.NewReader(text))
	if err != nil {
		return "", fmt.Errorf("its charset %.40q is unknown", name)
	}
	decoded, err := io.ReadAll(reader)
	if err != nil || strings.Count(string(decoded), "\uFFFD") > strings.Count(text, "\uFFFD") {
		err = fmt.Errorf("it has bytes that are not %.40s, which are replaced", name)
	}
	return string(decoded), err
}

func hasUTF16Mark(text string) bool {
	return strings.HasPrefix(text, "\xFE\xFF") || strings.HasPrefix(text, "\xFF\xFE")
}

func isUTF16(name string) bool { return strings.HasPrefix(strings.ToLower(name), "utf-16") }
