package grammar

import "sort"

// A thread is one reading of the text so far. There are several where
// alternatives start alike.
type thread struct {
	mode   mode
	gap    uint8 // of white space just read; see space
	lo, hi int32 // the words or keys that fit so far
	length int32 // how much of them is read
	cursor       // in text
	text   *text
	value  *value // the one that is expected, or whose words are read, or that follows key
	key    string // another key, as far as it is read
	up     *frame
}

// A mode says where in the syntax a thread is.
type mode uint8

const (
	beforeSpace mode = iota // at the start, where decoding would drop a space
	beforeValue
	inWord
	inText
	afterValue
	afterOpen
	afterComma
	inKey      // of a property, up to the colon
	inOtherKey // likewise
)

// White space may follow an opening bracket, a comma or a colon, and precede a
// closing bracket or the whole value. It is one space, or a newline and an
// indent of spaces and tabs.
const (
	maxIndent = 32
	fullGap   = maxIndent + 1
)

// space reads b if it is white space that t may take.
func (t *thread) space(b byte) bool {
	switch {
	case t.gap == 0 && b == ' ':
		t.gap = fullGap
	case t.gap == 0 && b == '\n', t.gap > 0 && t.gap < fullGap && (b == ' ' || b == '\t'):
		t.gap++
	default:
		return false
	}
	return true
}

// afterText holds the bytes that may follow a value or a key.
const afterText = " \t\n,:]}"

var (
	spaces     = setOf(" \t\n")
	separators = setOf(afterText)
	keyStarts  = setOf(" \n\t\"}")
	allBytes   = byteSet{^uint64(0), ^uint64(0), ^uint64(0), ^uint64(0)}
)

func (v *value) atWords(up *frame) thread {
	return thread{mode: inWord, hi: int32(len(v.words)), value: v, up: up}
}

func (t *text) atStart(up *frame) thread {
	return thread{mode: inText, cursor: cursor{state: t.start}, text: t, up: up}
}

// choices returns the sorted list of which t reads one.
func (t *thread) choices() []string {
	if t.mode == inKey {
		return t.up.object.keys
	}
	return t.value.words
}

// whole reports whether t has read all of the first of its choices.
func (t *thread) whole() bool { return len(t.choices()[t.lo]) == int(t.length) }

// narrow keeps the choices that go on with b, and reports whether there are any.
func (t *thread) narrow(b byte) bool {
	list, at := t.choices()[t.lo:t.hi], int(t.length)
	lo := sort.Search(len(list), func(i int) bool { return len(list[i]) > at && list[i][at] >= b })
	n := sort.Search(len(list)-lo, func(i int) bool { return list[lo+i][at] > b })
	t.lo, t.hi, t.length = t.lo+int32(lo), t.lo+int32(lo+n), t.length+1
	return n > 0
}

// expects returns a set that holds every byte that t can read.
func (g *Grammar) expects(t *thread) (set byteSet) {
	switch t.mode {
	case beforeValue:
		return spaces.or(t.value.starts)
	case inWord, inKey:
		for _, word := range t.choices()[t.lo:t.hi] {
			if len(word) > int(t.length) {
				set.add(word[t.length])
			} else {
				set = separators
			}
		}
		return set
	case afterValue:
		return separators
	case afterOpen, afterComma:
		if t.up.object != nil {
			return keyStarts
		}
		return separators.or(t.up.array.item(t.up.count).starts)
	}
	return allBytes
}

// step appends to dst the threads that t becomes by reading b.
func (g *Grammar) step(dst []thread, t thread, b byte) []thread {
	switch t.mode {
	case beforeSpace:
		if b == ' ' {
			return append(dst, g.start)
		}
		return g.step(dst, g.start, b)
	case beforeValue:
		if t.space(b) {
			return append(dst, t)
		}
		return g.startValue(dst, t.value, t.up, b)
	case inWord:
		if t.whole() {
			dst = g.stepAfterValue(dst, thread{mode: afterValue, up: t.up}, b)
		}
		if t.narrow(b) {
			if t.hi-t.lo == 1 && t.whole() {
				t = thread{mode: afterValue, up: t.up}
			}
			dst = append(dst, t)
		}
	case inText:
		if t.text.complete(t.cursor) {
			dst = g.stepAfterValue(dst, thread{mode: afterValue, up: t.up}, b)
		}
		if at, ok := t.text.step(t.cursor, b); ok {
			dst = append(dst, t.movedTo(at))
		}
	case afterValue:
		return g.stepAfterValue(dst, t, b)
	case afterOpen, afterComma:
		return g.startMember(dst, t, b)
	case inKey, inOtherKey:
		return g.stepKey(dst, t, b)
	}
	return dst
}

