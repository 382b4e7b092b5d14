package remote

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/model/chat"
	"github.com/plumb/plumb/internal/model/settings"
	"github.com/plumb/plumb/internal/model/tokenizer"
)

// A vllm is vLLM's OpenAI-compatible server. Its /tokenize cannot keep text as
// text, so the tokenizer and the chat template are read from the checkpoint's files.
type vllm struct {
	*client
	model     string
	tokenizer *tokenizer.Tokenizer
	template  *chat.Template
	bytes     func() [][]byte
	maxListed atomic.Int64 // the server's --max-logprobs, once it has refused more
}

// connectVLLM connects to the model of that name, which is base or an adapter of it.
func connectVLLM(ctx context.Context, c *client, model string, base card, opts Options, f *facts) (*vllm, error) {
	name := cmp.Or(opts.Tokenizer, base.Root, base.ID)
	if opts.Files == nil {
		return nil, fmt.Errorf("%s is vLLM, which needs Options.Files to give the tokenizer files of %q", c, name)
	}
	v := &vllm{client: c, model: model}
	fsys, err := opts.Files(ctx, name)
	if err == nil {
		err = v.load(fsys, f)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is vLLM, which needs the tokenizer files of %q on this machine; "+
			"if they are elsewhere, name them by Options.Tokenizer or -tokenizer: %w", c, name, err)
	}
	f.context = cmp.Or(min(base.MaxLen, maxContext), maxContext)
	v.maxListed.Store(int64(f.vocab))
	return v, v.checkTokenizer(ctx, name)
}

// modelSettings are what a client needs of config.json and generation_config.json.
type modelSettings struct {
	family string
	vocab  int
	end    []int
}

