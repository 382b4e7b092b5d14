package document

import (
	"regexp"
	"strings"
)

// templateClosers has, for each pair of characters that opens a template's tag, the pair that closes it.
var templateClosers = map[string]string{"{{": "}}", "{%": "%}", "{#": "#}", "<%": "%>", "<?": "?>"}

// templateEmbeds returns the outermost tags of templates in text.
func (b *builder) templateEmbeds(text string) []embed { return disjoint(b.templatesIn(text)) }

// templatesIn returns the tags of Hugo, Jinja, Liquid, Handlebars, ERB and PHP in text. A tag that
// opens a body of code reaches to the end of its closing tag, so tags may overlap.
func (b *builder) templatesIn(text string) []embed {
	var tags []embed
	opened := map[string]int{} // by name, the index of a shortcode that is not yet closed
	for at := 0; at+2 <= len(text); at++ {
		if text[at] != '{' && text[at] != '<' {
			continue
		}
		b.checkDeadline()
		size := templateLen(text[at:])
		if size == 0 {
			continue
		}
		b.spend(noteCost)
		raw := text[at : at+size]
		tag := embed{span{at, at + size}, roleOfTemplate(raw)}
		name, closes := shortcodeName(raw)
		if standsAlone.MatchString(raw[max(0, len(raw)-len("/>}}")):]) {
			name = ""
		}
		if i, ok := opened[name]; ok && closes {
			tags[i] = b.paired(text, name, tags[i], tag)
			delete(opened, name)
		} else if name != "" && !closes {
			opened[name] = len(tags)
		}
		tags = append(tags, tag)
		at++
	}
	return tags
}

// templateLen measures the tag that begins text, if one does. A tag never holds its own
// opening, which keeps the search for all tags linear.
func templateLen(text string) int {
	opener := text[:2]
	closer, ok := templateClosers[opener]
	if !ok {
		return 0
	}
	body := text[2:]
	next := strings.Index(body, opener)
	if next >= 0 {
		body = body[:next]
	}
	end := strings.Index(body, closer)
	if end < 0 && next < 0 && strings.HasPrefix(body, "php") { // a file may end within PHP
		return len(text)
	}
	if end < 0 || !mayBeTemplate(opener, body[:end]) {
		return 0
	}
	end += len(opener) + len(closer)
	for closer == "}}" && end < len(text) && text[end] == '}' && body[0] == '{' {
		end++
	}
	return end
}

// mayBeTemplate tells a tag from an opener and a closer that only happen to lie in a script and beyond it.
func mayBeTemplate(opener, inside string) bool {
	if opener == "{#" && strings.Contains(inside, "}") { // a heading's id, or a block of Svelte
		return false
	}
	return !strings.Contains(inside, "</script") || strings.Contains(inside, "<script")
}

var (
	// output matches the start of a tag of ERB or PHP that writes a value.
	output = regexp.MustCompile(`^(<%[=-]|<\?=|<\?(php)?\s+(echo|print|_e|esc_\w+_e|the_\w+)\b)`)
	// control matches the start of a tag in braces that only steers the template, or is a comment.
	control = regexp.MustCompile(`^(\{#|\{\{[-~<%]?\s*[#/^!]|\{%-?\s*(/|end)|\{[{%][-~]?\s*` +
		`(if|elif|elsif|else|end|unless|case|when|for|range|with|block|define|set|assign|capture|trans|plural|raw)\b)`)
	shortcode = regexp.MustCompile(`^(?:\{\{[<%]|\{%-?)\s*(/\s*|end)?([A-Za-z][\w./-]*)`)
	// standsAlone matches the end of a shortcode that closes itself, or is only shown as an example.
	standsAlone = regexp.MustCompile(`/[>%]\}\}?$`)
	// codeName matches the names of shortcodes and components whose body is never prose.
	codeName = regexp.MustCompile(`(?i)^(highlight|code|code-?block|(ka|la)?tex|math|mermaid|` +
		`(raw)?html|comment|schema|style(sheet)?|(java)?script|file-?tree)$`)
	// codeSigns are what a sentence does not hold outside of its markup.
	codeSigns = regexp.MustCompile("^[^`<{\\[]*(=|->|[;{]\\s*$)")
)

// head returns as much of a tag as can tell what it is.
func head(tag string) string { return tag[:min(len(tag), 64)] }

func roleOfTemplate(tag string) role {
	if tag[0] == '<' && !output.MatchString(head(tag)) || control.MatchString(head(tag)) {
		return asStatement
	}
	return asValue
}

// shortcodeName returns the name of a tag that may come in pairs, and whether it is the closing one.
func shortcodeName(tag string) (name string, closes bool) {
	match := shortcode.FindStringSubmatch(head(tag))
	if match == nil {
		return "", false
	}
	return match[2], match[1] != ""
}

// paired returns an opening tag as it is once its closing tag is known.
func (b *builder) paired(text, name string, opening, closing embed) embed {
	if opening.role == asStatement {
		return opening
	}
	holdsMarkdown := strings.HasPrefix(text[opening.start:], "{{%")
	if codeName.MatchString(name) || !holdsMarkdown && b.holdsCode(text[opening.end:closing.start]) {
		opening.end = closing.end
	} else {
		opening.role = asStatement
	}
	return opening
}

// holdsCode reports whether the first line of a shortcode's body is neither prose nor the markup
// of prose. In output, whose new prose may look like anything, it is so only if it was in the source.
func (b *builder) holdsCode(body string) bool {
	const enough = 200
	body = body[spaceLen(body):]
	body = body[:min(len(body), enough)]
	first := body[:lineEnd(body, 0)]
	if b.undivided || b.rewritten != nil {
		return b.codeOpenings[first]
	}
	if first == "" || strings.IndexByte("#*-+>|!`~<[0123456789", first[0]) >= 0 || templateLen(body+"  ") > 0 {
		return false
	}
	if !codeSigns.MatchString(first) && readsAsProse(first) {
		return false
	}
	if b.codeOpenings == nil {
		b.codeOpenings = map[string]bool{}
	}
	b.codeOpenings[first] = true
	return true
}

var (
	shownArguments = setOf("alt caption content description label summary text title")
	// summaryArgument matches the summary of Hugo's details shortcode, which has no name.
	summaryArgument = regexp.MustCompile(`^\{\{[<%]\s*(?:details|expand)\s+"([^"\\]+)"`)
)

// readArguments adds the insets of a shortcode: the arguments that a reader sees.
func (b *builder) readArguments(s span) {
	tag := b.view.text[s.start:s.end]
	name := shortcode.FindString(head(tag))
	if name == "" {
		return
	}
	b.headings.attributes = b.headings.attributes || tag[1] == '{' // Hugo reads attribute lists
	tag = tag[:templateLen(tag)]
	if at := summaryArgument.FindStringSubmatchIndex(tag); at != nil {
		b.addInset(s.start+at[2], s.start+at[3], inArgument)
		return
	}
	for a := range attributesOf(tag, min(len(name), len(tag))) {
		value := tag[a.start:a.end]
		if shownArguments[a.name] && a.quote == '"' && readsAsProse(value) && !strings.Contains(value, `\`) {
			b.addInset(s.start+a.start, s.start+a.end, inArgument)
		}
	}
}
