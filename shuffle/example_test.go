package shuffle_test

import (
	"fmt"
	"math/rand/v2"

	"github.com/plumb/plumb/shuffle"
)

func ExampleApply() {
	rng := rand.New(rand.NewPCG(1, 1))
	out, order := shuffle.Apply(shuffle.InsertLead, rng, []string{"one", "two", "three"}, "stranger")
	fmt.Println(out)
	fmt.Println("came from:", order)
	fmt.Println("went to:", order.Places())
	// Output:
	// [stranger one two three]
	// came from: [-1 0 1 2]
	// went to: [1 2 3]
}

func ExampleSchedule() {
	pretrain := shuffle.Schedule{{Perturbation: shuffle.Random, Epochs: 2}, {Perturbation: shuffle.Original, Epochs: 1}}
	for epoch := range pretrain.Epochs() {
		fmt.Println(epoch, pretrain.At(epoch))
	}
	// Output:
	// 0 random
	// 1 random
	// 2 original
}
