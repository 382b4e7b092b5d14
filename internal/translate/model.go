package translate

import "context"

// A Model translates plain text. One call of this package uses it from one goroutine.
type Model interface {
	// Translate calls answer once for each request, by its index, in any order and as soon as the reply
	// is known, so that an error loses no finished reply. A request for which nothing can be
	// found is no error: its Reply has no Text.
	Translate(ctx context.Context, requests []Request, answer func(i int, r Reply)) error
	// Unreadable returns what the model would lose of a source text: characters, or whole words, once each.
	// It leaves out what the model can read in another spelling, such as an accent that composes.
	Unreadable(ctx context.Context, text string) []string
	// Unwritable is Unreadable for a text that a translation is to hold.
	Unwritable(ctx context.Context, text string) []string
	// Fits reports whether text is short enough to be translated as one sentence.
	Fits(ctx context.Context, text string) bool
}

// A Request asks for the translation of one sentence.
type Request struct {
	Text string `json:"text"`
	// Require lists the phrases that the translation must hold, each by any one of its forms.
	// A form is written as it would stand in the translation, with the space before it if it has one.
	Require [][]string `json:"require,omitempty"`
	// Fault is what was wrong with Previous, an earlier translation of the sentence.
	// Any fault but NoFault asks for a wider search.
	Fault    Fault  `json:"fault,omitempty"`
	Previous string `json:"previous,omitempty"`
}

// A Fault tells a second search what to avoid.
type Fault string

// The faults.
const (
	NoFault    Fault = ""           // this is the first search
	Wrong      Fault = "wrong"      // Previous has a likely length, but lacks a phrase or copies its source
	TooShort   Fault = "short"      // Previous is empty, or far shorter than its source
	Incomplete Fault = "incomplete" // Previous lacks a word, which cannot be named
	TooLong    Fault = "long"       // Previous repeats itself, or is far longer than its source
)

// A Reply is the answer to a Request.
type Reply struct {
	Text       string  `json:"text"`
	Confidence float64 `json:"confidence"` // the model's probability of Text
	// CutOff is whether Text was stopped by a limit on its length. A limit that the
	// user chose also gives a warning of the kind WarnCutOff. Any other is met only by a model that runs on.
	CutOff   bool      `json:"cut_off,omitempty"`
	Warnings []Warning `json:"warnings,omitempty"`
}

// A Warning tells of something that may make a translation wrong.
type Warning struct {
	Kind WarningKind `json:"kind"`
	Text string      `json:"text"`
}

// A WarningKind has the values of the root package's type of that name.
type WarningKind string

// The kinds of warning that translating gives.
const (
	WarnLost     WarningKind = "lost"
	WarnCutOff   WarningKind = "cut-off"
	WarnSearch   WarningKind = "search"
	WarnDoubtful WarningKind = "doubtful"
	WarnLayout   WarningKind = "layout"
)
