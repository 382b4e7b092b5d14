package extractive

import (
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/text/words"
)

// A leaning is what a sentence needs before it, as its first words show. ROUGE cannot see
// that, so no model that is trained on it learns it.
type leaning uint8

const (
	standsAlone leaning = iota
	onEarlier           // some earlier sentence: "She said", "But a new report"
	onPrevious          // the very sentence before it: "That was when"
)

// A word that opens sentences in another sense in one of the languages is in neither list.
var (
	// goingOn name a person, add or oppose.
	goingOn = phrasesOf(
		`he, she, they, his, her, their, and, also, besides, meanwhile, moreover, furthermore, additionally,
		in addition, but, however, yet, still`,
		"er, ihr, ihre, und, auch, außerdem, zudem, aber, doch, jedoch",            // German
		"elle, elles, ils, et, par ailleurs, mais, cependant, pourtant, toutefois", // French
		"ella, ellos, y, además, también, pero, sin embargo",                       // Spanish
		"inoltre, però, tuttavia",                                                  // Italian
		"ele, ela, eles, além disso, porém, contudo, no entanto",                   // Portuguese
		"hij, zij, bovendien, maar, echter",                                        // Dutch
		"он, она, они, и, а, также, кроме того, но, однако",                        // Russian
		"他, 她, 而且, 此外, 但, 然而, 不过, 不過",                                              // Chinese
		"また, そして, しかし",                                                             // Japanese
		"لكن, ولكن, وأضاف, وأضافت",                                                 // Arabic
	)
	// pointingBack refer to what was just said, or draw a conclusion from it.
	pointingBack = phrasesOf(
		`that, this, these, those, such, it, its, another, others, the other, the latter, the former is, or, nor,
		so, instead, then, thus, hence, therefore, nevertheless, nonetheless, otherwise, likewise, similarly,
		consequently, in contrast, by contrast, as a result, even so, for example, for instance, in fact,
		in other words, on the other hand, at the same time, since then, after that, despite this,
		as mentioned, as noted, as described above, as shown above`,
		"denn, dabei, daher, deshalb, damit, dafür, danach, dann, dennoch, trotzdem, dies, diese, dieser, dieses", // German
		"néanmoins, ainsi, donc, ensuite, en revanche, en effet, cela, celui, celle, ces",                         // French
		"no obstante, así, por eso, por lo tanto, esto, eso, ese, esa",                                            // Spanish
		"invece, quindi", // Italian
		"isso",           // Portuguese
		"daarom",         // Dutch
		"поэтому, при этом, это, этот, эта, эти", // Russian
		"因此, 所以", // Chinese
	)
	// selfContained begin as those do, and need nothing before them.
	selfContained = phrasesOf(`this week, this month, this year, this morning, this evening, this weekend, this summer,
		this winter, this paper, this article, this work, this study, this report, this document, this guide, this book,
		this post, this page, this library, this package, this module, this project, this repository, this repo,
		this crate, this tool, this program, this is a, this is an, this is the, these days, those who, so far,
		his holiness, her majesty, his majesty`)
	// In emptyIts, "it" stands for a clause, if one of clauseLinks follows: "It is hard to say".
	emptyIts    = phrasesOf("it's, it is, it was, it has been, it may, it might, it seems, it took, it takes")
	clauseLinks = []string{" that ", " to ", " how ", " whether ", " when ", " since "}
)

func leaningOf(text string) leaning {
	found := onEarlier
	rest, leans := goingOn.open(text)
	if !leans {
		found = onPrevious
		rest, leans = pointingBack.open(text)
	}
	// "So-called" and "IT workers" only look as if they leaned.
	if !leans || strings.HasPrefix(rest, "-") || strings.HasPrefix(text, "IT ") {
		return standsAlone
	}
	if _, stands := selfContained.open(text); stands || opensOnEmptyIt(text) {
		return standsAlone
	}
	return found
}

func opensOnEmptyIt(text string) bool {
	rest, found := emptyIts.open(text)
	return found && slices.ContainsFunc(clauseLinks, func(link string) bool { return strings.Contains(rest, link) })
}

// A phrases holds runs of up to four words, joined by spaces.
type phrases map[string]bool

// phrasesOf takes lists with commas between their phrases.
func phrasesOf(lists ...string) phrases {
	set := phrases{}
	for phrase := range strings.SplitSeq(strings.Join(lists, ","), ",") {
		set[strings.Join(words.Split(phrase), " ")] = true
	}
	return set
}

// open reports whether text begins with one of the phrases, and returns what follows it.
func (set phrases) open(text string) (rest string, found bool) {
	const longest = 4
	var s words.Scanner
	phrase := make([]byte, 0, 64)
	s.Reset(text)
	for n := 0; n < longest && s.Next(); n++ {
		phrase = append(phrase, s.Bytes()...)
		if set[string(phrase)] {
			_, end := s.Span()
			return text[end:], true
		}
		phrase = append(phrase, ' ')
	}
	return "", false
}
