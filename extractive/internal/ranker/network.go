package ranker

import (
	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/train/nn"
)

// Sizes are the widths of a network. They are part of a model's file format.
type Sizes struct {
	Vector, Token, Pair, Sentence, Set int
	// Grown is the largest set that is grown from the ranker's best by the forecast. It may be 0.
	Grown int
	// Setting says that each sentence also has the inputs of [describer.settings].
	Setting bool
}

// termLevels is how many uses of one term the network forecasts: whether the
// reference has it at least once, at least twice, and so on.
const termLevels = 4

// A Network places the layers among a model's weights.
type Network struct {
	sizes  Sizes
	layout nn.Layout
	// The values that a trip forward takes for each of these.
	perToken, perTerm, perPair, perSentence int

	token, window                  nn.Linear
	sentence                       nn.Linear
	context                        *nn.Recurrent
	tokenInContext, sentenceToWord nn.Linear
	term, termLogits               nn.Linear
	pair, termToPair, previousTerm nn.Linear
	pairLogit, referenceLength     nn.Linear
	verdict, affinity              nn.Linear
	set, member, setHidden, score  nn.Linear
}

// NewNetwork returns the network of the given sizes.
func NewNetwork(s Sizes) *Network {
	n := &Network{
		sizes:       s,
		perToken:    s.Vector + tokenFeatures + 4*s.Token + s.Pair,
		perTerm:     2*termFeatures + 3*s.Token + 2*s.Pair + termLevels + 1,
		perPair:     s.Pair + 2,
		perSentence: 2*sentenceFeatures + 2*overlapFeatures + 3*s.Token + 2*s.Pair + 15*s.Sentence + s.Set + 2,
	}
	if s.Setting {
		n.perSentence += 2 * settingFeatures
	}
	l := &n.layout
	n.token = l.Linear(s.Vector+tokenFeatures, s.Token)
	n.window = l.Linear(3*s.Token, s.Token)
	n.sentence = l.Linear(s.Token+n.sentenceInputs(), s.Sentence)
	n.context = l.GRU(s.Sentence, s.Sentence/2)
	n.tokenInContext = l.Linear(s.Token, s.Token)
	n.sentenceToWord = l.Linear(2*s.Sentence, s.Token)
	n.term = l.Linear(s.Token+termFeatures, s.Token)
	n.termLogits = l.Linear(s.Token, termLevels)
	n.pair = l.Linear(s.Token, s.Pair)
	n.termToPair = l.Linear(s.Token, s.Pair)
	n.previousTerm = l.Linear(s.Token, s.Pair)
	n.pairLogit = l.Linear(s.Pair, 1)
	n.referenceLength = l.Linear(2*s.Sentence, 1)
	n.verdict = l.Linear(2*s.Sentence+s.Pair+overlapFeatures, s.Sentence)
	n.affinity = l.Linear(s.Sentence, 1)
	n.set = l.Linear(setFeatures, s.Set)
	n.member = l.Linear(s.Sentence, s.Set)
	n.setHidden = l.Linear(s.Set, s.Set)
	n.score = l.Linear(s.Set, 1)
	return n
}

func (n *Network) sentenceInputs() int {
	if n.sizes.Setting {
		return sentenceFeatures + settingFeatures
	}
	return sentenceFeatures
}

// slackValues covers what a trip takes beside its values, such as the ranking of sets.
const slackValues = 1 << 16

// values returns how many a trip forward over a takes.
func (n *Network) values(a *article) int {
	return n.perToken*len(a.word) + n.perTerm*len(a.terms) + n.perPair*len(a.pairs) + n.perSentence*len(a.ends)
}

const typicalReference = 50 // words

