package document

import (
	"net/url"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Renderers of Markdown make a heading's id from its words, each in its own way. So a heading
// that is linked to and gets new words is given its old id outright, and the links stay as they are.

// headings are those of a Markdown document.
type headings struct {
	spans      []span // of their content
	attributes bool   // whether the document shows that its renderer reads attribute lists
}

func (b *builder) noteHeading(content span) {
	b.spend(noteCost)
	b.headings.spans = append(b.headings.spans, content)
}

// fragment matches a link's destination that has a fragment, in Markdown, HTML or Hugo's ref.
var fragment = regexp.MustCompile(`(?:\]\(<?|\]:[ \t]*<?|href=["']?|ref\s+")` +
	`([^\s()"'#\]]*|\{\{[^#\n]{0,200}\}\}/?)#([^\s()"'<>{}&]+)`)

// Anchors returns the fragments that the document's links name within its site, such as
// "setup" for guide.md#setup. They are sorted, and each is there once.
func (d *Document) Anchors() []string {
	if d.format != Markdown && d.format != MDX && d.format != HTML || !strings.Contains(d.Source, "#") {
		return nil
	}
	var names []string
	for _, match := range fragment.FindAllStringSubmatch(d.Source, -1) {
		if name, err := url.PathUnescape(match[2]); err == nil && !strings.Contains(match[1], "//") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// githubSlug returns the id that GitHub, Hugo, Docusaurus and Astro give a heading.
func githubSlug(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.In(r, unicode.L, unicode.M, unicode.N):
			return unicode.ToLower(r)
		}
		return -1
	}, strings.TrimSpace(text))
}

// pythonSlug returns the id that Python-Markdown, and so MkDocs, gives a heading.
func pythonSlug(text string) string {
	words := strings.FieldsFunc(githubSlug(norm.NFKD.String(text)), func(r rune) bool { return r == '-' })
	for i, word := range words {
		words[i] = strings.Map(func(r rune) rune {
			if r > unicode.MaxASCII {
				return -1
			}
			return r
		}, word)
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), "-")
}

// A slugger gives headings their ids as one family of renderers does.
type slugger struct {
	slug      func(text string) string
	separator string // before the number of a repeated id
	seen      map[string]int
}

func newSluggers() []slugger {
	return []slugger{{githubSlug, "-", map[string]int{}}, {pythonSlug, "_", map[string]int{}}}
}

func (s slugger) next(text string) string {
	id := s.slug(text)
	repeats := s.seen[id]
	s.seen[id]++
	if repeats > 0 {
		id += s.separator + strconv.Itoa(repeats)
	}
	return id
}

var (
	finalBraces = regexp.MustCompile(`\s\{[^{}]*\}$`)
	ownID       = regexp.MustCompile(`[{:\s](#|id=)\S`)
)

// headingEdits gives its old id to each heading that would lose one that is linked to.
func (d *Document) headingEdits(partsOf func(run int) []Part, anchors []string) []edit {
	if len(d.headings.spans) == 0 {
		return nil
	}
	linked := map[string]bool{}
	for _, name := range slices.Concat(d.Anchors(), anchors) {
		linked[name] = true
	}
	var edits []edit
	before, after := newSluggers(), newSluggers()
	for _, h := range d.headings.spans {
		list := strings.TrimSpace(finalBraces.FindString(d.Source[h.start:h.end]))
		if !attributeList.MatchString(list) {
			list = ""
		}
		if ownID.MatchString(list) {
			continue
		}
		oldText, newText := d.headingTexts(h, partsOf)
		var lost []string
		for i := range before {
			id := before[i].next(oldText)
			if id != after[i].next(newText) && linked[id] {
				lost = append(lost, id)
			}
		}
		if len(lost) > 0 {
			edits = append(edits, d.pin(h, list, lost[0]))
		}
	}
	return edits
}

func (d *Document) headingTexts(h span, partsOf func(run int) []Part) (before, after string) {
	var oldText, newText strings.Builder
	i := sort.Search(len(d.Runs), func(i int) bool { return d.Runs[i].Start >= h.start })
	for ; i < len(d.Runs) && d.Runs[i].End <= h.end; i++ {
		if d.Runs[i].inset {
			continue
		}
		parts := partsOf(i)
		if len(parts) == 0 {
			parts = d.Runs[i].Parts
		}
		oldText.WriteString(d.Runs[i].Text)
		for _, p := range parts {
			newText.WriteString(p.Text)
		}
	}
	return oldText.String(), newText.String()
}

// pin returns the edit that gives a heading an id: in its attribute list if the
// document uses those, and else as an empty anchor, which every renderer reads.
func (d *Document) pin(h span, list, id string) edit {
	switch {
	case list != "":
		end := len(strings.TrimRight(d.Source[:h.end-len("}")], " "))
		return edit{span{end, end}, " #" + id}
	case d.headings.attributes && d.format != MDX:
		return edit{span{h.end, h.end}, " {#" + id + "}"}
	}
	return edit{span{h.end, h.end}, `<a id="` + id + `"></a>`}
}
