package schema

import (
	"slices"
	"strings"

	"github.com/plumb/plumb/beam/grammar/internal/refusal"
)

// The drafts ignore every word that they do not define. So a tool's description, a
// request that holds a schema, and an example of the output are all valid schemas,
// which allow any value. Nobody means that, and this file refuses them.

// annotations lists the words of the drafts that constrain nothing by themselves.
var annotations = strings.Fields(`$schema $id id $anchor $dynamicAnchor $recursiveAnchor $vocabulary $comment
	title description default examples deprecated readOnly writeOnly contentEncoding contentMediaType contentSchema
	then else additionalItems minContains maxContains`)

// refuseMisplaced fails if the document constrains nothing, and yet says more than an empty schema does.
func (c *compiler) refuseMisplaced() {
	if constrains(c.root) {
		return
	}
	names := c.root.names()
	stray := slices.IndexFunc(names, func(name string) bool {
		text, _ := c.root.object()[name].(string) // {"title": "string"} is meant as a member
		return !slices.Contains(annotations, name) || namesType(text)
	})
	if stray < 0 {
		return
	}
	if inner := c.innerSchema(); inner != nil {
		c.Fail(refusal.Because(refusal.ErrSyntax,
			"the top level constrains nothing, and the schema seems to be at %.200s: give that part alone, "+
				`or if it describes a member, put it under "properties"`, inner.path()))
		return
	}
	// An array, or a type that does not exist, gets its own error later.
	if _, typed := c.root.object()["type"]; c.root.object() != nil && !typed {
		c.Fail(refusal.Because(refusal.ErrSyntax,
			"the top level constrains nothing. If %.60[1]q is a member of the output, the schema is "+
				`{"type": "object", "properties": {%.60[1]q: {"type": ...}}, "required": [%.60[1]q]}. `+
				`For any value it is {}`,
			names[stray]))
	}
}

// constrains reports whether n is an object with a keyword that limits a value.
func constrains(n *node) bool {
	for name, value := range n.object() {
		if slices.Contains(keywords, name) && (name != "type" || namesType(value)) {
			return true
		}
	}
	return false
}

// namesType reports whether a JSON value could stand after "type".
func namesType(value any) bool {
	if list, isList := value.([]any); isList {
		return !slices.ContainsFunc(list, func(item any) bool { return !namesType(item) })
	}
	name, _ := value.(string)
	return name == "integer" || slices.Contains(kindNames[:], name)
}

// innerSchema returns the place nearest to the top that constrains a value, or nil.
func (c *compiler) innerSchema() *node {
	for queue := []*node{c.root}; len(queue) > 0 && c.Err() == nil; queue = queue[1:] {
		n := queue[0]
		if constrains(n) {
			return n
		}
		for _, name := range n.names() {
			queue = append(queue, c.child(n, name))
		}
	}
	return nil
}
