package document

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// field returns the value of a line of the header, or "".
func (c *catalogue) field(name string) string {
	for _, line := range c.fields {
		if key, value, _ := strings.Cut(line, ":"); strings.EqualFold(key, name) {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// plurals returns the rule that the header states, or else that of its language.
func (c *catalogue) plurals() pluralRule {
	if rule, ok := parsePluralRule(c.field("Plural-Forms")); ok {
		return rule
	}
	return pluralRuleOf(c.field("Language"))
}

// headerEdits makes the header of a PO file name a language, its plural forms and UTF-8. It returns those forms too.
func (d *Document) headerEdits(language string) ([]edit, pluralRule, error) {
	c := &d.catalogue
	stated := c.field("Language")
	isOther := language != "" && primaryLanguage(stated) != primaryLanguage(language)
	if isOther && stated != "" && c.translated {
		const problem = "document: the catalogue has translations in %q, so it cannot be filled in %q: use its template"
		return nil, pluralRule{}, fmt.Errorf(problem, stated, language)
	}
	rule := c.plurals()
	if isOther && !c.hasPlurals {
		rule = pluralRuleOf(language)
	}
	fields := slices.Clone(c.fields)
	if isOther {
		fields = withField(fields, "Language", localeOf(language))
	}
	if !strings.HasSuffix(strings.ToLower(c.field("Content-Type")), "charset=utf-8") {
		fields = withField(fields, "Content-Type", "text/plain; charset=UTF-8")
	}
	fields = withField(fields, "Plural-Forms", rule.text)
	if slices.Equal(fields, c.fields) {
		return nil, rule, nil
	}
	var text strings.Builder
	text.WriteString(`msgstr ""`)
	for _, line := range fields {
		text.WriteString(c.newline + `"` + line + `\n"`)
	}
	if c.header != nil {
		return []edit{{c.header.translations[0].span, text.String()}}, rule, nil
	}
	start := len(d.Source) - len(strings.TrimPrefix(d.Source, byteOrderMark))
	return []edit{{span{start, start}, `msgid ""` + c.newline + text.String() + c.newline + c.newline}}, rule, nil
}

func withField(fields []string, name, value string) []string {
	for i, line := range fields {
		key, old, _ := strings.Cut(line, ":")
		if !strings.EqualFold(key, name) {
			continue
		}
		if strings.TrimSpace(old) != value {
			fields[i] = name + ": " + value
		}
		return fields
	}
	return append(fields, name+": "+value)
}

// localeOf returns gettext's name for a language: pt_BR for pt-BR.
func localeOf(language string) string { return strings.ReplaceAll(language, "-", "_") }

// messageEdits fills the translations of the message that run i is in, if each of its runs has parts.
func (w *writer) messageEdits(i int) (edits []edit, next int) {
	m := w.catalogue.messageAt(w.Runs[i].Start)
	complete := true
	for next = i; next < len(w.Runs) && w.Runs[next].Start < m.end(); next++ {
		run := &w.Runs[next]
		parts := w.checked(next)
		complete = complete && len(parts) > 0
		text, _ := w.render(run, parts, nil)
		edits = append(edits, edit{span{run.Start, run.End}, text})
	}
	if !complete {
		return nil, next
	}
	one := edited(w.Source, m.id.value(), edits)
	if m.plural.strings == nil {
		return sorted([]edit{w.fuzzyEdit(m), {m.translations[0].span, `msgstr "` + one + `"`}}), next
	}
	forms := w.pluralForms(m, one, edited(w.Source, m.plural.value(), edits))
	return sorted([]edit{w.fuzzyEdit(m), {span{m.translations[0].start, m.end()}, forms}}), next
}

var placeholder = regexp.MustCompile(`%|\{`)

// pluralForms returns the msgstr lines of a message with a plural, given the two translations.
func (w *writer) pluralForms(m *entry, one, many string) string {
	// "One file" does not do for a form that 21 has too.
	showsNumber := len(placeholder.FindAllString(one, -1)) >= len(placeholder.FindAllString(many, -1))
	var lines []string
	for form := range max(w.plurals.forms, len(m.translations)) {
		switch {
		case form < len(m.translations) && !m.translations[form].isEmpty():
			lines = append(lines, w.Source[m.translations[form].start:m.translations[form].end])
		case form >= w.plurals.forms:
		case form == w.plurals.singular && (w.plurals.onlyOne || showsNumber):
			lines = append(lines, fmt.Sprintf(`msgstr[%d] "%s"`, form, one))
		default:
			lines = append(lines, fmt.Sprintf(`msgstr[%d] "%s"`, form, many))
		}
	}
	return strings.Join(lines, w.catalogue.newline)
}

func (w *writer) fuzzyEdit(m *entry) edit {
	flags := w.Source[m.flags.start:m.flags.end]
	switch {
	case flags == "":
		return edit{span{m.start, m.start}, "#, fuzzy" + w.catalogue.newline}
	case strings.Contains(flags, "fuzzy"):
		return edit{m.flags, flags}
	}
	return edit{m.flags, "#, fuzzy," + flags[len("#,"):]}
}
