package plumb

import (
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/model/checkpoint"
	"github.com/plumb/plumb/lm/remote"
	"github.com/plumb/plumb/seq2seq/hub"
	"github.com/plumb/plumb/tokenizer"
)

// Loading.

// Int8 has [Open] round the weights to 8 bits, which is faster and smaller, and may change an output.
func Int8() Option {
	return Option{"Int8", opening, func(s *settings) { s.loading.Precision = checkpoint.Int8 }}
}

// Hub gives [Open] the settings for downloading a model by its name.
func Hub(opts hub.Options) Option { return Option{"Hub", opening, func(s *settings) { s.hub = opts }} }

// Server gives [Open] the settings for a model behind a URL, such as its key and
// the HTTP client. Without Files, a vLLM model's tokenizer is found as a checkpoint's name is.
func Server(opts remote.Options) Option {
	return Option{"Server", opening, func(s *settings) { s.server = opts }}
}

// MaxInput has [Open] change the most tokens that a checkpoint takes. Only T5 can
// take more than it was trained on, and its outputs may then be worse.
func MaxInput(tokens int) Option {
	return Option{"MaxInput", opening, func(s *settings) { s.maxInput = &tokens }}
}

// Memory gives [Open] the budget, in bytes, for all of a Generator's searches
// together, beside the weights. Calls that would exceed it wait their turn. One search may take seven eighths
// of it, so that small calls go on beside the largest, and one that needs more is refused.
// The default is 2 GiB, or half of GOMEMLIMIT if that is less.
//
// A search's need is an estimate. Beside the budget is a decoder-only model's cache of prompts: a quarter of
// its weights, and at least 64 MiB. [Exact] may keep 128 MiB more than a search, which it reserves as far as
// the budget goes.
func Memory(bytes int64) Option {
	return Option{"Memory", opening, func(s *settings) { s.memory = &bytes }}
}

// Batch searches at most n texts together, up to 4,096. It changes speed and memory, and no
// output. The default depends on the width, and on the length of the texts.
func Batch(n int) Option { return Option{"Batch", anywhere, func(s *settings) { s.batch = &n }} }

// CacheKey lets calls with the same key reuse each other's prompts, so that a
// decoder-only model reads only the new turns of a conversation. Reuse shows in how
// soon an answer comes, so give a key to one user or conversation. Without one,
// calls share only the start of the prompt that was given to [Open].
//
// A server has a cache of its own: see [remote.Model.SharedScorer].
func CacheKey(key string) Option {
	return Option{"CacheKey", anywhere, func(s *settings) { s.cacheKey = key }}
}

// The input.

// Prefix puts a task before each text, exactly as given, such as "summarize: " for T5.
func Prefix(text string) Option {
	return Option{"Prefix", anywhere, func(s *settings) { s.text.Prefix = text }}
}

// From names the language of the text, by a code such as "en". See [To].
func From(language string) Option {
	return Option{"From", anywhere, func(s *settings) { s.text.From = language }}
}

// To names the language to translate into, by a code such as "de". A
// multilingual model gets its language tokens, T5 the prefix of that task, and a
// chat model an instruction. For a language that the model lacks, the error lists those that it has.
func To(language string) Option {
	return Option{"To", anywhere, func(s *settings) { s.text.To = language }}
}

// A Message is an earlier turn of a chat: a Role, "user" or "assistant", and its Content.
type Message = tokenizer.Message

// Chat puts the text to the model as the user's turn, after the given ones,
// through the model's chat template. No message can turn into a control token.
func Chat(earlier ...Message) Option {
	earlier = slices.Clone(earlier)
	return Option{"Chat", anywhere, func(s *settings) {
		s.text.Chat = true
		s.text.History = earlier
	}}
}

// System gives the system prompt of a chat, and implies [Chat].
func System(text string) Option {
	return Option{"System", anywhere, func(s *settings) {
		s.text.Chat = true
		s.text.System = text
	}}
}

// Truncate cuts a text that is longer than the model takes, with a warning, in
// place of [ErrTooLong]. It keeps the start, but the end of a text that is to be continued.
func Truncate() Option {
	return Option{"Truncate", opening | generating | scoring, func(s *settings) { s.text.Truncate = true }}
}

// ReadSpecial takes a special token that the text spells, such as T5's
// <extra_id_0>, for that token. Without it, and in a chat, text stays text.
func ReadSpecial() Option {
	return Option{"ReadSpecial", opening | generating | scoring, func(s *settings) { s.text.ReadSpecial = true }}
}

// KeepSpecial leaves in the output the special tokens that the model writes between its start and its end.
func KeepSpecial() Option {
	return Option{"KeepSpecial", opening | generating, func(s *settings) { s.text.KeepSpecial = true }}
}

// The search.

// Width keeps n hypotheses at each step. It replaces an earlier [Sample] or
// [Consensus], as they replace it, and a model that samples by default then searches.
func Width(n int) Option {
	return Option{"Width", searching, func(s *settings) {
		s.width = &n
		s.sampling = nil
		s.consensus = false
	}}
}

