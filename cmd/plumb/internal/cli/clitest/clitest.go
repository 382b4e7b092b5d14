// Package clitest runs commands in the test's own process.
package clitest

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/internal/testkit"
)

// A Program is the commands that a test can name.
type Program []cli.Command

// An Outcome is what a run left behind.
type Outcome struct {
	Stdout, Stderr string
	Status         int
}

// Run runs the command that args name.
func (p Program) Run(t *testing.T, stdin string, args ...string) Outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	status := cli.Execute(t.Context(), p, args, strings.NewReader(stdin), &stdout, &stderr)
	return Outcome{stdout.String(), stderr.String(), status}
}

// Succeeds checks that the run ended well, and returns its standard output.
func (o Outcome) Succeeds(t *testing.T) string {
	t.Helper()
	if o.Status != cli.ExitOK {
		t.Fatalf("exit status %d, want 0; standard error:\n%s", o.Status, o.Stderr)
	}
	return o.Stdout
}

// Exits checks the exit status, and that standard error names each of the
// things that a user needs: a file, a line, a flag, a value.
func (o Outcome) Exits(t *testing.T, status int, names ...string) {
	t.Helper()
	if o.Status != status {
		t.Errorf("exit status %d, want %d; standard error:\n%s", o.Status, status, o.Stderr)
	}
	for _, name := range names {
		if !strings.Contains(o.Stderr, name) {
			t.Errorf("standard error lacks %q:\n%s", name, o.Stderr)
		}
	}
}

// Warns checks that the run ended well, and that standard error names each of names.
// With no names, it checks that standard error is empty.
func (o Outcome) Warns(t *testing.T, names ...string) {
	t.Helper()
	o.Exits(t, cli.ExitOK, names...)
	if len(names) == 0 && o.Stderr != "" {
		t.Errorf("standard error is not empty:\n%s", o.Stderr)
	}
}

// TempFile writes content to a file of that name in a new folder, and returns its path.
func TempFile(t *testing.T, name, content string) string {
	t.Helper()
	return testkit.WriteFile(t, filepath.Join(t.TempDir(), name), content)
}

// FileText returns the content of a file.
func FileText(t *testing.T, path string) string {
	t.Helper()
	return testkit.ReadFile(t, path)
}

// JSONLines decodes each line of output.
func JSONLines[T any](t *testing.T, output string) []T {
	t.Helper()
	var values []T
	for line := range strings.Lines(output) {
		var v T
		if err := json.Unmarshal([]byte(line), &v); err != nil {
			t.Fatalf("output line %q: %v", line, err)
		}
		values = append(values, v)
	}
	return values
}
