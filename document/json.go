package document

import (
	"encoding/json"
	"errors"
	"strings"
)

// readJSON adds a run for each string that is a value.
func (b *builder) readJSON(source string, start int) error {
	var syntax *json.SyntaxError
	if err := json.Unmarshal([]byte(source[start:]), new(json.RawMessage)); errors.As(err, &syntax) {
		return syntaxError(source, start+max(0, int(syntax.Offset)-1), syntax.Error())
	}
	b.view, b.place = viewOf(source, 0), inString
	for at := indexAnyFrom(source, start, `"`); at < len(source); {
		b.checkDeadline()
		end := closingQuote(source, at)
		isKey := strings.HasPrefix(source[end+1+spaceLen(source[end+1:]):], ":")
		if !isKey {
			b.prose(at+1, end, unescapeString)
			b.flush()
		}
		at = indexAnyFrom(source, end+1, `"`)
	}
	return nil
}

// closingQuote returns the offset of the quote that ends the string whose quote is at an offset, or -1.
func closingQuote(text string, at int) int {
	for at++; at < len(text); at++ {
		switch text[at] {
		case '\\':
			at++
		case '"':
			return at
		}
	}
	return -1
}
