package codec

import (
	"context"
	"slices"
	"strings"
)

// A Stream turns the tokens that a search has settled on into pieces of text.
type Stream struct {
	decoder *Decoder
	forced  int
	send    func(piece string)

	tokens []int
	sent   int // bytes
}

// Stream returns a Stream for one output, which begins with so many forced tokens.
func (d *Decoder) Stream(forced int, send func(piece string)) *Stream {
	return &Stream{decoder: d, forced: forced, send: send}
}

// Add sends the text that some more tokens make certain.
func (s *Stream) Add(ctx context.Context, tokens []int) {
	s.tokens = append(s.tokens, tokens...)
	text, _, err := s.decoder.Text(ctx, s.tokens, s.forced)
	if err == nil { // otherwise the result reports it
		s.Reach(withoutStopBegun(settled(text), s.decoder.stops))
	}
}

// Reach sends what has not been sent of text, which is the output or a start of it.
func (s *Stream) Reach(text string) {
	if len(text) > s.sent {
		piece := text[s.sent:]
		s.sent = len(text)
		s.send(piece)
	}
}

// settled leaves out the end of a text that more tokens could change: the first
// bytes of a character, and a space that decoding drops before "n't" and its like.
func settled(text string) string {
	text = strings.TrimRight(text, "\uFFFD")
	for {
		space := strings.LastIndexByte(text, ' ')
		if space < 0 || len(text)-space > len("n't") {
			return text
		}
		after := text[space+1:]
		if !slices.Contains([]string{"", "n", "n'"}, after) && !strings.HasPrefix(after, "'") {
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