// movedTo returns t at another place of its text. A closed string is forgotten.
func (t thread) movedTo(at cursor) thread {
	t.cursor = at
	if t.mode == inText && t.text.quoted && t.text.accepts[at.state] {
		return thread{mode: afterValue, up: t.up}
	}
	return t
}

func (g *Grammar) startValue(dst []thread, v *value, up *frame, b byte) []thread {
	open := func(t thread) {
		if t.up.rest < never {
			dst = append(dst, t)
		}
	}
	switch b {
	case '[':
		for _, a := range v.arrays {
			open(g.openArray(a, up))
		}
	case '{':
		for _, o := range v.objects {
			open(g.openObject(o, up))
		}
	default:
		if len(v.words) > 0 {
			dst = g.step(dst, v.atWords(up), b)
		}
		for _, t := range v.texts {
			dst = g.step(dst, t.atStart(up), b)
		}
	}
	return dst
}

func (g *Grammar) stepAfterValue(dst []thread, t thread, b byte) []thread {
	switch f := t.up; {
	case f == nil:
	case b == ',' && t.gap == 0:
		if f.object != nil && g.nextMember(f).cost < never || f.array != nil && f.nextItem() != nil {
			return append(dst, thread{mode: afterComma, up: f})
		}
	case f.unfilled():
	case b == f.bracket():
		return append(dst, thread{mode: afterValue, up: f.parent})
	case t.space(b):
		return append(dst, t)
	}
	return dst
}

// bracket returns the one that closes f.
func (f *frame) bracket() byte {
	if f.array != nil {
		return ']'
	}
	return '}'
}

func (g *Grammar) startMember(dst []thread, t thread, b byte) []thread {
	switch f := t.up; {
	case t.space(b):
		return append(dst, t)
	case b == f.bracket():
		if t.mode == afterOpen && !f.unfilled() {
			return append(dst, thread{mode: afterValue, up: f.parent})
		}
	case f.array != nil:
		if item := f.nextItem(); item != nil && item.starts.has(b) {
			return g.startValue(dst, item, g.withItem(f), b)
		}
	case b == '"':
		if len(f.object.keys) > 0 {
			dst = g.stepKey(dst, thread{mode: inKey, hi: int32(len(f.object.keys)), up: f}, b)
		}
		for _, class := range f.object.others {
			if class.value.cost < never && f.admitsRank(f.object.otherRank, false) {
				key := class.key.atStart(f)
				key.mode, key.value = inOtherKey, class.value
				dst = g.stepKey(dst, key, b)
			}
		}
	}
	return dst
}

func (g *Grammar) stepKey(dst []thread, t thread, b byte) []thread {
	var m member
	switch f := t.up; {
	case t.mode == inKey && !t.whole():
		if t.narrow(b) && f.preferred(t.lo, t.hi, false) >= 0 {
			dst = append(dst, t)
		}
		return dst
	case t.mode == inOtherKey && !t.text.complete(t.cursor):
		if at, ok := t.text.step(t.cursor, b); ok {
			t.cursor, t.key = at, extendKey(t.key, []byte{b})
			dst = append(dst, t)
		}
		return dst
	case b != ':' || t.mode == inOtherKey && f.taken(t.key):
		return dst
	case t.mode == inKey:
		m = f.object.member(t.lo)
	default:
		m = member{property: -1, key: t.key, value: t.value}
	}
	if f := g.withMember(t.up, m); f.rest < never {
		dst = append(dst, thread{mode: beforeValue, value: m.value, up: f})
	}
	return dst
}

// accepts reports whether the text may end at t.
func (g *Grammar) accepts(t *thread) bool {
	switch {
	case t.up != nil:
		return false
	case t.mode == beforeSpace:
		return g.accepts(&g.start)
	}
	return t.mode == afterValue || t.mode == inWord && t.whole() || t.mode == inText && t.text.complete(t.cursor)
}
