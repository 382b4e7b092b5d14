package document

import (
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"

	"github.com/plumb/plumb/internal/testkit"
)

const template = `# A remark.
msgid ""
msgstr ""
"Project-Id-Version: shop\n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

#: app.py:10
#| msgid "Keep"
msgctxt "button"
msgid " Save\n"
msgstr ""

#, c-format
msgid "One file"
msgid_plural "%d files"
msgstr[0] ""
msgstr[1] ""

#, c-format
#~ msgid "Old"
#~ msgstr ""

msgid ""
"Two "
"lines"
msgstr ""
`

const templateProse = `"Сохранить"¦Один файл¦%d файлов¦Две строки`

func TestFillCatalogue(t *testing.T) {
	want := `# A remark.
msgid ""
msgstr ""
"Project-Id-Version: shop\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=3; plural=(n==1 ? 0 : n>=2 && n<=4 ? 1 : 2);\n"
"Language: cs_CZ\n"

#: app.py:10
#, fuzzy
#| msgid "Keep"
msgctxt "button"
msgid " Save\n"
msgstr " \"Uložit\"\n"

#, fuzzy, c-format
msgid "One file"
msgid_plural "%d files"
msgstr[0] "Jeden soubor"
msgstr[1] "%d souborů"
msgstr[2] "%d souborů"

#, c-format
#~ msgid "Old"
#~ msgstr ""

#, fuzzy
msgid ""
"Two "
"lines"
msgstr ""
"Dva řádky"
`
	for _, newline := range []string{"\n", "\r\n"} {
		source := strings.ReplaceAll(template, "\n", newline)
		got := translated(t, source, PO, `"Uložit"¦Jeden soubor¦%d souborů¦Dva řádky`, Target{Language: "cs-CZ"})
		if diff := cmp.Diff(strings.ReplaceAll(want, "\n", newline), got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func TestTranslationsAreLeftAlone(t *testing.T) {
	const done = "msgid \"\"\nmsgstr \"Language: de\\nContent-Type: text/plain; charset=utf-8\\n\"\n" +
		"\"Plural-Forms: nplurals=2; plural=n != 1;\\n\"\n\nmsgid \"a\"\nmsgstr \"\"\n\"b\"\n\n"
	source := done + "msgid \"c\"\nmsgstr \"\"\n"
	want := done + "#, fuzzy\nmsgid \"c\"\nmsgstr \"d\"\n"
	if got := translated(t, source, PO, "d", Target{Language: "de-AT"}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	_, err := parse(t, source, PO).Rewrite(nil, Target{Language: "fr"})
	testkit.WantError(t, err, `translations in "de"`, `"fr"`)
}

func languagesWithRules() []string {
	return strings.Fields("de pt " + strings.Join(slices.Sorted(maps.Values(pluralRules)), " "))
}

// checkWithMsgfmt has gettext check a catalogue, its fuzzy translations included.
func checkWithMsgfmt(t *testing.T, catalogue string) {
	t.Helper()
	if _, err := exec.LookPath("msgfmt"); err != nil {
		t.Skip("msgfmt is not installed")
	}
	msgfmt := exec.CommandContext(t.Context(), "msgfmt", "-c", "--use-fuzzy", "-o", filepath.Join(t.TempDir(), "out.mo"), "-")
	msgfmt.Stdin = strings.NewReader(catalogue)
	if complaints, err := msgfmt.CombinedOutput(); err != nil {
		t.Errorf("%v: %s\n%s", err, complaints, catalogue)
	}
}

func TestMsgfmtAcceptsEveryRule(t *testing.T) {
	_, headless, _ := strings.Cut(template, "\n\n")
	for _, languages := range pluralRules {
		for _, source := range []string{template, headless} {
			checkWithMsgfmt(t, translated(t, source, PO, templateProse, Target{Language: strings.Fields(languages)[0]}))
		}
	}
}

// The rules must group numbers as those of Unicode's CLDR do.
func TestPluralRules(t *testing.T) {
	for _, name := range languagesWithRules() {
		if name == "oc" || name == "mk" || name == "lv" { // which x/text lacks, has an older rule for, and gettext differs on
			continue
		}
		rule := pluralRuleOf(name)
		tokens := pluralToken.FindAllString(pluralForms.FindStringSubmatch(rule.text)[2], -1)
		ours, theirs := map[plural.Form]int{}, map[int]plural.Form{}
		for n := 1; n < 300; n++ {
			form, category := pluralForm(tokens, n), plural.Cardinal.MatchPlural(language.Make(name), n, 0, 0, 0, 0)
			if _, seen := ours[category]; !seen {
				ours[category] = form
			}
			if _, seen := theirs[form]; !seen {
				theirs[form] = category
			}
			if ours[category] != form || theirs[form] != category {
				t.Errorf("%s: %d has form %d, which CLDR groups otherwise", name, n, form)
				break
			}
		}
	}
}
