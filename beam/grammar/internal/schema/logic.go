package schema

import "slices"

type allOf []*node

func (r allOf) obey(c *compiler, s shape, sg sign) []shape {
	shapes := []shape{s}
	for _, schema := range r {
		shapes = c.apply(shapes, term{schema, sg})
	}
	return shapes
}

func (r allOf) violate(c *compiler, s shape) []shape { return anyOf(r).obey(c, s, fails) }

type anyOf []*node

func (r anyOf) obey(c *compiler, s shape, sg sign) (shapes []shape) {
	for _, schema := range r {
		shapes = c.union(shapes, c.apply([]shape{s}, term{schema, sg}))
	}
	return shapes
}

func (r anyOf) violate(c *compiler, s shape) []shape { return allOf(r).obey(c, s, fails) }

type oneOf []*node

func (r oneOf) obey(c *compiler, s shape, sg sign) (shapes []shape) {
	if sg == mayHold {
		return anyOf(r).obey(c, s, sg)
	}
	for i, chosen := range r {
		alone := c.apply([]shape{s}, term{chosen, holds})
		for j := 0; j < len(r) && len(alone) > 0; j++ {
			if j != i {
				alone = c.apply(alone, term{r[j], fails})
			}
		}
		shapes = c.union(shapes, alone)
	}
	return shapes
}

func (r oneOf) violate(c *compiler, s shape) []shape {
	shapes := anyOf(r).violate(c, s)
	for i, first := range r {
		for _, one := range c.apply([]shape{s}, term{first, holds}) {
			shapes = c.union(shapes, slices.DeleteFunc(anyOf(r[i+1:]).obey(c, one, holds), c.empty))
		}
	}
	return shapes
}

type not struct{ schema *node }

func (r not) obey(c *compiler, s shape, sg sign) []shape {
	if sg == mayHold {
		return []shape{s}
	}
	return c.apply([]shape{s}, term{r.schema, fails})
}

func (r not) violate(c *compiler, s shape) []shape { return c.apply([]shape{s}, term{r.schema, holds}) }
