package lm

import (
	"errors"
	"fmt"
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/model/chat"
	"github.com/plumb/plumb/internal/model/checkpoint"
	"github.com/plumb/plumb/internal/model/kvcache"
	"github.com/plumb/plumb/internal/model/tokenizer"
)

// A Model is a checkpoint in memory: its network, tokenizer and generation
// settings. Goroutines may share it.
type Model struct {
	loaded *checkpoint.Checkpoint
}

// Encode returns the tokens of a prompt, after any start token that the model
// expects. Text that spells a special token, such as <|endoftext|>, stays text.
func (m *Model) Encode(text string) []int {
	frame, _ := m.loaded.Tokenizer.Frame("", "") // usable even where it lacks a language
	return slices.Concat(frame.Before, m.loaded.Tokenizer.Pieces(text, tokenizer.Options{}), frame.After)
}

// A Message is one turn of a conversation: a Role and its Content.
// The roles are system, user, assistant, developer and tool.
type Message = chat.Message

// Chat returns the prompt for the assistant's next turn, by the checkpoint's chat
// template. No text in a message can become one of the template's control tokens.
// A template may have 64 KiB and take 200,000 steps.
func (m *Model) Chat(messages ...Message) ([]int, error) {
	if m.loaded.Chat == nil {
		return nil, errors.New("lm: the checkpoint has no chat template: use Encode, or a checkpoint that was tuned to chat")
	}
	prompt, err := m.loaded.Chat.Prompt(messages)
	if err != nil {
		return nil, fmt.Errorf("lm: %w", err)
	}
	return prompt, nil
}

// Decode returns the text of generated tokens, without the special ones. It keeps
// a space at their start, so that it can be appended to the prompt.
func (m *Model) Decode(tokens []int) string { return m.loaded.Continuation(tokens) }

// TokenBytes returns, by token, the bytes that it adds in the middle of a text, as
// package grammar needs them. They are nil for a special token. The caller owns the result.
func (m *Model) TokenBytes() [][]byte {
	return checkpoint.TokenBytes(m.loaded.Vocabulary, m.loaded.Vocab)
}

// VocabSize returns V, the number of logits in a Scorer's row.
func (m *Model) VocabSize() int { return m.loaded.Vocab }

// ContextLen returns the most tokens that a row may have, prompt and output together.
// That is max_position_embeddings, or under yarn the length that it stretches to.
func (m *Model) ContextLen() int { return m.loaded.MaxTarget }

// Warnings names each setting and tensor of the checkpoint that is not honoured,
// and so may make its output differ from transformers'.
func (m *Model) Warnings() []string { return slices.Clone(m.loaded.Warnings) }

// SearchOptions returns the checkpoint's generation settings for continuing a
// prompt, for the caller to keep or change. They hold all its end tokens, and
// Sampling if it samples: set that to nil for a beam search. Where
// the checkpoint is silent they are transformers' defaults, except that the length
// limit is 256 tokens and not 20. That limit is cut to what the context has left.
//
// A prompt that is empty, or longer than the context, is an error.
func (m *Model) SearchOptions(prompt []int) (beam.Options, error) {
	if len(prompt) == 0 {
		return beam.Options{}, errors.New("lm: the prompt has no tokens, and the model needs at least one")
	}
	if over := len(prompt) - m.ContextLen(); over > 0 {
		return beam.Options{}, fmt.Errorf(
			"lm: the prompt has %d tokens, and the model's context holds %d: shorten it by at least %d",
			len(prompt), m.ContextLen(), over)
	}
	opts := m.loaded.SearchOptions()
	m.loaded.Fit(&opts, prompt)
	return opts, nil
}

// Scorer returns a Scorer for one search at a time, over any prompts. It caches
// prefixes, so rows may come in any order and with any lengths, and the
// hypotheses and prompts of a batch share the memory of what they start with.
// It shares nothing with other Scorers: see [Model.SharingScorer].
func (m *Model) Scorer() beam.Scorer { return m.SharingScorer(Sharing{}) }

// Sharing says which prompts a Scorer may reuse from earlier ones. Reuse changes no
// output, but it shows in how soon the answer comes, so it tells one caller what another has asked.
type Sharing struct {
	// Common is a prompt that is no secret, such as a chat with only the service's system
	// message. What a prompt starts with of it is shared by all Scorers.
	Common []int
	// Key, if not empty, shares the rest of a prompt among Scorers with the same key, such as a conversation's.
	Key string
}

// SharingScorer is [Model.Scorer] for a Scorer that reads only what is new in a prompt.
func (m *Model) SharingScorer(sharing Sharing) beam.Scorer {
	sharing.Common = slices.Clone(sharing.Common)
	return checkpoint.Named("lm", m.loaded.SharingScorer(kvcache.Sharing(sharing)))
}
