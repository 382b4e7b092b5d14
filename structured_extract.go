package plumb

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/plumb/plumb/internal/text/script"
)

// Extract returns the model's answer to a text as a T, and the Result that it was
// decoded from. It is [Generator.Generate] under the [Schema] of T's JSON form.
//
// A struct's fields are written in their order. One tagged omitempty or omitzero
// may be left out, and a pointer may be null. A [time.Time] is a date and a time
// of RFC 3339. To narrow the values, say to a few labels, or for a type that
// refers to itself or decodes itself, give a Schema of your own among opts.
func Extract[T any](ctx context.Context, g *Generator, text string, opts ...Option) (T, Result, error) {
	var value T
	if script.AllBlank(text) {
		return value, Result{}, failf(ErrOption, "Extract needs a text")
	}
	if !slices.ContainsFunc(opts, func(o Option) bool { return o.name == "Schema" }) {
		schema, err := schemaOf(reflect.TypeFor[T]())
		if err != nil {
			return value, Result{}, failf(ErrOption, "the type has no schema, so give a %v: %v", optionName("Schema"), err)
		}
		opts = append([]Option{Schema(schema)}, opts...)
	}
	result, err := g.Generate(ctx, text, opts...)
	if err != nil {
		return value, result, err
	}
	if err := json.Unmarshal([]byte(result.Text), &value); err != nil {
		return value, result, fmt.Errorf("plumb: the output %.60q does not fill a %T: %w", result.Text, value, err)
	}
	return value, result, nil
}

func schemaOf(t reflect.Type) ([]byte, error) {
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[time.Time]():   {Type: "string", Format: "date-time"},
		reflect.TypeFor[json.Number](): {Type: "number"},
		reflect.TypeFor[float32]():     {Type: "number", Minimum: new(-3.4e38), Maximum: new(3.4e38)},
		reflect.TypeFor[int]():         {Type: "integer", Minimum: new(-safely(math.MaxInt)), Maximum: new(safely(math.MaxInt))},
		reflect.TypeFor[uint]():        {Type: "integer", Minimum: new(0.0), Maximum: new(safely(math.MaxUint))},
	}})
	if err != nil {
		return nil, err
	}
	tighten(schema)
	return json.Marshal(schema)
}

// safely returns a bound whose decimal text is below an integer type's largest value.
func safely(largest float64) float64 { return math.Nextafter(largest, 0) }

// tighten fixes the order of fields, and keeps integers within 64 bits.
func tighten(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if len(s.PropertyOrder) > 0 {
		s.Extra = map[string]any{"propertyOrdering": s.PropertyOrder}
	}
	if (s.Type == "integer" || slices.Contains(s.Types, "integer")) && s.Maximum == nil {
		if s.Maximum = new(safely(math.MaxUint64)); s.Minimum == nil {
			s.Minimum, s.Maximum = new(-safely(math.MaxInt64)), new(safely(math.MaxInt64))
		}
	}
	tighten(s.Items)
	tighten(s.AdditionalProperties)
	for _, property := range s.Properties {
		tighten(property)
	}
}
