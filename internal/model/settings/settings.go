// Package settings reads the fields of a checkpoint's JSON files, one by one.
package settings

import (
	"cmp"
	"encoding/json"
	"fmt"
)

// A File is a JSON object. A bad field gives its fallback and sets Err, so that
// a reader checks once, at the end.
type File struct {
	Err    error // the first
	fields map[string]json.RawMessage
}

// Parse reads a JSON object.
func Parse(data []byte) (*File, error) {
	f := new(File)
	return f, json.Unmarshal(data, &f.fields)
}

// Fail sets Err, unless it is set.
func (f *File) Fail(format string, args ...any) { f.Err = cmp.Or(f.Err, fmt.Errorf(format, args...)) }

// Get returns a field, or fallback if it is missing or null.
func Get[T any](f *File, name string, fallback T) T {
	var value *T
	if data, ok := f.fields[name]; ok {
		if err := json.Unmarshal(data, &value); err != nil {
			f.Fail("%s is %.40s: %w", name, data, err)
		} else if value != nil {
			return *value
		}
	}
	return fallback
}

// Within is Get for a number from low to high. One that is not gives low.
func Within[T int | float64](f *File, name string, fallback, low, high T) T {
	value := Get(f, name, fallback)
	if value < low || value > high {
		f.Fail("%s is %v, want %v to %v", name, value, low, high)
		return low
	}
	return value
}
