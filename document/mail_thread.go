package document

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
)

// mailThread is the format that only ParseThread gives.
const mailThread Format = 1 << 16

// ParseThread reads a mail or a mailbox as a conversation. What [Parse] marks as Quoted is read
// as the earlier messages that it is, and each run has its sender as its Speaker, where that is known.
// The lines that introduce a message, and text that is quoted a second time, stay Quoted.
//
// The runs go from the oldest message to the newest, and so are not in the order of
// their offsets. Such a document cannot be rewritten.
func ParseThread(ctx context.Context, source string) (*Document, error) {
	return ParseContext(ctx, source, mailThread)
}

// A runOrigin says which message a run is of.
type runOrigin struct {
	date    time.Time // of the mail that holds it
	letter  int       // grows with time within one mail
	history bool
}

// oldestFirst sorts runs by their origins, and marks as Quoted the history that has been read before.
func (r *mailReader) oldestFirst() []Run {
	order := make([]int, len(r.runs))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int {
		a, b := r.origins[i], r.origins[j]
		return cmp.Or(a.date.Compare(b.date), a.letter-b.letter)
	})
	runs := make([]Run, len(order))
	seen := map[string]bool{}
	for i, from := range order {
		run := r.runs[from]
		words := strings.Join(strings.Fields(r.textOfRun(run)), "") // quoting may wrap lines anew
		if seen[words] && r.origins[from].history {
			run.Kind = Quoted
		}
		seen[words] = true
		runs[i] = run
	}
	return runs
}

// textOfRun returns what will be the run's Text.
func (r *mailReader) textOfRun(run Run) string {
	last := run.Parts[len(run.Parts)-1]
	return string(r.text[run.Parts[0].at : last.at+last.size])
}
