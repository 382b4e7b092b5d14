package rouge_test

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/plumb/plumb/rouge"
)

func TestUnicodeTokens(t *testing.T) {
	s := newScorer(t, rouge.Options{})
	for text, want := range map[string]string{
		"Für fär, STRAẞE!":     "für fär strasse",
		"e\u0301le\u0300ve":    "élève",
		"ＡＢＣ１２ ﬁn":             "abc12 fin",
		"ΟΔΥΣΣΕΥΣ Οδυσσευς":    "οδυσσευσ οδυσσευσ",
		"wa\u00adll a\u200bb":  "wall a b",
		"don’t a\u00a0b—c":     "don t a b c",
		"हिन्दी भाषा।":         "हिन्दी भाषा",
		"بَيْت، كبير":          "بَيْت كبير",
		"벽을 쌓다":                "벽을 쌓다",
		"石匠在2019年用Go。":         "石 匠 在 2019 年 用 go",
		"ｶﾞラスのビール":             "ガ ラ ス の ビ ー ル",
		"ที่นี่ ๑๒":            "ที่ นี่ ๑๒",
		"\u0301a \u0301 \xffb": "a b",
	} {
		if got := strings.Join(s.Tokens(text), " "); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestPerlKeepsOnlyASCIILettersAndDigits(t *testing.T) {
	s := newScorer(t, rouge.Options{Profile: rouge.Perl})
	for c := range 256 {
		for before := range 9 {
			prefix := strings.Repeat("z", before+1)
			want := []string{prefix, "0"}
			if r := rune(c); r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
				want = []string{prefix + string(unicode.ToLower(r)) + "0"}
			}
			if got := s.Tokens(prefix + string([]byte{byte(c), '0'})); !slices.Equal(got, want) {
				t.Fatalf("byte %#x: got %q, want %q", c, got, want)
			}
		}
	}
}

func TestEveryLetterMatchesItsOtherCases(t *testing.T) {
	s := newScorer(t, rouge.Options{})
	for r := range unicode.MaxRune {
		if other := unicode.SimpleFold(r); other != r {
			if a, b := s.Tokens(string(r)), s.Tokens(string(other)); !slices.Equal(a, b) {
				t.Errorf("%U gives %q, and %U gives %q", r, a, other, b)
			}
		}
	}
}

func TestIdenticalTextsScoreOneInEveryScript(t *testing.T) {
	s := newScorer(t, rouge.Options{Metrics: everyMetric, Stem: true})
	perfect := rouge.Score{Precision: 1, Recall: 1, F: 1}
	for name, script := range unicode.Scripts {
		letters := firstLetters(script, 3)
		if letters == "" {
			continue
		}
		text := strings.Repeat(letters+" ", 3) + "\n" + letters + " " + letters
		scores := s.Score(text, text)
		for m := rouge.Rouge1; m <= rouge.RougeSU; m <<= 1 {
			if got := scores.Get(m); m != rouge.RougeN && got != perfect {
				t.Errorf("%s, metric %#x: got %v", name, m, got)
			}
		}
	}
}

func firstLetters(script *unicode.RangeTable, n int) string {
	var r rune
	if len(script.R16) > 0 {
		r = rune(script.R16[0].Lo)
	} else {
		r = rune(script.R32[0].Lo)
	}
	var letters []rune
	for end := r + 256; r < end && len(letters) < n; r++ {
		if unicode.Is(script, r) && unicode.IsLetter(r) {
			letters = append(letters, r)
		}
	}
	return string(letters)
}
