package textnet

import (
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/plumb/plumb/internal/file/textio"
)

// ReadVectors sets embeddings from text in GloVe's format, a word and its values
// a line, and returns how many words of the vocabulary it found. The others
// become zero, as in BanditSum's own code. Where a word comes in several cases,
// the first line counts. A file with fewer words than its header says has been
// cut short, which is an error. On an error nothing is changed.
func (n *Net[L]) ReadVectors(r io.Reader) (found int, err error) {
	in := textio.NewReader("vectors", r)
	size := n.EmbeddingSize
	table := make([]float32, len(n.table.Values))
	seen := make([]bool, len(table)/size)
	number, entries, promised := 0, 0, 0
	for line, err := range in.Lines() {
		if err != nil {
			return 0, err
		}
		number++
		line = strings.TrimLeft(line, " \t")
		end := strings.IndexAny(line, " \t")
		if end < 0 {
			continue
		}
		word, rest := line[:end], line[end:]
		if number == 1 && isHeader(word, rest, size) {
			promised, _ = strconv.Atoi(word)
			continue
		}
		entries++
		id := n.vocabulary.ids[strings.ToLower(word)]
		if id == unknown || seen[id] {
			continue
		}
		fields := strings.Fields(rest)
		if len(fields) > size && !isNumber(fields[0]) {
			continue // a phrase that starts with the word
		}
		if len(fields) != size {
			return 0, in.Errorf(number, "%q has %d values, but the embedding size is %d", word, len(fields), size)
		}
		for i, field := range fields {
			value, err := strconv.ParseFloat(field, 32)
			if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
				return 0, in.Errorf(number, "%q is not a finite number", field)
			}
			table[id*size+i] = float32(value)
		}
		seen[id] = true
		found++
	}
	if entries < promised {
		return 0, in.Errorf(1, "the header says %d words, and the file has %d: it has been cut short", promised,
			entries)
	}
	if found == 0 {
		return 0, in.Errorf(0,
			"no line starts with a word of the vocabulary, unquoted and followed by a space or a tab")
	}
	copy(n.table.Values, table)
	return found, nil
}

// isHeader recognises the "count size" line with which word2vec and fastText start.
func isHeader(count, rest string, size int) bool {
	return isNumber(count) && strings.TrimSpace(rest) == strconv.Itoa(size)
}

func isNumber(s string) bool {
	_, err := strconv.ParseFloat(s, 64)
	return err == nil
}
