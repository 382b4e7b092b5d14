package checkpoint

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/model/transformer"
)

// Prompt returns the tokens that every search with this model starts from.
func (c *Checkpoint) Prompt() []int { return []int{c.generation.start} }

// SearchOptions returns the checkpoint's generation settings, for the caller to
// keep or change. Where the checkpoint is silent they are transformers' defaults
// (width 1, length penalty 1, [beam.StopHeuristic]), except that the length limit
// is 256 tokens and not 20. Settings for sampling are ignored.
func (c *Checkpoint) SearchOptions() beam.Options {
	opts := c.generation.options
	opts.EOS, opts.Prefix, opts.BannedFirst = slices.Clone(opts.EOS), slices.Clone(opts.Prefix), slices.Clone(opts.BannedFirst)
	opts.Banned = slices.Clone(opts.Banned)
	for i, sequence := range opts.Banned {
		opts.Banned[i] = slices.Clone(sequence)
	}
	return opts
}

const defaultMaxLen = 256

type generation struct {
	start   int
	options beam.Options
	// The search's bans do not renormalise a row and a Scorer's -Inf does, so
	// with renormalize_logits the Scorer itself rules these banned tokens out.
	impossible []int
}

// generationJSON is the part of transformers' GenerationConfig that beam search reads.
type generationJSON struct {
	Start             *int      `json:"decoder_start_token_id"`
	BOS               *int      `json:"bos_token_id"`
	EOS               tokenList `json:"eos_token_id"`
	ForcedBOS         tokenList `json:"forced_bos_token_id"`
	ForceBOS          bool      `json:"force_bos_token_to_be_generated"`
	ForcedEOS         tokenList `json:"forced_eos_token_id"`
	Width             int       `json:"num_beams"`
	MinLength         int       `json:"min_length"`
	MaxLength         int       `json:"max_length"`
	MinNew            int       `json:"min_new_tokens"`
	MaxNew            int       `json:"max_new_tokens"`
	LengthPenalty     float64   `json:"length_penalty"`
	RepetitionPenalty float64   `json:"repetition_penalty"`
	NoRepeat          int       `json:"no_repeat_ngram_size"`
	EarlyStopping     stopRule  `json:"early_stopping"`
	BadWords          [][]int   `json:"bad_words_ids"`
	Suppress          []int     `json:"suppress_tokens"`
	SuppressFirst     []int     `json:"begin_suppress_tokens"`
	Renormalize       bool      `json:"renormalize_logits"`
}

func parseGeneration(data []byte, config transformer.Config) (generation, error) {
	j := generationJSON{Width: 1, LengthPenalty: 1, EarlyStopping: stopRule(beam.StopHeuristic)}
	if err := json.Unmarshal(data, &j); err != nil {
		return generation{}, err
	}
	start := cmp.Or(j.Start, j.BOS)
	if start == nil {
		return generation{}, errors.New("decoder_start_token_id is missing")
	}
	if j.ForceBOS && j.ForcedBOS == nil && j.BOS != nil {
		j.ForcedBOS = tokenList{*j.BOS}
	}
	named := slices.Concat([]int{*start}, j.EOS, j.ForcedBOS, j.Suppress, j.SuppressFirst, slices.Concat(j.BadWords...))
	for _, token := range named {
		if token < 0 || token >= config.TargetVocab {
			return generation{}, fmt.Errorf("token %d is outside the vocabulary of %d", token, config.TargetVocab)
		}
	}

	g := generation{start: *start, options: beam.Options{
		Width: j.Width, EOS: j.EOS, Prefix: j.ForcedBOS, ForceEOS: len(j.ForcedEOS) > 0,
		LengthPenalty: j.LengthPenalty, RepetitionPenalty: j.RepetitionPenalty, NoRepeat: j.NoRepeat,
		Banned: j.banned(), BannedFirst: j.SuppressFirst, Stop: beam.StopRule(j.EarlyStopping),
	}}
	g.options.MinLen, g.options.MaxLen = j.lengths(config.MaxTarget)
	for _, sequence := range g.options.Banned {
		if j.Renormalize && len(sequence) == 1 {
			g.impossible = append(g.impossible, sequence[0])
		}
	}
	return g, nil
}

// lengths converts transformers' limits, which count the prompt's one token or leave out the end token.
func (j generationJSON) lengths(positions int) (minLen, maxLen int) {
	minLen, maxLen = j.MinLength, defaultMaxLen
	if j.MinNew > 0 {
		minLen = j.MinNew + 1
	}
	if j.MaxNew > 0 {
		maxLen = j.MaxNew
	} else if j.MaxLength > 1 {
		maxLen = j.MaxLength - 1
	}
	maxLen = min(maxLen, positions)
	return min(minLen, maxLen), maxLen
}

func (j generationJSON) banned() [][]int {
	// transformers passes over a bad word that is only an end token.
	banned := slices.DeleteFunc(j.BadWords, func(word []int) bool { return len(word) == 1 && slices.Contains(j.EOS, word[0]) })
	for _, token := range j.Suppress {
		banned = append(banned, []int{token})
	}
	return banned
}

// tokenList is a token id, a list of them, or null.
type tokenList []int

func (l *tokenList) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*[]int)(l)) == nil {
		return nil
	}
	*l = make(tokenList, 1)
	return json.Unmarshal(data, &(*l)[0])
}

type stopRule beam.StopRule

func (r *stopRule) UnmarshalJSON(data []byte) error {
	switch string(data) {
	case "false", "null":
		*r = stopRule(beam.StopHeuristic)
	case "true":
		*r = stopRule(beam.StopEarly)
	case `"never"`:
		*r = stopRule(beam.StopNever)
	default:
		return fmt.Errorf(`early_stopping is %s, want true, false or "never"`, data)
	}
	return nil
}
