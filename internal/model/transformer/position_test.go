package transformer

import "testing"

func TestBucketsOfT5(t *testing.T) {
	// The distance at which each bucket starts, for 32 buckets that reach 128.
	for bothWays, starts := range map[bool][]int{
		true:  {0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 23, 32, 46, 64, 91},
		false: {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 19, 21, 24, 27, 31, 35, 40, 46, 52, 59, 67, 77, 87, 99, 113},
	} {
		want := 0
		for distance := range 300 {
			if want+1 < len(starts) && distance == starts[want+1] {
				want++
			}
			if got := bucket(-distance, 32, 128, bothWays); got != want {
				t.Errorf("both ways %t: distance %d is in bucket %d, want %d", bothWays, distance, got, want)
			}
		}
	}
}
