package grammar

// A thread's closing is the cheapest way to end its text. The choices in it are
// made by fixed rules, such that after any start of a closing the rest is the
// closing of a thread that has read that start. So a hypothesis that has room
// for its closing has a next token after which it still has.

// cost returns the cost of t's closing, or never.
func (g *Grammar) cost(t *thread) cost {
	switch f := t.up; t.mode {
	case beforeSpace:
		return g.cost(&g.start).plus(g.weight[' '])
	case beforeValue:
		return t.value.cost.plus(f.closing())
	case inWord:
		_, c := g.cheapestWord(t)
		return c.plus(f.closing())
	case inText:
		return t.text.ending(t.cursor).cost.plus(f.closing())
	case afterValue:
		return f.closing()
	case afterOpen, afterComma:
		switch {
		case f.rest >= never:
			return never
		case f.unfilled():
			return f.rest - g.weight[',']
		case t.mode == afterOpen:
			return f.rest
		case f.array != nil:
			return f.nextItem().cost.plus(f.rest)
		}
		return f.rest.plus(g.nextMember(f).cost - g.weight[','])
	}
	m, added := g.endKey(t)
	if added >= never {
		return never
	}
	return added.plus(g.weight[':'] + m.value.cost + g.restAfter(t.up, m))
}

// cheapestWord returns the rest of the word that t's closing completes.
func (g *Grammar) cheapestWord(t *thread) (rest string, c cost) {
	c = never
	for _, word := range t.value.words[t.lo:t.hi] {
		word = word[t.length:]
		if cost(len(word)) < c {
			if d := g.costOf(word); d < c {
				rest, c = word, d
			}
		}
	}
	return rest, c
}

// endKey returns the member whose key t's closing completes, and the cost of the rest of that key.
func (g *Grammar) endKey(t *thread) (m member, added cost) {
	if t.mode == inKey {
		m = t.up.object.member(t.up.preferred(t.lo, t.hi, false))
		return m, g.costOf(m.key[t.length:])
	}
	m = member{property: -1, value: t.value}
	m.key, added = g.freshKey(t.up, t.text, t.cursor, t.key)
	return m, added
}

// appendClosing appends t's closing, which must exist.
func (g *Grammar) appendClosing(dst []byte, t thread) []byte {
	f, comma := t.up, true
	switch t.mode {
	case beforeSpace:
		closing := g.appendClosing(nil, g.start)
		if len(closing) > 0 && closing[0] == ' ' {
			dst = append(dst, ' ')
		}
		return append(dst, closing...)
	case beforeValue:
		dst = g.appendValue(dst, t.value)
	case inWord:
		rest, _ := g.cheapestWord(&t)
		dst = append(dst, rest...)
	case inText:
		dst = t.text.appendEnding(dst, t.cursor)
	case afterOpen, afterComma:
		switch {
		case f.unfilled() || t.mode == afterOpen:
			comma = false
		case f.array != nil:
			dst = g.appendValue(dst, f.nextItem())
		default:
			dst = g.appendMember(dst, g.nextMember(f))
		}
	case inKey, inOtherKey:
		m, _ := g.endKey(&t)
		f = g.withMember(f, m)
		if m.key == anyKey {
			dst, m.key = t.text.appendEnding(dst, t.cursor), ""
		} else {
			m.key = m.key[int(t.length)+len(t.key):]
		}
		dst = g.appendMember(dst, m)
	}
	for ; f != nil; f, comma = f.parent, true {
		dst = g.appendRest(dst, f, comma)
	}
	return dst
}

func (g *Grammar) appendValue(dst []byte, v *value) []byte {
	if f := v.best.up; f != nil {
		dst = append(dst, f.bracket()-2) // in ASCII, two before the closing one
	}
	return g.appendClosing(dst, v.best)
}

func (g *Grammar) appendMember(dst []byte, m member) []byte {
	return g.appendValue(append(append(dst, m.key...), ':'), m.value)
}

// appendRest appends the members that f needs, and its bracket.
func (g *Grammar) appendRest(dst []byte, f *frame, comma bool) []byte {
	separated := func() []byte {
		if comma {
			return append(dst, ',')
		}
		comma = true
		return dst
	}
	if f.array != nil {
		for i := f.count; i < f.array.min; i++ {
			dst = g.appendValue(separated(), f.array.item(i))
		}
		return append(dst, ']')
	}
	for _, i := range f.object.required[f.due:] {
		if !f.hasSeen(i) {
			dst = g.appendMember(separated(), f.object.member(i))
		}
	}
	for _, m := range g.fillers(f) {
		dst = g.appendMember(separated(), m)
	}
	return append(dst, '}')
}
