package grammar

import (
	"slices"
	"strings"

	"github.com/plumb/plumb/beam/grammar/internal/schema"
)

// A frame is an open array or object, as it will be once the member that is being
// written has ended. Frames never change, so hypotheses share them.
type frame struct {
	parent *frame
	array  *array
	object *object
	count  int  // of members, as long as that matters
	rest   cost // of closing this frame and its parents, with a comma before each member

	seen    string   // a bit for each of the object's properties
	others  *keyList // the other keys so far
	rank    int      // of the last key
	due     int      // the first of object.required that is not seen
	missing int      // how many required properties are not seen
	owed    cost     // by those
}

type keyList struct {
	key  string
	next *keyList
}

// closing returns the cost of all that follows a value in f, which is nil at the top.
func (f *frame) closing() cost {
	if f == nil {
		return 0
	}
	return f.rest
}

// unfilled reports whether f needs more members.
func (f *frame) unfilled() bool {
	if f.array != nil {
		return f.count < f.array.min
	}
	return f.missing > 0 || f.count < f.object.min
}

func (g *Grammar) openArray(a *array, parent *frame) thread {
	f := &frame{parent: parent, array: a}
	own := g.weight[']']
	for i := range min(a.min, len(a.prefix)) {
		own = own.plus(a.prefix[i].cost + g.weight[','])
	}
	if n := cost(a.min - len(a.prefix)); n > 0 {
		if each := a.rest.cost + g.weight[',']; each >= never || n*cost(each.bytes()) <= maxShortest {
			own = own.plus(min(each, never/n+1) * n)
		} else {
			own = own.plus(2 * maxShortest) // enough to be refused, without overflow
		}
	}
	f.rest = own.plus(parent.closing())
	return thread{mode: afterOpen, up: f}
}

// nextItem returns the value that may come next in an array, or nil.
func (f *frame) nextItem() *value {
	if item := f.array.item(f.count); f.count < f.array.max && item.cost < never {
		return item
	}
	return nil
}

// withItem returns the frame after the next item.
func (g *Grammar) withItem(f *frame) *frame {
	if a := f.array; a.max == schema.Unbounded && f.count >= max(a.min, len(a.prefix)) {
		return f
	}
	next := *f
	next.count, next.rest = f.count+1, g.restAfterItem(f)
	return &next
}

func (g *Grammar) restAfterItem(f *frame) cost {
	if f.unfilled() {
		return f.rest - f.array.item(f.count).cost - g.weight[',']
	}
	return f.rest
}

func (g *Grammar) openObject(o *object, parent *frame) thread {
	f := &frame{parent: parent, object: o, seen: strings.Repeat("\x00", (len(o.keys)+7)/8), missing: len(o.required)}
	for _, i := range o.required {
		f.owed = f.owed.plus(o.properties[i].cost())
	}
	f.rest = g.objectRest(f)
	if o.max < max(o.min, f.missing) {
		f.rest = never
	}
	return thread{mode: afterOpen, up: f}
}

func (g *Grammar) objectRest(f *frame) cost {
	rest := f.owed.plus(g.weight['}'] + f.parent.closing())
	for _, m := range g.fillers(f) {
		rest = rest.plus(m.cost)
	}
	return rest
}

// A member is a key and what follows it.
type member struct {
	property int32 // -1 for another key
	key      string
	value    *value
	cost     cost // from the comma before it to the end of the cheapest value
}

var noMember = member{property: -1, cost: never}

func (o *object) member(i int32) member {
	return member{i, o.keys[i], o.properties[i].value, o.properties[i].cost()}
}

func (f *frame) hasSeen(i int32) bool { return f.seen[i>>3]>>(i&7)&1 != 0 }

// admitsRank reports whether a key of this rank may come next.
func (f *frame) admitsRank(rank int, required bool) bool {
	o := f.object
	return rank >= f.rank && (f.missing == 0 || rank <= o.properties[o.required[f.due]].rank) &&
		(required || f.count+f.missing < o.max)
}

func (f *frame) admits(i int32) bool {
	p := &f.object.properties[i]
	return !f.hasSeen(i) && p.value.cost < never && f.admitsRank(p.rank, p.required)
}

// preferred returns the property, from lo to hi, that a closing would write next, or -1.
// That is the first required one, or else the cheapest.
func (f *frame) preferred(lo, hi int32, optionalOnly bool) int32 {
	best := int32(-1)
	for i := lo; i < hi; i++ {
		switch p := &f.object.properties[i]; {
		case !f.admits(i) || p.required && optionalOnly:
		case p.required:
			return i
		case best < 0 || p.cost() < f.object.properties[best].cost():
			best = i
		}
	}
	return best
}

