package extractive

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/plumb/plumb/shuffle"
)

// A System is any summarizer, for [AuditSystem]. It returns an Answer for each
// case, in order. It gets all the cases at once, so that it can batch them.
type System func(ctx context.Context, cases []Case) ([]Answer, error)

// A Case is the document of one sample under one perturbation.
type Case struct {
	Sample       int // its index among the samples
	Perturbation shuffle.Perturbation
	Document     Document // its sentences keep the offsets that they had in their own texts
}

// An Answer is a [System]'s summary of a [Case]: picks, text or both.
type Answer struct {
	// Picks are places in the case's document, from 0. If there are none, each
	// sentence of Text is traced to the sentence that it draws on.
	Picks []int
	// Text is what ROUGE scores. If it is empty, the picked sentences are.
	Text string
}

// Check reports a pick that is outside the case's document, or is there twice.
func (c Case) Check(a Answer) error {
	picks := slices.Sorted(slices.Values(a.Picks))
	for k, pick := range picks {
		if n := len(c.Document.Sentences); pick < 0 || pick >= n {
			return fmt.Errorf("pick %d is out of range: the document's sentences are 0 to %d", pick, n-1)
		}
		if k > 0 && pick == picks[k-1] {
			return fmt.Errorf("pick %d is there twice", pick)
		}
	}
	return nil
}

// AuditCases returns what an audit with the seed shows a summarizer: each sample
// that has a sentence, under each perturbation in the order of [shuffle.All].
func AuditCases(samples []Sample, seed uint64) []Case {
	a := newAuditor(samples, EvalOptions{})
	var cases []Case
	for i, origin := range a.origins {
		for _, p := range shuffle.All() {
			sample, _ := perturbSeeded(a.samples, i, p, seed)
			cases = append(cases, Case{origin, p, sample.Document})
		}
	}
	return cases
}

// AuditSystem is [Audit] for a summarizer that is not a [Policy]: a program in
// another language, a service, or a model that writes. It calls system once, with
// the [AuditCases]. The limits of opts.Summary hold for the lead and the oracle alone.
//
// A sentence of an answer's text is traced to the sentences that it copies, or else
// to the one that shares most of its content words, if that is a third of them or six.
// Each [Trial] counts the sentences that match nothing. It is an error if half of the texts
// match the document before their own better, as those of a program that lags by one do.
func AuditSystem(ctx context.Context, system System, samples []Sample, opts EvalOptions) (*AuditReport, error) {
	if err := opts.validate(); err != nil {
		return nil, err
	}
	cases := AuditCases(samples, opts.Seed)
	if len(cases) == 0 {
		return nil, errNoDocuments
	}
	answers, err := system(ctx, slices.Clone(cases))
	if err != nil {
		return nil, err
	}
	if len(answers) != len(cases) {
		return nil, fmt.Errorf("extractive: the system gave %d answers for %d cases", len(answers), len(cases))
	}
	for i, c := range cases {
		if err := c.Check(answers[i]); err != nil {
			return nil, fmt.Errorf("extractive: document %d, %s: %w", c.Sample+1, c.Perturbation, err)
		}
	}

	a := newAuditor(samples, opts)
	return a.audit(ctx, func(p shuffle.Perturbation) (outcome, error) { return a.read(ctx, answers, p) })
}

// read evaluates the answers to the cases of one perturbation.
func (a *auditor) read(ctx context.Context, answers []Answer, p shuffle.Perturbation) (outcome, error) {
	var written, unmatched, lagging atomic.Int64
	perSample := len(shuffle.All())
	e, err := evaluate(ctx, a.samples, a.optionsFor(p), func(ctx context.Context, i int, s Sample) (Summary, error) {
		answer := answers[i*perSample+int(p)]
		text := writtenSentences(answer.Text)
		summary := Summary{
			Indices: slices.Sorted(slices.Values(answer.Picks)), Text: text.Text(upTo(len(text.Sentences))),
		}
		switch {
		case len(text.Sentences) == 0:
			summary.Text = s.Document.Text(summary.Indices)
		case len(answer.Picks) == 0:
			// The language is told from the first words, so it is taken from one order for all.
			language := languageOf(a.samples[i].Document)
			sources, lost, err := newAligner(s.Document, language).align(ctx, text)
			if err != nil {
				return Summary{}, err
			}
			if lost > 0 && i > 0 && p == shuffle.Original {
				_, lostThere, err := newAligner(a.samples[i-1].Document, language).align(ctx, text)
				if err != nil {
					return Summary{}, err
				}
				if lostThere < lost {
					lagging.Add(1)
				}
			}
			summary.Indices = sources
			written.Add(int64(len(text.Sentences)))
			unmatched.Add(int64(lost))
		}
		return summary, nil
	})
	if err != nil {
		return outcome{}, err
	}
	if n := int(lagging.Load()); n > 0 && 2*n >= len(a.samples) {
		return outcome{}, fmt.Errorf("extractive: the answers lag behind the documents: "+
			"%d of the %d sum up the document before their own", n, len(a.samples))
	}
	o := outcome{Evaluation: e, written: int(written.Load()), unmatched: int(unmatched.Load())}
	for i, picks := range e.Picks {
		if len(picks) > 0 {
			o.placed = append(o.placed, i)
		}
	}
	if len(o.placed) == 0 {
		return o, fmt.Errorf("extractive: in the order %q, no answer has a pick or a sentence that matches its document", p)
	}
	return o, nil
}
