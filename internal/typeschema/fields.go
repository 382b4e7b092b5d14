package typeschema

import (
	"reflect"
	"slices"
	"strings"
	"unicode"
)

// A field is one that encoding/json may decode into.
type field struct {
	reflect.StructField
	key    string
	tagged bool // the key is from its tag
	depth  int  // how many embedded structs it lies within

	optional    bool // by the option omitempty or omitzero
	quoted      bool // by the option string
	unreachable bool // it is, or lies behind, an embedded pointer that cannot be set
}

// fieldsOf returns the fields of a struct's JSON form in their order, by the rules in the doc of [json.Marshal].
func fieldsOf(t reflect.Type) []field {
	candidates := appendFields(nil, t, []reflect.Type{t}, false)
	var fields []field
	for i, f := range candidates {
		hidden := false
		for j, rival := range candidates {
			hidden = hidden || j != i && rival.key == f.key && !f.beats(rival)
		}
		if !hidden {
			fields = append(fields, f)
		}
	}
	return fields
}

// beats reports whether f takes a key that a rival has too. If neither beats the other, nobody does.
func (f field) beats(rival field) bool {
	if f.depth != rival.depth {
		return f.depth < rival.depth
	}
	return f.tagged && !rival.tagged
}

// appendFields appends the fields of t, and of the structs that it embeds. Outer ends with t.
func appendFields(fields []field, t reflect.Type, outer []reflect.Type, unreachable bool) []field {
	for sf := range t.Fields() {
		target := sf.Type
		if target.Kind() == reflect.Pointer && target.Name() == "" {
			target = target.Elem()
		}
		embedsStruct := sf.Anonymous && target.Kind() == reflect.Struct
		tag := sf.Tag.Get("json")
		if tag == "-" || !sf.IsExported() && !embedsStruct {
			continue
		}
		options := strings.Split(tag, ",")
		f := field{StructField: sf, key: options[0], tagged: isKey(options[0]), depth: len(outer)}
		f.unreachable = unreachable || !sf.IsExported() && sf.Type.Kind() == reflect.Pointer
		if embedsStruct && !f.tagged {
			if !slices.Contains(outer, target) {
				fields = appendFields(fields, target, append(slices.Clip(outer), target), f.unreachable)
			}
			continue
		}
		if !f.tagged {
			f.key = sf.Name
		}
		f.optional = slices.Contains(options[1:], "omitempty") || slices.Contains(options[1:], "omitzero")
		f.quoted = slices.Contains(options[1:], "string") && isScalar(target)
		fields = append(fields, f)
	}
	return fields
}

// isKey reports whether encoding/json takes the name in a tag.
func isKey(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r)
	})
}

func isScalar(t reflect.Type) bool {
	zero := reflect.Zero(t)
	return zero.CanInt() || zero.CanUint() || zero.CanFloat() || t.Kind() == reflect.Bool || t.Kind() == reflect.String
}
