package document

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// A Format is the markup that a source is written in.
type Format int

// The formats that [Parse] reads.
const (
	Text     Format = iota // plain text, transcripts included
	Markdown               // GitHub's dialect, with footnotes and front matter
	HTML                   // a page or a fragment
	Mail                   // a MIME message, or a body pasted without headers
)

var formatNames = []string{"text", "markdown", "html", "mail"}

// FormatOf returns the format that a file's extension stands for, or else Text.
func FormatOf(filename string) Format {
	switch strings.ToLower(filepath.Ext(filename)) {
	case ".md", ".markdown", ".mdown", ".mkd", ".mkdn":
		return Markdown
	case ".html", ".htm", ".xhtml":
		return HTML
	case ".eml":
		return Mail
	}
	return Text
}

// String returns "text", "markdown", "html" or "mail".
func (f Format) String() string { return nameOf(f, "Format", formatNames) }

// MarshalText returns the format's name.
func (f Format) MarshalText() ([]byte, error) {
	if f < 0 || int(f) >= len(formatNames) {
		return nil, unknownFormat(f.String())
	}
	return []byte(f.String()), nil
}

// UnmarshalText sets the format by its name.
func (f *Format) UnmarshalText(name []byte) error {
	i := slices.Index(formatNames, strings.ToLower(string(name)))
	if i < 0 {
		return unknownFormat(string(name))
	}
	*f = Format(i)
	return nil
}

func unknownFormat(name string) error {
	return fmt.Errorf("document: unknown format %q: want one of %s", name, strings.Join(formatNames, ", "))
}

func nameOf[T ~int](value T, typeName string, names []string) string {
	if value < 0 || int(value) >= len(names) {
		return fmt.Sprintf("%s(%d)", typeName, int(value))
	}
	return names[value]
}