// NBest asks for n outputs, of which Result.Alternatives holds all but the first.
// A beam whose width was not given is widened to n.
func NBest(n int) Option { return Option{"NBest", searching, func(s *settings) { s.nBest = &n }} }

// MinLen asks for at least n tokens, the end token included. More than the model can write is refused.
func MinLen(n int) Option { return Option{"MinLen", searching, func(s *settings) { s.minLen = &n }} }

// MaxLen allows at most n tokens, the end token included.
func MaxLen(n int) Option { return Option{"MaxLen", searching, func(s *settings) { s.maxLen = &n }} }

// NoRepeat lets no sequence of n tokens occur twice. 0 allows it.
func NoRepeat(n int) Option {
	return Option{"NoRepeat", searching, func(s *settings) { s.noRepeat = &n }}
}

// LengthPenalty ranks outputs by their log-probability over their length to this power.
func LengthPenalty(power float64) Option {
	return Option{"LengthPenalty", anywhere, func(s *settings) { s.lengthPenalty = &power }}
}

// Sample draws outputs at random in place of searching. A field left at zero has
// the model's own value. With no Seed each call draws anew, and Result.Seed is the one
// that repeats it. Each text of [Generator.GenerateAll] draws by itself, and by its place.
func Sample(how beam.Sampling) Option {
	return Option{"Sample", searching, func(s *settings) {
		s.sampling = &how
		s.width = nil
	}}
}

// Consensus draws 16 samples, or [NBest], and gives the one that agrees most
// with the others. Unless other options say otherwise, it has [AutoDelta] and no
// minimum length, and measures agreement by [ChrF] for a translation and by [ROUGE] for anything else.
func Consensus() Option {
	return Option{"Consensus", searching, func(s *settings) {
		s.consensus = true
		s.width = nil
	}}
}

// MinRisk orders the outputs of a search or of sampling by how well they agree
// with the others under a metric. Without [NBest] they are the whole beam, or 16 samples.
func MinRisk(metric Metric) Option {
	return Option{"MinRisk", searching, func(s *settings) { s.risk = metric }}
}

// Exact proves that no output scores higher, as [beam.Exact] does. It is best with a [LengthPenalty] of 0.
func Exact() Option { return Option{"Exact", searching, func(s *settings) { s.exact = true }} }

// Ensemble averages the probabilities with those of other models that have the
// same tokenizer. Their options play no part.
func Ensemble(others ...*Generator) Option {
	others = slices.Clone(others)
	return Option{"Ensemble", anywhere, func(s *settings) { s.ensemble = others }}
}

// Tune lets change adjust the search's options after all others have been
// applied, for what has no option here. What options give as text, such as a [Start] or
// [Choices], is then added. Several add up. The Generator sets Stream and PerInput itself.
func Tune(change func(*beam.Options)) Option {
	if change == nil {
		return Option{}
	}
	return Option{"Tune", anywhere, func(s *settings) { s.tune = append(s.tune, change) }}
}

// Stream hands receive the output in pieces that join to its Text, each as soon
// as it is certain, on the caller's goroutine. [Generator.Translate] sends whole paragraphs, often several.
func Stream(receive func(piece string)) Option {
	return Option{"Stream", generating | translating, func(s *settings) { s.stream = receive }}
}

// What an output holds. Text that the model has no tokens for is [ErrUnwritable].

// Start begins each output with text.
func Start(text string) Option {
	return Option{"Start", opening | generating, func(s *settings) { s.start = text }}
}

// Ban keeps whole words or phrases out of the output, however the model would spell them in
// tokens. Case and form count: a ban of "Auto" leaves "auto", "Autos" and "Autobahn" alone. Bans add up.
func Ban(texts ...string) Option {
	texts = slices.Clone(texts)
	return Option{"Ban", searching, func(s *settings) { s.bans = append(s.bans, texts...) }}
}

// Require puts every one of the terms somewhere in the output. Requirements add up.
//
// A length penalty would reward text that is invented around a term. So unless
// other options say otherwise the search has none, is at least 4 wide, and
// gives an output of at least two thirds the length of the greedy one.
func Require(terms ...string) Option {
	each := slices.Collect(slices.Chunk(slices.Clone(terms), 1))
	return Option{"Require", opening | generating, func(s *settings) { s.required = append(s.required, each...) }}
}

// RequireAny is [Require] for one term that has several forms, any of which will do.
func RequireAny(forms ...string) Option {
	forms = slices.Clone(forms)
	return Option{"Require", opening | generating, func(s *settings) { s.required = append(s.required, forms) }}
}

// Bias adds to the log-probability of a word that is one token. Biases add up.
func Bias(word string, value float64) Option {
	return Option{"Bias", searching, func(s *settings) { s.biases = append(s.biases, bias{word, value}) }}
}

// NoCopy lets no sequence of n tokens from the input occur in the output.
func NoCopy(n int) Option {
	return Option{"NoCopy", opening | generating, func(s *settings) { s.noCopy = n }}
}

// StopAt ends an output where it writes one of the texts, which is left out. Stops add up.
func StopAt(texts ...string) Option {
	texts = slices.Clone(texts)
	return Option{"StopAt", opening | generating, func(s *settings) { s.stops = append(s.stops, texts...) }}
}