// with returns f after a member, but for its rest.
func (f *frame) with(m member) frame {
	next, o := *f, f.object
	next.count++
	if o.max == schema.Unbounded {
		next.count = min(next.count, o.min)
	}
	if m.property < 0 {
		next.rank = o.otherRank
		if m.key != anyKey {
			next.others = &keyList{m.key, f.others}
		}
		return next
	}
	seen := []byte(f.seen)
	seen[m.property>>3] |= 1 << (m.property & 7)
	p := &o.properties[m.property]
	next.seen, next.rank = string(seen), p.rank
	if p.required {
		next.missing, next.owed = f.missing-1, f.owed-p.cost()
		for next.missing > 0 && next.hasSeen(o.required[next.due]) {
			next.due++
		}
	}
	return next
}

func (g *Grammar) withMember(f *frame, m member) *frame {
	next := f.with(m)
	next.rest = g.objectRest(&next)
	return &next
}

// restAfter returns withMember(f, m).rest, mostly without making the frame.
func (g *Grammar) restAfter(f *frame, m member) cost {
	switch {
	case f.count+f.missing < f.object.min:
		return g.withMember(f, m).rest
	case m.property >= 0 && f.object.properties[m.property].required:
		return f.rest - m.cost
	}
	return f.rest
}

// nextMember returns the member that a closing would write after a comma.
func (g *Grammar) nextMember(f *frame) member {
	if f.missing > 0 {
		return f.object.member(f.object.required[f.due])
	}
	return g.cheapestOptional(f, nil)
}

// cheapestOptional returns the cheapest member that f may have and need not. Passed, if
// not nil, keeps for each class of other keys how many of its cheapest are taken.
func (g *Grammar) cheapestOptional(f *frame, passed []int) member {
	best, o := noMember, f.object
	if i := f.preferred(0, int32(len(o.keys)), true); i >= 0 {
		best = o.member(i)
	}
	if !f.admitsRank(o.otherRank, false) {
		return best
	}
	for i := range o.others {
		if class := &o.others[i]; class.value.cost < best.cost {
			first := 0
			if passed != nil {
				first = passed[i]
			}
			key, place := g.cheapestKey(f, class, first)
			if passed != nil {
				passed[i] = place
			}
			if c := key.cost.plus(class.value.cost + g.costOf(",:")); c < best.cost {
				best = member{-1, key.key, class.value, c}
			}
		}
	}
	return best
}

// cheapestKey returns the cheapest key of a class that f has not taken, and its place
// in class.cheapest, or the length of that. Those before from are known to be taken.
func (g *Grammar) cheapestKey(f *frame, class *other, from int) (key pricedKey, place int) {
	for place = from; place < len(class.cheapest); place++ {
		if f.others == nil || !f.taken(class.cheapest[place].key) {
			return class.cheapest[place], place
		}
	}
	key.key, key.cost = g.freshKey(f, class.key, cursor{state: class.key.start}, "")
	return key, place
}

// fillers returns what a closing adds to the required members, for minProperties.
// The last is noMember if there are too few.
func (g *Grammar) fillers(f *frame) (members []member) {
	if f.count+f.missing >= f.object.min {
		return nil
	}
	members = make([]member, 0, f.object.min-f.count-f.missing)
	passed := make([]int, len(f.object.others))
	for filled := *f; filled.count+filled.missing < f.object.min; {
		m := g.cheapestOptional(&filled, passed)
		members = append(members, m)
		if m.cost >= never {
			break
		}
		filled = filled.with(m)
	}
	return members
}

// anyKey stands for the start of a key that can no longer become a taken one.
// It is not UTF-8, and so is no real key.
const anyKey = "\xff"

func extendKey[T string | []byte](key string, more T) string {
	if key == anyKey {
		return key
	}
	return key + string(more)
}

// taken reports whether a key, with its quotes, is a property's or has been written.
func (f *frame) taken(key string) bool {
	for k := f.others; k != nil; k = k.next {
		if k.key == key {
			return true
		}
	}
	_, named := slices.BinarySearch(f.object.keys, key)
	return named
}

// freshKey completes the start of another key to one that is not taken, and
// returns that with the cost of what it added.
func (g *Grammar) freshKey(f *frame, t *text, at cursor, start string) (key string, added cost) {
	e := t.ending(at)
	if e.cost >= never || start == anyKey {
		return start, e.cost
	}
	var buffer [64]byte
	key = start + string(t.appendEnding(buffer[:0], at))
	if !f.taken(key) {
		return key, e.cost
	}
	added = never
	for _, edge := range t.edges[at.state] {
		next, ok := t.step(at, edge.lo)
		for b := int(edge.lo); ok && b <= int(edge.hi) && 1+t.ending(next).cost < added; b++ {
			if k, c := g.freshKey(f, t, next, start+string([]byte{byte(b)})); c+g.weight[b] < added {
				key, added = k, c+g.weight[b]
			}
		}
	}
	return key, added
}
