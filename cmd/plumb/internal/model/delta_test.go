package model

import "testing"

func FuzzParseDelta(f *testing.F) {
	for _, seed := range []string{"auto", " 0.1/V", "3e-5", "search=0.1,end=0.01", "NaN", "1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if d, err := ParseDelta(value); err == nil && !(d.Number >= 0 && (d.Number < 1 || d.PerVocab)) {
			t.Errorf("-delta %q is %+v", value, d)
		}
	})
}