// read takes over what one file says, if it exists.
func (m *modelSettings) read(fsys fs.FS, name string) error {
	data, err := settings.ReadFile(fsys, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	file, err := settings.Parse(data)
	if err != nil {
		return err
	}
	text := file.Object("text_config") // a model that also sees keeps them there
	for _, f := range []*settings.File{file, text} {
		m.family = settings.Get(f, "model_type", m.family)
		m.vocab = settings.Within(f, "vocab_size", m.vocab, 0, maxVocab)
		if tokens := settings.List[int](f, "eos_token_id"); tokens != nil {
			m.end = tokens
		}
	}
	return cmp.Or(file.Err, text.Err)
}

func (v *vllm) load(fsys fs.FS, f *facts) error {
	var model modelSettings
	for _, name := range []string{"config.json", "generation_config.json"} {
		if err := model.read(fsys, name); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	var err error
	v.tokenizer, err = tokenizer.Load(fsys, model.family)
	if err != nil {
		return err
	}
	frame, err := v.tokenizer.Frame("", "")
	if err != nil {
		return err
	}
	f.vocab = max(model.vocab, v.tokenizer.Size())
	f.stripsSpace = v.tokenizer.StripsSpace()
	f.warnings = v.tokenizer.Warnings()
	f.start = frame.Before
	f.end = model.end
	for _, token := range frame.TargetAfter {
		if !slices.Contains(f.end, token) {
			f.end = append(f.end, token)
		}
	}
	v.bytes = sync.OnceValue(func() [][]byte {
		all := v.tokenizer.Bytes()
		return append(all, make([][]byte, f.vocab-len(all))...)
	})
	v.template, err = chat.Load(fsys, v.tokenizer)
	return err
}

// checkTokenizer refuses files that are not those of the server's model.
func (v *vllm) checkTokenizer(ctx context.Context, name string) error {
	const sample = "The mason's 12 plumb lines, in Zürich."
	request := struct {
		Model      string `json:"model"`
		Prompt     string `json:"prompt"`
		AddSpecial bool   `json:"add_special_tokens"`
	}{v.model, sample, false}
	var reply struct{ Tokens []int }
	err := v.call(ctx, "/tokenize", request, &reply)
	if r, ok := errors.AsType[*refusal](err); ok && r.status == http.StatusNotFound {
		return nil // gateways often pass on only /v1
	}
	if own := v.tokenizer.Pieces(sample, tokenizer.Options{}); err == nil && !slices.Equal(own, reply.Tokens) {
		return fmt.Errorf("%s does not use the tokenizer in the files of %q: "+
			"for one sentence it has %v, and they have %v", v, name, reply.Tokens, own)
	}
	return err
}

func (v *vllm) encode(_ context.Context, text string, special bool) ([]int, error) {
	return v.tokenizer.Pieces(text, tokenizer.Options{Control: special}), nil
}

func (v *vllm) chat(_ context.Context, messages []chat.Message) ([]int, error) {
	if v.template == nil {
		return nil, errors.New("the model has no chat template: " +
			"add chat_template.jinja to its files, or write the prompt yourself without chat")
	}
	return v.template.Prompt(messages)
}

func (v *vllm) spell(_ context.Context, token int) (string, error) {
	return v.tokenizer.DecodeAll([]int{token}), nil
}

func (v *vllm) piece(_ context.Context, token int) ([]byte, error) { return v.bytes()[token], nil }

func (v *vllm) pieces(context.Context) ([][]byte, error) { return v.bytes(), nil }

// search needs no state, as vLLM finds cached prefixes by their contents, and only
// among the requests that have the same salt.
func (v *vllm) search(key string) topFunc {
	sum := sha256.Sum256([]byte(key)) // the key may be a user's name or a session's secret
	salt := hex.EncodeToString(sum[:])
	return func(ctx context.Context, rows [][]int, n int) ([][]beam.Choice, error) {
		return v.top(ctx, salt, rows, n)
	}
}

var maxAllowed = regexp.MustCompile(`logprobs.* max allowed: (\d{1,9})`)

// listLimit returns the limit that a refusal of too long a list names, or 0.
func listLimit(err error) int {
	r, ok := errors.AsType[*refusal](err)
	if !ok {
		return 0
	}
	match := maxAllowed.FindStringSubmatch(r.message)
	if match == nil {
		return 0
	}
	limit, _ := strconv.Atoi(match[1])
	return limit
}

type vllmRequest struct {
	Model       string  `json:"model"`
	Prompt      [][]int `json:"prompt"`
	MaxTokens   int     `json:"max_tokens"`
	Temperature float64 `json:"temperature"`
	Listed      int     `json:"logprobs"`
	AsIDs       bool    `json:"return_tokens_as_token_ids"`
	Salt        string  `json:"cache_salt"`
}

func (v *vllm) top(ctx context.Context, salt string, rows [][]int, n int) ([][]beam.Choice, error) {
	n = min(n, int(v.maxListed.Load()))
	request := vllmRequest{Model: v.model, Prompt: rows, MaxTokens: 1, Listed: n, AsIDs: true, Salt: salt}
	var reply struct {
		Choices []struct {
			Index    int
			LogProbs struct {
				Top []map[string]float32 `json:"top_logprobs"`
			}
		}
	}
	err := v.callForLists(ctx, "/v1/completions", int64(len(rows))*int64(n), request, &reply)
	if limit := listLimit(err); 0 < limit && limit < n {
		v.maxListed.Store(int64(limit))
		return v.top(ctx, salt, rows, limit)
	}
	if err != nil {
		return nil, err
	}
	lists := make([][]beam.Choice, len(rows))
	for _, c := range reply.Choices {
		if 0 <= c.Index && c.Index < len(rows) && len(c.LogProbs.Top) > 0 {
			lists[c.Index], err = v.choices(c.LogProbs.Top[0], n)
			if err != nil {
				return nil, err
			}
		}
	}
	if slices.ContainsFunc(lists, func(list []beam.Choice) bool { return len(list) == 0 }) {
		return nil, fmt.Errorf("%s gave no probabilities for a row: "+
			"it must honour logprobs, with nothing between that drops them", v)
	}
	return lists, nil
}

// choices returns the n likeliest. The server adds the token that it drew, which a penalty can make any other.
func (v *vllm) choices(top map[string]float32, n int) ([]beam.Choice, error) {
	const impossible = -9999 // how vLLM writes -Inf
	var list []beam.Choice
	for name, logProb := range top {
		digits, ok := strings.CutPrefix(name, "token_id:")
		token, err := strconv.Atoi(digits)
		if !ok || err != nil {
			return nil, fmt.Errorf("%s names tokens by their text: start it with --return-tokens-as-token-ids", v)
		}
		if logProb <= impossible {
			logProb = float32(math.Inf(-1))
		}
		list = append(list, beam.Choice{Token: token, LogProb: logProb})
	}
	slices.SortFunc(list, func(a, b beam.Choice) int {
		return cmp.Or(cmp.Compare(b.LogProb, a.LogProb), a.Token-b.Token)
	})
	return list[:min(n, len(list))], nil
}
