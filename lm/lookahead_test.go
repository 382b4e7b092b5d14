package lm_test

import (
	"reflect"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/beam/grammar"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/lm"
	"github.com/plumb/plumb/seq2seq/hub"
)

var passages = []string{
	"The council met on Tuesday to discus the new bridge over the river. It's cost has rose to twelve million pounds, " +
		"and the work will not be finished before the spring of 2029. Several members asked weather the old ferry " +
		"could stay in service until then, but no decision was took.",
	"Thank you for you're order of three oak shelves. They will leave our workshop in Leeds on Friday and should " +
		"reach you within five working days. If any of them arrives damage, please send us a photograph and we will " +
		"replace it free of charge.",
	"To reset the thermostat, hold the round button for ten second until the light turn blue. Then open the app, " +
		"choose your home network and enter it's password. The device restarts twice, which take about a minute.",
}

var orders = []string{
	"Please send 40 blue pens to our office in Lyon by 3 May. It is urgent.",
	"We would like 12 oak shelves, delivered to Leeds before 20 June. There is no hurry.",
	"Ship 250 paper cups to the Porto branch by 1 August, as fast as you can.",
}

const orderSchema = `{"type": "object", "additionalProperties": false,
	"required": ["item", "quantity", "delivery_city", "due_date", "urgent"],
	"propertyOrdering": ["item", "quantity", "delivery_city", "due_date", "urgent"],
	"properties": {"item": {"type": "string"}, "quantity": {"type": "integer"}, "delivery_city": {"type": "string"},
		"due_date": {"type": "string"}, "urgent": {"type": "boolean"}}}`

var topics = []string{"a lighthouse in winter.", "why bread rises.", "the first day at a new school."}

// BenchmarkLookahead has SmolLM2 write greedily, with guessed rows and without. It needs
// -published. The time includes reading the prompts.
func BenchmarkLookahead(b *testing.B) {
	testkit.Published(b)
	dir := testkit.Must(hub.Download(b.Context(), "HuggingFaceTB/SmolLM2-135M-Instruct", hub.Options{}))
	m := testkit.Must(lm.Load(dir, lm.Options{}))
	eos := testkit.Must(m.SearchOptions([]int{1})).EOS
	vocabulary := testkit.Must(grammar.NewVocabulary(m.TokenBytes(), grammar.VocabularyOptions{EOS: eos}))
	order := testkit.Must(grammar.Schema(vocabulary, []byte(orderSchema))).Constraint()

	for _, work := range []struct {
		name, request string
		texts         []string
		constraint    beam.Constraint
	}{
		{"rewrite", "Correct the spelling and grammar of this text:\n\n", passages, nil},
		{"schema", "Give this order as JSON:\n\n", orders, order},
		{"free", "Write a paragraph about ", topics, nil},
	} {
		outputs := map[string][]beam.Hypothesis{}
		run := func(b *testing.B, wrap func(beam.Scorer) beam.Scorer) {
			opts := beam.Options{Width: 1, MaxLen: 80, EOS: eos, Constraint: work.constraint}
			for b.Loop() {
				tokens, rows, calls := 0, 0, 0
				for _, text := range work.texts {
					prompt := testkit.Must(m.Chat(lm.Message{Role: "user", Content: work.request + text}))
					result := testkit.Must(beam.Search(b.Context(), wrap(m.Scorer()), prompt, opts))
					tokens += len(result.Hypotheses[0].Tokens)
					rows += result.Rows
					calls += result.Steps
					if earlier, ok := outputs[text]; ok && !reflect.DeepEqual(earlier, result.Hypotheses) {
						b.Fatalf("%s gave %v, and then %v", text, earlier, result.Hypotheses)
					}
					outputs[text] = result.Hypotheses
				}
				b.ReportMetric(float64(tokens)/float64(calls), "tokens/call")
				b.ReportMetric(float64(rows)/float64(calls), "rows/call")
			}
		}
		b.Run(work.name+"/plain", func(b *testing.B) {
			run(b, func(s beam.Scorer) beam.Scorer { return beam.ScorerFunc(s.Score) }) // which is no Lookahead
		})
		b.Run(work.name+"/guessing", func(b *testing.B) { run(b, func(s beam.Scorer) beam.Scorer { return s }) })
	}
}
