package extractive

import (
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
)

// splitCases mark each boundary with a bar.
func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' }

var splitCases = map[string]string{
	"plain":               "It rained.| Did it stop?| No!| It got worse.",
	"titles":              "Dr. Okafor met Gov. Reyes and Lt. Col. Tan.| They spoke.",
	"initials":            "J. A. Whitlock wrote to Ada K. Moss.| She chose plan B.| It failed.",
	"acronyms":            "The U.S. Senate sat until 9 p.m. Tuesday in the U.S.| The vote was at 10p.m.| He lost.",
	"companies":           "Acme Inc. rose, as did Bolt Co. Ltd. and others, etc.| But Main St. Bank fell.",
	"numbers":             "See Fig. 3 and No. 7 of Jan. 5.| He said no.| Pi is 3.14.| 42 people came in the 1990s.| Few left.",
	"scholarship":         "Lee et al. (2019) use it, e.g. BERT vs. GPT.| It took 5 ms.| We agree.[12]| Others don't.| Fine.",
	"addresses":           "Go to https://example.org/a.B?q=1.| Or write to a.b@example.org.| Thanks.",
	"quotes":              `"Why?" she asked.| "Stop."| He did (at last.)| ‘Good.’| Then „Ja.“| Fine.`,
	"ellipses":            "Well... maybe . . . not…| Then again?!| Yes.",
	"small start":         "Sales fell.| iPhone sales did not, approx. none.",
	"capitals":            "MR. HALE LEFT THE U.S. EMBASSY AT 5 P.M.| HE DID NOT RETURN.| POLICE ARE LOOKING.",
	"no capitals":         "mr. hale left .| `` why ? ''| nobody knows .\n|the end .",
	"chinese":             "今天下雨。|他说：“别出门！”|你去吗?|不去。",
	"japanese":            "彼は「行く。」と言った。|値は３．５です！|「本当？」",
	"other scripts":       "यह घर है।| वह बड़ा है।| هل أنت هنا؟| نعم.| Это А. С. Пушкин.| Он поэт.",
	"french":              "Il a dit : « Non. »| Puis il est parti.",
	"wrapped":             "The council voted on Monday to ask\nMayor Lindqvist and her deputy Mr.\nOrtiz to reopen the old harbour.| It\nwill cost less than feared.",
	"wrapped capitals":    "THE COUNCIL VOTED ON MONDAY TO ASK\r\nTHE MAYOR TO REOPEN THE HARBOUR.| IT\r\nWILL COST LITTLE.",
	"wrapped chinese":     "市议会星期一投票决定重新开放\n旧港口。|费用低于预期。",
	"headings":            "Harbour to reopen\n|The council voted on Monday to reopen the old harbour.\n\n|What comes next\n\n|Work starts soon.",
	"long heading":        "Council Votes to Reopen the Old Harbour\n|Work starts in the spring.",
	"markdown":            "# 1. Plan\n|do this first\n|- buy rope\n|- fix the hull\n|1. Launch it.\n|2. Sail.",
	"rules":               "***\nNotes\n=====\n|It floats.\n\n* * *\n\n|It sails.",
	"a paragraph a line":  strings.Repeat("Long ", 40) + "line in the U.S.\n|Officials agreed\r|More follows.",
	"bad bytes and marks": "\uFEFFOne\xff.| Two\x00.",
	"no words":            "?!",
}

func TestSplit(t *testing.T) {
	for name, marked := range splitCases {
		var got, want []string
		for piece := range strings.SplitSeq(marked, "|") {
			want = append(want, strings.TrimFunc(piece, isBlank))
		}
		for _, s := range Split(strings.ReplaceAll(marked, "|", "")).Sentences {
			got = append(got, s.Text)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func FuzzSplit(f *testing.F) {
	for _, marked := range splitCases {
		f.Add(strings.ReplaceAll(marked, "|", ""))
	}
	f.Add(" \n\t")
	f.Fuzz(func(t *testing.T, text string) {
		for _, doc := range []Document{Split(text), FromLines(text)} {
			end := 0
			for _, s := range doc.Sentences {
				if s.Start < end || s.Text == "" || text[s.Start:s.End] != s.Text {
					t.Fatalf("%+v is not the next piece of %q", s, text)
				}
				if gap := text[end:s.Start]; strings.TrimFunc(gap, isBlank) != "" {
					t.Fatalf("%q of %q is in no sentence", gap, text)
				}
				end = s.End
			}
			if strings.TrimFunc(text[end:], isBlank) != "" {
				t.Fatalf("the end of %q is in no sentence", text)
			}
		}
	})
}

// BenchmarkSplit includes texts that would make a careless splitter quadratic.
func BenchmarkSplit(b *testing.B) {
	for name, unit := range map[string]string{
		"prose":    "Dr. Okafor told the U.S. Senate that the harbour would reopen on Jan. 5. Few believed her.\n",
		"initials": "A. ", "dots": ". ", "acronym": "a.", "rules": "--\n", "wide stops": "。 ",
	} {
		text := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Split(text)
			}
		})
	}
}
