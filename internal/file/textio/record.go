package textio

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Record is one JSON object of a file, or one row of a table, whose cells are
// strings. It stays valid after the next is read, and goroutines may share it. Its
// fields are found by their exact name or, failing that, in any letter case.
// Every error names the file and the line.
type Record struct {
	File   string
	Line   int // where it starts
	fields []field
	isRow  bool
}

type field struct {
	name  string
	value json.RawMessage
}

// Errorf returns an [Error] about the record.
func (r Record) Errorf(format string, args ...any) error {
	return &Error{File: r.File, Line: r.Line, Err: fmt.Errorf(format, args...)}
}

// Has reports whether the record has the field, with a value other than null.
func (r Record) Has(name string) bool {
	return slices.ContainsFunc(r.fields, func(f field) bool {
		return sameName(f.name, name) && f.value[0] != 'n'
	})
}

// IsNull reports whether the record has the field, and it holds null.
func (r Record) IsNull(name string) bool {
	value, err := r.find(name)
	return err == nil && value[0] == 'n'
}

// IsList reports whether the field holds a list.
func (r Record) IsList(name string) bool {
	value, err := r.find(name)
	return err == nil && value[0] == '['
}

// Text returns a field that holds a string, or a list of sentences, which it
// joins with "\n". Line ends within the text become "\n" too.
func (r Record) Text(name string) (string, error) {
	value, err := r.find(name)
	if err != nil {
		return "", err
	}
	return r.text(name, value)
}

// Texts returns each item of a field that holds a list, as [Record.Text] would.
// A string counts as a list of one.
func (r Record) Texts(name string) ([]string, error) { return r.texts(name, false) }

// PresentTexts is [Record.Texts] where null stands for a text that is missing.
func (r Record) PresentTexts(name string) ([]string, error) { return r.texts(name, true) }

func (r Record) texts(name string, skipNull bool) ([]string, error) {
	value, err := r.find(name)
	if err != nil {
		return nil, err
	}
	var texts []string
	for _, item := range itemsOf(value) {
		if skipNull && item[0] == 'n' {
			continue
		}
		text, err := r.text(name, item)
		if err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}

// Decode stores the field in dst, as [json.Unmarshal] does.
func (r Record) Decode(name string, dst any) error {
	value, err := r.find(name)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(value, dst); err != nil {
		return r.Errorf("field %q: %w", name, err)
	}
	return nil
}

// A NoFieldError is wrapped by the error for a field that a record lacks.
type NoFieldError struct {
	Name    string
	present string
	inRow   bool
}

func (e *NoFieldError) Error() string {
	if e.inRow {
		return fmt.Sprintf("no column %q; the header, which must be the first row, has %s", e.Name, e.present)
	}
	return fmt.Sprintf("no field %q; the record has %s", e.Name, e.present)
}

func (r Record) find(name string) (json.RawMessage, error) {
	for _, match := range []func(a, b string) bool{equal, sameName} {
		var found *field
		for i, f := range r.fields {
			switch {
			case !match(f.name, name):
			case found == nil:
				found = &r.fields[i]
			case !bytes.Equal(found.value, f.value):
				return nil, r.Errorf("field %q is there twice, as %q and %q, with different values",
					name, found.name, f.name)
			}
		}
		if found != nil {
			return found.value, nil
		}
	}
	return nil, r.Errorf("%w", &NoFieldError{Name: name, present: r.names(), inRow: r.isRow})
}

func equal(a, b string) bool { return a == b }

func sameName(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), b) }

// names lists the first fields, for a message.
func (r Record) names() string {
	const most = 12
	if len(r.fields) == 0 {
		return "none"
	}
	var names []string
	for _, f := range r.fields[:min(most, len(r.fields))] {
		names = append(names, fmt.Sprintf("%.40q", f.name))
	}
	if more := len(r.fields) - most; more > 0 {
		names = append(names, "and "+strconv.Itoa(more)+" more")
	}
	return strings.Join(names, ", ")
}

func (r Record) text(name string, value json.RawMessage) (string, error) {
	var sentences []string
	for _, item := range itemsOf(value) {
		if item[0] != '"' && value[0] == '[' {
			return "", r.Errorf("field %q has %s in its list; want only strings", name, kind(item))
		}
		if item[0] != '"' {
			return "", r.Errorf("field %q holds %s; want a string or a list of strings", name, kind(item))
		}
		var sentence string
		if err := json.Unmarshal(item, &sentence); err != nil {
			return "", r.Errorf("field %q: %w", name, err)
		}
		sentences = append(sentences, sentence)
	}
	return strings.ReplaceAll(strings.Join(sentences, "\n"), "\r\n", "\n"), nil
}

// itemsOf returns the items of a list, or any other value as the only item.
func itemsOf(value json.RawMessage) []json.RawMessage {
	var items []json.RawMessage
	if value[0] != '[' || json.Unmarshal(value, &items) != nil {
		return []json.RawMessage{value}
	}
	return items
}

// kind describes a value that is not a string, for a message.
func kind(value json.RawMessage) string {
	switch value[0] {
	case '{':
		return "an object"
	case '[':
		return "a list"
	case 't', 'f', 'n':
		return string(value)
	}
	return "a number"
}
