package summarize_test

import (
	"strings"
	"testing"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/summarize"
)

const clauses = `1. Term. This Agreement starts on 1 March and lasts for two years.
2. Conduct. The flat is a home. The tenant shall not:
   (a) keep pets in the flat; or
   (b) sublet any room to another person for money.
3. The rent is 900 euros a month.
4. Termination. Either party may end this Agreement if:
   (a) the other party is insolvent; or
   (b) the other party fails to cure a breach within 30 days.
`

func TestAnAnswerFromAListIsWhole(t *testing.T) {
	const guide = "The walk takes two days.\n\nVisitors must not:\n\n- Light fires\n- Pick flowers\n\n" +
		"Prices are as follows:\n\n| Hut | Night |\n|---|---|\n| Upper | 40 |\n| Lower | 30 |\n"
	for _, c := range []struct {
		text, query, want string
		format            document.Format
	}{
		{clauses, "pets", "The tenant shall not:\nkeep pets in the flat; or", document.Text},
		{clauses, "rent", "The rent is 900 euros a month.", document.Text},
		{clauses, "conduct", "The flat is a home.\nThe tenant shall not:\nkeep pets in the flat; or\n" +
			"sublet any room to another person for money.", document.Text},
		{clauses, "termination", "Either party may end this Agreement if:\nthe other party is insolvent; or\n" +
			"the other party fails to cure a breach within 30 days.", document.Text},
		{guide, "flowers", "Visitors must not:\nPick flowers", document.Markdown},
		{guide, "prices", "Upper | 40\nLower | 30", document.Markdown},
		{"<p>We ship daily.<dl><dt>Warranty<dd>Two years on all tools.<dt>Returns<dd>Thirty days.</dl>",
			"warranty", "Two years on all tools.", document.HTML},
		{"房间在二楼。\n\n租客不得：\n\n- 饲养宠物\n- 转租房屋\n", "宠物", "租客不得：\n饲养宠物", document.Markdown},
	} {
		got := summaryOf(t, summarize.Options{Query: c.query, Format: c.format, Words: 60}, c.text)
		if got.Text != c.want {
			t.Errorf("%q: got\n%s\nwant\n%s", c.query, got.Text, c.want)
		}
	}
}

func TestASummaryHasNoClauseWithoutItsLeadIn(t *testing.T) {
	const rules = "The tenant of the flat shall not:\n\n- keep pets of any kind in the building.\n" +
		"- sublet any room to another person for money.\n- play loud music after ten in the evening.\n"
	for _, opts := range []summarize.Options{{Sentences: 2}, {}, {Words: 20}, {Chars: 120}, {FreeLength: true}} {
		opts.Format = document.Markdown
		got := summaryOf(t, opts, rules)
		if !strings.HasPrefix(got.Text, "The tenant of the flat shall not:\n") {
			t.Errorf("%+v: got\n%s", opts, got.Text)
		}
		if opts.Sentences > 0 && len(got.Sentences) > opts.Sentences || opts.Chars > 0 && len(got.Text) > opts.Chars {
			t.Errorf("%+v: over the limit:\n%s", opts, got.Text)
		}
	}
}

func TestAPageWithNoArticleAnswersAQuery(t *testing.T) {
	const prices = `<main><table><tr><th>Zone<th>Price<tr><td>Europe<td>€9<tr><td>Asia<td>€19</table></main>`
	noArticle := func(string) (*document.Document, error) { return nil, document.ErrNoArticle }
	got := summaryOf(t, summarize.Options{Query: "Asia", Format: document.HTML, ReadPage: noArticle}, prices)
	if got.Text != "Asia | €19" {
		t.Errorf("got %+v", got)
	}
}
