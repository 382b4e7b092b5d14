package schema

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/plumb/plumb/beam/grammar/internal/refusal"
)

// A node is a place in the document. Its keywords are read only if it is used as a schema.
type node struct {
	json     any // as encoding/json decodes it, with json.Number
	parent   *node
	name     string
	children map[string]*node
	resource *node    // the nearest node with an identifier, or the root
	url      *url.URL // of a resource

	id     int // positive once parsed
	rules  []keyword
	target *node // set if the schema is a bare reference
}

// The schemas true and false.
var (
	anything = &node{id: 1}
	nothing  = &node{id: 2, rules: []keyword{{"false", typeRule{}}}}
)

const maxIdentifier = 2048

func (c *compiler) read(document []byte) {
	if len(document) > MaxBytes {
		c.Fail(refusal.Because(refusal.ErrTooLarge,
			"the schema has %d bytes, and the limit is %d", len(document), MaxBytes))
		return
	}
	document = bytes.TrimPrefix(document, []byte("\ufeff"))
	c.root, c.lastID = &node{url: &url.URL{Scheme: "schema", Path: "/"}}, nothing.id
	c.root.resource = c.root
	// Unmarshal, unlike a Decoder, reports what follows the value.
	err := json.Unmarshal(document, new(json.RawMessage))
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(document))
		decoder.UseNumber()
		err = decoder.Decode(&c.root.json)
	}
	switch {
	case !utf8.Valid(document):
		c.Fail(refusal.Because(refusal.ErrSyntax, "the schema is not UTF-8"))
	case deeper(c.root.json, MaxDepth) || err != nil && strings.Contains(err.Error(), "exceeded max depth"):
		c.Fail(refusal.Because(refusal.ErrTooLarge, "the schema nests more than %d deep", MaxDepth))
	case err != nil:
		c.Fail(refusal.Because(refusal.ErrSyntax, "the schema is not JSON: %v", err))
	}
	dialect, _ := c.root.object()["$schema"].(string)
	c.draft = 2020
	drafts := map[string]int{"/draft-03/": 3, "/draft-04/": 4, "/draft-06/": 6, "/draft-07/": 7, "/2019-09/": 2019}
	for name, draft := range drafts {
		if strings.Contains(dialect, name) {
			c.draft = min(c.draft, draft)
		}
	}
	if c.draft == 3 {
		c.Fail(refusal.Because(refusal.ErrUnsupported, "$schema names draft 3"))
	}
	c.identify(c.root)
}

func deeper(value any, depth int) bool {
	members, _ := value.([]any)
	if object, ok := value.(map[string]any); ok {
		members = slices.Collect(maps.Values(object))
	}
	return depth < 0 || slices.ContainsFunc(members, func(m any) bool { return deeper(m, depth-1) })
}

func (n *node) object() map[string]any {
	object, _ := n.json.(map[string]any)
	return object
}

// names returns the keys of an object in order, or the indices of an array.
func (n *node) names() []string {
	names := slices.Sorted(maps.Keys(n.object()))
	items, _ := n.json.([]any)
	for i := range items {
		names = append(names, strconv.Itoa(i))
	}
	return names
}

// path returns the JSON pointer to n.
func (n *node) path() string {
	if n.parent == nil {
		return "#"
	}
	return n.parent.path() + "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(n.name)
}

// child returns a member or an item of n, or nil.
func (c *compiler) child(n *node, name string) *node {
	if child, ok := n.children[name]; ok {
		return child
	}
	value, ok := n.object()[name]
	if items, isArray := n.json.([]any); isArray {
		if i, err := strconv.Atoi(name); err == nil && 0 <= i && i < len(items) {
			value, ok = items[i], true
		}
	}
	if !ok {
		return nil
	}
	c.Spend(48)
	child := &node{json: value, parent: n, name: name, resource: n.resource}
	c.identify(child)
	if n.children == nil {
		n.children = map[string]*node{}
	}
	n.children[name] = child
	return child
}

func (c *compiler) identifier(n *node) string {
	key := "$id"
	if c.draft == 4 {
		key = "id"
	}
	if _, ok := n.object()["$ref"]; ok && c.draft <= 7 && n != c.root {
		return ""
	}
	id, _ := n.object()[key].(string)
	return id
}

// identify makes n a resource if it has an identifier.
func (c *compiler) identify(n *node) {
	id, _, _ := strings.Cut(c.identifier(n), "#")
	if id == "" {
		return
	}
	if u, err := n.resource.url.Parse(id); err == nil && c.Spend(len(u.String())) && len(u.String()) <= maxIdentifier {
		n.resource, n.url = n, u
	}
}

// resolve returns the node that a reference in n names. It looks in the document alone.
func (c *compiler) resolve(n *node, reference string) *node {
	address, fragment, _ := strings.Cut(reference, "#")
	if unescaped, err := url.PathUnescape(fragment); err == nil {
		fragment = unescaped
	}
	at := n.resource
	if address != "" {
		u, err := at.url.Parse(address)
		at = nil
		if err == nil {
			at = c.named(u.String())
		}
		if at == nil {
			c.Fail(refusal.Because(refusal.ErrUnsupported,
				"$ref %q is outside the schema, and is not fetched", reference))
			return nothing
		}
	}
	if pointer, ok := strings.CutPrefix(fragment, "/"); ok {
		for name := range strings.SplitSeq(pointer, "/") {
			if at != nil {
				at = c.child(at, strings.ReplaceAll(strings.ReplaceAll(name, "~1", "/"), "~0", "~"))
			}
		}
	} else if fragment != "" {
		at = c.named(at.url.String() + "#" + fragment)
	}
	if at == nil {
		c.Fail(refusal.Because(refusal.ErrSyntax, "$ref %q leads nowhere", reference))
		return nothing
	}
	return at
}

// named returns the resource or the anchor with this address, or nil.
func (c *compiler) named(address string) *node {
	if c.index == nil {
		c.index = map[string]*node{}
		c.addToIndex(c.root, true)
	}
	return c.index[address]
}

func (c *compiler) addToIndex(n *node, isSchema bool) {
	add := func(suffix string) {
		if address := n.resource.url.String() + suffix; c.Spend(len(address)) && c.index[address] == nil {
			c.index[address] = n
		}
	}
	if n.resource == n {
		add("")
	}
	if _, anchor, _ := strings.Cut(c.identifier(n), "#"); anchor != "" {
		add("#" + anchor)
	}
	for _, key := range []string{"$anchor", "$dynamicAnchor"} {
		if anchor, ok := n.object()[key].(string); ok {
			add("#" + anchor)
		}
	}
	for _, name := range n.names() {
		if isSchema && slices.Contains([]string{"const", "enum", "default", "examples"}, name) || c.Err() != nil {
			continue
		}
		holdsSchemas := isSchema &&
			slices.Contains([]string{"properties", "patternProperties", "$defs", "definitions"}, name)
		c.addToIndex(c.child(n, name), !holdsSchemas)
	}
}
