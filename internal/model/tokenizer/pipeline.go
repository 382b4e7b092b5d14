package tokenizer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
)

// pipelineFile is the tokenizers library's description of a whole tokenizer.
const pipelineFile = "tokenizer.json"

// A pipeline describes a tokenizer. Every layout of files is read into one.
type pipeline struct {
	Added         []addedToken `json:"added_tokens"`
	Normalizer    stage        `json:"normalizer"`
	PreTokenizer  stage        `json:"pre_tokenizer"`
	Model         model        `json:"model"`
	PostProcessor stage        `json:"post_processor"`
	Decoder       stage        `json:"decoder"`

	Version, Truncation, Padding ignored // transformers too cuts and pads only when asked

	file   string    // where the model came from, for errors
	target *pipeline // if the target's language has its own
}

// A field of type ignored is known, and does not bear on the ids of one text.
type ignored = json.RawMessage

// A stage has the fields of every type of normalizer, pre-tokenizer,
// post-processor and decoder. The zero value does nothing.
type stage struct {
	Type                                             string
	Normalizers, PreTokenizers, Processors, Decoders []stage // of a Sequence

	CharMap        []byte `json:"precompiled_charsmap"`
	AddPrefixSpace *bool  `json:"add_prefix_space"`
	UseRegex       *bool  `json:"use_regex"`
	PrependScheme  string `json:"prepend_scheme"`
	Replacement    string
	Split          *bool

	Pattern                     struct{ String, Regex string }
	Behavior                    string
	Invert                      bool
	IndividualDigits            bool `json:"individual_digits"`
	Content, Prepend, Delimiter string
	StripLeft                   bool `json:"strip_left"`
	StripRight                  bool `json:"strip_right"`
	Start, Stop                 int

	CleanText    bool  `json:"clean_text"`
	SplitChinese bool  `json:"handle_chinese_chars"`
	StripAccents *bool `json:"strip_accents"`
	Lowercase    bool
	Prefix       string
	CleanUp      bool

	Single        []struct{ SpecialToken, Sequence *templatePart }
	SpecialTokens map[string]templatePart `json:"special_tokens"`
	CLS, SEP      numberedToken

	Pair        ignored
	TrimOffsets ignored `json:"trim_offsets"`
	OldSpelling ignored `json:"str_rep"`

	verbatim       []string // what a SentencePiece model's character map leaves alone
	collapseSpaces bool     // its remove_extra_whitespaces
}

type templatePart struct {
	ID     string
	IDs    []int
	Tokens ignored
	TypeID ignored `json:"type_id"`
}

// A numberedToken is saved as [text, id].
type numberedToken int

func (n *numberedToken) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(data, &[2]any{new(string), (*int)(n)})
}

// steps lists the stages in s, with sequences flattened.
func (s *stage) steps() []*stage {
	if s.Type != "" && s.Type != "Sequence" {
		return []*stage{s}
	}
	var steps []*stage
	for _, list := range [][]stage{s.Normalizers, s.PreTokenizers, s.Processors, s.Decoders} {
		for i := range list {
			steps = append(steps, list[i].steps()...)
		}
	}
	return steps
}

// find returns the first step of a type, or a stage that does nothing.
func (s *stage) find(stageType string) *stage {
	for _, step := range s.steps() {
		if step.Type == stageType {
			return step
		}
	}
	return &stage{}
}

// valueOr returns a setting, or otherwise if the file has none.
func valueOr[T any](setting *T, otherwise T) T {
	if setting == nil {
		return otherwise
	}
	return *setting
}

// side builds the stages from normalizer to model. No text will give a special token.
func (p *pipeline) side(special map[int]bool) (side, error) {
	normalize, err1 := newNormalizer(&p.Normalizer)
	encode, err2 := p.Model.encoder(special)
	encode, err3 := withPreTokenizer(&p.PreTokenizer, encode)
	if err := cmp.Or(err1, err2, err3); err != nil {
		return side{}, fmt.Errorf("%s: %w", p.file, err)
	}
	return side{normalize: normalize, encode: encode}, nil
}

// frame returns the ids that a post-processor puts around one text.
func (s *stage) frame() (before, after []int, err error) {
	for _, s := range s.steps() {
		switch s.Type {
		case "ByteLevel": // it adjusts offsets
		case "BertProcessing", "RobertaProcessing":
			before, after = slices.Insert(before, 0, int(s.CLS)), append(after, int(s.SEP))
		case "TemplateProcessing":
			var opening []int
			end := &opening
			for _, part := range s.Single {
				if part.SpecialToken == nil {
					end = &after
				} else if token, ok := s.SpecialTokens[part.SpecialToken.ID]; ok {
					*end = append(*end, token.IDs...)
				} else {
					return nil, nil, fmt.Errorf("the post-processor has no id for %q", part.SpecialToken.ID)
				}
			}
			before = append(opening, before...)
		default:
			return nil, nil, fmt.Errorf("the post-processor %q is not supported", s.Type)
		}
	}
	return before, after, nil
}
