// Package settings reads the fields of a checkpoint's JSON files one by one, and
// notes which, so that the rest can be reported.
package settings

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
)

// A File is a JSON object. A bad field gives its fallback and sets Err, so that
// a reader checks once, at the end.
type File struct {
	Err     error // the first fault that was met
	fields  map[string]json.RawMessage
	read    map[string]bool
	objects map[string]*File
}

// Parse reads a JSON object.
func Parse(data []byte) (*File, error) {
	var fields map[string]json.RawMessage
	err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &fields)
	return newFile(fields), err
}

func newFile(fields map[string]json.RawMessage) *File {
	return &File{fields: fields, read: map[string]bool{}, objects: map[string]*File{}}
}

// ReadFile returns the bytes of a file of settings, unless it is far too large for one.
func ReadFile(fsys fs.FS, name string) ([]byte, error) {
	const limit = 16 << 20
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(f, limit+1))
	if err == nil && len(data) > limit {
		err = fmt.Errorf("%s is larger than the limit of %d MiB", name, limit>>20)
	}
	return data, cmp.Or(err, f.Close())
}

// Fail sets Err, unless it is set.
func (f *File) Fail(format string, args ...any) { f.Err = cmp.Or(f.Err, fmt.Errorf(format, args...)) }

// Get returns a field, or fallback if it is missing or null.
func Get[T any](f *File, name string, fallback T) T {
	f.read[name] = true
	return Peek(f, name, fallback)
}

// List is Get for a list, which may be saved as its one item. It is nil for a field that is missing or null.
func List[T any](f *File, name string) []T {
	if data := f.fields[name]; len(data) == 0 || data[0] == '[' || f.Null(name) {
		return Get(f, name, []T(nil))
	}
	var zero T
	return []T{Get(f, name, zero)}
}

// Peek is Get without marking the field as read, so [File.Unread] still reports it.
func Peek[T any](f *File, name string, fallback T) T {
	data, ok := f.fields[name]
	if !ok {
		return fallback
	}
	var value *T
	if err := json.Unmarshal(data, &value); err != nil {
		f.Fail("%s is %.40s: %w", name, data, err)
		return fallback
	}
	if value == nil {
		return fallback
	}
	return *value
}

// Within is Get for a number from low to high. One outside that range sets Err and gives low.
func Within[T int | float64](f *File, name string, fallback, low, high T) T {
	value := Get(f, name, fallback)
	if value < low || value > high {
		f.Fail("%s is %v, want %v to %v", name, value, low, high)
		return low
	}
	return value
}

// Null reports whether a field is there and null.
func (f *File) Null(name string) bool { return string(f.fields[name]) == "null" }

// Object returns a field that is an object, with an Err of its own.
func (f *File) Object(name string) *File {
	if f.objects[name] == nil {
		f.objects[name] = newFile(Get(f, name, map[string]json.RawMessage(nil)))
	}
	return f.objects[name]
}

// Ignore marks the fields that match patterns of [path.Match] as harmless.
func (f *File) Ignore(patterns ...string) {
	for name := range f.fields {
		for _, pattern := range patterns {
			if matches, _ := path.Match(pattern, name); matches {
				f.read[name] = true
			}
		}
	}
}

// Neutral marks a field as harmless if it has the value at which it does nothing.
func Neutral[T comparable](f *File, name string, neutral T) {
	var value T
	if json.Unmarshal(f.fields[name], &value) == nil && value == neutral {
		f.read[name] = true
	}
}

// Reject marks a field as unread again. It is for a value that turns out not to be honoured.
func (f *File) Reject(name string) { delete(f.read, name) }

// Unread returns a warning for each field, in order, that is not null and was neither read nor marked as harmless.
func (f *File) Unread(prefix string) (warnings []string) {
	for _, name := range slices.Sorted(maps.Keys(f.fields)) {
		if object := f.objects[name]; object != nil {
			warnings = append(warnings, object.Unread(prefix+name+".")...)
			continue
		}
		if f.read[name] || f.Null(name) {
			continue
		}
		var value bytes.Buffer
		if json.Compact(&value, f.fields[name]) == nil {
			warnings = append(warnings, fmt.Sprintf("%s%.60s (%.60s) is not honoured", prefix, name, &value))
		}
	}
	return warnings
}
