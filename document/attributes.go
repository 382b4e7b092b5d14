package document

import (
	"iter"
	"strings"
)

// An attribute is a name in a tag, and the span of its value without the quotes.
type attribute struct {
	name string // in small letters
	span
	quote byte // '"', '\'', '{' for an expression of JSX, or 0
}

func (t tag) attributes() iter.Seq[attribute] {
	return attributesOf(t.text, 2+strings.IndexAny(t.text[2:], spaces+"/>"))
}

// attributesOf yields the attributes in tag[at:]. Unlike a tokenizer, it tells where they stand.
func attributesOf(tag string, at int) iter.Seq[attribute] {
	return func(yield func(attribute) bool) {
		for {
			at = len(tag) - len(strings.TrimLeft(tag[at:], spaces+"/"))
			if at >= len(tag)-1 {
				return
			}
			nameEnd := indexAnyFrom(tag, at+1, spaces+"/>=")
			a := attribute{name: strings.ToLower(tag[at:nameEnd]), span: span{nameEnd, nameEnd}}
			at = nameEnd + spaceLen(tag[nameEnd:])
			if strings.HasPrefix(tag[at:], "=") {
				at = a.readValue(tag, at+1+spaceLen(tag[at+1:]))
			}
			if !yield(a) {
				return
			}
		}
	}
}

// readValue sets the value that begins at an offset of a tag, and returns its end.
func (a *attribute) readValue(tag string, at int) int {
	if at == len(tag) || strings.IndexByte(`"'{`, tag[at]) < 0 {
		a.span = span{at, indexAnyFrom(tag, at, spaces+">")}
		return a.end
	}
	a.quote = tag[at]
	a.span = span{at + 1, indexAnyFrom(tag, at+1, tag[at:at+1])}
	if a.quote == '{' {
		a.end = len(tag)
		if end := scriptEnd(tag, at); end >= 0 {
			a.end = end - 1
		}
	}
	return min(a.end+1, len(tag))
}

// indexAnyFrom returns the offset of the next of some characters, or else the end of text.
func indexAnyFrom(text string, from int, characters string) int {
	if i := strings.IndexAny(text[from:], characters); i >= 0 {
		return from + i
	}
	return len(text)
}

// value returns the value of an attribute in small letters, or "" if the tag lacks it.
func (t tag) value(name string) string {
	for a := range t.attributes() {
		if a.name == name {
			return strings.ToLower(t.text[a.start:a.end])
		}
	}
	return ""
}

var (
	shownAttributes = setOf(`alt aria-description aria-label aria-placeholder aria-roledescription aria-valuetext
		placeholder title`)
	shownMetadata = setOf(`description og:description og:image:alt og:title twitter:description twitter:image:alt
		twitter:title`)
	buttonTypes = setOf("button reset submit")
	labelled    = setOf("optgroup option track")
)

// shownByName returns the attribute that a reader sees on this tag and not on every other, or "".
func (t tag) shownByName() string {
	switch {
	case t.name == "input" && t.value("type") == "submit" && t.value("name") != "": // its form submits the value
		return ""
	case t.name == "input" && buttonTypes[t.value("type")]:
		return "value"
	case t.name == "meta" && (shownMetadata[t.value("name")] || shownMetadata[t.value("property")]):
		return "content"
	case labelled[t.name]:
		return "label"
	}
	return ""
}

// readAttributes notes the attributes of a start tag that a reader sees, and those that declare a language.
func (b *builder) readAttributes(t tag) {
	b.readDeclarations(t)
	if t.name == "link" || t.name == "style" { // their titles name sets of styles
		return
	}
	own := t.shownByName()
	for a := range t.attributes() {
		b.checkDeadline()
		isProperty := isComponent(t.name) && shownArguments[a.name] && readsAsProse(t.text[a.start:a.end])
		if a.name != own && !shownAttributes[a.name] && !isProperty || a.quote == '{' {
			continue
		}
		switch {
		case a.quote != 0:
			b.addInset(t.start+a.start, t.start+a.end, inAttribute)
		case b.view.text[t.start+a.start-1] == '=': // and no masked template lies between
			b.addInset(t.start+a.start, t.start+a.end, inBareAttribute)
		}
	}
}
