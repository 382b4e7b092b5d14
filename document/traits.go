package document

import (
	"regexp"
	"strings"
)

// This file decides what an element's name and attributes mean for the text in it.

// All headings go by the name h1, since the end tag of one closes any.
var (
	blocks = setOf(`address article aside blockquote body caption center col colgroup dd details dialog dir div dl dt
		fieldset figcaption figure footer form frame frameset h1 head header hgroup hr html legend li listing main menu
		nav ol optgroup option p plaintext pre search section select summary table tbody td tfoot th thead title tr
		ul xmp`)
	voids   = setOf("area base br col embed frame hr img input link meta param source track wbr")
	rawText = setOf("iframe noembed noframes plaintext script style textarea title xmp")
	unseen  = setOf("iframe listing math noembed noframes plaintext pre rp rt script style svg template textarea xmp")
	code    = setOf("code kbd samp tt var")
	strikes = setOf("del s strike")

	kinds = map[string]Kind{
		"h1": Heading, "title": Heading, "summary": Heading, "legend": Heading,
		"li": Item, "dt": Item, "dd": Item,
		"td": Cell, "th": Cell, "caption": Caption, "figcaption": Caption,
		"nav": Navigation, "aside": Navigation, "footer": Navigation, "menu": Navigation, "select": Navigation,
		"dialog": Navigation,
	}
	navigationRoles = setOf("alertdialog banner complementary contentinfo dialog menu menubar navigation search")
	mailClasses     = map[string]Kind{
		"gmail_quote": Quoted, "yahoo_quoted": Quoted, "protonmail_quote": Quoted, "moz-cite-prefix": Quoted,
		"gmail_signature": Signature, "moz-signature": Signature, "protonmail_signature_block": Signature,
	}
)

// describe returns the element that a start tag opens, and notes the text in its attributes.
func (b *builder) describe(t tag) element {
	e := b.open.child(t.name)
	e.content = t.end
	if e.mode == asHidden {
		return e
	}
	if blocks[t.name] {
		e.block = len(b.open.stack)
		e.depth++
	}
	b.takeName(&e, t)
	hidden := b.takeAttributes(&e, t) || t.name == "noscript"
	if e.mode == asProse && !b.open.mail {
		b.readAttributes(t)
		if t.name == "option" && !b.keepsValue(t) {
			e.mode = asKept
		}
	}
	switch {
	case t.name == "math":
		e.mode, e.reading = asHidden, readAsMath
	case t.name == "pre":
		e.mode, e.reading = asHidden, readAsCode
	case unseen[t.name]:
		e.mode = asHidden
	case hidden && blocks[t.name]:
		e.kind = Hidden
	case hidden && e.kind != Hidden:
		if e.mode == asProse && b.place.isHTML() {
			e.reading = readAsInset
		}
		e.mode = asHidden
	case code[t.name] || isComponent(t.name) && codeName.MatchString(t.name):
		e.mode = max(e.mode, asKept)
	case isIndex(t.name, b.view.text[t.end:]):
		e.mode, e.reading = asHidden, readAsIndex
	}
	return e
}

// takeName gives an element the traits that go with its name.
func (b *builder) takeName(e *element, t tag) {
	if kind, ok := kinds[t.name]; ok {
		e.become(kind)
		e.level = t.level
	}
	switch {
	case t.name == "p" && e.kind == Cell: // a table that lays out a page
		e.kind = Paragraph
	case t.name == "blockquote" && b.open.mail:
		e.become(Quoted)
	case t.name == "tr":
		b.open.rows++
		e.row = b.open.rows
	case t.name == "main" || t.name == "article":
		e.main = true
	case strikes[t.name]:
		e.struck = true
	}
}

var hidingStyle = regexp.MustCompile(`(?i)(^|[;\s])(display\s*:\s*none|visibility\s*:\s*hidden)`)

// takeAttributes gives an element the traits that its attributes state, and reports whether they hide it.
func (b *builder) takeAttributes(e *element, t tag) (hidden bool) {
	standsIn := false // for a picture of a formula
	for a := range t.attributes() {
		value := t.text[a.start:a.end]
		switch a.name {
		case "translate":
			e.translate(strings.ToLower(value))
		case "class", "classname":
			e.classify(strings.ToLower(value), b.open.mail)
			standsIn = strings.Contains(value, "mathml")
		case "id":
			e.markNotice(strings.ToLower(value))
		case "role":
			e.main = e.main || value == "main"
			if navigationRoles[value] {
				e.become(Navigation)
			}
		case "href":
			e.linked = e.linked || t.name == "a"
		case "hidden":
			hidden = true
		case "style":
			hidden = hidden || hidingStyle.MatchString(value)
		case "lang":
			if b.isForeign(t.name, value) {
				e.translate("no")
			}
		}
	}
	// A page that is hidden as a whole is shown once it has loaded.
	return hidden && !standsIn && t.name != "html" && t.name != "body"
}

// become sets the kind, unless the element is inside something that makes all its content an aside.
func (e *element) become(kind Kind) {
	if e.kind < Navigation {
		e.kind = kind
	}
}

func (e *element) translate(value string) {
	switch {
	case value == "no":
		e.mode = max(e.mode, asKept)
	case (value == "yes" || value == "") && e.mode == asKept && blocks[e.name]:
		e.mode = asProse
	}
}

func (e *element) classify(classes string, mail bool) {
	for class := range strings.FieldsSeq(classes) {
		kind, ofMail := mailClasses[class]
		switch {
		case class == "notranslate" || class == "mermaid":
			e.translate("no")
		case ofMail && mail:
			e.become(kind)
		case isDrawing(class) && !blocks[e.name]:
			e.mode = asHidden
		case isCaptionClass(class):
			e.become(Caption)
		default:
			e.markNotice(class)
		}
	}
}

// isDrawing reports whether the text of a class is not read: an icon's name, or KaTeX's drawing of its MathML.
func isDrawing(class string) bool {
	return strings.HasPrefix(class, "material-icons") || strings.HasPrefix(class, "material-symbols") ||
		class == "katex-html"
}

// isCaptionClass tells "wp-caption-text" and "photo-credit" from "has-caption" and "credit-cards".
func isCaptionClass(class string) bool {
	return (strings.Contains(class, "caption") || strings.HasSuffix(class, "credit")) && !describesState(class)
}

// describesState reports whether a class says what an element has, and not what it is.
func describesState(class string) bool {
	for _, word := range []string{"has", "no-", "with", "tag-", "category-"} {
		if strings.Contains(class, word) {
			return true
		}
	}
	return false
}

var notice = regexp.MustCompile(`^(cookies?|gdpr|consent)[-_]*` +
	`(banner|bar|box|consent|dialog|law|message|modal|notice|notification|overlay|popup|sdk|warning)`)

// markNotice makes Navigation of a notice about cookies, which is known by its id or class.
func (e *element) markNotice(name string) {
	if e.name == "html" || e.name == "body" {
		return
	}
	for _, topic := range []string{"cookie", "consent", "gdpr"} {
		if i := strings.Index(name, topic); i >= 0 && notice.MatchString(name[i:]) && !describesState(name) {
			e.become(Navigation)
		}
	}
}
