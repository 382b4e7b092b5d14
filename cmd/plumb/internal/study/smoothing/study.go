// Package smoothing runs the experiments of Liang, Wang and Cao, "The Implicit
// Length Bias of Label Smoothing on Beam Search Decoding", on any checkpoint, and
// compares the rectifier with the other remedies for a wide beam.
package smoothing

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/plumb/plumb/bleu"
	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
)

const saveEvery = 30 * time.Second

// A study is a Config in the course of being run.
type study struct {
	Config
	systems          []*system // the first is the one under study
	test, validation []sentence
	results          *results
	bleu             *bleu.Scorer
}

// Run does the searches that c.Dir lacks, writes the tables, figures and outputs
// there, and returns the tables. When ctx ends it saves the finished searches.
func Run(ctx context.Context, c Config) ([]report.Table, error) {
	if err := c.CheckSettings(); err != nil {
		return nil, err
	}
	s, err := open(ctx, c)
	if err != nil {
		return nil, err
	}
	settings := s.paperSettings()
	if !s.NoLists {
		settings = append(settings, s.confidenceSettings()...)
	}
	if s.ROUGE {
		settings = append(settings, s.ownSetting())
	}
	if !s.NoRemedies {
		if err := s.search(ctx, "validation", s.validation, s.candidates()); err != nil {
			return nil, err
		}
		settings = append(settings, s.remedySettings()...)
	}
	if err := s.search(ctx, "test", s.test, settings); err != nil {
		return nil, err
	}
	return s.write(settings)
}

func open(ctx context.Context, c Config) (*study, error) {
	err := c.check()
	if err != nil {
		return nil, err
	}
	c.Widths, c.Deltas = sortedSet(c.Widths...), append(sortedSet(append([]float64{0}, c.Deltas...)...), auto)
	c.NoExact, c.NoRemedies = c.NoExact || c.NoLists, c.NoRemedies || c.NoLists
	if c.Progress == nil {
		c.Progress = func(string, int, int) {}
	}
	s := &study{Config: c, systems: newSystems(c), test: c.sentences(c.Test), validation: c.sentences(c.Validation)}
	if len(s.test) == 0 || len(s.validation) == 0 && len(c.Validation) > 0 {
		return nil, errors.New("a text has no line with both a source and a reference")
	}
	s.bleu, err = bleu.New(bleu.Options{Tokenizer: c.Tokenizer})
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(c.Dir, 0o777); err != nil {
		return nil, err
	}
	s.results, err = loadResults(c.Dir)
	if err != nil {
		return nil, err
	}
	for _, system := range s.systems {
		if err := s.admit(ctx, system); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// admit checks that a system is the one that any saved results are from, and fits its rectifier.
func (s *study) admit(ctx context.Context, system *system) error {
	fingerprint, err := system.fingerprint(ctx)
	if err != nil {
		return err
	}
	if !s.results.claim(system.name, fingerprint, s.Int8) {
		return fmt.Errorf("%s holds the results of another checkpoint or precision for %q; choose another folder",
			s.Dir, system.name)
	}
	if s.Fitted != nil && system == s.systems[0] {
		system.fitted = *s.Fitted
		return nil
	}
	if len(s.validation) > 0 {
		return system.fit(ctx, s.validation)
	}
	return system.fit(ctx, s.test)
}

func (s *study) widest() int { return s.Widths[len(s.Widths)-1] }

// plain returns the paper's search. The widest keeps its whole list, which gives the same best output.
func (s *study) plain(system *system, width int, delta float64) setting {
	if width == s.widest() && !s.NoLists {
		return setting{system, width, delta, remedy{method: list}}
	}
	return setting{system, width, delta, remedy{method: plain}}
}

// ownSetting returns the search that the checkpoint's own files ask for, with no rectifier.
func (s *study) ownSetting() setting {
	return setting{s.systems[0], s.Model.SearchOptions().Width, 0, remedy{method: checkpoint}}
}

func (s *study) exact(system *system, delta float64) setting {
	return setting{system, s.widest(), delta, remedy{method: exact}}
}

// deltasOf gives the unsmoothed system only enough deltas to show what the rectifier does to it.
func (s *study) deltasOf(system *system) []float64 {
	if system == s.systems[0] {
		return s.Deltas
	}
	return s.remedyDeltas()
}

// paperSettings puts the widest first: it runs the network on large batches, and the rest finds its rows cached.
func (s *study) paperSettings() (settings []setting) {
	for _, system := range s.systems {
		for _, width := range slices.Backward(s.Widths) {
			for _, delta := range s.deltasOf(system) {
				settings = append(settings, s.plain(system, width, delta))
			}
		}
	}
	if s.NoExact {
		return settings
	}
	for _, c := range s.columns() {
		settings = append(settings, s.exact(c.system, c.delta))
	}
	return settings
}

// search gives each sentence an outcome under each setting.
func (s *study) search(ctx context.Context, stage string, sentences []sentence, settings []setting) error {
	return s.each(stage, sentences, func(x sentence) error { return s.searchSentence(ctx, x, settings) })
}

// each does some work for each sentence, and saves the results now and then, at the end and on an error.
func (s *study) each(stage string, sentences []sentence, work func(sentence) error) error {
	if len(sentences) == 0 {
		return nil
	}
	s.Progress(stage, 0, len(sentences))
	saved := time.Now()
	for i, sentence := range sentences {
		if err := work(sentence); err != nil {
			return errors.Join(fmt.Errorf("%s sentence %d: %w", stage, i+1, err), s.results.save(s.Dir))
		}
		if time.Since(saved) > saveEvery {
			if err := s.results.save(s.Dir); err != nil {
				return err
			}
			saved = time.Now()
		}
		s.Progress(stage, i+1, len(sentences))
	}
	return s.results.save(s.Dir)
}

func (s *study) searchSentence(ctx context.Context, sentence sentence, settings []setting) (err error) {
	searchers := make(map[*network]*searcher)
	for _, how := range settings {
		if _, done := s.results.get(sentence, how); done {
			continue
		}
		network := how.system.network
		if searchers[network] == nil {
			searchers[network], err = network.searcher(sentence, s.bleu)
			if err != nil {
				return err
			}
		}
		o, err := searchers[network].run(ctx, how)
		if err != nil {
			return fmt.Errorf("%s: %w", how, err)
		}
		s.results.put(sentence, how, o)
	}
	return nil
}
