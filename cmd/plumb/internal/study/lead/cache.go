package lead

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/file/store"
)

var scoresFormat = store.Format{Kind: "lead study scores", Version: 1}

// cached returns the value that was saved at path under key. If there is none,
// it computes the value and saves it.
func cached[T any](path, key string, compute func() (T, error)) (value T, err error) {
	file, err := scoresFormat.Load(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return value, err
	default:
		if saved, err := file.Bytes("key"); err == nil && string(saved) == key {
			err = file.JSON("scores", &value)
			return value, err
		}
	}
	value, err = compute()
	if err != nil {
		return value, err
	}
	return value, scoresFormat.Save(path, store.Bytes("key", []byte(key)), store.JSON("scores", value))
}

// checksum tells one corpus from another.
func checksum(data Data) (key string) {
	for _, samples := range [][]extractive.Sample{data.Train, data.Validation, data.Test} {
		hash := crc32.NewIEEE()
		for _, sample := range samples {
			for _, sentence := range sample.Document.Sentences {
				fmt.Fprintln(hash, sentence.Text)
			}
			fmt.Fprintln(hash, sample.Reference)
		}
		key += fmt.Sprintf("%d:%08x;", len(samples), hash.Sum32())
	}
	return key
}
