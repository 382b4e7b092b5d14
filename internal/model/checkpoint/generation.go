package checkpoint

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/model/settings"
	"github.com/plumb/plumb/internal/model/transformer"
)

const generationFile = "generation_config.json"

// generation is transformers' GenerationConfig, as far as it is honoured.
type generation struct {
	prompt  []int
	options beam.Options // but for what depends on the input
	noCopy  int
	stops   []string
	// The first two count the prompt, and the others override them. Negative means unset.
	minLength, maxLength, minNew, maxNew int

	warnings []string
}

// readGeneration reads generation_config.json, or else config.json, where older checkpoints keep the same fields.
func readGeneration(fsys fs.FS, config transformer.Config) (generation, error) {
	data, err := settings.ReadFile(fsys, generationFile)
	if errors.Is(err, fs.ErrNotExist) {
		g := parseGeneration(config.Fields, config)
		return g, inFile(transformer.ConfigFile, config.Fields.Err)
	} else if err != nil {
		return generation{}, err
	}
	f, err := settings.Parse(data)
	if err != nil {
		return generation{}, inFile(generationFile, err)
	}
	g := parseGeneration(f, config)
	g.warnings = f.Unread(generationFile + ": ")

	// What config.json still has of them is overridden, in transformers too.
	parseGeneration(config.Fields, config)
	config.Fields.Err = nil
	return g, inFile(generationFile, f.Err)
}

