package kvcache

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBeamComputesOneTokenARowInBoundedSlots(t *testing.T) {
	const width, steps = 8, 2000
	tree := New(1, 1, nil)
	rng, rows := rand.New(rand.NewPCG(1, 2)), []Row{{Parent: -1, Tokens: []int{0}}}
	for range steps {
		if tree.Plan(rows); len(tree.Work) != len(rows) {
			t.Fatalf("computes %d tokens for %d rows", len(tree.Work), len(rows))
		}
		next := make([]Row, width)
		for i := range next {
			parent := rng.IntN(len(rows))
			next[i] = Row{Parent: parent, Tokens: append(slices.Clone(rows[parent].Tokens), i)}
		}
		rows = next
	}
	if len(tree.nodes) > 2*steps {
		t.Errorf("%d slots for a beam that shares nearly all of its %d tokens", len(tree.nodes), steps)
	}
}

func TestBacktrackingFindsItsPrefixes(t *testing.T) {
	for _, spare := range []int{1 << 20, 64} {
		tree, computed, visited := New(1, 1, nil), 0, 0
		tree.spare = spare
		// Breadth first, so that a prefix returns long after it was last seen.
		for queue := [][]int{{0}}; len(queue[0]) <= 9; queue = queue[1:] {
			tree.Plan([]Row{{Parent: -1, Tokens: queue[0]}})
			computed, visited = computed+len(tree.Work), visited+1
			parent := int32(noSlot)
			for depth, slot := range tree.paths[0] {
				if n := tree.nodes[slot]; int(n.token) != queue[0][depth] || n.parent != parent {
					t.Fatalf("the path of %v holds %+v at %d", queue[0], n, depth)
				}
				parent = slot
			}
			queue = append(queue, append(slices.Clone(queue[0]), 0), append(slices.Clone(queue[0]), 1))
		}
		if roomy := spare > visited; roomy != (computed == visited) || !roomy && len(tree.nodes) > 2*spare {
			t.Errorf("spare %d: %d tokens computed in %d slots for %d prefixes", spare, computed, len(tree.nodes), visited)
		}
	}
}
