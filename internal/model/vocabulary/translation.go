package vocabulary

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/model/tokenizer"
)

// Translation is what a checkpoint's files say of the languages that it translates.
type Translation struct {
	Multilingual bool      // it has tokens for them
	Tasks        []Task    // it takes prefixes for them, as T5 does
	Dedicated    bool      // it does nothing but translate
	Pair         Direction // what it translates then, if it says
}

// A Direction is two languages, by the checkpoint's codes.
type Direction struct{ From, To string }

func (d Direction) String() string { return d.From + " to " + d.To }

// A Task is a direction that a prefix to the source chooses.
type Task struct {
	Direction
	Prefix string
}

func readTranslation(c config, t *tokenizer.Tokenizer) Translation {
	found := Translation{Multilingual: t.Multilingual(), Dedicated: t.Multilingual() || c.ModelType == "marian"}
	found.Pair.From, found.Pair.To = t.Pair()
	// The field is for transformers' pipelines, so one of another shape is no fault of the model's.
	var tasks map[string]struct{ Prefix string }
	_ = json.Unmarshal(c.Tasks, &tasks)
	for _, name := range slices.Sorted(maps.Keys(tasks)) {
		pair, translates := strings.CutPrefix(name, "translation_")
		from, to, isPair := strings.Cut(pair, "_to_")
		if translates && isPair && tasks[name].Prefix != "" {
			found.Tasks = append(found.Tasks, Task{Direction{from, to}, tasks[name].Prefix})
		}
	}
	return found
}
