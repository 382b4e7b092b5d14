package beam

// A candidate is a live hypothesis with one more token.
type candidate struct {
	key        float64 // what candidates are ranked by
	logProb    float64 // of the token
	row, token int     // row is an index in task.live

	// A head stands for itself and all that its row has yet to yield. Its logProb
	// is not yet adjusted, and its key is the most that any of them can have.
	head bool
}

// before is the order of candidates: by key, then the lower row, then the lower token.
func (c *candidate) before(d *candidate) bool {
	if c.key != d.key {
		return c.key > d.key
	}
	return c.row < d.row || c.row == d.row && c.token < d.token
}

// A merger yields the candidates of some rows, best first. Each row yields its
// own tokens in order, and a heap holds the next of each. So only the tokens
// that come near the top are ever checked, adjusted or given a log-probability.
type merger struct {
	task    *task
	heap    []candidate
	offsets []float64       // by row, what its keys add to a token's log-probability
	penalty map[int]float64 // by token, what its key loses; may be nil
}

func (m *merger) reset(t *task, penalty map[int]float64) {
	m.task = t
	m.heap = m.heap[:0]
	m.penalty = penalty
	for len(m.offsets) < len(t.live) {
		m.offsets = append(m.offsets, 0)
	}
}

// add brings in a row whose scores are prepared and not yet drawn on.
func (m *merger) add(row int, offset float64) {
	b := m.task.live[row]
	m.offsets[row] = offset
	if token, ok := m.task.forced(b.length()); ok {
		if b.allows(token) {
			m.push(candidate{key: offset, row: row, token: token})
		}
		return
	}
	for _, token := range b.scores.apart {
		if logProb := b.logProb(token); !impossible(logProb) {
			m.push(m.settled(row, token, logProb))
		}
	}
	if c, ok := m.headAt(row, b.scores.first); ok {
		m.push(c)
	}
}

func (m *merger) headAt(row, index int) (candidate, bool) {
	if index < 0 {
		return candidate{}, false
	}
	s := &m.task.live[row].scores
	logProb := s.LogProb(s.reply[index])
	key := m.offsets[row] + (logProb*min(1, m.task.RepetitionPenalty) - s.shift)
	return candidate{key, logProb, row, s.token(index), true}, !impossible(logProb)
}

func (m *merger) settled(row, token int, logProb float64) candidate {
	c := candidate{key: m.offsets[row] + logProb, logProb: logProb, row: row, token: token}
	if m.penalty != nil {
		c.key -= m.penalty[token]
	}
	return c
}

// next returns the best candidate that is left, if there is one.
func (m *merger) next() (candidate, bool) {
	for len(m.heap) > 0 {
		top := m.heap[0]
		if !top.head {
			m.dropTop()
			return top, true
		}
		b := m.task.live[top.row]
		if c, ok := m.headAt(top.row, b.nextAllowed()); ok {
			m.replaceTop(c)
		} else {
			m.dropTop()
		}
		c := m.settled(top.row, top.token, b.adjust(top.token, top.logProb))
		if c.key >= top.key {
			return c, true
		}
		m.push(c)
	}
	return candidate{}, false
}

// The heap is written out because container/heap allocates for each element.

func (m *merger) push(c candidate) {
	m.heap = append(m.heap, c)
	i := len(m.heap) - 1
	for ; i > 0 && c.before(&m.heap[(i-1)/2]); i = (i - 1) / 2 {
		m.heap[i] = m.heap[(i-1)/2]
	}
	m.heap[i] = c
}

func (m *merger) dropTop() {
	last := m.heap[len(m.heap)-1]
	m.heap = m.heap[:len(m.heap)-1]
	if len(m.heap) > 0 {
		m.replaceTop(last)
	}
}

func (m *merger) replaceTop(c candidate) {
	heap, i := m.heap, 0
	for child := 1; child < len(heap); child = 2*i + 1 {
		if child+1 < len(heap) && heap[child+1].before(&heap[child]) {
			child++
		}
		if !heap[child].before(&c) {
			break
		}
		heap[i], i = heap[child], child
	}
	heap[i] = c
}
