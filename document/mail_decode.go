package document

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime/quotedprintable"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/transform"
)

// decode returns the steps from a part's bytes to its text, each a view of the one before.
func decode(raw view, encoding, charset string) ([]view, error) {
	steps := []view{raw}
	var step view
	var err error
	switch encoding = strings.ToLower(strings.TrimSpace(encoding)); encoding {
	case "", "7bit", "8bit", "binary":
		// A mail that was pasted or saved anew is in UTF-8, whatever its header still says.
		if utf8.ValidString(raw.text) && utf8.RuneCountInString(raw.text) < len(raw.text) {
			return steps, nil
		}
	case "quoted-printable":
		step, err = fromQuotedPrintable(raw.text)
		steps = append(steps, step)
	case "base64":
		step, err = fromBase64(raw.text)
		steps = append(steps, step)
	default:
		return nil, fmt.Errorf("unknown Content-Transfer-Encoding %q", encoding)
	}
	if err != nil {
		return nil, fmt.Errorf("bad %s: %w", encoding, err)
	}
	if charset == "" || strings.EqualFold(charset, "utf-8") {
		return steps, nil
	}
	step, err = fromCharset(steps[len(steps)-1].text, charset)
	return append(steps, step), err
}

// tie notes that the view's offset at stands for start in what it is a view of.
func (v *view) tie(at, start int) {
	if n := len(v.pieces); n == 0 || v.pieces[n-1].start-v.pieces[n-1].at != start-at {
		v.pieces = append(v.pieces, piece{at, start})
	}
}

// fromQuotedPrintable decodes a line at a time, and lines each up with its spelling.
func fromQuotedPrintable(raw string) (view, error) {
	var text strings.Builder
	v, start := viewOf("", 0), 0
	for line := range strings.Lines(raw) {
		decoded, err := io.ReadAll(quotedprintable.NewReader(strings.NewReader(line)))
		if err != nil && strings.TrimRight(line, spaces) != "=" {
			return view{}, err
		}
		for at, i := 0, 0; ; at++ {
			v.tie(text.Len()+at, start+min(i, len(line)))
			if at == len(decoded) {
				break
			}
			if i+3 <= len(line) && line[i] == '=' && strings.Trim(line[i+1:i+3], "0123456789ABCDEFabcdef") == "" {
				i += 2
			}
			i++
		}
		text.Write(decoded)
		start += len(line)
	}
	v.text = text.String()
	return v, nil
}

func fromBase64(raw string) (view, error) {
	v := viewOf("", 0)
	digits := make([]byte, 0, len(raw))
	for i := range len(raw) {
		if isSpace(raw[i]) {
			continue
		}
		if len(digits)%4 == 0 {
			v.tie(len(digits)/4*3, i)
		}
		digits = append(digits, raw[i])
	}
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(string(digits), "="))
	v.text = string(decoded)
	return v, err
}

// fromCharset decodes a character at a time, by giving the decoder room for no more.
func fromCharset(raw, charset string) (view, error) {
	encoding, err := htmlindex.Get(charset)
	if err != nil {
		return view{}, fmt.Errorf("unknown charset %q", charset)
	}
	decoder, source, v := encoding.NewDecoder(), []byte(raw), viewOf("", 0)
	var text []byte
	var buffer [2 * utf8.UTFMax]byte
	for at, room := 0, 1; at < len(source); {
		written, read, err := decoder.Transform(buffer[:room], source[at:], true)
		if read == 0 && (!errors.Is(err, transform.ErrShortDst) || room == len(buffer)) {
			return view{}, fmt.Errorf("bad %s at byte %d of the text", charset, at)
		}
		if room++; read > 0 {
			text, at, room = append(text, buffer[:written]...), at+read, 1
			v.tie(len(text), at)
		}
	}
	v.text = string(text)
	return v, nil
}

// unflowed joins the lines that format=flowed (RFC 3676) ends with a space.
func unflowed(text string, deleteSpace bool) view {
	spans := []span{{}}
	start, flowing := 0, -1 // the depth of the last line, if it goes on
	for line := range strings.Lines(text) {
		depth := len(line) - len(strings.TrimLeft(line, ">"))
		content := strings.TrimPrefix(line[depth:], " ")
		s := span{start, start + len(line)}
		start = s.end
		bare := strings.TrimRight(content, "\r\n")
		if depth == flowing && bare != "" && bare != "-- " {
			last := &spans[len(spans)-1]
			if last.end = last.start + len(strings.TrimRight(text[last.start:last.end], "\r\n")); deleteSpace {
				last.end--
			}
			s.start = s.end - len(content)
		}
		if flowing = -1; strings.HasSuffix(bare, " ") && bare != "-- " {
			flowing = depth
		}
		spans = append(spans, s)
	}
	return joinedView(text, spans)
}
