package tokenizer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// Limits on what a file may hold.
const (
	maxFileBytes  = 32 << 20
	maxTokens     = 1 << 21
	maxTokenBytes = 1024
)

// families is keyed by model_type.
var families = map[string]struct {
	load  func(fs.FS, config) (*Tokenizer, error)
	files []string // beside those that readConfig reads
}{
	"t5":     {loadT5, []string{"spiece.model"}},
	"bart":   {loadBART, []string{"vocab.json", "merges.txt"}},
	"marian": {loadMarian, []string{"vocab.json", "target_vocab.json", "source.spm", "target.spm"}},
}

// Load reads the tokenizer of a checkpoint whose model_type is "t5", "bart" or "marian".
func Load(fsys fs.FS, modelType string) (*Tokenizer, error) {
	family, ok := families[modelType]
	if !ok {
		return nil, fmt.Errorf("no tokenizer for model type %q: want t5, bart or marian", modelType)
	}
	c, err := readConfig(fsys)
	if err != nil {
		return nil, err
	}
	return family.load(fsys, c)
}

// Files lists every file that [Load] may read. No checkpoint has them all.
func Files(modelType string) []string {
	common := []string{"tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", pipelineFile}
	return append(common, families[modelType].files...)
}

// Present reports whether fsys has the files of a vocabulary, without reading them.
func Present(fsys fs.FS) bool {
	has := func(name string) bool {
		_, err := fs.Stat(fsys, name)
		return err == nil
	}
	return has(pipelineFile) || has("spiece.model") ||
		has("vocab.json") && (has("merges.txt") || has("source.spm") && has("target.spm"))
}

// addTokens completes t, whose tokens are its model's, with the added tokens of
// c and the special tokens that c names. vocab gives the ids of the latter. It
// returns the id of every added token.
func (t *Tokenizer) addTokens(c config, vocab map[string]int) (map[string]int, error) {
	index := map[string]int{}
	for _, a := range c.added {
		if i, ok := index[a.Content]; ok {
			t.added[i] = a
		} else if a.Content != "" {
			index[a.Content], t.added = len(t.added), append(t.added, a)
		}
	}
	for _, name := range c.specialTokens() {
		if i, ok := index[name]; ok {
			t.added[i].Special = true
		} else if id, ok := vocab[name]; ok && name != "" {
			index[name], t.added = len(t.added), append(t.added, addedToken{ID: id, Content: name, Special: true})
		}
	}
	ids := make(map[string]int, len(t.added))
	t.special = map[int]bool{}
	for i, a := range t.added {
		if err := checkToken(a.Content, a.ID); err != nil {
			return nil, fmt.Errorf("added tokens: %w", err)
		}
		ids[a.Content] = a.ID
		t.addedIndex.put(a.Content, i)
		t.tokens = setToken(t.tokens, a.ID, a.Content)
		t.special[a.ID] = a.Special
	}
	t.size = max(t.size, len(t.tokens))
	if _, ok := ids[string(c.EOS)]; !ok {
		return nil, fmt.Errorf("the vocabulary lacks the end token %q", c.EOS)
	}
	t.last = []int{ids[string(c.EOS)]}
	return ids, nil
}

func checkToken(text string, id int) error {
	switch {
	case id < 0 || id >= maxTokens:
		return fmt.Errorf("token %.40q has id %d, want 0 to %d", text, id, maxTokens-1)
	case len(text) > maxTokenBytes:
		return fmt.Errorf("token %d has %d bytes, the limit is %d", id, len(text), maxTokenBytes)
	}
	return nil
}

func setToken(tokens []string, id int, text string) []string {
	if id >= len(tokens) {
		tokens = append(tokens, make([]string, id+1-len(tokens))...)
	}
	tokens[id] = text
	return tokens
}

// A vocabulary maps tokens to ids and back. In JSON it is an object of ids.
type vocabulary struct {
	ids    map[string]int
	tokens []string
}

func (v *vocabulary) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, &v.ids); err != nil {
		return err
	}
	v.tokens = make([]string, 0, len(v.ids))
	for text, id := range v.ids {
		if err := checkToken(text, id); err != nil {
			return err
		}
		// Of two tokens with one id, the choice must not depend on the map's order.
		if id >= len(v.tokens) || text > v.tokens[id] {
			v.tokens = setToken(v.tokens, id, text)
		}
	}
	return nil
}

func readFile(fsys fs.FS, name string) ([]byte, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, err)
	case len(data) > maxFileBytes:
		return nil, fmt.Errorf("%s: larger than the limit of %d bytes", name, maxFileBytes)
	case bytes.HasPrefix(data, []byte("version https://git-lfs")):
		return nil, fmt.Errorf("%s: holds a Git LFS pointer in place of the tokenizer: run git lfs pull", name)
	}
	return data, nil
}

func readJSON[T any](fsys fs.FS, name string, v *T) error {
	data, err := readFile(fsys, name)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func missing(err error) bool { return errors.Is(err, fs.ErrNotExist) }

// optional forgives a missing file.
func optional(err error) error {
	if missing(err) {
		return nil
	}
	return err
}
