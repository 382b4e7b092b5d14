package textnet

import "fmt"

// Sizes are the sizes of a network, and of what it reads of a document.
type Sizes struct {
	Hidden        int `json:"hidden"`
	EmbeddingSize int `json:"embedding_size"`
	Vocabulary    int `json:"vocabulary"`
	MaxSentences  int `json:"max_sentences"`
	MaxWords      int `json:"max_words"`
	// WordCounts adds to a word's embedding one for how often the document uses it.
	WordCounts bool `json:"word_counts,omitempty"`
}

// tags returns how many rows of the embedding table, at its end, stand for counts.
func (s Sizes) tags() int {
	if s.WordCounts {
		return len(countClasses) + 1
	}
	return 0
}

// tableSize returns the number of values in the embeddings of so many known words.
func (s Sizes) tableSize(known int) int { return (1 + known + s.tags()) * s.EmbeddingSize }

const (
	maxWidth      = 1 << 10
	maxLength     = 1 << 12
	maxVocabulary = 1 << 20
	maxTable      = 1 << 25 // values in the embedding table
	maxStates     = 1 << 23 // values of one layer over one document
)

// validate reports the first size that is out of range.
func (s Sizes) validate() error {
	for _, size := range []struct {
		name       string
		value, max int
	}{
		{"hidden size", s.Hidden, maxWidth},
		{"embedding size", s.EmbeddingSize, maxWidth},
		{"vocabulary size", s.Vocabulary, maxVocabulary},
		{"sentence limit", s.MaxSentences, maxLength},
		{"word limit", s.MaxWords, maxLength},
	} {
		if size.value < 1 || size.value > size.max {
			return fmt.Errorf("%s is %d, want 1 to %d", size.name, size.value, size.max)
		}
	}
	if s.Vocabulary*s.EmbeddingSize > maxTable {
		return fmt.Errorf("%d embeddings of size %d are over the limit of %d values", s.Vocabulary, s.EmbeddingSize,
			maxTable)
	}
	if width := max(s.Hidden, s.EmbeddingSize); s.MaxSentences*s.MaxWords > maxStates/width {
		return fmt.Errorf("%d sentences of %d words at %d units are over the limit of %d values", s.MaxSentences,
			s.MaxWords, width, maxStates)
	}
	return nil
}
