package intern

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// checkFields compares a Table with a map, on text and on each of its words.
func checkFields(t *testing.T, table *Table, ids map[string]int32, text string) {
	t.Helper()
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' })
	want := []int32{-1}
	for _, word := range words {
		if _, ok := ids[word]; !ok {
			ids[word] = int32(len(ids))
		}
		want = append(want, ids[word])
	}
	if got := table.AppendFields([]int32{-1}, []byte(text+Padding)); !slices.Equal(got, want) {
		t.Fatalf("%q: got ids %v, want %v", text, got, want)
	}
	for _, word := range words {
		if id := table.ID(word); id != ids[word] || table.Word(int(id)) != word {
			t.Fatalf("%q has id %d, which is %q; want id %d", word, id, table.Word(int(id)), ids[word])
		}
	}
	if table.Len() != len(ids) {
		t.Fatalf("%d words, want %d", table.Len(), len(ids))
	}
}

func TestTableEqualsMap(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	const alphabet = "a!\x00\x1f\xa0\xff" // the space's neighbours, in value and in bits
	var table Table
	for range 5 {
		table.Reset()
		ids := map[string]int32{}
		for range 300 {
			text, wordLength := make([]byte, r.IntN(200)), 2+r.IntN(20)
			for i := range text {
				text[i] = alphabet[r.IntN(len(alphabet))]
				if r.IntN(wordLength) == 0 {
					text[i] = ' '
				}
			}
			checkFields(t, &table, ids, string(text))
		}
	}
}

func TestAnyStringHasItsOwnID(t *testing.T) {
	var table Table
	words := []string{"", " ", "a", "a ", " a", "a b", "a\x00", strings.Repeat("a", 15), strings.Repeat("a", 16)}
	for range 2 {
		for want, word := range words {
			if id := int(table.ID(word)); id != want || table.Word(id) != word {
				t.Errorf("%q has id %d, which is %q; want id %d", word, id, table.Word(id), want)
			}
		}
	}
}

func TestSizeFollowsTheWords(t *testing.T) {
	var table Table
	for i := range 100 {
		table.ID(strconv.Itoa(i) + strings.Repeat("x", 1000))
	}
	if table.Size() < 100*1000 {
		t.Errorf("Size is %d after 100 words of 1000 bytes", table.Size())
	}
	if table.Reset(); table.Size() != 0 {
		t.Errorf("Size is %d after Reset", table.Size())
	}
}

func FuzzAppendFields(f *testing.F) {
	f.Add("the cat  the")
	f.Add(strings.Repeat("a ", 70))
	f.Add(strings.Repeat(" ", 63) + strings.Repeat("x", 130))
	f.Fuzz(func(t *testing.T, text string) { checkFields(t, new(Table), map[string]int32{}, text) })
}
