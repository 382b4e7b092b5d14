package translate

import (
	"slices"
	"strings"
)

// isHeader reports whether a line names its columns: by their roles, or as two languages.
// Taken for a term, such a line would have "English" translated as "German".
func (t Term) isHeader() bool {
	source, target := strings.ToLower(t.Source), strings.ToLower(t.Targets[0])
	namesSource := strings.HasPrefix(source, "source") || source == "term"
	namesTarget := strings.HasPrefix(target, "target") || target == "translation"
	from, to := languageIndex(source), languageIndex(target)
	return namesSource && namesTarget || from >= 0 && to >= 0 && from != to
}

// languageIndex returns the place in languageNames of a name or a code in lower case, with any region, or -1.
func languageIndex(name string) int {
	if i := strings.IndexAny(name, "-_("); i >= 0 {
		name = strings.TrimSpace(name[:i])
	}
	return slices.IndexFunc(languageNames, func(names string) bool {
		return slices.Contains(strings.Fields(names), name)
	})
}

// languageNames has the code, the English name and the own name of the languages that are most often translated.
var languageNames = []string{
	"ar arabic العربية", "bg bulgarian български", "ca catalan català", "cs czech čeština", "da danish dansk",
	"de german deutsch", "el greek ελληνικά", "en english", "es spanish español", "et estonian eesti",
	"fa persian فارسی", "fi finnish suomi", "fr french français", "he hebrew עברית", "hi hindi हिन्दी",
	"hr croatian hrvatski", "hu hungarian magyar", "id indonesian indonesia", "it italian italiano",
	"ja japanese 日本語", "ko korean 한국어", "lt lithuanian lietuvių", "lv latvian latviešu", "nl dutch nederlands",
	"no nb norwegian norsk", "pl polish polski", "pt portuguese português", "ro romanian română",
	"ru russian русский", "sk slovak slovenčina", "sl slovenian slovenščina", "sr serbian српски",
	"sv swedish svenska", "th thai ไทย", "tr turkish türkçe", "uk ukrainian українська", "vi vietnamese",
	"zh chinese 中文",
}
