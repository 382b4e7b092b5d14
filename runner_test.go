package plumb

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/plumb/plumb/internal/testkit"
)

func TestAProofReservesWhatItMayKeep(t *testing.T) {
	g := testkit.Must(Open(t.Context(), "seq2seq/testdata/t5", Memory(200<<20)))
	synctest.Test(t, func(t *testing.T) {
		reserve := func(opts ...Option) error {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			c := testkit.Must(g.startCall(ctx, generating, "Generate", opts))
			_, err := c.runner.reserve(ctx, []*job{c.newJob(ctx, 1, "the wall")})
			return err
		}
		if err := errors.Join(reserve(Exact()), reserve()); err != nil {
			t.Errorf("a proof beside a search gives %v", err)
		}
		if err := reserve(Exact()); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a second proof, in a budget for one, gives %v", err)
		}
	})
}
