package document

import (
	"regexp"
	"strings"
)

// scriptEnd returns the offset after the bracket that closes the first one in some JavaScript, or -1.
func scriptEnd(text string, at int) int {
	for depth := 0; at < len(text); at = afterScriptToken(text, at) {
		switch text[at] {
		case '{', '(', '[':
			depth++
		case '}', ')', ']':
			depth--
			if depth <= 0 {
				return at + 1
			}
		}
	}
	return -1
}

// afterScriptToken returns the offset after the string, comment or character of JavaScript at an offset.
func afterScriptToken(text string, at int) int {
	c := text[at]
	if strings.HasPrefix(text[at:], "/*") {
		if end := strings.Index(text[at+2:], "*/"); end >= 0 {
			return at + 2 + end + 2
		}
		return len(text)
	}
	isApostrophe := c == '\'' && at > 0 && isAlphanumeric(text[at-1]) // in the text of JSX
	if c != '"' && c != '\'' && c != '`' || isApostrophe {
		return at + 1
	}
	for at++; at < len(text); at++ {
		switch {
		case text[at] == '\\':
			at++
		case text[at] == c || c != '`' && isLineEnd(text[at]):
			return at + 1
		}
	}
	return len(text)
}

// expressionEnd returns the end of the brackets that open at an offset, or that offset.
func (s *embedScanner) expressionEnd(at int) int {
	if s.misses >= maxMisses {
		return at
	}
	end := scriptEnd(s.text, at)
	if end < 0 {
		s.misses++
		return at
	}
	return end
}

var jsxName = regexp.MustCompile(`^</?([A-Za-z][\w.-]*)?[\s/>]`)

// tagEnd returns the end of the JSX tag that begins at an offset, or that offset.
func (s *embedScanner) tagEnd(at int) int {
	name := jsxName.FindStringSubmatch(head(s.text[at:]))
	if name == nil || name[1] == "" && !strings.HasSuffix(name[0], ">") {
		return at
	}
	for i := at + 1; i < len(s.text); {
		next := i + 1
		switch c := s.text[i]; c {
		case '>':
			return next
		case '<':
			return at
		case '{':
			next = s.expressionEnd(i)
		case '"', '\'':
			next = s.find(i+1, string(c)) + 1
		}
		if next <= i {
			break
		}
		i = next
	}
	return at
}

var moduleLine = regexp.MustCompile(`^(import|export)[ {]`)

// moduleEnd returns the end of the imports and exports that begin at an offset: the first blank line outside brackets.
func (s *embedScanner) moduleEnd(at int) int {
	for at < len(s.text) {
		switch c := s.text[at]; {
		case c == '{' || c == '(' || c == '[':
			at = max(at+1, s.expressionEnd(at))
		case isLineEnd(c) && endsLine(s.text, afterLineBreak(s.text, at)):
			return at
		default:
			at = afterScriptToken(s.text, at)
		}
	}
	return len(s.text)
}

// readJSX adds a tag of JSX. A component is taken for a block unless it opens and closes within a line of prose.
func (b *builder) readJSX(s span) {
	text := b.view.text
	raw := text[s.start:s.end]
	t := tag{span: s, text: raw, closes: raw[1] == '/', empty: strings.HasSuffix(raw, "/>")}
	if name := jsxName.FindStringSubmatch(head(raw)); name != nil {
		t.name = name[1]
	}
	if t.name == "" {
		t.name = "Fragment"
	}
	if !isComponent(t.name) || !b.place.isMarkdown() || t.empty {
		b.readTag(t)
		return
	}
	var isBlock bool
	if t.closes {
		isBlock = b.open.innermost[t.name] <= b.open.top().floor
	} else if beginsLine(text, s.start) {
		line := strings.TrimRight(text[s.start:lineEnd(text, s.end)], spaces)
		isBlock = strings.HasSuffix(line, ">") || !strings.Contains(line, "</"+t.name)
	}
	if !isBlock {
		b.readTag(t)
		return
	}
	b.divide(s.start, s.end)
	if !t.closes {
		b.describe(t)
	}
}

func isComponent(name string) bool { return 'A' <= name[0] && name[0] <= 'Z' }
