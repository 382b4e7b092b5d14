package anytext_test

import (
	"context"
	"fmt"
	"log"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/anytext"
)

func ExampleDefault() {
	text := `Hacía frío en el muelle. El transbordador de la isla dejará de navegar en octubre por las obras del puerto.
Las obras costarán cuatro millones. Muchos vecinos de la isla toman el transbordador a diario.`
	summary, err := extractive.Summarize(context.Background(), anytext.Default(), extractive.Split(text), extractive.Options{Sentences: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Text)
	// Output: El transbordador de la isla dejará de navegar en octubre por las obras del puerto.
}
