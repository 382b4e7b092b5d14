package hub_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/plumb/plumb/seq2seq"
	"github.com/plumb/plumb/seq2seq/hub"
)

// The first run downloads 242 MB. Later ones do not use the network.
func ExampleDownload() {
	dir, err := hub.Download(context.Background(), "google-t5/t5-small", hub.Options{
		Progress: func(file string, done, total int64) { fmt.Printf("\r%s: %d of %d bytes", file, done, total) },
	})
	if err != nil {
		log.Fatal(err)
	}
	model, err := seq2seq.Load(dir, seq2seq.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.VocabSize())
}

// A service can insist that its model was fetched when it was deployed.
func ExampleDownload_offline() {
	_, err := hub.Download(context.Background(), "google-t5/t5-small", hub.Options{CacheDir: "models", Offline: true})
	fmt.Println(errors.Is(err, hub.ErrOffline))
	fmt.Println(err)
	// Output:
	// true
	// hub: google-t5/t5-small: model is not in the cache, and downloading is turned off
}
