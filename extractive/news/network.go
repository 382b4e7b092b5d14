package news

import (
	"math"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/train/nn"
)

// The sizes of the network. They are part of the file format.
const (
	vectorSize   = 32
	tokenSize    = 32
	pairSize     = 16
	sentenceSize = 64
	rankerSize   = 48

	// termLevels is how many uses of one term the network forecasts: whether
	// the reference has it at least once, at least twice, and so on.
	termLevels = 4
)

// layers places the network among a model's weights.
var layers = newLayers()

type network struct {
	nn.Layout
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

func newLayers() *network {
	n := new(network)
	n.token = n.Linear(vectorSize+tokenFeatures, tokenSize)
	n.window = n.Linear(3*tokenSize, tokenSize)
	n.sentence = n.Linear(tokenSize+sentenceFeatures, sentenceSize)
	n.context = n.GRU(sentenceSize, sentenceSize/2)
	n.tokenInContext = n.Linear(tokenSize, tokenSize)
	n.sentenceToWord = n.Linear(2*sentenceSize, tokenSize)
	n.term = n.Linear(tokenSize+termFeatures, tokenSize)
	n.termLogits = n.Linear(tokenSize, termLevels)
	n.pair = n.Linear(tokenSize, pairSize)
	n.termToPair = n.Linear(tokenSize, pairSize)
	n.previousTerm = n.Linear(tokenSize, pairSize)
	n.pairLogit = n.Linear(pairSize, 1)
	n.referenceLength = n.Linear(2*sentenceSize, 1)
	n.verdict = n.Linear(2*sentenceSize+pairSize+overlapFeatures, sentenceSize)
	n.affinity = n.Linear(sentenceSize, 1)
	n.set = n.Linear(setFeatures, rankerSize)
	n.member = n.Linear(sentenceSize, rankerSize)
	n.setHidden = n.Linear(rankerSize, rankerSize)
	n.score = n.Linear(rankerSize, 1)
	return n
}

// A reading is what a model makes of one document. Its buffers serve the next.
type reading struct {
	article
	forecast forecast
	rankings [maxSet + 1]ranking // by size

	// The outputs of the network.
	termChances, pairChances nn.Node // that the reference holds each; Grad is by their logits
	logLength                nn.Node // of the reference, less ln typicalReference
	affinityLogits           nn.Node // by sentence
	members                  nn.Node // by sentence: what it brings to a set

	vectors   *nn.Block
	tape      nn.Tape
	describer describer
	chain     nn.Batch
}

const typicalReference = 50 // words

// forward runs the network over the article, which must have a word.
//
// Information goes up from tokens to sentences, across the document, down to
// the tokens again, and through the terms, which join distant uses of a word.
func (r *reading) forward() {
	t, n, a := &r.tape, layers, &r.article
	const tokenValues, sentenceValues = 210, 1000 // about two thirds of the values that a pass takes
	t.Reserve(tokenValues*len(a.word) + sentenceValues*len(a.ends))
	clear(r.rankings[:])
	termInput := nn.Node{Matrix: t.Matrix(len(a.terms), termFeatures)}
	tokenInput := t.Embed(r.vectors, a.word, tokenFeatures)
	sentenceInput := nn.Node{Matrix: t.Matrix(len(a.ends), sentenceFeatures)}
	r.describer.terms(termInput.Matrix, a)
	r.describer.tokens(tokenInput.ColRange(vectorSize, tokenInput.Cols), termInput.Matrix, a)
	r.describer.sentences(sentenceInput.Matrix, a)
	perSentence := r.scales(len(a.ends), func(s int) float32 { return 0.25 / sqrt(float32(max(1, a.length(s)))) })
	perTerm := r.scales(len(a.terms), func(i int) float32 { return damped(a.terms[i].count) })
	perPair := r.scales(len(a.pairs), func(i int) float32 { return damped(int(a.pairs[i].count)) })

	tokens := t.ReLU(t.Linear(n.token, tokenInput))
	r.chain.Chain(len(a.ends))
	tokens = t.ReLU(t.Linear(n.window, t.Window(tokens)))

	sentences := t.ReLU(t.Linear(n.sentence, t.Join(t.Pool(tokens, a.sentence, perSentence), sentenceInput)))
	sentences = t.Join(sentences, t.Recur(n.context, &r.chain, sentences))
	r.logLength = t.Linear(n.referenceLength, t.Pool(sentences, make([]int32, len(a.ends)), []float32{1 / float32(len(a.ends))}))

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

func (r *reading) scales(n int, scale func(i int) float32) []float32 {
	values := r.tape.Matrix(1, n).Data
	for i := range values {
		values[i] = scale(i)
	}
	return values
}

// damped scales a sum of n rows so that it grows as √n, up to a limit.
func damped(n int) float32 { return sqrt(float32(min(n, 32))) / float32(n) }

// affinities returns each sentence's share of P_M, divided by the largest.
func (r *reading) affinities() []float32 {
	affinities := make([]float32, len(r.ends))
	if len(r.word) == 0 {
		return affinities
	}
	top := vec.Max(r.affinityLogits.Data)
	for i, logit := range r.affinityLogits.Data {
		affinities[i] = float32(math.Exp(float64(logit - top)))
	}
	return affinities
}
