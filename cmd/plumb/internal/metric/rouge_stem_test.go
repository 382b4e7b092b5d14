package metric

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
)

// The stems are those of NLTK's own Snowball stemmers, which lack Irish, Tamil and Turkish.
func TestEachLanguageHasItsStemmer(t *testing.T) {
	for _, c := range [][3]string{
		{"ar", "المكتبات", "مكتب"}, {"da", "regeringerne", "regering"}, {"de-CH", "regierungen", "regier"},
		{"es", "gobiernos", "gobi"}, {"fi", "hallituksessa", "hallituks"}, {"FR", "gouvernements", "gouvern"},
		{"hu", "kormányok", "kormány"}, {"it", "governativi", "govern"}, {"nb", "regjeringene", "regjering"},
		{"nl", "regeringen", "reger"}, {"pt_BR", "governos", "govern"}, {"ro", "guvernelor", "guvern"},
		{"rus", "правительством", "правительств"}, {"sv", "regeringarna", "regering"},
	} {
		if _, stem, err := stemmerFor(c[0]); err != nil {
			t.Error(err)
		} else if got := stem(c[1]); got != c[2] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[2])
		}
	}
}

func TestRougeStemsTheLanguageThatIsNamed(t *testing.T) {
	const (
		russian = `{"candidate": "Правительство подняло налоги", "reference": "Налогов правительством подняли"}`
		german  = `{"candidate": "Die Regierungen erhöhten Steuern", "reference": "die Regierung erhöht Steuer"}`
		english = `{"candidate": "The governments raised their taxes", "reference": "The government raises their tax"}`
	)
	for _, c := range [][3]string{{russian, "ru", "snowball-russian"}, {german, "de", "snowball-german"},
		{english, "en-GB", "yes"}} {
		if got := rougeTotal(t, c[0], "-stem", "-language", c[1]); got.Rouge1.F != 1 ||
			!strings.Contains(got.Signature, "|stem:"+c[2]+"|") {
			t.Errorf("%s: F is %v under %s", c[1], got.Rouge1.F, got.Signature)
		}
	}
	for _, tag := range []string{"ja", "und", "german"} {
		program.Run(t, german, "rouge", "-stem", "-language", tag).Exits(t, cli.ExitUsage, "-language", tag)
	}
	program.Run(t, german, "rouge", "-language", "de").Exits(t, cli.ExitUsage, "-language", "-stem")
}

func TestRougeSplitsInTheLanguageThatIsNamed(t *testing.T) {
	const pair = `{"candidate": "Piove. Si parte.", "reference": "Si parte. Piove."}`
	if got := rougeTotal(t, pair, "-split", "-language", "ja"); got.RougeLsum.F != 1 ||
		!strings.Contains(got.Signature, "|split:ja") {
		t.Errorf("F is %v under %s", got.RougeLsum.F, got.Signature)
	}
	program.Run(t, pair, "rouge", "-split", "-language", "no such tag").Exits(t, cli.ExitUsage, "-language")
}

func FuzzSnowball(f *testing.F) {
	for _, word := range []string{"", "a", "erhöhten", "налогов", "المكتبات", "kitaplarımızdan", "புத்தகங்கள்",
		"bhfuinneog", "東", strings.Repeat("ä", 100)} {
		f.Add(word)
	}
	f.Fuzz(func(t *testing.T, word string) {
		word = strings.ToValidUTF8(word, "")
		for tag := range snowballStemmers {
			if _, stem, _ := stemmerFor(tag); !utf8.ValidString(stem(word)) {
				t.Errorf("%s: the stem of %q is %q", tag, word, stem(word))
			}
		}
	})
}
