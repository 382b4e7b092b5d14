package ban

import (
	"cmp"
	"context"
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/compute/logits"
)

const (
	// A token is worth a look ahead if it is within this many nats of the best that is surely allowed.
	plausible = 6
	// maxLooks is the most tokens of a row that get one.
	maxLooks = 2
)

// A Search is what a List must know of the search that it serves.
type Search struct {
	// Lengths returns, for an input, how many of its output's tokens are forced, and how many it may have.
	Lengths func(input int) (forced, maxLen int)
	// LookAhead scores rows by the same model as the search, without disturbing its Scorer.
	LookAhead func(rows []beam.Row) ([]float32, error)
}

// Wrap returns a Scorer with the rows of s, which rules out what would write a banned text as a whole word.
func (l *List) Wrap(s beam.Scorer, search Search) beam.Scorer {
	return &scorer{list: l, inner: s, search: search}
}

type scorer struct {
	list   *List
	inner  beam.Scorer
	search Search
	masks  [][]uint64 // by row
}

func (s *scorer) Score(ctx context.Context, rows []beam.Row) ([]float32, error) {
	for len(s.masks) < len(rows) {
		s.masks = append(s.masks, make([]uint64, len(s.list.everyToken)))
	}
	// What is sure is ruled out first, so that a server is asked for enough tokens.
	positions := make([]position, len(rows))
	doubtful := make([][]int, len(rows))
	for i, row := range rows {
		positions[i] = s.list.after(row.Output())
		doubtful[i] = s.ruleOutWhole(s.masks[i], row, positions[i])
		row.Restrict(s.masks[i])
	}
	reply, err := s.inner.Score(ctx, rows)
	if err != nil {
		return nil, err
	}
	vocab, err := logits.Vocab(reply, len(rows), len(s.list.pieces))
	if err != nil {
		return nil, err
	}
	for i, row := range rows {
		values := reply[i*vocab:][:vocab]
		s.ruleOutGlued(s.masks[i], positions[i], values)
		doubtful[i] = ruleOutDoubtful(s.masks[i], row, doubtful[i], values)
	}
	for look := range maxLooks {
		if err := s.allowLongerWords(rows, doubtful, look); err != nil {
			return nil, err
		}
	}
	for i, row := range rows {
		row.Restrict(s.masks[i])
	}
	return reply, nil
}

// ruleOutWhole sets mask to the tokens that may be allowed after a row, and returns those in doubt.
func (s *scorer) ruleOutWhole(mask []uint64, row beam.Row, p position) (doubtful []int) {
	forced, maxLen := s.search.Lengths(row.Input)
	output := row.Output()
	if p.atBanned && len(output) > forced {
		copy(mask, s.list.extenders)
	} else {
		copy(mask, s.list.everyToken)
	}
	remove(mask, p.whole)
	const longerWord = 3 // tokens: this one, one that goes on, and the end
	if len(output)+longerWord > maxLen {
		remove(mask, p.doubtful)
		return nil
	}
	return slices.Clone(p.doubtful)
}

// ruleOutGlued keeps a model that is denied " Paris" from writing "ofParis". A token that is a
// banned text may end a longer word only where the model does not prefer that text as a word of its own.
func (s *scorer) ruleOutGlued(mask []uint64, p position, values []float32) {
	if !p.inWord {
		return
	}
	denied := logits.Impossible
	for _, token := range slices.Concat(p.whole, p.doubtful) {
		denied = max(denied, values[token])
	}
	for _, token := range slices.Concat(s.list.afterEdge.whole, s.list.afterEdge.doubtful) {
		if values[token] < denied && extendsWord(s.list.pieces[token]) {
			remove(mask, []int{token})
		}
	}
}

// ruleOutDoubtful takes the doubtful tokens out of mask, and returns those worth a look ahead, the likeliest first.
func ruleOutDoubtful(mask []uint64, row beam.Row, doubtful []int, values []float32) []int {
	doubtful = slices.DeleteFunc(doubtful, func(token int) bool { return !row.Allows(token) })
	if len(doubtful) == 0 {
		return nil
	}
	remove(mask, doubtful)
	best := logits.Impossible
	for token, value := range values {
		if value > best && logits.InMask(mask, token) && row.Allows(token) {
			best = value
		}
	}
	if best == logits.Impossible {
		// A pattern may leave no other way, and then it also says how the word goes on.
		for _, token := range doubtful {
			add(mask, token)
		}
		return nil
	}
	doubtful = slices.DeleteFunc(doubtful, func(token int) bool { return values[token] < best-plausible })
	slices.SortFunc(doubtful, func(a, b int) int { return cmp.Or(cmp.Compare(values[b], values[a]), a-b) })
	return slices.Compact(doubtful)
}

// allowLongerWords looks past the nth doubtful token of each row, and allows it if the model would go on with the word.
func (s *scorer) allowLongerWords(rows []beam.Row, doubtful [][]int, nth int) error {
	var ahead []beam.Row
	var from []int // by row ahead, the row that it extends
	for i, row := range rows {
		if nth < len(doubtful[i]) {
			ahead = append(ahead, row.Extend(doubtful[i][nth]))
			from = append(from, i)
		}
	}
	if len(ahead) == 0 {
		return nil
	}
	reply, err := s.search.LookAhead(ahead)
	if err != nil {
		return err
	}
	vocab, err := logits.Vocab(reply, len(ahead), len(s.list.pieces))
	if err != nil {
		return err
	}
	for k, i := range from {
		values := reply[k*vocab:][:vocab]
		next := slices.Index(values, slices.Max(values))
		p := s.list.after(ahead[k].Output())
		alsoBanned := slices.Contains(p.whole, next) || slices.Contains(p.doubtful, next)
		if logits.InMask(s.list.extenders, next) && !alsoBanned {
			add(s.masks[i], doubtful[i][nth])
		}
	}
	return nil
}

func add(mask []uint64, token int) { mask[token/64] |= 1 << (token % 64) }

func remove(mask []uint64, tokens []int) {
	for _, token := range tokens {
		mask[token/64] &^= 1 << (token % 64)
	}
}
