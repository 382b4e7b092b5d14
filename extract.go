package plumb

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/plumb/plumb/internal/text/script"
	"github.com/plumb/plumb/internal/typeschema"
)

// Extract returns the model's answer to a text as a T, and the Result that it was
// decoded from. It is [Generator.Generate] under the [Schema] of T's JSON form, by
// the rules of package [encoding/json]. A value that does not fit in [MaxLen] is
// [ErrTooLong], and never shortened. With an error the T is zero.
//
// A struct's fields are written in their order. One tagged omitempty or omitzero
// may be left out, and a pointer may be null. A [time.Time] is a date and a time
// of RFC 3339. The values of a field, or of its items, can be listed in its tag or by its type:
//
//	Size string `json:"size" enum:"small,medium,large"`
//
//	func (Colour) Enum() []Colour { return []Colour{Red, Green} }
//
// A type that cannot be filled is [ErrOption] before any search: a channel, say, or
// one that decodes itself and lists no values. A Schema among opts replaces T's own.
func Extract[T any](ctx context.Context, g *Generator, text string, opts ...Option) (T, Result, error) {
	var none, value T
	if script.AllBlank(text) {
		return none, Result{}, failf(ErrOption, "Extract needs a text")
	}
	own := []Option{{"Extract", generating, func(s *settings) { s.unhurried = true }}}
	if !slices.ContainsFunc(opts, func(o Option) bool { return o.name == "Schema" }) {
		schema, err := typeschema.Of(reflect.TypeFor[T]())
		if err != nil {
			return none, Result{}, failf(ErrOption, "Extract cannot fill a %v without a %v: %v",
				reflect.TypeFor[T](), optionName("Schema"), err)
		}
		own = append(own, Schema(schema))
	}
	result, err := g.Generate(ctx, text, append(own, opts...)...)
	if err != nil {
		return none, result, err
	}
	if result.End != EndToken {
		return none, result, failf(ErrTooLong, "the value was not finished within %d tokens: see %v",
			len(result.Tokens), optionName("MaxLen"))
	}
	if err := json.Unmarshal([]byte(result.Text), &value); err != nil {
		return none, result, fmt.Errorf("plumb: the output %.60q does not fill a %T: %w", result.Text, value, err)
	}
	return value, result, nil
}
