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
	pretrain     bool                 // they are shuffled for the first half of the epochs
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

func (s *system) schedule(epochs int) shuffle.Schedule {
	if s.pretrain {
		return shuffle.Schedule{{Perturbation: shuffle.Random, Epochs: epochs / 2}, {Perturbation: s.perturbation, Epochs: epochs - epochs/2}}
	}
	return shuffle.Schedule{{Perturbation: s.perturbation, Epochs: epochs}}
}

// A run is one training of a system.
type run struct {
	system *system
	seed   uint64
}

// name is that of the run's files, such as "banditsum-kl-1".
func (r run) name() string {
	return fmt.Sprint(strings.ToLower(strings.ReplaceAll(r.system.name, "+", "-")), "-", r.seed)
}

// plan lists the runs, the paper's main comparison first.
func plan(seeds int) []run {
	var runs []run
	for _, s := range []*system{withKL, plain, rnesPlain, withEntropy, withPretrain, rnesPretrain} {
		runs = append(runs, run{s, 1})
	}
	for seed := 2; seed <= seeds; seed++ {
		runs = append(runs, run{withKL, uint64(seed)}, run{plain, uint64(seed)})
	}
	for _, s := range perturbed[1:] {
		runs = append(runs, run{s, 1})
	}
	return runs
}