// forward runs the network over the article, which must have a word.
//
// Information goes up from tokens to sentences, across the document, down to
// the tokens again, and through the terms, which join distant uses of a word.
func (r *Reading) forward() {
	t, n, a := &r.tape, r.model.Network, &r.article
	t.Reserve(n.values(a) + slackValues)
	clear(r.rankings[:])
	termInput := nn.Node{Matrix: t.Matrix(len(a.terms), termFeatures)}
	tokenInput := t.Embed(&r.vectors, a.word, tokenFeatures)
	sentenceInput := nn.Node{Matrix: t.Matrix(len(a.ends), n.sentenceInputs())}
	r.describer.terms(termInput.Matrix, a)
	r.hidePlaces(termInput.Matrix, termPlaces)
	described := tokenInput.ColRange(n.sizes.Vector, tokenInput.Cols)
	r.describer.tokens(described, termInput.Matrix, a)
	r.hidePlaces(described, tokenPlaces)
	r.describer.sentences(sentenceInput.Matrix, a)
	r.hidePlaces(sentenceInput.Matrix, sentencePlaces)
	if n.sizes.Setting {
		settings := sentenceInput.ColRange(sentenceFeatures, sentenceInput.Cols)
		r.describer.settings(settings, a, r.model.Lexicon)
		r.hidePlaces(settings, settingPlaces)
	}
	perSentence := r.scales(len(a.ends), func(s int) float32 { return 0.25 / sqrt(float32(max(1, a.length(s)))) })
	perTerm := r.scales(len(a.terms), func(i int) float32 { return damped(a.terms[i].count) })
	perPair := r.scales(len(a.pairs), func(i int) float32 { return damped(int(a.pairs[i].count)) })

	tokens := t.ReLU(t.Linear(n.token, tokenInput))
	r.chain.Chain(len(a.ends))
	tokens = t.ReLU(t.Linear(n.window, t.Window(tokens)))

	sentences := t.ReLU(t.Linear(n.sentence, t.Join(t.Pool(tokens, a.sentence, perSentence), sentenceInput)))
	sentences = t.Join(sentences, t.Recur(n.context, &r.chain, sentences))
	r.logLength = t.Linear(n.referenceLength,
		t.Pool(sentences, make([]int32, len(a.ends)), []float32{1 / float32(len(a.ends))}))

	tokens = t.ReLU(t.Spread(t.Linear(n.tokenInContext, tokens), t.Linear(n.sentenceToWord, sentences), a.sentence))
	terms := t.ReLU(t.Linear(n.term, t.Join(t.Pool(tokens, a.term, perTerm), termInput)))
	r.termChances = t.Linear(n.termLogits, terms)

	tokens = t.Spread(t.Linear(n.pair, tokens), t.Linear(n.termToPair, terms), a.term)
	tokens = t.ReLU(t.Spread(tokens, t.Linear(n.previousTerm, terms), a.previous))
	r.pairChances = t.Linear(n.pairLogit, t.Pool(tokens, a.pair, perPair))

	// What follows takes the forecast as given: no gradient flows back through it.
	vec.Sigmoid(r.termChances.Data, r.termChances.Data)
	vec.Sigmoid(r.pairChances.Data, r.pairChances.Data)
	r.forecast.set(a, r.termChances.Data, r.pairChances.Data, r.logLength.Data[0])
	alone := nn.Node{Matrix: t.Matrix(len(a.ends), overlapFeatures)}
	for s := range a.ends {
		r.forecast.overlap(a, []int{s}).describe(alone.Row(s), r.forecast.length)
	}
	verdicts := t.ReLU(t.Linear(n.verdict, t.Join(sentences, t.Pool(tokens, a.sentence, perSentence), alone)))
	r.affinityLogits = t.Linear(n.affinity, verdicts)
	r.members = t.Linear(n.member, verdicts)
}

func (r *Reading) scales(n int, scale func(i int) float32) []float32 {
	values := r.tape.Matrix(1, n).Data
	for i := range values {
		values[i] = scale(i)
	}
	return values
}

// damped scales a sum of n rows so that it grows as √n, up to a limit.
func damped(n int) float32 { return sqrt(float32(min(n, 32))) / float32(n) }
