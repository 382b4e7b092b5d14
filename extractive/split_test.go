package extractive

import (
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
)

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' }

// splitCases mark each boundary with a bar.
var splitCases = map[string]string{
	"plain":                 "It rained.| Did it stop?| No!| It got worse.",
	"titles":                "Dr. Okafor met Gov. Reyes and Lt. Col. Tan.| They spoke.",
	"initials":              "J. A. Whitlock wrote to Ada K. Moss.| She chose plan B.| It failed.",
	"acronyms":              "The U.S. Senate sat until 9 p.m. Tuesday in the U.S.| The vote was at 10p.m.| He lost.",
	"companies":             "Acme Inc. rose, as did Bolt Co. Ltd. and others, etc.| But Main St. Bank fell.",
	"numbers":               "See Fig. 3 and No. 7 of Jan. 5.| He said no.| Pi is 3.14.| 42 people came in the 1990s.| Few left.",
	"scholarship":           "Lee et al. (2019) use it, e.g. BERT vs. GPT.| It took 5 ms.| We agree.[12]| Others don't.| Fine.",
	"addresses":             "Go to https://example.org/a.B?q=1.| Or write to a.b@example.org.| Thanks.",
	"quotes":                `"Why?" she asked.| "Stop."| He did (at last.)| ‘Good.’| Then „Ja.“| Fine.`,
	"ellipses":              "Well... maybe . . . not…| Then again?!| Yes.",
	"small start":           "Sales fell.| iPhone sales did not, approx. none.",
	"capitals":              "MR. HALE LEFT THE U.S. EMBASSY AT 5 P.M.| HE DID NOT RETURN.| POLICE ARE LOOKING.",
	"no capitals":           "mr. hale left .| `` why ? ''| nobody knows .\n|the end .",
	"chinese":               "今天下雨。|他说：“别出门！”|你去吗?|不去。",
	"japanese":              "彼は「行く。」と言った。|値は３．５です！|「本当？」",
	"other scripts":         "यह घर है।| वह बड़ा है।| هل أنت هنا؟| نعم.| Это А. С. Пушкин.| Он поэт.",
	"french":                "Il a dit : « Non. »| Puis il est parti.",
	"wrapped":               "The council voted on Monday to ask\nMayor Lindqvist and her deputy Mr.\nOrtiz to reopen the old harbour.| It\nwill cost less than feared.",
	"wrapped capitals":      "THE COUNCIL VOTED ON MONDAY TO ASK\r\nTHE MAYOR TO REOPEN THE HARBOUR.| IT\r\nWILL COST LITTLE.",
	"wrapped chinese":       "市议会星期一投票决定重新开放\n旧港口。|费用低于预期。",
	"headings":              "Harbour to reopen\n|The council voted on Monday to reopen the old harbour.\n\n|What comes next\n\n|Work starts soon.",
	"long heading":          "Council Votes to Reopen the Old Harbour\n|Work starts in the spring.",
	"markdown":              "# 1. Plan\n|do this first\n|- buy rope\n|- fix the hull\n|1. Launch it.\n|2. Sail.",
	"rules":                 "***\nNotes\n=====\n|It floats.\n\n* * *\n\n|It sails.",
	"a paragraph a line":    strings.Repeat("Long ", 40) + "line in the U.S.\n|Officials agreed\r|More follows.",
	"bad bytes and marks":   "\uFEFFOne\xff.| Two\x00.",
	"ampersand":             "She joined the Mfg. & Eng. division last spring.",
	"chat":                  "Ann: can we ship on friday|\nBob: no the migration is not done|\nAnn: ok then we ship on monday|\nCy: i will tell support|\nBob: and i will finish the migration",
	"citations":             "Salt raises blood pressure in most adults.[1,2]| Regular exercise lowers it within weeks.[3-5]| Short sleep also plays a part.[6, 7]| A diet rich in fruit helps.[8,9]| Many patients still need drugs.|\n\nSmoking narrows the arteries.12| Alcohol adds to the risk.³| Age matters too.4,5| Genes do as well.|\n\nThe tower is old.[citation needed]| It leans.[a]| Nobody minds.[note 2]| It stands.|\n\nआज बारिश हुई।[५]| हम घर पर रहे।[६]| कल धूप होगी।|\n\nThe bridge opened in spring. [4]| It carries two tracks.",
	"de":                    "Der Bundestag hat am 3. Oktober ein neues Gesetz beschlossen.| Es kostet ca. 5 Mrd. Euro und gilt ab dem 1. Januar.| Im 19. Jahrhundert gab es z. B. Zölle bzw. Abgaben auf Salz.| Der 1. FC Köln ist laut Art. 5 Abs. 2 nicht betroffen.",
	"es":                    "La Sra. García viajó a EE. UU. con la Dra. Ruiz.| ¿Por qué?| El Gral. Pérez vive en la Avda. Libertad, núm. 5.",
	"fr":                    "M. Dupont a rencontré Mme Martin av. Foch.| « C'est fini ! » a-t-il dit.| Il a ajouté : « Nous partons. »| Voir p. 12 et l'art. L. 111-1 du code.",
	"german ordinals":       "Die Fähre nach Skarra fährt ab dem 4. Mai nicht mehr.| Der Anleger der Fähre wird bis zum 30. Oktober repariert.| Das Wetter war gestern schön.| Die Stadt zahlt für den Anleger und die Fähre zwei Millionen Euro.| Es ist der 3. Versuch der Stadt.",
	"markdown link":         "See [the rules.](https://example.org/r)| Then sign the form.",
	"no space":              "The barn burned down.|Nobody was hurt.|\n\nआज बारिश हुई।|हम घर पर रहे।",
	"other stops":           "Πού είναι το λιμάνι;| Είναι κοντά στην αγορά.|\n\nΠού είναι η αγορά;| Είναι εδώ.|\n\nԱյսօր անձրև է գալիս:| Մենք տանն ենք:",
	"ru":                    "В 2021 г. в г. Казани открылся завод им. А. С. Попова.| По словам проф. Иванова, он выпустит 20 тыс. приборов, т. е. вдвое больше плана.| Завод стоит на ул. Ленина, д. 5.| Инвестиции составили 3 млрд руб.| Работу получили 400 человек.",
	"russian abbreviations": "Проф. Орлова живёт на ул. Садовой в д. 7.| Театр им. Чехова стоит рядом.",
	"single letter":         "The coat comes in size M.| Sleeves run long.| Oranges are rich in vitamin C.| Doctors recommend one a day.",
	"ethiopic, burmese":     "ሰላም ነው።|ደህና ነኝ።\n\n|မိုးရွာသည်၊ အေးသည်။|အိမ်မှာနေသည်။",
	"code":                  "The type wraps a strings.Builder and calls time.Now at example.Com or x.org/a?The end.| It sets α; The rest is v1.2 Beta.",
	"not ordinals":          "I am 25.| Living here is fine.| Er kam auf Platz 3.| Müller gewann am 3.| Die Feier war am 4. 10. 2021 in der Hauptstr. 5.",
	"more languages":        "Il Sig. Rossi e la Dott.ssa Neri.| Dhr. Smit woont o.a. In Gent, blz. 4.| Mieszka przy ul. Długiej, tzn. Tam.| Das sind Äpfel usw.| Sie sind reif.",
	"foreign words":         "He has a big ego.| Sales fell for the vice pres.\n\n|It was a gal.| Pat sang.| Он помог им.| Они ушли и т. д.| Завод стоит.",
	"speakers":              "Hon. A. Roy (Laval, Lib.): Yes.| Thanks\n|The Chair: and you\n|Hon. A. Roy: no",
	"labels":                "Q. Is it open?| A. Yes, it is.",
	"wrapped ordinal":       "Der Bundestag hat das Gesetz am\n3. Oktober beschlossen.",
	"no words":              "?!",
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

func TestSplitter(t *testing.T) {
	for _, c := range []struct {
		splitter       Splitter
		text           string
		plain, setting int // sentences, without the settings and with them
	}{
		{Splitter{Abbreviations: []string{"Xfr.", "k. Wst."}}, "Ask Xfr. Holm or k. Wst. Berg. Ask Xfr. The end.", 5, 3},
		{Splitter{Language: "de-AT"}, "Wir danken Mag. Huber.", 2, 1},
		{Splitter{Language: "tr"}, "Bugün 3. Ordu geldi.", 2, 1},
		{Splitter{Language: "en"}, "It stands on the Avda. Nobody minds the Gral. Pérez left.", 1, 3},
		{Splitter{Language: "ja"}, "Sra. Ruiz left. 彼は来た。", 2, 2},
	} {
		doc, err := c.splitter.Split(c.text)
		if plain := Split(c.text); err != nil || len(plain.Sentences) != c.plain || len(doc.Sentences) != c.setting {
			t.Errorf("%+v: %v, %v; without it %v", c.splitter, doc, err, plain)
		}
	}
	for cause, s := range map[string]Splitter{"german": {Language: "german"}, "a, b": {Abbreviations: []string{"a, b"}}} {
		if _, err := s.Split(""); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%+v gives %v", s, err)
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
		"citations": "a.[1", "links": "a.](", "turns": "A: b\nB: c\n", "ordinals": "am 3. ",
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
