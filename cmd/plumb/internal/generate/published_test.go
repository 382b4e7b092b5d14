package generate

import (
	"strings"
	"testing"

	"github.com/plumb/plumb/internal/testkit"
)

func TestPublishedTranslatorLosesNothing(t *testing.T) {
	testkit.Published(t)
	const sentences = "It rains. The dog sleeps. We eat bread. The shop is closed. My sister reads. The train is late."
	for _, c := range []struct {
		text, flags string
		want        []string
	}{
		{sentences, "", []string{"Hund", "Brot", "geschlossen", "Schwester", "Zug"}},
		{"The price is <s>ten</s> five euros and the shop closes at noon.", "", []string{"5 Euro"}},
		{"The motorway is closed.\nRead the manual.", "-ban Auto -ban Hand", []string{"Autobahn", "Handbuch"}},
	} {
		args := strings.Fields("generate -model google-t5/t5-small -to de " + c.flags)
		got := program.Run(t, c.text, args...).Succeeds(t)
		for _, word := range c.want {
			if !strings.Contains(got, word) {
				t.Errorf("%q gives %q, which lacks %q", c.text, got, word)
			}
		}
	}
}
