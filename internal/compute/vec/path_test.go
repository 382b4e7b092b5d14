package vec

import (
	"os"
	"testing"
)

// A run that is meant for one implementation must not pass on another.
func TestPathIsTheOneAskedFor(t *testing.T) {
	for _, k := range tables {
		t.Log("the kernels are tested in", k.name)
	}
	want := os.Getenv("PLUMB_TEST_KERNELS")
	if want == "" {
		t.Skip("PLUMB_TEST_KERNELS names no implementation")
	}
	if Path() != want {
		t.Errorf("the kernels in use are %q, want %q", Path(), want)
	}
}
