package rouge

import (
	"slices"

	"github.com/plumb/plumb/internal/compute/scratch"
	"github.com/plumb/plumb/internal/text/lcs"
)

// A union finds the words of a reference sentence that lie on its longest common
// subsequence with any sentence of a candidate.
//
// Trying every pair of sentences is fastest for summaries, but takes minutes for a
// list of words. So a long candidate is indexed: only a sentence that has a word
// can mark it, and once the word is marked the others need not be tried.
type union struct {
	candidate [][]int32
	marks     []uint64 // a bit for each word of the reference sentence

	// The index:
	first    []int32 // by token: its first posting, or 0
	postings []posting
	triedFor []int32 // by candidate sentence: the last round that tried it
	round    int32   // the number of reference sentences so far
}

// A posting links the sentences that have one token. Posting 0 ends the list.
type posting struct{ sentence, next int32 }

// maxUnindexed is the most sentences for which no index is made.
var maxUnindexed = 32

// reset prepares u for a candidate's sentences, and indexes them if there are many.
func (u *union) reset(vocabulary int, candidate [][]int32) {
	u.candidate = candidate
	if len(candidate) <= maxUnindexed {
		return
	}
	u.first = scratch.Zeroed(u.first, vocabulary)
	u.postings = append(u.postings[:0], posting{sentence: -1})
	u.triedFor = scratch.Zeroed(u.triedFor, len(candidate))
	u.round = 0
	for i, sentence := range slices.Backward(candidate) {
		for _, token := range sentence {
			if next := u.first[token]; u.postings[next].sentence != int32(i) {
				u.first[token] = int32(len(u.postings))
				u.postings = append(u.postings, posting{int32(i), next})
			}
		}
	}
}

// mark sets u.marks for a reference sentence, with a clear bit to spare at the
// end. The subsequences are weighted unless weights is nil.
func (u *union) mark(finder *lcs.Finder, weights *lcs.Weights, sentence []int32) {
	u.marks = scratch.Zeroed(u.marks, lcs.Words(len(sentence)+1))
	if finder.Stopped() {
		return
	}
	try := func(candidates [][]int32) {
		if weights == nil {
			finder.Mark(u.marks, sentence, candidates...)
		} else {
			finder.MarkWeighted(weights, u.marks, sentence, candidates...)
		}
	}
	if len(u.candidate) <= maxUnindexed {
		try(u.candidate)
		return
	}
	u.round++
	for i, token := range sentence {
		for p := u.first[token]; p != 0 && !u.isMarked(i); p = u.postings[p].next {
			if j := u.postings[p].sentence; u.triedFor[j] != u.round {
				u.triedFor[j] = u.round
				try(u.candidate[j : j+1])
			}
		}
	}
}

func (u *union) isMarked(position int) bool { return u.marks[position/64]>>(position%64)&1 != 0 }
