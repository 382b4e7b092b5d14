package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// An outcome is what a run of plumb left behind.
type outcome struct {
	stdout, stderr string
	status         int
}

// runPlumb runs plumb in this process.
func runPlumb(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	return runSet(t, commands, stdin, args...)
}

func runSet(t *testing.T, set commandSet, stdin string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	status := set.execute(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{stdout.String(), stderr.String(), status}
}

// succeeds checks that the run ended well, and returns its standard output.
func (o outcome) succeeds(t *testing.T) string {
	t.Helper()
	if o.status != exitOK {
		t.Fatalf("exit status %d, want 0; standard error:\n%s", o.status, o.stderr)
	}
	return o.stdout
}

// fails checks the exit status, and that standard error holds each of the phrases.
func (o outcome) fails(t *testing.T, status int, phrases ...string) {
	t.Helper()
	if o.status != status {
		t.Errorf("exit status %d, want %d; standard error:\n%s", o.status, status, o.stderr)
	}
	for _, phrase := range phrases {
		if !strings.Contains(o.stderr, phrase) {
			t.Errorf("standard error lacks %q:\n%s", phrase, o.stderr)
		}
	}
}

// tempFile writes content to a file of that name in a new folder, and returns its path.
func tempFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// jsonLines decodes each line of output.
func jsonLines[T any](t *testing.T, output string) []T {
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