func inFile(name string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func parseGeneration(f *settings.File, config transformer.Config) generation {
	g := generation{
		noCopy:    settings.Get(f, "encoder_no_repeat_ngram_size", 0),
		minLength: settings.Get(f, "min_length", -1),
		maxLength: settings.Get(f, "max_length", -1),
		minNew:    settings.Get(f, "min_new_tokens", -1),
		maxNew:    settings.Get(f, "max_new_tokens", -1),
		options: beam.Options{
			Width:             settings.Get(f, "num_beams", 1),
			LengthPenalty:     settings.Get(f, "length_penalty", 1.0),
			RepetitionPenalty: settings.Get(f, "repetition_penalty", 0.0),
			NoRepeat:          settings.Get(f, "no_repeat_ngram_size", 0),
			Renormalize:       settings.Get(f, "renormalize_logits", false),
			Stop:              beam.StopRule(settings.Get(f, "early_stopping", stopRule(beam.StopHeuristic))),
		},
	}
	g.options.PenalizeLogits = g.options.RepetitionPenalty != 0 && g.options.RepetitionPenalty != 1
	t := tokenFields{f, config.TargetVocab}
	if config.DecoderOnly {
		f.Ignore("decoder_start_token_id")
	} else {
		g.prompt, g.options.Prefix = t.opening()
	}
	g.options.EOS, g.options.ForceEOS = t.ends()
	g.options.Banned = t.banned(g.options.EOS)
	g.options.BannedFirst = t.known("begin_suppress_tokens")
	g.options.Bias, g.options.SequenceBias = t.biases()
	g.stops = stopStrings(f)
	if g.options.Width == 1 { // do_sample with several beams is beam sampling, which is reported as not honoured
		g.options.Sampling = sampling(f)
	}
	groups(f, &g.options)
	ignoreIdle(f)
	return g
}

func sampling(f *settings.File) *beam.Sampling {
	if !settings.Get(f, "do_sample", false) {
		return nil
	}
	s := &beam.Sampling{
		Temperature: settings.Within(f, "temperature", 1.0, 0, 1e6),
		TopK:        settings.Within(f, "top_k", 50, -1, 1<<30),
		TopP:        settings.Within(f, "top_p", 1.0, 0, 1),
		MinP:        settings.Within(f, "min_p", 0.0, 0, 1),
	}
	if s.Temperature == 0 || s.TopP == 0 { // only the likeliest token is left
		return nil
	}
	s.TopK = max(s.TopK, 0)
	if s.TopP == 1 {
		s.TopP = 0
	}
	return s
}

func stopStrings(f *settings.File) []string {
	const field = "stop_strings"
	stops := settings.List[string](f, field)
	if slices.Contains(stops, "") {
		f.Reject(field)
		return nil
	}
	return stops
}

func groups(f *settings.File, o *beam.Options) {
	groups, diversity := settings.Get(f, "num_beam_groups", 1), settings.Get(f, "diversity_penalty", 0.0)
	if groups > 1 && diversity > 0 && o.Width%groups == 0 {
		o.Groups, o.Diversity = groups, diversity
	} else if groups > 1 {
		f.Reject("num_beam_groups")
	}
}

// ignoreIdle marks the fields that change no token: all the time, or at the value that they have.
func ignoreIdle(f *settings.File) {
	f.Ignore("_*", "transformers_version", "bos_token_id", "pad_token_id", "output_*", "return_dict_in_generate")
	f.Ignore("use_cache", "cache_*", "max_cache_len", "low_memory", "*compile*", "prefill_chunk_size")
	f.Ignore("continuous_batching_config", "remove_invalid_values")
	f.Ignore("*assistant*", "target_lookbehind", "prompt_lookup_num_tokens", "max_matching_ngram_size")
	settings.Neutral(f, "do_sample", false)
	if !settings.Peek(f, "do_sample", false) {
		f.Ignore("temperature", "top_?", "min_p", "typical_p", "*_cutoff")
	}
	for field, neutral := range map[string]float64{
		"num_return_sequences": 1, "encoder_repetition_penalty": 1, "guidance_scale": 1, "typical_p": 1,
		"epsilon_cutoff": 0, "eta_cutoff": 0, "penalty_alpha": 0,
	} {
		settings.Neutral(f, field, neutral)
	}
	settings.Neutral(f, "token_healing", false)
}

// tokenFields reads the fields that name tokens.
type tokenFields struct {
	*settings.File
	vocab int
}

func (t tokenFields) outside(token int) bool { return token < 0 || token >= t.vocab }

// check fails on a token outside the vocabulary.
func (t tokenFields) check(field string, tokens []int) []int {
	if i := slices.IndexFunc(tokens, t.outside); i >= 0 {
		t.Fail("token %d is outside the vocabulary of %d, in %s", tokens[i], t.vocab, field)
	}
	return tokens
}

func (t tokenFields) list(field string) []int { return settings.List[int](t.File, field) }

// known leaves out the tokens outside the vocabulary, which could never be written anyway.
func (t tokenFields) known(field string) []int { return slices.DeleteFunc(t.list(field), t.outside) }

// opening returns the token that a decoder starts from, and any that is forced after it.
func (t tokenFields) opening() (prompt, forced []int) {
	bos := t.list("bos_token_id")
	prompt = t.list("decoder_start_token_id")
	if prompt == nil {
		prompt = bos
	}
	if len(prompt) != 1 {
		t.Fail("decoder_start_token_id is missing, or is not one token")
	}
	forced = t.list("forced_bos_token_id")
	if settings.Get(t.File, "force_bos_token_to_be_generated", false) && forced == nil {
		forced = bos
	}
	return t.check("decoder_start_token_id", prompt), t.check("forced_bos_token_id", forced)
}

// ends returns the end tokens, with the one that is forced at the length limit first.
func (t tokenFields) ends() (ends []int, forced bool) {
	ends = t.check("eos_token_id", t.list("eos_token_id"))
	last := t.list("forced_eos_token_id")
	if len(last) == 0 {
		return ends, false
	}
	i := slices.Index(ends, slices.Min(last)) // several tie, and the lowest wins
	if i < 0 {
		t.Reject("forced_eos_token_id")
		return ends, false
	}
	ends[0], ends[i] = ends[i], ends[0]
	return ends, true
}

func (t tokenFields) banned(ends []int) (banned [][]int) {
	for _, word := range settings.Get(t.File, "bad_words_ids", [][]int(nil)) {
		// transformers passes over a bad word that is only an end token.
		if len(word) != 1 || !slices.Contains(ends, word[0]) {
			banned = append(banned, t.check("bad_words_ids", word))
		}
	}
	for _, token := range t.known("suppress_tokens") {
		banned = append(banned, []int{token})
	}
	return banned
}

// A biasEntry is an item of sequence_bias: [[token, ...], bias].
type biasEntry beam.SequenceBias

func (e *biasEntry) UnmarshalJSON(data []byte) error {
	var pair [2]json.RawMessage
	if err := json.Unmarshal(data, &pair); err != nil {
		return err
	}
	if json.Unmarshal(pair[0], &e.Tokens) != nil || json.Unmarshal(pair[1], &e.Bias) != nil || len(e.Tokens) == 0 {
		return errors.New("want a list of tokens and a number")
	}
	return nil
}

// biases reads sequence_bias. Of two entries for one sequence the later holds, as in transformers.
func (t tokenFields) biases() (single map[int]float64, longer []beam.SequenceBias) {
	const field = "sequence_bias"
	var entries []biasEntry
	if json.Unmarshal(settings.Get(t.File, field, json.RawMessage("[]")), &entries) != nil {
		t.Reject(field)
		return nil, nil
	}
	seen := map[string]bool{}
	for _, e := range slices.Backward(entries) {
		key := fmt.Sprint(t.check(field, e.Tokens))
		switch {
		case seen[key]:
		case len(e.Tokens) > 1:
			longer = append(longer, beam.SequenceBias(e))
		case single == nil:
			single = map[int]float64{e.Tokens[0]: e.Bias}
		default:
			single[e.Tokens[0]] = e.Bias
		}
		seen[key] = true
	}
	return single, longer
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
