// Package typeschema makes the JSON Schema of a Go type. Package encoding/json
// decodes every value that is valid under it, and drops no part of one.
package typeschema

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// A schema has the keywords that types need. The zero value allows anything.
type schema struct {
	Ref   string             `json:"$ref,omitempty"`
	Defs  map[string]*schema `json:"$defs,omitempty"`
	AnyOf []*schema          `json:"anyOf,omitempty"`
	Enum  []json.RawMessage  `json:"enum,omitempty"`
	Type  string             `json:"type,omitempty"`

	Minimum json.Number `json:"minimum,omitempty"`
	Maximum json.Number `json:"maximum,omitempty"`
	Format  string      `json:"format,omitempty"`
	Pattern string      `json:"pattern,omitempty"`

	Items    *schema `json:"items,omitempty"`
	MinItems *int    `json:"minItems,omitempty"`
	MaxItems *int    `json:"maxItems,omitempty"`

	Properties map[string]*schema `json:"properties,omitempty"`
	Order      []string           `json:"propertyOrdering,omitempty"`
	Required   []string           `json:"required,omitempty"`
	Keys       *schema            `json:"propertyNames,omitempty"`
	Others     json.RawMessage    `json:"additionalProperties,omitempty"`
}

// Of returns the schema of t, or an error that names the part of t that has none.
func Of(t reflect.Type) ([]byte, error) {
	b := builder{open: map[reflect.Type]bool{}, names: map[reflect.Type]string{}, defs: map[string]*schema{}}
	root, err := b.of(t)
	if err != nil {
		return nil, err
	}
	whole := *root
	whole.Defs = b.defs
	return json.Marshal(whole)
}

type builder struct {
	open  map[reflect.Type]bool   // the types whose schemas are being made
	names map[reflect.Type]string // of those that turned out to hold themselves
	defs  map[string]*schema      // by those names
}

// known has the types of the standard library that decode themselves.
var known = map[reflect.Type]schema{
	reflect.TypeFor[time.Time]():       {Type: "string", Format: "date-time"},
	reflect.TypeFor[json.Number]():     {Type: "number"},
	reflect.TypeFor[json.RawMessage](): {},
	reflect.TypeFor[big.Int]():         {Type: "integer"},
}

func (b *builder) of(t reflect.Type) (*schema, error) {
	if b.open[t] {
		if b.names[t] == "" {
			b.names[t] = "type" + strconv.Itoa(len(b.names))
		}
		return &schema{Ref: "#/$defs/" + b.names[t]}, nil
	}
	b.open[t] = true
	defer delete(b.open, t)
	s, err := b.build(t)
	if name := b.names[t]; name != "" {
		b.defs[name] = s
	}
	return s, err
}

func (b *builder) build(t reflect.Type) (*schema, error) {
	if t.Kind() == reflect.Pointer {
		s, err := b.of(t.Elem())
		return orNull(s), err
	}
	if s, ok := known[t]; ok {
		return &s, nil
	}
	if values, listed, err := enumOfType(t); listed {
		return &schema{Enum: values}, err
	}
	if decodesItself(t) {
		return nil, fmt.Errorf("%v decodes itself, so what it takes is not known: give it an Enum method or an enum tag", t)
	}
	if least, most, ok := integerRange(t); ok {
		return &schema{Type: "integer", Minimum: json.Number(least), Maximum: json.Number(most)}, nil
	}
	switch t.Kind() {
	case reflect.Bool:
		return &schema{Type: "boolean"}, nil
	case reflect.String:
		return &schema{Type: "string"}, nil
	case reflect.Float32:
		return &schema{Type: "number", Minimum: "-3.4e38", Maximum: "3.4e38"}, nil
	case reflect.Float64:
		return &schema{Type: "number"}, nil
	case reflect.Slice, reflect.Array:
		return b.list(t)
	case reflect.Map:
		return b.dictionary(t)
	case reflect.Struct:
		return b.object(t)
	case reflect.Interface:
		if t.NumMethod() == 0 {
			return &schema{}, nil
		}
	}
	return nil, fmt.Errorf("encoding/json cannot decode into %v", t)
}

func orNull(s *schema) *schema { return &schema{AnyOf: []*schema{s, {Type: "null"}}} }

func decodesItself(t reflect.Type) bool {
	return decodesText(t) || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
}

