package main

import (
	"strings"
	"testing"
)

func TestAnEncodingThatIsNotUTF8IsNamedOnce(t *testing.T) {
	wide := func(ascii string) string { return strings.Join(strings.Split(ascii, ""), "\x00") + "\x00" }
	for content, want := range map[string]string{
		"Sie k\x9annen jederzeit\nzur\x9fckkehren.\n":                           "standard input: line 1 is not UTF-8, so the file is read as Windows-1252",
		"\xff\xfe" + wide("The pier is rotten.\r\n") + "A boat will run.\n":     "read as UTF-16, as its byte-order mark says; a part in another encoding",
		"The ferry closes.\r\n\r\n\n" + wide("The pier was built in 1921.\r\n"): "no byte-order mark, so it is read as UTF-16; a part in another encoding",
		"\ufeffSie können\r\n": "",
	} {
		run := runSet(t, toys, content, "text", "join")
		if run.succeeds(t); !strings.Contains(run.stderr, want) || strings.Count(run.stderr, "\n") != min(len(want), 1) {
			t.Errorf("%q: got %q on standard error, want %q", content, run.stderr, want)
		}
	}
}
