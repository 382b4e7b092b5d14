package rouge

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"strings"
)

// A Profile selects the tool whose figures a Scorer reproduces.
type Profile int

const (
	// Unicode equals Google on ASCII text. Other text is normalised (NFKC) and
	// case-folded, combining marks stay in their word, and scripts written
	// without spaces are taken a character at a time.
	Unicode Profile = iota

	// Google is the rouge-score package: runs of ASCII letters and digits,
	// NLTK's Porter stemmer, and the reference with the best F.
	Google

	// Perl is ROUGE-1.5.5: runs of ASCII letters and digits, its own stemmer with
	// WordNet's irregular forms, pooled references, and five decimals. Published
	// figures depend on these oddities, which the other profiles do not have:
	//
	//   - An irregular form is not stemmed further: "mice" becomes "mouse", and does
	//     not match "mouse", which becomes "mous".
	//   - RougeW works sentence by sentence and weights the reference twice, so equal
	//     texts have a recall below 1.
	//   - RougeSU leaves out each text's last word.
	//   - For RougeLsum and RougeW, MaxBytes applies to each sentence.
	//
	// The average that ROUGE-1.5.5 prints is the Mid of [Scorer.Interval]. A reference
	// without words, at which that script stops, scores 0. pyrouge loses the rest of a
	// line after "<", and this profile does not.
	Perl
)

var profileNames = [...]string{Unicode: "unicode", Google: "google", Perl: "perl"}

// String returns "unicode", "google" or "perl".
func (p Profile) String() string {
	if p < Unicode || p > Perl {
		return fmt.Sprintf("Profile(%d)", int(p))
	}
	return profileNames[p]
}

// A Metric is a set of ROUGE variants; join them with |.
type Metric uint

// The variants, each with a field of the same name in [Scores].
const (
	Rouge1    Metric = 1 << iota // words
	Rouge2                       // pairs of adjacent words
	Rouge3                       // trigrams
	Rouge4                       // 4-grams
	RougeN                       // n-grams of the order Options.Order
	RougeL                       // the longest common subsequence of the whole texts
	RougeLsum                    // its union over sentences; ROUGE-1.5.5 calls this ROUGE-L
	RougeW                       // a common subsequence that favours unbroken runs
	RougeS                       // pairs of words with a gap of at most Options.Skip
	RougeSU                      // those pairs, and words

	allMetrics     = RougeSU<<1 - 1
	defaultMetrics = Rouge1 | Rouge2 | RougeLsum
)

// Combine says how the scores against several references become one.
// It applies to each metric on its own, and the first reference wins a tie.
type Combine int

// The zero Combine means Pool under Perl, and BestF otherwise.
const (
	BestF      Combine = iota + 1 // the reference with the highest F
	BestRecall                    // the reference with the highest recall; Perl's -f B
	Pool                          // hits and totals summed over the references; Perl's -f A
)

var combineNames = [...]string{BestF: "best-f", BestRecall: "best-recall", Pool: "pool"}

// String returns "best-f", "best-recall" or "pool".
func (c Combine) String() string {
	if c < BestF || c > Pool {
		return fmt.Sprintf("Combine(%d)", int(c))
	}
	return combineNames[c]
}

// Options are the settings of a Scorer. The zero value works.
//
// Text is cut to its limit, tokenized, rid of stop words and stemmed, in that order.
type Options struct {
	Profile Profile // whose figures to give; the zero value is Unicode
	Metrics Metric  // 0 means Rouge1 | Rouge2 | RougeLsum
	Combine Combine // how several references count; 0 means the profile's own way

	// Stem reduces English words of four or more ASCII characters to their stem.
	// It is ROUGE-1.5.5's -m, which pyrouge always passes.
	Stem bool

	// Stemmer, if set, is the stemmer for another language, whatever Stem says. It is
	// given every word that is no stop word, as the tokenizer has folded it, and must be
	// safe for concurrent use if the Scorer is shared. Its answers are remembered.
	Stemmer func(word string) string

	// StopWords are tokens to leave out, such as those of [SMARTStopWords].
	StopWords []string

	// MaxWords or MaxBytes, if positive, cuts the candidate and the references to
	// that many space-separated words, or bytes without counting line breaks.
	// They are ROUGE-1.5.5's -l and -b.
	MaxWords, MaxBytes int

	// Tokenizer, if set, replaces the profile's tokenizer and case folding. It is
	// given a line at a time, and must be safe for concurrent use if the Scorer is
	// shared. Empty tokens are ignored.
	Tokenizer func(line string) []string

	Order  int     // the order of RougeN, from 1 to 100
	Skip   int     // the most words between a pair of RougeS and RougeSU; 0 means 4, negative any number
	Weight float64 // RougeW values a run of k words at k^Weight; from 1 to 4, and 0 means 1.2
}

const (
	maxOrder  = 100
	maxWeight = 4 // Perl raises to it twice, which must not overflow
)

// resolve returns o with its defaults filled in, or says what is wrong with it.
func (o Options) resolve() (Options, error) {
	o.Metrics = cmp.Or(o.Metrics, defaultMetrics)
	o.Skip = cmp.Or(o.Skip, 4)
	o.Weight = cmp.Or(o.Weight, 1.2)
	if o.Profile == Perl {
		o.Combine = cmp.Or(o.Combine, Pool)
	}
	o.Combine = cmp.Or(o.Combine, BestF)

	switch {
	case o.Profile < Unicode || o.Profile > Perl:
		return o, fmt.Errorf("unknown %v: want Unicode, Google or Perl", o.Profile)
	case o.Metrics&^allMetrics != 0:
		return o, fmt.Errorf("unknown metrics %#x: want a union of Rouge1 to RougeSU", uint(o.Metrics&^allMetrics))
	case o.Combine < BestF || o.Combine > Pool:
		return o, fmt.Errorf("unknown %v: want BestF, BestRecall or Pool", o.Combine)
	case o.MaxWords < 0 || o.MaxBytes < 0:
		return o, fmt.Errorf("length limit %d: want a positive number, or 0 for none", min(o.MaxWords, o.MaxBytes))
	case o.MaxWords > 0 && o.MaxBytes > 0:
		return o, errors.New("both a word limit and a byte limit: want at most one")
	case o.Metrics&RougeN != 0 && (o.Order < 1 || o.Order > maxOrder):
		return o, fmt.Errorf("n-gram order %d: want 1 to %d", o.Order, maxOrder)
	case o.Metrics&RougeN == 0 && o.Order != 0:
		return o, fmt.Errorf("n-gram order %d has no effect: add RougeN to the metrics", o.Order)
	case !(o.Weight >= 1 && o.Weight <= maxWeight):
		return o, fmt.Errorf("weight %v: want 1 to %d", o.Weight, maxWeight)
	}
	return o, nil
}

// The file NOTICE says where the list comes from.
//
//go:embed smart.txt
var smart string

// SMARTStopWords returns the English stop words that ROUGE-1.5.5 removes under
// -s: its edition of the list of Cornell's SMART retrieval system, 596 words.
func SMARTStopWords() []string { return strings.Fields(smart) }
