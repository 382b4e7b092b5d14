package ngram

// maxGridVocabulary keeps the grid, a count for each pair of tokens, in cache.
const maxGridVocabulary = 160

// gridMatches is Matches for ROUGE's usual case: orders 1 and 2, one reference, and
// so few distinct tokens that bigrams can be counted without hashing.
func (c *Counter) gridMatches(vocabulary int, candidate, reference []int32) (unigrams, bigrams int) {
	// A row for each first token, then one for the start of a text, then the unigrams.
	if size := (vocabulary + 2) * vocabulary; len(c.grid) < size {
		c.grid = make([]int32, size)
	}
	grid := c.grid
	start := vocabulary * vocabulary
	words := grid[start+vocabulary:][:vocabulary]

	// Count the candidate's words and bigrams.
	row := start
	for _, token := range candidate {
		words[token]++
		grid[row+int(token)]++
		row = int(token) * vocabulary
	}
	clear(grid[start:][:vocabulary]) // a first word is no bigram

	// Match the reference's against them.
	row = start
	for _, token := range reference {
		unigrams += take(&words[token])
		bigrams += take(&grid[row+int(token)])
		row = int(token) * vocabulary
	}

	// Leave the grid at zero, without clearing all of it.
	clear(words)
	row = start
	for _, token := range candidate {
		grid[row+int(token)] = 0
		row = int(token) * vocabulary
	}
	return unigrams, bigrams
}

// take lowers a positive count by 1, and returns what it took.
func take(count *int32) int {
	taken := isNegative(-*count)
	*count -= taken
	return int(taken)
}
