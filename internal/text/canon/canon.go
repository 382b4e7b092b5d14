// Package canon orders sentences by their wording alone.
package canon

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strings"
)

// Order returns the indices of n texts in an order that does not depend on the
// one they came in. It goes by a checksum, since the alphabet would put all
// quotations first. Equal texts keep their order.
func Order(n int, text func(i int) string) []int {
	order := make([]int, n)
	sums := make([]uint32, n)
	var buffer []byte
	for i := range order {
		buffer = append(buffer[:0], text(i)...)
		order[i] = i
		sums[i] = crc32.ChecksumIEEE(buffer)
	}
	slices.SortFunc(order, func(i, j int) int {
		if c := cmp.Compare(sums[i], sums[j]); c != 0 {
			return c
		}
		return cmp.Or(strings.Compare(text(i), text(j)), i-j)
	})
	return order
}

// Gather returns the items at the given indices.
func Gather[T any](items []T, indices []int) []T {
	gathered := make([]T, len(indices))
	for k, i := range indices {
		gathered[k] = items[i]
	}
	return gathered
}
