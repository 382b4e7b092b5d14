package words

import (
	"slices"
	"strings"
	"testing"
)

func TestEveryFormGivesTheSameWords(t *testing.T) {
	for want, forms := range map[string][]string{
		"we wo n't go said the well known u s coach": {
			`"We won't go," said the well-known U.S. coach.`,
			"“We WON’T go,” said the well‑known U.S. coach.",
			"`` we wo n't go , '' said the well-known u.s. coach .",
			`" we wo n’t go , " said the well - known u.s. coach .`,
		},
		"it s 1 500 at 9 am you can not miss it": {
			"It's £1,500 (at 9am): you cannot miss it!",
			"it 's £ 1,500 -LRB- at 9 am -rrb- : you can not miss it !",
		},
		"i m gon na win ca n't lose": {"I'm gonna win, can't lose", "i 'm gon na win , ca n't lose"},
		"café ärger":                 {"Café ÄRGER", "Cafe\u0301 A\u0308rger"},
		"東 京 tower は 333 m":          {"東京Towerは333m。"},
		"हिन्दी भाषा":                {"हिन्दी भाषा।"},
		"an ton twas":                {"an'ton 'twas"},
		"a b":                        {"a\xffb", "\u0301a\x00b"},
		"":                           {"", " ... ", "-lrb-"},
	} {
		for _, text := range forms {
			if got := strings.Join(Split(text), " "); got != want {
				t.Errorf("Split(%q) = %q, want %q", text, got, want)
			}
		}
	}
}

const sample = "The harbour won't reopen until Friday, the mayor's office said, after 1,200 boats were moved."

func TestScannerDoesNotAllocate(t *testing.T) {
	var s Scanner
	scan := func() {
		for s.Reset(sample); s.Next(); {
			_ = s.Bytes()
		}
	}
	if n := testing.AllocsPerRun(10, scan); n != 0 {
		t.Errorf("%v allocations a scan, want 0", n)
	}
}

func FuzzScanner(f *testing.F) {
	for _, seed := range []string{sample, "n't n’t -lrb-", "東京\u0301\xff", "cannotn't İ"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var (
			s    Scanner
			seen []string
		)
		last := 0
		for s.Reset(text); s.Next(); {
			start, end := s.Span()
			if start < last || end <= start || end > len(text) || len(s.Bytes()) == 0 {
				t.Fatalf("word %q spans [%d, %d) after %d in %q", s.Bytes(), start, end, last, text)
			}
			last, seen = end, append(seen, string(s.Bytes()))
		}
		if !slices.Equal(seen, Split(text)) || len(seen) != Count(text) {
			t.Errorf("scanned %q; Split gives %q and Count %d", seen, Split(text), Count(text))
		}
	})
}

func BenchmarkScanner(b *testing.B) {
	var s Scanner
	b.SetBytes(int64(len(sample)))
	for b.Loop() {
		for s.Reset(sample); s.Next(); {
			_ = s.Bytes()
		}
	}
}

func TestLength(t *testing.T) {
	for text, want := range map[string]int{"": 0, " It's  a well-known U.S.\nfact. ": 5, "東京は晴れ。 OK": 6} {
		if got := Length(text); got != want {
			t.Errorf("Length(%q) = %d, want %d", text, got, want)
		}
	}
}
