package textio

import (
	"context"
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// A shell's <(command) names a pipe in this way.
func TestCancellingEndsAWaitForAPipe(t *testing.T) {
	out, in, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	defer in.Close()
	fmt.Fprintln(in, "first")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r, err := OpenContext(ctx, fmt.Sprintf("/dev/fd/%d", out.Fd()))
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	time.AfterFunc(20*time.Millisecond, cancel)
	if lines, err := collect(r.Lines()); !cmp.Equal(lines, []string{"first"}) || !errors.Is(err, context.Canceled) {
		t.Errorf("got %q, %v; want the first line, then %v", lines, err, context.Canceled)
	}
}
