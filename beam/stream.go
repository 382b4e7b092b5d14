package beam

import "slices"

// A stream hands Options.Stream the tokens on which all contenders agree.
type stream struct {
	sent       int
	leader     *branch // the best hypothesis that has ended
	contenders [][]int
}

// sendAgreed follows a step. The best hypothesis in the end is the pool's best,
// or continues a live one whose bound is above that.
func (s *stream) sendAgreed(t *task) {
	if _, backtracks := t.strategy.(*prover); backtracks {
		return
	}
	s.contenders = s.contenders[:0]
	ended := t.pool.entries
	if len(ended) > 0 {
		s.contenders = append(s.contenders, s.spell(t, ended[0].node))
	}
	for _, b := range t.live {
		if len(ended) == 0 || t.Sampling != nil || t.bound(b.total(), b.length()) > ended[0].key {
			s.contenders = append(s.contenders, b.output())
		}
	}
	first, agreed := s.contenders[0], s.sent
	differs := func(other []int) bool { return agreed == len(other) || other[agreed] != first[agreed] }
	for !slices.ContainsFunc(s.contenders, differs) {
		agreed++
	}
	s.send(t, first[:agreed])
}

func (s *stream) spell(t *task, id int) []int {
	if s.leader == nil {
		s.leader = newBranch(t)
	}
	s.leader.moveTo(id)
	return s.leader.output()
}

func (s *stream) send(t *task, output []int) {
	if len(output) > s.sent {
		t.Stream(t.input, slices.Clip(output[s.sent:]))
		s.sent = len(output)
	}
}
