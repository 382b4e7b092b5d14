package grammar

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumb/plumb/beam/grammar/internal/refusal"
	"github.com/plumb/plumb/beam/grammar/internal/schema"
)

// A value is a [schema.Value] for one vocabulary, with the costs of its shortest texts.
type value struct {
	words   []string
	texts   []*text
	arrays  []*array
	objects []*object

	cost   cost
	best   thread  // at the start of the cheapest alternative; see open
	starts byteSet // its first bytes
	source *schema.Value
}

type array struct {
	prefix   []*value
	rest     *value
	min, max int
}

func (a *array) item(i int) *value {
	if i < len(a.prefix) {
		return a.prefix[i]
	}
	return a.rest
}

type object struct {
	keys       []string // quoted and sorted
	properties []property
	required   []int32 // indices, in the order in which a closing writes them
	others     []other
	otherRank  int
	min, max   int
}

type property struct {
	value    *value
	keyCost  cost // with the comma before it and the colon after it
	rank     int
	required bool
}

func (p *property) cost() cost { return p.value.cost.plus(p.keyCost) }

type other struct {
	key   *text
	value *value

	// The keys that a closing would write first, in order: one, and one for each member
	// that minProperties adds. Finding each anew would make every closing cubic in their number.
	cheapest []pricedKey
}

type pricedKey struct {
	key  string
	cost cost
}

const (
	// maxShortest bounds, in bytes, the shortest text of any value.
	maxShortest = 1 << 20
	// numberSlack is by how many characters a number may exceed the shortest that would do.
	numberSlack = 40
)

// A builder binds the values of a schema to a vocabulary.
type builder struct {
	*refusal.Budget
	*Grammar
	lexers map[lexerKey]*lexer
	texts  map[schema.Text]*text
}

func (b *builder) lexer(key lexerKey) *lexer {
	if !key.dfa.Builtin {
		if b.lexers[key] == nil {
			b.lexers[key] = b.newLexer(b.Budget, key)
		}
		return b.lexers[key]
	}
	l, ok := b.builtin.Load(key)
	if !ok {
		l, _ = b.builtin.LoadOrStore(key, b.newLexer(new(refusal.Budget), key))
	}
	return l.(*lexer)
}

// text returns nil once the budget has failed.
func (b *builder) text(t schema.Text) *text {
	if b.texts[t] == nil {
		l := b.lexer(lexerKey{t.DFA, t.Quoted, t.AnyEscape, !t.Quoted || t.Min > 0 || t.Max < schema.Unbounded})
		if b.Err() != nil {
			return nil
		}
		most := t.Max
		if !t.Quoted {
			most = min(most, int(min(l.shortest[l.start].chars, maxShortest))+numberSlack)
		}
		b.texts[t] = b.newText(b.Budget, l, t.Min, most)
	}
	return b.texts[t]
}

// bind returns the first of the values.
func (b *builder) bind(sources []*schema.Value) *value {
	values := map[*schema.Value]*value{}
	for _, s := range sources {
		values[s] = &value{words: s.Words, cost: never, source: s}
	}
	var list []*value
	for _, s := range sources {
		v := values[s]
		for _, t := range s.Texts {
			v.texts = append(v.texts, b.text(t))
			if b.Err() != nil {
				b.Locate(s.Where())
				return nil
			}
		}
		for _, a := range s.Arrays {
			bound := &array{rest: values[a.Rest], min: a.Min, max: a.Max}
			for _, item := range a.Prefix {
				bound.prefix = append(bound.prefix, values[item])
			}
			v.arrays = append(v.arrays, bound)
		}
		for _, o := range s.Objects {
			v.objects = append(v.objects, b.object(o, values))
		}
		list = append(list, v)
	}
	// Costs only fall, and members mostly come after what holds them.
	for fell := true; fell && b.Err() == nil; {
		fell = false
		for _, v := range slices.Backward(list) {
			before := v.cost
			b.price(v)
			fell = fell || v.cost < before
		}
	}
	return list[0]
}

