package document

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
)

// A declaration is a place in a page that names its language or its character set, or that must once it is translated.
type declaration struct {
	span  // in the source
	topic topic
	value string // as it stands, or for noValue the option's text
}

type topic uint8

const (
	ofLanguage topic = iota
	ofCharset
	ofDirection
	noLanguage  // an html tag lacks lang, which would go here
	noDirection // likewise, dir
	noValue     // an option lacks value, so its form submits its text
)

// declare notes a declaration in the view, unless a template fills it in.
func (b *builder) declare(s span, t topic) {
	value := b.view.text[s.start:s.end]
	if !strings.ContainsAny(value, "{<") {
		b.spend(noteCost)
		b.declarations = append(b.declarations, declaration{span{b.source(s.start), b.source(s.end)}, t, value})
	}
}

var (
	xmlEncoding    = regexp.MustCompile(`^<\?xml[^>]*\sencoding=["']([\w-]+)`)
	contentCharset = regexp.MustCompile(`(?i)charset\s*=\s*([\w-]+)`)
)

// declareEncoding notes the character set that the view names, if it begins as XHTML does.
func (b *builder) declareEncoding() {
	if at := xmlEncoding.FindStringSubmatchIndex(b.view.text); at != nil {
		b.declare(span{at[2], at[3]}, ofCharset)
	}
}

func (b *builder) readDeclarations(t tag) {
	isRoot := t.name == "html"
	equivalent := ""
	if t.name == "meta" {
		equivalent = t.value("http-equiv")
	}
	hasLanguage, hasDirection := false, false
	for a := range t.attributes() {
		hasLanguage = hasLanguage || a.name == "lang"
		hasDirection = hasDirection || a.name == "dir"
		value := span{t.start + a.start, t.start + a.end}
		switch {
		case a.quote == '{' || a.quote == 0 && (a.start == a.end || b.view.text[value.start-1] != '='):
		case a.name == "lang" || a.name == "xml:lang":
			if !isComponent(t.name) && !unseen[t.name] && !code[t.name] { // on these it names a programming language
				b.declare(value, ofLanguage)
			}
		case a.name == "dir" && (isRoot || t.name == "body"):
			b.declare(value, ofDirection)
		case a.name == "charset" && t.name == "meta":
			b.declare(value, ofCharset)
		case a.name == "content" && equivalent == "content-language":
			b.declare(value, ofLanguage)
		case a.name == "content" && equivalent == "content-type":
			if at := contentCharset.FindStringSubmatchIndex(t.text[a.start:a.end]); at != nil {
				b.declare(span{value.start + at[2], value.start + at[3]}, ofCharset)
			}
		}
	}
	end := t.end - len(">")
	if isRoot && !t.empty && !hasLanguage {
		b.declare(span{end, end}, noLanguage)
	}
	if isRoot && !t.empty && !hasDirection {
		b.declare(span{end, end}, noDirection)
	}
}

// optionText matches the content of an option that is only text.
var optionText = regexp.MustCompile(`^([^<{]*)(?i:</?(option|optgroup|select|datalist)\b|$)`)

// keepsValue notes the text of an option that has no value, which its form must go on
// submitting. It reports false if a template makes that text, which then cannot change.
func (b *builder) keepsValue(t tag) bool {
	for a := range t.attributes() {
		if a.name == "value" {
			return true
		}
	}
	match := optionText.FindStringSubmatch(b.view.text[t.end:])
	if match != nil && !t.empty && strings.ContainsFunc(match[1], unicode.IsLetter) {
		b.spend(noteCost)
		end := b.source(t.end - len(">"))
		text := strings.Join(strings.Fields(match[1]), " ")
		b.declarations = append(b.declarations, declaration{span{end, end}, noValue, text})
	}
	return match != nil
}

// phrases are the elements that mark a phrase as being in another language, such as a motto or a link to a translation.
var phrases = setOf("a abbr cite dfn em i option q")

// isForeign reports whether an element with this name and lang is meant to stand in another language than its page.
func (b *builder) isForeign(name, language string) bool {
	const nearTheTop = 8
	for _, d := range b.declarations[:min(nearTheTop, len(b.declarations))] {
		if d.topic == ofLanguage {
			isPhrase := phrases[name] || name == "span" && b.followsWords()
			return isPhrase && primaryLanguage(d.value) != primaryLanguage(language)
		}
	}
	return false
}

// followsWords reports whether prose comes right before. That tells a span around a phrase
// from those that word processors put around all of a paragraph's text.
func (b *builder) followsWords() bool {
	if len(b.run.Parts) == 0 || b.open.top().name == "span" {
		return false
	}
	last := b.run.Parts[len(b.run.Parts)-1]
	return last.Kind == Prose && bytes.ContainsFunc(b.text[last.at:last.at+last.size], unicode.IsLetter)
}

// primaryLanguage returns "pt" for "pt-BR" or "pt_BR".
func primaryLanguage(tag string) string { return strings.ToLower(tag[:indexAnyFrom(tag, 0, "-_@.")]) }

var (
	rightToLeft        = setOf("ar arc ckb dv fa he iw ks prs ps sd syr ug ur yi")
	rightToLeftScripts = setOf("adlm arab hebr nkoo rohg syrc thaa")
)

func directionOf(language string) string {
	subtags := strings.Split(strings.ToLower(language), "-")
	hasScript := len(subtags) > 1 && len(subtags[1]) == len("Latn")
	if hasScript && rightToLeftScripts[subtags[1]] || !hasScript && rightToLeft[subtags[0]] {
		return "rtl"
	}
	return "ltr"
}

// declarationEdits makes the page say that it is in UTF-8 and in a language, which may be unknown,
// and makes its options state their values.
func (d *Document) declarationEdits(language string) []edit {
	var edits []edit
	for _, at := range d.declarations {
		text := at.value
		switch {
		case at.topic == noValue:
			text = ` value="` + strings.ReplaceAll(text, `"`, "&quot;") + `"`
		case at.topic == ofCharset && !strings.EqualFold(text, "utf-8"):
			text = "utf-8"
		case at.topic == ofLanguage && language == "":
			text = "und" // BCP 47's tag for an undetermined language
		case at.topic == ofLanguage:
			text = language
		case language == "":
		case at.topic == ofDirection && text != "auto":
			text = directionOf(language)
		case at.topic == noLanguage:
			text = ` lang="` + language + `"`
		case at.topic == noDirection && directionOf(language) == "rtl":
			text = ` dir="rtl"`
		}
		if text != at.value {
			edits = append(edits, edit{at.span, text})
		}
	}
	return sorted(edits)
}
