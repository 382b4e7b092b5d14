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
		want     float32
	}{
		{English, "ferries", "ferry", 1}, {English, "cafés", "cafe", 1}, {English, "port", "report", 0},
		{other, "brücke", "hafenbrücken", 0.75}, {other, "моста", "мостом", 1}, {other, "мостами", "мост", 1},
		{other, "pont", "ponctuellement", 0}, {other, "1931", "19310", 0}, {other, "rat", "ratte", 0},
		{other, "kostet", "kosten", 1}, {other, "kostet", "kostenlose", 0.25}, {other, "kostenlose", "kosten", 0.4},
		{English, "septicemia", "septicemic", 0.7}, {English, "nation", "station", 0},
	} {
		if got := c.language.Akin(c.a)(c.b); got < c.want-0.05 || got > c.want+0.05 {
			t.Errorf("%s and %s: got %v", c.a, c.b, got)
		}
	}
}
