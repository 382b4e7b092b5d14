package document

import (
	"strings"
	"testing"
)

const (
	unnamedSpeech = "We have to decide whether the move is in March. The lease ends in May."
	namedSpeech   = "Ann Lee> When do we move?|Bob Ray> In May. The lease ends then.|Ann Lee> Good."
)

var transcripts = [][2]string{
	{
		"[00:00:00.000 --> 00:00:04.000]   We have to decide\n[00:00:04.000 --> 00:00:08.000]   whether the move is in\n" +
			"[00:00:08.000 --> 00:00:12.000]   March. The lease ends in May.\n",
		unnamedSpeech,
	},
	{"0:00\nWe have to decide\n0:04\nwhether the move is in\n0:08\nMarch. The lease ends in May.", unnamedSpeech},
	{"(0:01) We have to decide\n(0:04) whether the move is in\n(0:08) March. The lease ends in May.", unnamedSpeech},
	{"0:00\nOkay\n0:02\nwe start\n0:04\nnow", "Okay we start now"},
	{
		"Notes of Monday.\n\nAnn Lee  0:00\nWhen do we move?\n\nBob Ray  0:08\nIn May.\n\nThe lease ends then.\n\nAnn Lee  0:16\nGood.\n",
		"Notes of Monday.|" + namedSpeech,
	},
	{"[Ann Lee] 14:02:11\nWhen do we move?\n\n[Bob Ray] 14:02:20\nIn May. The lease ends then.\n\n[Ann Lee] 14:09:00\nGood.", namedSpeech},
	{"Ann Lee\nWhen do we move?\n\nBob Ray\nIn May. The lease ends then.\n\nAnn Lee\nGood.", namedSpeech},
	{
		"0:0:0.0 --> 0:0:4.0\nAnn Lee\nWhen do we move?\n0:0:4.0 --> 0:0:6.0\nBob Ray\nIn May. The\n" +
			"0:0:6.0 --> 0:0:8.0\nBob Ray\nlease ends then.\n0:0:8.0 --> 0:0:9.0\nAnn Lee\nGood.",
		namedSpeech,
	},
	{"[0:00] Ann Lee: When do we move?\n[0:04] Bob Ray: In May. The\n[0:06] lease ends then.\n[0:09] Ann Lee: Good.", namedSpeech},
}

func TestTranscripts(t *testing.T) {
	for _, c := range transcripts {
		for _, source := range []string{c[0], byteOrderMark + strings.ReplaceAll(c[0], "\n", "\r\n")} {
			d := parse(t, source, Text)
			if got := statements(d); got != c[1] {
				t.Errorf("%q gives %q, want %q", source, got, c[1])
			}
			checkInvariants(t, d)
		}
	}
}

func TestOtherTextsKeepTheirTimesAndHeadings(t *testing.T) {
	for _, source := range []string{
		"09:00 Welcome\n09:30 Talks\n10:15 Coffee\n",
		"0:00 Introduction\n4:10 Setting up\n12:45 Questions\n",
		"John 3:16\nIt is well known.\n\nMark 4:9\nIt is short.\n\nLuke 2:14\nIt is sung.\n",
		"Usage\nCall it once.\n\nIt is fast.\n\nErrors\nThere are none.\n\nUsage\nCall it twice.\n\nIt is slow.\n\nErrors\nMany.\n",
	} {
		got := strings.Fields(strings.ReplaceAll(statements(parse(t, source, Text)), "|", " "))
		if strings.Join(got, " ") != strings.Join(strings.Fields(source), " ") {
			t.Errorf("%q gives %q", source, got)
		}
	}
}

func FuzzTranscript(f *testing.F) {
	for _, c := range transcripts {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, source string) {
		if d, err := Parse(source, Text); err == nil {
			checkInvariants(t, d)
		}
	})
}
