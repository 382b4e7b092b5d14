package grammar

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/plumb/plumb/internal/testkit"
)

// The labels of JSONSchemaBench hold, and so does the validator on a random walk under each schema.
func TestCorpusSchemas(t *testing.T) {
	file, err := os.Open(testkit.Data(t, "schemas", "schemas.jsonl.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	v, rng := byteVocabulary(t), rand.New(rand.NewPCG(1, 2))
	var schemas, compiled, valid, accepted int
	for decoder := json.NewDecoder(unzipped); decoder.More(); schemas++ {
		var record struct {
			ID             string
			Schema         json.RawMessage
			Valid, Invalid []json.RawMessage
		}
		if err := decoder.Decode(&record); err != nil {
			t.Fatal(err)
		}
		g, err := Schema(v, record.Schema)
		if errors.Is(err, ErrSyntax) && strings.Contains(err.Error(), "constrains nothing") {
			t.Errorf("%s: %v", record.ID, err)
		}
		if err != nil {
			continue
		}
		compiled++
		for i, instance := range append(record.Valid, record.Invalid...) {
			switch ok := accepts(g, respelled(t, instance)); {
			case i < len(record.Valid):
				if valid++; ok {
					accepted++
				}
			case ok:
				t.Errorf("%s accepts %s", record.ID, instance)
			}
		}
		// The validator's \s is Go's, which is narrower than ECMA-262's.
		if validate, err := validator(string(record.Schema)); err == nil && !bytes.Contains(record.Schema, []byte(`\\s`)) {
			if text := walk(t, g, rng, g.cost(&g.start).bytes()+20); validate(text) != nil {
				t.Errorf("%s wrote %s: %v", record.ID, text, validate(text))
			}
		}
	}
	if t.Logf("%d of %d compile; %d of %d valid instances", compiled, schemas, accepted, valid); 10*compiled < 9*schemas || 100*accepted < 98*valid {
		t.Fail()
	}
}

// respelled drops the escapes that an instance does not need.
func respelled(t *testing.T, instance []byte) string {
	var value any
	var text bytes.Buffer
	decoder, encoder := json.NewDecoder(bytes.NewReader(instance)), json.NewEncoder(&text)
	decoder.UseNumber()
	encoder.SetEscapeHTML(false)
	if decoder.Decode(&value) != nil || encoder.Encode(value) != nil {
		t.Fatalf("%s is not JSON", instance)
	}
	return string(bytes.TrimSpace(text.Bytes()))
}
