package beam

import "github.com/plumb/plumb/internal/compute/logits"

// A guess is the token that followed the last few tokens when they came before, which is known
// as prompt lookup, or one that the constraints force. For each kind of guess, a predictor keeps
// a running estimate of how often it is right. The next token shows that even if no row was spent
// on the guess. So guessing stops in text where it fails, and starts again where it would have worked.

// longestMatch is the most tokens by which a place to copy from is looked up.
const longestMatch = 4

// A guessKind is what a guess rests on. From 1 to longestMatch, that is a match of so many tokens.
type guessKind int

const (
	noGuess    guessKind = 0
	hinted     guessKind = longestMatch + 1 // a Constraint that has a Hint
	onlyChoice guessKind = longestMatch + 2 // the one permitted token
)

// firstChances are how often each kind is taken to be right before any has been tried.
var firstChances = [...]float64{1: 0.15, 2: 0.35, 3: 0.5, 4: 0.7, hinted: 0.8, onlyChoice: 1}

// learningRate is the weight of the newest outcome in an estimate.
const learningRate = 0.15

type guess struct {
	token int
	kind  guessKind
}

// A gram is up to longestMatch tokens, the last first, and then noToken.
type gram [longestMatch]int

// A predictor guesses the next token of one hypothesis.
type predictor struct {
	followers map[gram]int // the token that last came after each
	indexed   int          // how many tokens of the hypothesis are in followers
	chances   [len(firstChances)]float64
	permitted []int
}

func newPredictor(source []int) *predictor {
	p := &predictor{followers: make(map[gram]int), chances: firstChances}
	p.index(source, 0)
	return p
}

// read follows the hypothesis, which only grows.
func (p *predictor) read(tokens []int) {
	p.index(tokens, p.indexed)
	p.indexed = len(tokens)
}

// index notes what comes before each token of text, starting at from.
func (p *predictor) index(text []int, from int) {
	for i := from; i < len(text); i++ {
		for n := 1; n <= min(i, longestMatch); n++ {
			p.followers[lastGram(text[:i], n)] = text[i]
		}
	}
}

func lastGram(text []int, n int) (g gram) {
	for i := range g {
		g[i] = noToken
		if i < n {
			g[i] = text[len(text)-1-i]
		}
	}
	return g
}

// predict returns a permitted guess at the token after b, or one of the kind noGuess.
func (p *predictor) predict(b *branch, vocab int) guess {
	permitted := func(token int) bool { return token >= 0 && token < vocab && b.allows(token) }
	if token := p.onlyChoice(b); permitted(token) {
		return guess{token, onlyChoice}
	}
	g := guess{noToken, noGuess}
	for n := min(len(b.tokens), longestMatch); n > 0 && g.kind == noGuess; n-- {
		if token, ok := p.followers[lastGram(b.tokens, n)]; ok && permitted(token) {
			g = guess{token, guessKind(n)}
		}
	}
	hint := noToken
	if h, ok := b.constraint().(interface{ Hint() int }); ok {
		hint = h.Hint()
	}
	switch {
	case !permitted(hint):
		return g
	case g.kind == noGuess:
		return guess{hint, hinted}
	}
	// Where a grammar has a hint, its permitted tokens differ only in layout, such as spacing.
	// The text so far shows the model's layout better than the hint does.
	return guess{g.token, hinted}
}

// onlyChoice returns the one token that may follow b, or noToken.
func (p *predictor) onlyChoice(b *branch) int {
	if token, forced := b.task.forced(b.length()); forced {
		return token
	}
	switch {
	case b.listed && len(b.allowed) == 1:
		return b.allowed[0]
	case b.masked && logits.CountMask(b.mask) == 1:
		p.permitted = logits.AppendMask(p.permitted[:0], b.mask)
		return p.permitted[0]
	}
	return noToken
}

// chance returns how likely a guess is to be right.
func (p *predictor) chance(g guess) float64 { return p.chances[g.kind] }

// learn adds the outcome of a guess to the estimate for its kind.
func (p *predictor) learn(g guess, right bool) {
	p.chances[g.kind] *= 1 - learningRate
	if right {
		p.chances[g.kind] += learningRate
	}
}
