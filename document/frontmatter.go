package document

import (
	"regexp"
	"slices"
	"strings"
)

var (
	frontMatterKey = regexp.MustCompile(`^(?:(\w+)|[ \t]{0,4}"(\w+)")[ \t]*[:=][ \t]*`)
	shownKeys      = setOf("description excerpt linktitle sidebar_label subtitle summary tagline title")

	// A theme shows these parts of a page, and these keys at any depth within them.
	shownSections    = setOf("banner cover features hero image sidebar")
	shownSectionKeys = setOf("alt caption content description details label subtitle tagline text title")
	// nestedKey matches a key of YAML after its indentation, or the dash of a list's item.
	nestedKey = regexp.MustCompile(`^( +|(?: *- +)+)([\w-]+):[ \t]+`)

	doubleQuoted = regexp.MustCompile(`^"((?:[^"\\]|\\.)*)"`)
	singleQuoted = regexp.MustCompile(`^'((?:[^']|'')*)'`)
	blockScalar  = regexp.MustCompile(`^[|>][-+]?[ \t]*\r?\n`)
	paragraphs   = regexp.MustCompile(`\S[^\r\n]*(?:\r?\n[ \t]*\S[^\r\n]*)*`)
)

var jsonStart = regexp.MustCompile(`^\s*"\w+"\s*:`)

// frontMatterEnd returns the end of the YAML, TOML or JSON that a page begins with, or else its start.
func frontMatterEnd(source string, start int) int {
	first := lineEnd(source, start)
	body := afterLineBreak(source, first)
	var closers []string
	switch strings.TrimRight(source[start:first], " \t") {
	case "---":
		closers = []string{"---", "..."}
	case "+++":
		closers = []string{"+++"}
	case "{":
		if jsonStart.MatchString(head(source[body:])) {
			closers = []string{"}"}
		}
	}
	if closers == nil || source[start] == '-' && lineEnd(source, body) == body { // a rule has a blank line after it
		return start
	}
	for line := range lineSpans(source, body) {
		if slices.Contains(closers, strings.TrimRight(source[line.start:line.end], " \t")) {
			return afterLineBreak(source, line.end)
		}
	}
	return start
}

// frontMatterStart passes over blank lines if front matter follows them. Some generators allow those
// and some do not, so its first line must then be a key, which tells it from a rule and a heading.
func frontMatterStart(source string, start int) int {
	blank := source[start : start+spaceLen(source[start:])]
	opener := start + strings.LastIndexAny(blank, "\r\n") + 1
	body := afterLineBreak(source, lineEnd(source, opener))
	if frontMatterKey.MatchString(head(source[body:])) && frontMatterEnd(source, opener) > opener {
		return opener
	}
	return start
}

// readFrontMatter notes the values in a page's front matter that a reader sees, and returns where the page goes on.
func (b *builder) readFrontMatter(source string, start int) int {
	start = frontMatterStart(source, start)
	end := frontMatterEnd(source, start)
	text := source[:end]
	b.view = viewOf(text, 0)
	isYAML := end > start && text[start] == '-'
	done := start
	section := "" // the last key of the page itself
	for line := range lineSpans(text, start) {
		b.checkDeadline()
		if text[start] == '+' && text[line.start] == '[' { // the keys of a table of TOML are not the page's
			break
		}
		if line.start < done {
			continue
		}
		content := text[line.start:line.end]
		if match := frontMatterKey.FindStringSubmatch(content); match != nil {
			section = strings.ToLower(match[1] + match[2])
			value, p := scalarAt(text, line.start+len(match[0]), 0, isYAML)
			done = value.end
			if section == "lang" && value.start < value.end {
				b.declare(value, ofLanguage)
			} else if shownKeys[section] {
				b.addScalar(value, p)
			}
		} else if match := nestedKey.FindStringSubmatch(content); match != nil && isYAML && shownSections[section] {
			value, p := scalarAt(text, line.start+len(match[0]), len(match[1]), isYAML)
			done = value.end
			if shownSectionKeys[match[2]] {
				b.addScalar(value, p)
			}
		}
	}
	return end
}

// addScalar notes a string of front matter as prose.
func (b *builder) addScalar(value span, p place) {
	if p != inBlockScalar {
		b.addInset(value.start, value.end, p)
		return
	}
	for _, at := range paragraphs.FindAllStringIndex(b.view.text[value.start:value.end], -1) {
		b.addInset(value.start+at[0], value.start+at[1], p)
	}
}

// indentedEnd returns the end of the lines after a line's end that are indented by more than so many bytes.
func indentedEnd(text string, end, indent int) int {
	for line := range lineSpans(text, afterLineBreak(text, end)) {
		content := line.trimmed(text)
		if content.start >= content.end {
			continue
		}
		if content.start-line.start <= indent {
			break
		}
		end = line.end
	}
	return end
}

// scalarAt returns the text of the string at an offset of front matter, which is empty for any other value.
// Its key is indented by so many bytes.
func scalarAt(text string, at, indent int, isYAML bool) (span, place) {
	rest := text[at:]
	if match := doubleQuoted.FindStringSubmatch(rest); match != nil {
		return span{at + 1, at + 1 + len(match[1])}, inString
	}
	if match := singleQuoted.FindStringSubmatch(rest); match != nil && isYAML {
		return span{at + 1, at + 1 + len(match[1])}, inSingleQuotes
	} else if match != nil && !strings.HasPrefix(rest, "'''") {
		return span{at + 1, at + 1 + len(match[1])}, inLiteral
	}
	if !isYAML || rest == "" || strings.IndexByte("\r\n\"'&*![{#%@`", rest[0]) >= 0 {
		return span{at, at}, inString
	}
	end := indentedEnd(text, lineEnd(text, at), indent)
	if header := blockScalar.FindString(rest); header != "" {
		return span{min(at+len(header), end), end}, inBlockScalar
	}
	value, _, _ := strings.Cut(text[at:end], " #")
	if rest[0] == '|' || rest[0] == '>' || strings.Contains(value, "{{") || strings.Contains(value, "{%") {
		return span{at, at}, inString
	}
	return span{at, at + len(value)}.trimmed(text), inPlainScalar
}
