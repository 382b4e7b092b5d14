package words

import (
	"slices"
	"strings"
	"testing"
)

func languageOf(text string) Language { return LanguageOf(slices.Values([]string{text})) }

func TestContent(t *testing.T) {
	for text, want := range map[string]string{
		"The war didn't end in the spring.":   "war end spring",
		"Der Krieg war nicht in Sicht.":       "krieg sicht",
		"Sota ei päättynyt keväällä.":         "sota ei päättynyt keväällä",
		"大桥是免费的":                              "大 大桥 桥 免 免费 费",
		"Cars, sons and hats: war die hard 7": "cars sons hats war die hard 7",
	} {
		language := languageOf(text)
		if strings.HasPrefix(text, "Cars") {
			language = English
		}
		if got := strings.Join(slices.Collect(language.Content(text)), " "); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAkin(t *testing.T) {
	var other Language
	for _, c := range []struct {
		language Language
		a, b     string
		want     bool
	}{
		{English, "ferries", "ferry", true}, {English, "cafés", "cafe", true}, {English, "port", "report", false},
		{other, "brücke", "hafenbrücken", true}, {other, "моста", "мостом", true}, {other, "мостами", "мост", true},
		{other, "pont", "ponctuellement", false}, {other, "1931", "19310", false}, {other, "rat", "ratte", false},
	} {
		if got := c.language.Akin(c.a)(c.b); got != c.want {
			t.Errorf("%s and %s: got %v", c.a, c.b, got)
		}
	}
}
