package extractive

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

const (
	harbourNews = `The council voted to close the harbour bridge for two years. Repairs to its cables start in May.
A free ferry will carry commuters. It leaves every ten minutes. Shop owners fear for their trade. The war memorial stays open.`
	meeting = `Ann: Let us turn to the budget.
Bob: We are four thousand short for the year.
Ann: Then the new printers will have to wait until spring.
Bob: Fine by me, and the team can manage without them.`
)

func TestQuery(t *testing.T) {
	for _, c := range []struct {
		text, query string
		n           int
		want        []int
	}{
		{harbourNews, "When are the cables repaired?", 3, []int{1}},
		{harbourNews, "ferries", 3, []int{2, 3}},
		{harbourNews, "war", 3, []int{5}},
		{harbourNews, "How many minutes?", 3, []int{2, 3}},
		{harbourNews, "How many minutes?", 1, []int{3}},
		{"Der Rat hat getagt. Die Hafenbrücken werden gesperrt. Eine Fähre ist der Ersatz.", "Was ist mit der Brücke?", 3, []int{1}},
		{"Die Fähre ist kostenlos. Eine kostenlose Fähre fährt. Die Sanierung der alten Brücke soll vierzig Millionen Euro kosten.", "Was kostet das?", 1, []int{2}},
		{"Der Rat hat getagt. Der Brückenbau beginnt im Mai.", "Was ist mit der Brücke?", 3, []int{1}},
		{"Совет собрался во вторник. Ремонт моста начнётся в мае. Паром будет бесплатным.", "мост", 3, []int{1}},
		{"Le conseil a voté. Le pont sera fermé en été. Un bac le remplacera.", "ponts fermes", 3, []int{1}},
		{"市议会周二开会。大桥将关闭两年。渡轮是免费的。", "渡轮多少钱", 3, []int{2}},
		{meeting, "What did Bob say?", 3, []int{1, 3}},
		{meeting, "What did Bob say about the budget?", 1, []int{1}},
	} {
		doc := Split(c.text)
		if c.text == meeting {
			doc = FromLines(c.text)
		}
		got, err := Summarize(t.Context(), Query{Text: c.query}, doc, Options{Sentences: c.n})
		if err != nil || !slices.Equal(got.Indices, c.want) {
			t.Errorf("%q: got %v, %v; want %v", c.query, got.Indices, err, c.want)
		}
	}
}

func TestQueryByMeaning(t *testing.T) {
	embedder := topics{"ferry boat", "bridge", "shop retail", "volcano"}
	got, err := Summarize(t.Context(), Query{Text: "retail", Embedder: embedder}, Split(harbourNews), Options{})
	if err != nil || !slices.Equal(got.Indices, []int{4}) {
		t.Errorf("got %v, %v", got.Indices, err)
	}
	if _, err := (Query{Text: "volcano", Embedder: embedder}).Affinities(t.Context(), Split(harbourNews)); !errors.Is(err, ErrNoMatch) {
		t.Errorf("an unrelated query gives %v", err)
	}
}

func TestQueryErrors(t *testing.T) {
	for query, want := range map[string]string{
		"What is a volcano?":       "nothing in the text matches",
		"what is it":               "nothing in the text matches",
		"?!":                       "no words",
		strings.Repeat("a ", 1001): "the limit is 1000",
	} {
		if _, err := Summarize(t.Context(), &Query{Text: query}, Split(harbourNews), Options{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.30q: got error %v, want one with %q", query, err, want)
		}
	}
}

func FuzzQuery(f *testing.F) {
	f.Add(meeting, "Bob's budget")
	f.Add("A：大桥\nA： \nA:\xff", "大桥 A")
	f.Fuzz(func(t *testing.T, text, query string) {
		affinities, _ := Query{Text: query}.Affinities(t.Context(), FromLines(text))
		if slices.ContainsFunc(affinities, func(a float32) bool { return !(a >= 0 && a <= 1) }) {
			t.Errorf("affinities %v", affinities)
		}
	})
}
