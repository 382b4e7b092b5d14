package plumb_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"net/netip"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/beam"
)

// extractsAsJSONDoes checks that a model which wants to write text gives the value that encoding/json makes of
// it, and that whatever a model writes at random under T's schema decodes with no field left over.
func extractsAsJSONDoes[T any](t *testing.T, text string) {
	t.Helper()
	var want T
	if err := json.Unmarshal([]byte(text), &want); err != nil {
		t.Fatal(err)
	}
	g := newParrot(t, parrot{})
	got, result, err := plumb.Extract[T](t.Context(), g, text, plumb.Width(1))
	if err != nil || result.Text != text || !reflect.DeepEqual(got, want) {
		t.Errorf("%T: got %+v from %q and %v, want %+v", want, got, result.Text, err, want)
	}
	for seed := range uint64(10) {
		_, result, err := plumb.Extract[T](t.Context(), g, text, plumb.Sample(beam.Sampling{Seed: seed + 1, Temperature: 2}))
		if errors.Is(err, plumb.ErrTooLong) {
			continue
		}
		strict := json.NewDecoder(strings.NewReader(result.Text))
		strict.DisallowUnknownFields()
		if err := errors.Join(err, strict.Decode(new(T))); err != nil {
			t.Errorf("%T: the model could write %q: %v", want, result.Text, err)
		}
	}
}

type (
	Base  struct{ ID int }
	Left  struct{ Name, Side string }
	Right struct {
		Name string
		Edge string `json:"Side"`
	}
	tree struct{ Children []tree }
)

// A colour lists its values, and decodes itself.
type colour int

func (colour) Enum() []colour { return []colour{0, 1} }

func (c colour) MarshalText() ([]byte, error) { return []byte([]string{"red", "green"}[c]), nil }

func (c *colour) UnmarshalText(text []byte) error {
	value, ok := map[string]colour{"red": 0, "green": 1}[string(text)]
	if !ok {
		return fmt.Errorf("no colour %q", text)
	}
	*c = value
	return nil
}

func TestExtractFollowsEncodingJSON(t *testing.T) {
	extractsAsJSONDoes[struct {
		Who   string    `json:"who"`
		When  time.Time `json:"when"`
		Rooms []uint8   `json:"rooms"`
		Note  *string   `json:"note,omitempty"`
		Own   int       `json:"-"`
	}](t, `{"who":"guest","when":"2024-02-29T10:00:00Z","rooms":[7,255]}`)
	extractsAsJSONDoes[struct {
		Base `json:"base"`
		N    string
	}](t, `{"base":{"ID":7},"N":"a"}`)
	extractsAsJSONDoes[struct {
		*Base
		N string
	}](t, `{"ID":7,"N":"a"}`)
	extractsAsJSONDoes[struct {
		Base
		ID string // hides Base's
	}](t, `{"ID":"a"}`)
	extractsAsJSONDoes[struct {
		Left // its Name ties with Right's, and its Side loses to a tag
		Right
	}](t, `{"Side":"a"}`)
	extractsAsJSONDoes[struct {
		Small int8    `json:",string"`
		Large *uint64 `json:",string"`
		Real  float32 `json:",string"`
		Flag  bool    `json:",string"`
	}](t, `{"Small":"-128","Large":"18446744073709551615","Real":"0.5","Flag":"true"}`)
	extractsAsJSONDoes[struct{ Least, Most int64 }](t, `{"Least":-9223372036854775808,"Most":9223372036854775807}`)
	extractsAsJSONDoes[struct{ N *big.Int }](t, `{"N":123456789012345678901234567890}`)
	extractsAsJSONDoes[struct{ Bytes []byte }](t, `{"Bytes":"d2FsbA=="}`)
	extractsAsJSONDoes[struct{ Raw json.RawMessage }](t, `{"Raw":{"a":[1]}}`)
	extractsAsJSONDoes[map[int8]string](t, `{"-7":"a","127":"b"}`)
	extractsAsJSONDoes[map[colour][2]colour](t, `{"green":["red","green"]}`)
	extractsAsJSONDoes[tree](t, `{"Children":[{"Children":null},{"Children":[]}]}`)
}

func TestExtractKeepsToOrderAndRange(t *testing.T) {
	type sizes struct {
		B int64
		A uint
		C float32
	}
	nines := strings.Repeat("9", 30)
	text := `{"B":` + nines + `,"A":` + nines + `,"C":9e99}`
	_, result, err := plumb.Extract[sizes](t.Context(), newParrot(t, parrot{}), text, plumb.Width(1), plumb.MaxLen(900))
	if err != nil || !regexp.MustCompile(`(?s)"B".*"A".*"C"`).MatchString(result.Text) {
		t.Errorf("got %q, %v", result.Text, err)
	}
}

func TestExtractTakesValuesFromATagOrAType(t *testing.T) {
	type shirt struct {
		Size   string   `enum:"small, large"`
		Stock  int      `enum:"10,20"`
		Tags   []string `enum:"new,old"`
		Colour colour
	}
	const wanted = `{"Size":"loose","Stock":27,"Tags":["net"],"Colour":"grass"}`
	got, result, err := plumb.Extract[shirt](t.Context(), newParrot(t, parrot{}), wanted, plumb.Width(1))
	if want := (shirt{"large", 20, []string{"new"}, 1}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v from %q and %v, want %+v", got, result.Text, err, want)
	}
}

func refusesBeforeTheSearch[T any](t *testing.T, says string) {
	t.Helper()
	model := shouting()
	_, _, err := plumb.Extract[T](t.Context(), must(plumb.New(model)), "a")
	if !errors.Is(err, plumb.ErrOption) || !strings.Contains(err.Error(), says) || len(model.batches) > 0 {
		t.Errorf("got %v after %d searches, want %q", err, len(model.batches), says)
	}
}

func TestExtractRefusesWhatItCannotFill(t *testing.T) {
	refusesBeforeTheSearch[struct{ Host netip.Addr }](t, "field Host: netip.Addr decodes itself")
	refusesBeforeTheSearch[struct{ Done chan int }](t, "chan int")
	refusesBeforeTheSearch[struct{ Reason error }](t, "error")
	refusesBeforeTheSearch[struct{ Stock struct{ items int } }](t, "export them")
	refusesBeforeTheSearch[map[bool]int](t, "key")
	refusesBeforeTheSearch[struct{ *tree }](t, "unexported")
	refusesBeforeTheSearch[struct {
		N int `enum:"1,two"`
	}](t, `"two"`)
}

func TestExtractTakesASchemaInPlaceOfItsOwn(t *testing.T) {
	schema := plumb.Schema([]byte(`{"type":"string","format":"ipv4"}`))
	got, _, err := plumb.Extract[netip.Addr](t.Context(), newParrot(t, parrot{}), `"127.0.0.1"`, schema)
	if err != nil || !got.IsLoopback() {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestExtractNeverReturnsAShortenedValue(t *testing.T) {
	type offer struct {
		Item  string `json:"item"`
		Price int    `json:"price"`
	}
	const text = `{"item":"a","price":4500}`
	g := newParrot(t, parrot{})
	for _, width := range []int{1, 4} {
		for maxLen := len(text) - 5; maxLen <= len(text)+2; maxLen++ {
			got, _, err := plumb.Extract[offer](t.Context(), g, text, plumb.MaxLen(maxLen), plumb.Width(width))
			if fits := maxLen > len(text); fits != (err == nil) || fits && got.Price != 4500 || !fits && got != (offer{}) {
				t.Errorf("in %d tokens at width %d: got %+v and %v", maxLen, width, got, err)
			}
		}
	}
}
