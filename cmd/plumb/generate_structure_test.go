package main

import (
	"encoding/json"
	"regexp"
	"testing"
)

func TestGenerateRegex(t *testing.T) {
	out := generateWith(t, "bart", sourceLines(3), "-regex", `\d{2}-[a-c]+`, "-max-len", "12").succeeds(t)
	if !regexp.MustCompile(`^(\d{2}-[a-c]+\n){3}$`).MatchString(out) {
		t.Errorf("got %q", out)
	}
	generateWith(t, "bart", "a\n", "-regex", `(`).fails(t, exitUsage, "-regex", "missing closing )")
}

func TestGenerateSchema(t *testing.T) {
	// As an editor on Windows saves it.
	schema := tempFile(t, "schema.json", "\ufeff{\r\n\"type\": \"object\", \"required\": [\"n\"],\r\n\"properties\": {\"n\": {\"const\": 7}}}\r\n")
	out := generateWith(t, "bart", "a\n", "-schema", schema, "-max-len", "16").succeeds(t)
	var got struct{ N int }
	if err := json.Unmarshal([]byte(out), &got); err != nil || got.N != 7 {
		t.Errorf("got %q: %v", out, err)
	}
	generateWith(t, "bart", "a\n", "-schema", schema, "-regex", "a").fails(t, exitUsage, "-regex does not go with -schema")
	generateWith(t, "bart", "a\n", "-schema", tempFile(t, "set.json", `{"uniqueItems":true}`)).fails(t, exitUsage, "-schema", "uniqueItems")
}
