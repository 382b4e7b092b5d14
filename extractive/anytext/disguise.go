package anytext

import (
	"math"
	"math/rand/v2"
	"strings"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/reward"
	"github.com/plumb/plumb/internal/text/words"
)

// disguise makes an English sample stand for other languages and other kinds of
// summary. Its reference is disguised alike, so that it still has to be forecast.
func disguise(s extractive.Sample, rng *rand.Rand) extractive.Sample {
	if rng.IntN(2) == 0 {
		s = behead(s)
	}
	if rng.IntN(5) == 0 {
		s.Document = runOn(s.Document, rng)
	}
	switch draw := rng.Float64(); {
	case draw < 0.35:
		return respell(s, inflection(rng))
	case draw < 0.65:
		return respell(s, ideographs(rng))
	}
	return s
}

// behead takes an opening sentence that sums up its document, and makes it the
// reference. Many publishers keep such a sentence apart, and the text then
// starts with a detail.
func behead(s extractive.Sample) extractive.Sample {
	const sumsUp = 0.25 // the least ROUGE-1 F with the reference
	first := s.Document.Text([]int{0})
	if len(s.Document.Sentences) < 5 || !strings.Contains(s.Reference, "\n") ||
		reward.Scorer(true).Score(first, s.Reference).Rouge1.F < sumsUp {
		return s
	}
	return extractive.Sample{Document: extractive.Document{Sentences: s.Document.Sentences[1:]}, Reference: first}
}

// runOn joins some sentences to the next by a comma, as many languages and most speakers do.
func runOn(doc extractive.Document, rng *rand.Rand) extractive.Document {
	sentences := []string{doc.Sentences[0].Text}
	for _, s := range doc.Sentences[1:] {
		if last := &sentences[len(sentences)-1]; len(sentences) > 1 && rng.IntN(5) < 2 {
			*last = strings.TrimRight(*last, ". ") + ", " + s.Text
		} else {
			sentences = append(sentences, s.Text)
		}
	}
	return extractive.FromSentences(sentences)
}

// A spelling appends a word of a made-up language, with the gap before it. The
// hashes are of the word, and of the one before it.
type spelling func(dst []byte, gap string, word []byte, hash, previous uint64) []byte

func respell(s extractive.Sample, spell spelling) extractive.Sample {
	var scanner words.Scanner
	var buffer []byte
	convert := func(text string) string {
		buffer = buffer[:0]
		end, previous := 0, uint64(0)
		for scanner.Reset(text); scanner.Next(); {
			from, to := scanner.Span()
			word := scanner.Bytes()
			hash := hashOf(word[:min(len(word), 6)])
			if word[0] <= '9' {
				buffer = append(buffer, text[end:to]...)
			} else {
				buffer = spell(buffer, text[end:from], word, hash, previous)
			}
			end, previous = to, hash
		}
		return string(append(buffer, text[end:]...))
	}
	sentences := make([]string, len(s.Document.Sentences))
	for i, sentence := range s.Document.Sentences {
		sentences[i] = convert(sentence.Text)
	}
	return extractive.Sample{Document: extractive.FromSentences(sentences), Reference: convert(s.Reference)}
}

func hashOf(word []byte) (hash uint64) {
	for _, b := range word {
		hash = scramble(hash + uint64(b))
	}
	return hash
}

func scramble(x uint64) uint64 {
	x = (x ^ x>>31) * 0x9e3779b97f4a7c15
	return x ^ x>>29
}

func isArticle(word []byte) bool {
	return string(word) == "the" || string(word) == "a" || string(word) == "an"
}

// inflection draws a language in which a word's ending depends on the word before
// it. The language may lack articles, and may join short words to the one before.
func inflection(rng *rand.Rand) spelling {
	endings := []string{"", "a", "en", "om", "ami", "ego"}[:2+rng.IntN(5)]
	key, articles, joins := rng.Uint64(), rng.IntN(2) == 0, rng.IntN(3) == 0
	return func(dst []byte, gap string, word []byte, hash, previous uint64) []byte {
		switch short := len(word) <= 2; {
		case !articles && isArticle(word):
			return append(dst, strings.TrimSuffix(gap, " ")...)
		case short && joins && gap == " " && scramble(key+hash)%2 == 0:
			return append(dst, word...)
		case short:
			return append(append(dst, gap...), word...)
		}
		ending := endings[scramble(key+hash+3*previous)%uint64(len(endings))]
		if len(word) == 3 {
			ending = ending[:min(len(ending), 1)]
		}
		return append(append(append(dst, gap...), word...), ending...)
	}
}

// ideographs draws a language without spaces, articles or inflection. A word is one
// to three characters, which other words use too, a few of them very often.
func ideographs(rng *rand.Rand) spelling {
	const first, characters, offset = '一', 3000, 12
	key := rng.Uint64()
	return func(dst []byte, gap string, word []byte, hash, _ uint64) []byte {
		if gap != " " {
			dst = append(dst, gap...)
		}
		if isArticle(word) {
			return dst
		}
		hash += key
		for range min(1+len(word)/4, 3) {
			hash = scramble(hash + 1)
			rank := offset * (math.Pow(characters/offset, float64(hash>>11)/(1<<53)) - 1) // by Zipf's law
			dst = append(dst, string(first+rune(rank))...)
		}
		return dst
	}
}
