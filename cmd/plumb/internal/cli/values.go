package cli

import (
	"flag"
	"strings"
)

// The type of a flag's value says what the flag is for.
type (
	inputValue      string   // a file that is read
	inputsValue     []string // files that are read
	outputValue     string   // a file or folder that is written
	fieldValue      string   // a field of a record
	repeatableValue func(value string) error
)

func (v *inputValue) String() string     { return string(*v) }
func (v *inputsValue) String() string    { return strings.Join(*v, " ") }
func (v *outputValue) String() string    { return string(*v) }
func (v *fieldValue) String() string     { return string(*v) }
func (v repeatableValue) String() string { return "" }

func (v *inputValue) Set(path string) error {
	*v = inputValue(path)
	return nil
}

// Set passes over an empty name, which a script gives for a file that it does not have.
func (v *inputsValue) Set(path string) error {
	if path != "" {
		*v = append(*v, path)
	}
	return nil
}

func (v *outputValue) Set(path string) error {
	*v = outputValue(path)
	return nil
}

func (v *fieldValue) Set(name string) error {
	*v = fieldValue(name)
	return nil
}

func (v repeatableValue) Set(value string) error { return v(value) }

// A recorder stands in for a flag's value during parsing, and keeps what it is given.
type recorder struct {
	flag.Value
	texts []string
}

func (r *recorder) Set(text string) error {
	r.texts = append(r.texts, text)
	return r.Value.Set(text)
}

func (r *recorder) IsBoolFlag() bool { return isBool(r.Value) }

func isBool(value flag.Value) bool {
	b, ok := value.(interface{ IsBoolFlag() bool })
	return ok && b.IsBoolFlag()
}
