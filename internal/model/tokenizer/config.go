package tokenizer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"
)

const (
	configFile  = "tokenizer_config.json"
	specialFile = "special_tokens_map.json"
	addedFile   = "added_tokens.json"
)

// A config is what the files beside a vocabulary say about it.
type config struct {
	Class      string             `json:"tokenizer_class"`
	AddedByID  map[int]addedToken `json:"added_tokens_decoder"`
	Additional tokenList          `json:"additional_special_tokens"`
	Extra      tokenList          `json:"extra_special_tokens"`
	Literal    bool               `json:"split_special_tokens"`
	CleanUp    bool               `json:"clean_up_tokenization_spaces"`

	// Each of these is read by some classes.
	AddPrefixSpace *bool  `json:"add_prefix_space"`
	Sentinels      int    `json:"extra_ids"`
	SeparateVocabs bool   `json:"separate_vocabs"`
	MarianSource   string `json:"source_lang"`
	MarianTarget   string `json:"target_lang"`
	AddStart       *bool  `json:"add_bos_token"`
	AddEnd         *bool  `json:"add_eos_token"`
	Legacy         bool   `json:"legacy"`
	Lowercase      bool   `json:"do_lower_case"`
	SplitChinese   bool   `json:"tokenize_chinese_chars"`
	StripAccents   *bool  `json:"strip_accents"`
	Offset         int    `json:"offset"`
	From           string `json:"src_lang"`
	To             string `json:"tgt_lang"`
	LanguageSet    string `json:"language_codes"`
	LanguageLast   bool   `json:"legacy_behaviour"`

	named    map[string]namedToken // by role, such as "eos_token"
	added    map[string]int        // in addedFile
	warnings []string
}

// harmless are the other fields that transformers saves. They concern batches,
// offsets, bookkeeping or chat, or transformers ignores them too.
var harmless = strings.Fields(`
	model_max_length max_len max_length model_input_names padding_side truncation_side
	truncation_strategy stride pad_to_multiple_of pad_token_type_id trim_offsets errors backend is_local
	local_files_only name_or_path _name_or_path _commit_hash from_slow use_fast processor_class
	vocab_size tokenizer_file vocab_file merges_file special_tokens_map_file full_tokenizer_file
	chat_template use_default_system_prompt spaces_between_special_tokens unk_id do_basic_tokenize
	num_madeup_words mask_token_sent model_specific_special_tokens`)

// readConfig reads whichever files there are: each version of transformers has kept special tokens in another.
func readConfig(fsys fs.FS) (*config, error) {
	c := &config{
		Sentinels: 100, Lowercase: true, SplitChinese: true, Offset: 103, LanguageSet: "m2m100",
		named: map[string]namedToken{},
	}
	var model struct {
		Class *string `json:"tokenizer_class"`
	}
	model.Class = &c.Class
	return c, cmp.Or(
		optional(readJSON(fsys, "config.json", &model)),
		optional(readJSON(fsys, addedFile, &c.added)),
		optional(c.read(fsys, specialFile)),
		optional(c.read(fsys, configFile)),
	)
}

func (c *config) read(fsys fs.FS, name string) error {
	var fields map[string]json.RawMessage
	if err := cmp.Or(readJSON(fsys, name, c), readJSON(fsys, name, &fields)); err != nil {
		return err
	}
	for f := range reflect.TypeFor[config]().Fields() {
		delete(fields, f.Tag.Get("json"))
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		var token namedToken
		switch value := string(fields[key]); {
		case strings.HasSuffix(key, "_token") && json.Unmarshal(fields[key], &token) == nil:
			c.named[key] = token
		case !slices.Contains(harmless, key) && !slices.Contains([]string{"null", "{}", "[]"}, value):
			c.warn("%s: %s is ignored", name, key)
		}
	}
	return nil
}

func (c *config) warn(format string, args ...any) {
	c.warnings = append(c.warnings, fmt.Sprintf(format, args...))
}

// extraNames lists the special tokens that have no role.
func (c *config) extraNames() (names []string) {
	for _, token := range slices.Concat(c.Extra, c.Additional) {
		if !slices.Contains(names, token.Content) {
			names = append(names, token.Content)
		}
	}
	return names
}

// addedTokens merges what every file says of added tokens with the special
// tokens that c names, which must be among them or in p's vocabulary.
func (c *config) addedTokens(p *pipeline) []addedToken {
	var all []addedToken
	index := map[string]int{}
	put := func(a addedToken) {
		if i, ok := index[a.Content]; ok {
			all[i] = a
		} else if a.Content != "" {
			index[a.Content], all = len(all), append(all, a)
		}
	}
	for _, content := range slices.Sorted(maps.Keys(c.added)) {
		put(addedToken{ID: c.added[content], Content: content})
	}
	for _, a := range p.Added {
		put(a)
	}
	for _, id := range slices.Sorted(maps.Keys(c.AddedByID)) {
		a := c.AddedByID[id]
		a.ID = id
		put(a)
	}
	var special tokenList
	for _, role := range slices.Sorted(maps.Keys(c.named)) {
		special = append(special, c.named[role])
	}
	for _, token := range slices.Concat(special, c.Extra, c.Additional) {
		if i, ok := index[token.Content]; ok {
			all[i].Special = true
		} else if id, ok := p.Model.Vocab.ids[token.Content]; ok {
			token.ID = id
			token.Special = true
			put(addedToken(token))
		}
	}
	return all
}

// readAddedTokens reads tokenizer.json only as far as its added tokens, which
// come before the vocabulary.
func readAddedTokens(fsys fs.FS) ([]addedToken, error) {
	f, err := fsys.Open(pipelineFile)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	d := json.NewDecoder(io.LimitReader(f, maxFileBytes))
	var added []addedToken
	key, err := d.Token()
	for err == nil && key != "added_tokens" && d.More() {
		key, err = d.Token()
		if key == "added_tokens" {
			err = d.Decode(&added)
		} else if err == nil {
			err = d.Decode(new(json.RawMessage))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pipelineFile, err)
	}
	return added, nil
}

// A namedToken is saved as a string, or as an added token without its id.
type namedToken addedToken

func (n *namedToken) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("{")) {
		return json.Unmarshal(data, (*addedToken)(n))
	}
	return json.Unmarshal(data, &n.Content)
}

// A tokenList is saved as a list, or as an object that gives each token a role.
type tokenList []namedToken

func (l *tokenList) UnmarshalJSON(data []byte) error {
	var more []namedToken
	var roles map[string]namedToken
	if json.Unmarshal(data, &roles) != nil {
		if err := json.Unmarshal(data, &more); err != nil {
			return err
		}
	}
	for _, role := range slices.Sorted(maps.Keys(roles)) {
		more = append(more, roles[role])
	}
	if len(more) > 0 {
		*l = more
	}
	return nil
}
