// Package bitext holds what translating needs to know of plain text: which of it is words, where to cut a long
// sentence, whether a translation looks sound and has its source's numbers, and where in it a phrase went.
package bitext

// A Span is a stretch of a text, in bytes.
type Span struct{ Start, End int }

// In returns the stretch of text.
func (s Span) In(text string) string { return text[s.Start:s.End] }

// Overlaps reports whether two spans share a byte, or an empty one lies strictly within the other.
func (s Span) Overlaps(other Span) bool { return s.Start < other.End && other.Start < s.End }