func decodesText(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

// integerRange returns the bounds of an integer type, in decimal.
func integerRange(t reflect.Type) (least, most string, ok bool) {
	switch zero := reflect.Zero(t); {
	case zero.CanInt():
		largest := int64(math.MaxInt64) >> (64 - t.Bits())
		return strconv.FormatInt(-largest-1, 10), strconv.FormatInt(largest, 10), true
	case zero.CanUint():
		return "0", strconv.FormatUint(uint64(math.MaxUint64)>>(64-t.Bits()), 10), true
	}
	return "", "", false
}

func (b *builder) list(t reflect.Type) (*schema, error) {
	items, err := b.of(t.Elem())
	if err != nil {
		return nil, err
	}
	s := arrayOf(t, items)
	if t.Kind() == reflect.Array {
		return s, nil
	}
	s = orNull(s)
	if t.Elem().Kind() == reflect.Uint8 && items.Enum == nil {
		s.AnyOf = append(s.AnyOf, &schema{Type: "string", Format: "byte"})
	}
	return s, nil
}

// arrayOf returns the schema of a slice or an array, given that of its items.
func arrayOf(t reflect.Type, items *schema) *schema {
	s := &schema{Type: "array", Items: items}
	if t.Kind() == reflect.Array {
		s.MinItems = new(t.Len())
		s.MaxItems = new(t.Len())
	}
	return s
}

func (b *builder) dictionary(t reflect.Type) (*schema, error) {
	keys, err := keysOf(t.Key())
	if err != nil {
		return nil, err
	}
	values, err := b.of(t.Elem())
	if err != nil {
		return nil, err
	}
	others, err := json.Marshal(values)
	return &schema{Type: "object", Keys: keys, Others: others}, err
}

// keysOf returns the schema of a map's keys, or nil if they may be any string.
func keysOf(t reflect.Type) (*schema, error) {
	least, most, isInteger := integerRange(t)
	if !isInteger && t.Kind() != reflect.String && !decodesText(t) {
		return nil, fmt.Errorf("encoding/json cannot decode a key into %v", t)
	}
	if values, listed, err := enumOfType(t); listed {
		for i, value := range values {
			if value[0] != '"' {
				values[i] = quote(string(value))
			}
		}
		return &schema{Enum: values}, err
	}
	switch {
	case decodesText(t):
		return nil, fmt.Errorf("the key %v decodes itself, so what it takes is not known: give it an Enum method", t)
	case isInteger:
		return &schema{Pattern: integerPattern(least, most)}, nil
	}
	return nil, nil
}

func (b *builder) object(t reflect.Type) (*schema, error) {
	s := &schema{Type: "object", Properties: map[string]*schema{}, Others: json.RawMessage("false")}
	fields := fieldsOf(t)
	if len(fields) == 0 && t.NumField() > 0 {
		return nil, fmt.Errorf("encoding/json can set no field of %v: export them", t)
	}
	for _, f := range fields {
		property, err := b.property(f)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", f.Name, err)
		}
		s.Properties[f.key] = property
		s.Order = append(s.Order, f.key)
		if !f.optional {
			s.Required = append(s.Required, f.key)
		}
	}
	return s, nil
}

func (b *builder) property(f field) (*schema, error) {
	if f.unreachable {
		return nil, errors.New("encoding/json cannot set an embedded pointer to an unexported struct")
	}
	if strings.Contains(f.Tag.Get("jsonschema"), "enum=") {
		return nil, errors.New(`its jsonschema tag is not read: list the values as enum:"a,b"`)
	}
	if words, ok := f.Tag.Lookup("enum"); ok {
		return enumOfTag(f.Type, words, f.quoted)
	}
	if f.quoted {
		return quotedOf(f.Type)
	}
	return b.of(f.Type)
}

// quotedOf returns the schema of a field with the option "string", whose value is written within a string.
func quotedOf(t reflect.Type) (*schema, error) {
	if t.Kind() == reflect.Pointer {
		s, err := quotedOf(t.Elem())
		return orNull(s), err
	}
	if values, listed, err := enumOfType(t); listed {
		for i, value := range values {
			values[i] = quote(string(value))
		}
		return &schema{Enum: values}, err
	}
	least, most, isInteger := integerRange(t)
	switch {
	case decodesItself(t):
	case isInteger:
		return &schema{Type: "string", Pattern: integerPattern(least, most)}, nil
	case t.Kind() == reflect.Bool:
		return &schema{Enum: []json.RawMessage{quote("true"), quote("false")}}, nil
	case t.Kind() != reflect.String || t == reflect.TypeFor[json.Number]():
		return &schema{Type: "string", Pattern: `^-?(0|[1-9][0-9]{0,29})(\.[0-9]{1,20})?$`}, nil
	}
	return nil, fmt.Errorf(`the option "string" on a %v would need JSON within JSON`, t)
}

func quote(text string) json.RawMessage {
	quoted, _ := json.Marshal(text) // any string can be written
	return quoted
}

// integerPattern matches the integers from least, which is 0 or negative, to most.
func integerPattern(least, most string) string {
	forms := append([]string{"0"}, upTo(most)...)
	if magnitude, negative := strings.CutPrefix(least, "-"); negative {
		forms = append(forms, "-("+strings.Join(upTo(magnitude), "|")+")")
	}
	return "^(" + strings.Join(forms, "|") + ")$"
}

// upTo returns patterns that together match the integers from 1 to a limit of several digits.
func upTo(limit string) []string {
	forms := []string{fmt.Sprintf("[1-9][0-9]{0,%d}", len(limit)-2), limit}
	// A smaller number of as many digits first differs from the limit by a smaller digit.
	for i := range len(limit) {
		lowest := byte('0')
		if i == 0 {
			lowest = '1'
		}
		if limit[i] > lowest {
			forms = append(forms, fmt.Sprintf("%s[%c-%c][0-9]{%d}", limit[:i], lowest, limit[i]-1, len(limit)-i-1))
		}
	}
	return forms
}
