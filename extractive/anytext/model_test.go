package anytext

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/rankertest"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/internal/text/words"
)

// ferry returns an article whose news is in sentence 1, after a sentence of padding.
func ferry() extractive.Document {
	return extractive.Split(string(testkit.Must(os.ReadFile("../news/testdata/ferry.txt"))))
}

// In each the news is in sentence 2, and the others are asides and details.
var articles = map[string][]string{
	"German": {
		"Es war ein kühler Morgen.", "Möwen kreisten.",
		"Die Fähre zur Insel Skarra wird ab Oktober für sechs Monate eingestellt, weil der Anleger repariert werden muss.",
		"Die Reparatur des Anlegers kostet vier Millionen.", "Viele Inselbewohner brauchen die Fähre täglich.",
		"Auf Skarra rechnet man mit harten Monaten.", "Später gab es Kaffee.",
	},
	"Russian": {
		"Утро выдалось холодным.", "Кричали чайки.",
		"Паром на остров Скарра с октября закроют на шесть месяцев из-за ремонта причала.",
		"Ремонт причала обойдётся в четыре миллиона.", "Жители острова пользуются паромом каждый день.",
		"На Скарре ждут трудных месяцев.", "Потом подали кофе.",
	},
	"Arabic": {
		"كان الصباح باردا.", "حلقت النوارس.",
		"ستتوقف العبارة المتجهة إلى جزيرة سكارا ستة أشهر بدءا من أكتوبر بسبب إصلاح الرصيف.",
		"يكلف إصلاح الرصيف أربعة ملايين.", "يسافر سكان الجزيرة بالعبارة كل يوم.",
		"تنتظر سكارا أشهر صعبة.", "ثم قدمت القهوة.",
	},
	"Chinese": {
		"早晨很冷。", "海鸥在盘旋。",
		"由于码头需要维修，通往斯卡拉岛的渡轮将从十月起停运六个月。",
		"码头维修费用为四百万。", "岛上居民每天都乘坐渡轮。",
		"斯卡拉岛将面临艰难的几个月。", "随后大家喝了咖啡。",
	},
}

func TestFindsTheNewsInAnyLanguageAndPlace(t *testing.T) {
	for language, sentences := range articles {
		for shift := range sentences {
			doc := extractive.FromSentences(slices.Concat(sentences[shift:], sentences[:shift]))
			if got := testkit.Must(extractive.Summarize(t.Context(), Default(), doc, extractive.Options{Sentences: 1})); got.Text != sentences[2] {
				t.Errorf("%s, from sentence %d on: %s", language, shift, got.Text)
			}
		}
	}
}

func stems(text string) (list []string) {
	var s words.Scanner
	for s.Reset(text); s.Next(); {
		list = append(list, shapes{}.LookUp(&s).Stem)
	}
	return list
}

func TestFormsOfAWordAreOneTerm(t *testing.T) {
	for text, want := range map[string]int{
		"Regierung Regierungen regierte": 1,
		"остров острова острова\u0301ми": 1,
		"جزيرة الجزيرة وَالْجَزِيرَة":    1,
		"정부가 정부는 정부의":                    1,
		"काम कम":                         2,
		"1234567 1234568":                2,
		"渡轮":                             2,
	} {
		if got := stems(text); len(slices.Compact(slices.Clone(got))) != want {
			t.Errorf("%s has the stems %q, want %d distinct", text, got, want)
		}
	}
}

func TestOtherPunctuationReadsAsEnglish(t *testing.T) {
	affinities := func(sentences ...string) []float32 {
		return testkit.Must(Default().Affinities(t.Context(), extractive.FromSentences(sentences)))
	}
	want := affinities(`渡轮,码头:"停运"(十月)前?`, "l ile ferme")
	if got := affinities("渡轮，码头：「停运」（十月）前？", "l’ile ferme"); !slices.Equal(got, want) {
		t.Errorf("affinities %v, and %v with English punctuation", got, want)
	}
	if slices.Equal(affinities("渡轮码头停运十月前", "l ile ferme"), want) {
		t.Error("punctuation is not read at all")
	}
}

func TestNoTextIsRefused(t *testing.T) {
	sentence := rapid.OneOf(rapid.String(), rapid.SampledFrom(slices.Concat(articles["Arabic"], articles["Chinese"], []string{"\xff", "ال\u064e", "\u0301"})))
	rapid.Check(t, func(t *rapid.T) {
		doc := extractive.FromSentences(rapid.SliceOfN(sentence, 0, 16).Draw(t, "sentences"))
		opts := extractive.Options{Sentences: rapid.IntRange(0, 12).Draw(t, "n"), Words: rapid.IntRange(0, 60).Draw(t, "words")}
		opts.Affinities = true
		got := testkit.Must(extractive.Summarize(context.Background(), Default(), doc, opts))
		if !slices.Equal(got.Affinities, testkit.Must(Default().Affinities(context.Background(), doc))) {
			t.Fatalf("the summary's affinities are not the model's: %v", got.Affinities)
		}
	})
}

func TestRank(t *testing.T) { rankertest.Rank(t, Default(), ferry(), 0) }

func TestMemoryIsBounded(t *testing.T) {
	texts := rankertest.LargeTexts()
	texts["one letter"] = slices.Repeat([]string{"a."}, 330_000)
	texts["no words"] = slices.Repeat([]string{"?!"}, 330_000)
	texts["one word"] = []string{strings.Repeat("a", 1<<20)}
	for name, sentences := range texts {
		t.Run(name, func(t *testing.T) { rankertest.Bounded(t, Default(), sentences) })
	}
}

func TestRefusals(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Default().Select(cancelled, ferry(), 3); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
	if _, err := Default().Rank(t.Context(), ferry(), -1); err == nil {
		t.Error("-1 sentences were ranked")
	}
	if _, err := new(Model).Affinities(t.Context(), ferry()); !errors.Is(err, errNoModel) || !errors.Is(new(Model).Save("model"), errNoModel) {
		t.Errorf("the zero Model: %v", err)
	}
}