func (b *builder) object(o *schema.Object, values map[*schema.Value]*value) *object {
	bound := &object{otherRank: o.OtherRank, min: o.Min, max: o.Max}
	for i, p := range o.Properties {
		bound.keys = append(bound.keys, p.Key)
		keyCost := b.costOf(p.Key) + b.costOf(",:")
		bound.properties = append(bound.properties, property{values[p.Value], keyCost, p.Rank, p.Required})
		if p.Required {
			bound.required = append(bound.required, int32(i))
		}
	}
	slices.SortStableFunc(bound.required, func(i, j int32) int {
		return cmp.Compare(o.Properties[i].Rank, o.Properties[j].Rank)
	})
	for _, class := range o.Others {
		if key := b.text(class.Key); b.Err() == nil {
			bound.others = append(bound.others, other{key, values[class.Value], b.cheapestKeys(bound, key)})
		}
	}
	return bound
}

// cheapestKeys returns other.cheapest for a class of an object's keys.
func (b *builder) cheapestKeys(o *object, class *text) (keys []pricedKey) {
	f := frame{object: o}
	for len(keys) <= max(0, o.min-len(o.required)) && b.SpendEach(len(keys), 64) {
		key, c := b.freshKey(&f, class, cursor{state: class.start}, "")
		if c >= never {
			break
		}
		keys = append(keys, pricedKey{key, c})
		f.others = &keyList{key, f.others}
	}
	return keys
}

// price finds the cheapest alternative of v, by the present costs of its members.
func (b *builder) price(v *value) {
	v.cost = never
	consider := func(t thread, first cost, starts ...byte) {
		if b.Err() != nil {
			return
		}
		c := b.cost(&t).plus(first)
		if c < never && c.bytes() > maxShortest {
			b.Fail(refusal.Because(ErrTooLarge,
				"the shortest value has more than %d bytes, in %s", maxShortest, v.source.Where()))
		}
		if c < v.cost {
			v.cost, v.best = c, t
		}
		v.starts.add(starts...)
	}
	b.SpendEach(1+len(v.words), 16)
	if len(v.words) > 0 {
		consider(v.atWords(nil), 0)
		for _, word := range v.words {
			v.starts.add(word[0])
		}
	}
	for _, t := range v.texts {
		if t.quoted {
			consider(t.atStart(nil), 0, '"')
		} else {
			consider(t.atStart(nil), 0, []byte("-0123456789")...)
		}
	}
	for _, a := range v.arrays {
		b.SpendEach(4+len(a.prefix), 8)
		consider(b.openArray(a, nil), b.weight['['], '[')
	}
	for _, o := range v.objects {
		fillers := max(0, o.min-len(o.required))
		if b.SpendEach((4+len(o.keys)+8*fillers*len(o.others))*(1+fillers), 8) {
			consider(b.openObject(o, nil), b.weight['{'], '{')
		}
	}
}

// whyNot says why no text is a v.
func (v *value) whyNot() string {
	met := map[*value]bool{}
	var path []string
	for !met[v] {
		met[v] = true
		name, member := v.impossibleMember()
		if member == nil {
			reason := cmp.Or(v.source.Why, "the schema") + " leaves no value"
			switch {
			case len(v.objects) > 0:
				reason = "the properties cannot meet minProperties and maxProperties"
			case len(v.texts) > 0:
				reason = "no text fits both the lengths and the pattern or format"
			}
			if path == nil {
				return reason
			}
			return strings.Join(path, ".") + " is required, and there " + reason
		}
		v, path = member, append(path, name)
	}
	return strings.Join(path, ".") + " is required, and requires itself without end"
}

// impossibleMember returns something that v needs and no text is, or nil.
func (v *value) impossibleMember() (name string, member *value) {
	for _, o := range v.objects {
		for _, i := range o.required {
			if o.properties[i].value.cost >= never {
				return o.keys[i], o.properties[i].value
			}
		}
	}
	for _, a := range v.arrays {
		for i := range min(a.min, len(a.prefix)+1) {
			if a.item(i).cost >= never {
				return "[]", a.item(i)
			}
		}
	}
	return "", nil
}

// A byteSet has a bit for each byte.
type byteSet [4]uint64

func setOf(bytes string) (s byteSet) {
	s.add([]byte(bytes)...)
	return s
}

func (s *byteSet) add(bytes ...byte) {
	for _, b := range bytes {
		s[b>>6] |= 1 << (b & 63)
	}
}

func (s *byteSet) has(b byte) bool { return s[b>>6]>>(b&63)&1 != 0 }

func (s byteSet) or(t byteSet) byteSet {
	return byteSet{s[0] | t[0], s[1] | t[1], s[2] | t[2], s[3] | t[3]}
}
