package typeschema

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
)

// enumOfType returns the JSON of a type's values, if it lists them in a method Enum() []T.
func enumOfType(t reflect.Type) (values []json.RawMessage, listed bool, err error) {
	method := reflect.New(t).MethodByName("Enum")
	if !method.IsValid() || method.Type() != reflect.FuncOf(nil, []reflect.Type{reflect.SliceOf(t)}, false) {
		return nil, false, nil
	}
	for _, value := range method.Call(nil)[0].Seq2() {
		text, err := json.Marshal(value.Addr().Interface())
		if err == nil {
			err = json.Unmarshal(text, reflect.New(t).Interface())
		}
		if err != nil {
			return nil, true, fmt.Errorf("a value of %v's Enum does not come back from JSON: %w", t, err)
		}
		values = append(values, text)
	}
	if len(values) == 0 {
		return nil, true, fmt.Errorf("%v's Enum lists no value", t)
	}
	return values, true, nil
}

// enumOfTag returns the schema of a field whose tag lists its values, or those of its items, between commas.
func enumOfTag(t reflect.Type, words string, quoted bool) (*schema, error) {
	isList := t.Kind() == reflect.Slice || t.Kind() == reflect.Array
	switch {
	case t.Kind() == reflect.Pointer:
		s, err := enumOfTag(t.Elem(), words, quoted)
		return orNull(s), err
	case isList && !decodesItself(t):
		items, err := enumOfTag(t.Elem(), words, false)
		return arrayOf(t, items), err
	}
	s := &schema{}
	for word := range strings.SplitSeq(words, ",") {
		value, ok := valueOf(t, strings.TrimSpace(word))
		if !ok {
			return nil, fmt.Errorf("%q in its enum tag is no value of %v", word, t)
		}
		if quoted {
			value = quote(string(value))
		}
		s.Enum = append(s.Enum, value)
	}
	return s, nil
}

// valueOf returns a word as the JSON that t takes: a string, or else as it stands.
func valueOf(t reflect.Type, word string) (json.RawMessage, bool) {
	for _, value := range []json.RawMessage{quote(word), json.RawMessage(word)} {
		if json.Unmarshal(value, reflect.New(t).Interface()) == nil {
			return value, true
		}
	}
	return nil, false
}
