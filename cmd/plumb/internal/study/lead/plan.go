package lead

import (
	"fmt"
	"strings"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/shuffle"
)

// A system is a model and a way to train it.
type system struct {
	name         string
	rnes         bool                 // or else BanditSum
	perturbation shuffle.Perturbation // of the training documents
	pretrain     bool                 // they are shuffled for the first half of the run
	auxiliary    extractive.Loss
}

var (
	plain        = &system{name: "BanditSum"}
	withPretrain = &system{name: "BanditSum+pretrain", pretrain: true}
	withEntropy  = &system{name: "BanditSum+entropy", auxiliary: extractive.NegativeEntropy}
	withKL       = &system{name: "BanditSum+KL", auxiliary: extractive.KL}
	rnesPlain    = &system{name: "RNES", rnes: true}
	rnesPretrain = &system{name: "RNES+pretrain", rnes: true, pretrain: true}

	// perturbed are the rows of Table 2.
	perturbed = []*system{
		plain,
		{name: "BanditSum+random", perturbation: shuffle.Random},
		{name: "BanditSum+reverse", perturbation: shuffle.Reverse},
		{name: "BanditSum+insert-lead", perturbation: shuffle.InsertLead},
		{name: "BanditSum+insert-lead3", perturbation: shuffle.InsertLead3},
	}
	// tested are the trained rows of Tables 3 and 4.
	tested = []*system{rnesPlain, rnesPretrain, plain, withPretrain, withEntropy, withKL}
)

// A stage is a part of a run that one call of Train takes.
type stage struct {
	samples      []extractive.Sample
	perturbation shuffle.Perturbation
	epochs       int
	supervised   bool
}

// stages splits the steps of a pretrained run, or of RNES, in two halves. With a
// single epoch, each half takes every other document.
func (s *system) stages(samples []extractive.Sample, epochs int) []stage {
	if !s.pretrain && !s.rnes {
		return []stage{{samples: samples, perturbation: s.perturbation, epochs: epochs}}
	}
	halves := []stage{
		{samples: samples, epochs: epochs / 2, supervised: s.rnes},
		{samples: samples, epochs: epochs - epochs/2},
	}
	if s.pretrain {
		halves[0].perturbation = shuffle.Random
	}
	if epochs == 1 {
		halves[0].epochs = 1
		halves[0].samples = nil
		halves[1].samples = nil
		for i, sample := range samples {
			halves[i%2].samples = append(halves[i%2].samples, sample)
		}
	}
	return halves
}

// A run is one training of a system.
type run struct {
	system    *system
	seed      uint64
	documents int // for the learning curve, how many it trains on; otherwise 0
}

// name is that of the run's files, such as "banditsum-kl-1".
func (r run) name() string {
	name := fmt.Sprint(strings.ToLower(strings.ReplaceAll(r.system.name, "+", "-")), "-", r.seed)
	if r.documents > 0 {
		name += fmt.Sprint("-of-", r.documents)
	}
	return name
}

// plan lists the runs, the paper's main comparison first.
func (c Config) plan() []run {
	var runs []run
	for _, s := range []*system{withKL, plain, rnesPlain, withEntropy, withPretrain, rnesPretrain} {
		runs = append(runs, run{system: s, seed: 1})
	}
	for _, documents := range c.Curve {
		runs = append(runs, run{withKL, 1, documents})
	}
	for seed := 2; seed <= c.Seeds; seed++ {
		runs = append(runs, run{system: withKL, seed: uint64(seed)}, run{system: plain, seed: uint64(seed)})
	}
	if c.NoPerturbed {
		return runs
	}
	for _, s := range perturbed[1:] {
		runs = append(runs, run{system: s, seed: 1})
	}
	return runs
}
