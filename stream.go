package plumb

import (
	"context"
	"slices"
	"strings"

	"github.com/plumb/plumb/beam"
)

// A streamer turns the tokens that a search has settled on into pieces of text.
type streamer struct {
	*plan
	start  int // the forced tokens
	tokens []int
	sent   int // bytes of text
}

func (s *streamer) add(ctx context.Context, tokens []int) {
	s.tokens = append(s.tokens, tokens...)
	text, _, err := s.text(ctx, s.tokens, s.start)
	if err != nil {
		return // the result reports it
	}
	if text = withoutStopBegun(settledText(text), s.stops); len(text) > s.sent {
		piece := text[s.sent:]
		s.sent = len(text)
		s.stream(piece)
	}
}

// finish sends what is left of the final text. A nil streamer has sent nothing.
func (s *streamer) finish(send func(string), text string) {
	if s != nil {
		text = text[min(s.sent, len(text)):]
	}
	if text != "" {
		send(text)
	}
}

// settledText leaves out the end of a text that more tokens could change: the
// first bytes of a character, and a space that decoding drops before "n't" and its like.
func settledText(text string) string {
	text = strings.TrimRight(text, "\uFFFD")
	for {
		space := strings.LastIndexByte(text, ' ')
		if space < 0 || len(text)-space > len("n't") {
			return text
		}
		if after := text[space+1:]; !slices.Contains([]string{"", "n", "n'"}, after) && !strings.HasPrefix(after, "'") {
			return text
		}
		text = text[:space]
	}
}

// withoutStopBegun leaves out the end of a text that could be the start of a stop.
func withoutStopBegun(text string, stops []string) string {
	end := len(text)
	for _, stop := range stops {
		for n := 1; n < len(stop); n++ {
			if strings.HasSuffix(text, stop[:n]) {
				end = min(end, len(text)-n)
			}
		}
	}
	return text[:end]
}

// stopper returns the test of whether a hypothesis has written a stop, after its first start tokens.
func (p *plan) stopper(ctx context.Context, start int) func(beam.Row) bool {
	longest := len(slices.MaxFunc(p.stops, func(a, b string) int { return len(a) - len(b) }))
	return func(r beam.Row) bool {
		output, tail, newest := r.Output(), "", 0
		for i := len(output) - 1; i >= start && len(tail) < newest+longest; i-- {
			piece, _ := p.model.piece(ctx, output[i]) // if that fails, so does the result
			if i == 0 && p.stripsSpace && !p.completes() {
				piece = strings.TrimPrefix(piece, " ")
			}
			if tail = piece + tail; i == len(output)-1 {
				newest = len(piece)
			}
		}
		return slices.ContainsFunc(p.stops, func(stop string) bool { return strings.Contains(tail, stop) })
	}
}
