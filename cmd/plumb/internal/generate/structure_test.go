package generate

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/cli/clitest"
)

func TestGenerateRegex(t *testing.T) {
	out := generateWith(t, "bart", sourceLines(3), "-regex", `\d{2}-[a-c]+`, "-max-len", "12").Succeeds(t)
	if !regexp.MustCompile(`^(\d{2}-[a-c]+\n){3}$`).MatchString(out) {
		t.Errorf("got %q", out)
	}
	generateWith(t, "bart", "a\n", "-regex", `(`).Exits(t, cli.ExitUsage, "-regex", "missing closing )")
}

func TestGenerateSchema(t *testing.T) {
	// As an editor on Windows saves it.
	schema := clitest.TempFile(t, "schema.json",
		"\ufeff{\r\n\"type\": \"object\", \"required\": [\"n\"],\r\n\"properties\": {\"n\": {\"const\": 7}}}\r\n")
	out := generateWith(t, "bart", "a\n", "-schema", schema, "-max-len", "16").Succeeds(t)
	var got struct{ N int }
	if err := json.Unmarshal([]byte(out), &got); err != nil || got.N != 7 {
		t.Errorf("got %q: %v", out, err)
	}
	generateWith(t, "bart", "a\n", "-schema", schema, "-regex", "a").Exits(t, cli.ExitUsage,
		"-regex", "-schema")
	generateWith(t, "bart", "a\n", "-schema", clitest.TempFile(t, "set.json", `{"uniqueItems":true}`)).Exits(t,
		cli.ExitUsage, "-schema", "uniqueItems")
}
