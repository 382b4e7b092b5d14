package tokenizer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
)

// A config is what the files beside a vocabulary say about it.
type config struct {
	BOS            tokenName  `json:"bos_token"`
	EOS            tokenName  `json:"eos_token"`
	Unknown        tokenName  `json:"unk_token"`
	Pad            tokenName  `json:"pad_token"`
	Mask           tokenName  `json:"mask_token"`
	Additional     tokenNames `json:"additional_special_tokens"`
	Extra          tokenNames `json:"extra_special_tokens"`
	Sentinels      int        `json:"extra_ids"`
	CleanUp        bool       `json:"clean_up_tokenization_spaces"`
	LeadingSpace   bool       `json:"add_prefix_space"`
	TargetLanguage string     `json:"target_lang"`
	SeparateVocabs bool       `json:"separate_vocabs"`

	AddedByID map[int]addedToken `json:"added_tokens_decoder"`

	added []addedToken // from every file; a later entry overrides an earlier one
}

// readConfig reads whichever files there are: each version of transformers
// has kept added tokens in another.
func readConfig(fsys fs.FS) (config, error) {
	c := config{EOS: "</s>", Unknown: "<unk>", Pad: "<pad>", Sentinels: 100}
	var plain map[string]int
	described, err := readAddedTokens(fsys)
	err = errors.Join(
		optional(err),
		optional(readJSON(fsys, "added_tokens.json", &plain)),
		optional(readJSON(fsys, "special_tokens_map.json", &c)),
		optional(readJSON(fsys, "tokenizer_config.json", &c)),
	)
	for _, content := range slices.Sorted(maps.Keys(plain)) {
		c.added = append(c.added, addedToken{ID: plain[content], Content: content})
	}
	c.added = append(c.added, described...)
	for _, id := range slices.Sorted(maps.Keys(c.AddedByID)) {
		a := c.AddedByID[id]
		a.ID = id
		c.added = append(c.added, a)
	}
	return c, err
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
		if key, err = d.Token(); key == "added_tokens" {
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

func (c config) specialTokens() []string {
	var names []string
	for _, name := range slices.Concat(tokenNames{c.BOS, c.EOS, c.Unknown, c.Pad, c.Mask}, c.Additional, c.Extra) {
		names = append(names, string(name))
	}
	return names
}

// A tokenName is saved as a string, or as an object with that content.
type tokenName string

func (n *tokenName) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("{")) {
		return json.Unmarshal(data, (*string)(n))
	}
	var token addedToken
	err := json.Unmarshal(data, &token)
	*n = tokenName(token.Content)
	return err
}

// tokenNames are saved as a list, or as an object that gives each a role.
type tokenNames []tokenName

func (n *tokenNames) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("{")) {
		return json.Unmarshal(data, (*[]tokenName)(n))
	}
	var roles map[string]tokenName
	err := json.Unmarshal(data, &roles)
	*n = slices.Sorted(maps.Values(roles))
	return err
}
