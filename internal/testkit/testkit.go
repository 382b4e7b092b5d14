package testkit

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var published = flag.Bool("published", false, "run the tests that download published models")

// Published skips the test unless go test was given -published. Name such a test TestPublished..., so that CI runs it.
func Published(tb testing.TB) {
	tb.Helper()
	if !*published {
		tb.Skip("downloads a model: run with -published")
	}
}

// Data returns a path within the folder of public data that PLUMB_DATA names, and skips the test if it names none.
// Name such a test TestCorpus..., so that CI runs it.
func Data(tb testing.TB, elem ...string) string {
	tb.Helper()
	dir := os.Getenv("PLUMB_DATA")
	if dir == "" {
		tb.Skip("PLUMB_DATA is not set")
	}
	return filepath.Join(dir, filepath.Join(elem...))
}

// Must returns value, and panics if err is not nil. It is for calls that only set a test up.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// WantError fails the test unless there is an error and its message has each of the phrases.
func WantError(tb testing.TB, err error, phrases ...string) {
	tb.Helper()
	if err == nil {
		tb.Errorf("got no error, want one with %q", phrases)
		return
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			tb.Errorf("got error %q, want one with %q", err, phrase)
		}
	}
}

// ReadFile returns a file's content, or ends the test.
func ReadFile(tb testing.TB, path string) string {
	tb.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return string(content)
}

// ReadLines returns a file's lines without their line feeds, or ends the test.
func ReadLines(tb testing.TB, path string) []string {
	tb.Helper()
	var lines []string
	for line := range strings.Lines(ReadFile(tb, path)) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	return lines
}

// WriteFile writes a file, and the folders above it, or ends the test. It returns path.
func WriteFile(tb testing.TB, path, content string) string {
	tb.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		tb.Fatal(err)
	}
	return path
}
