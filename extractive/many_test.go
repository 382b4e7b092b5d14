package extractive

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

var reports = []Document{
	Split("The harbour bridge will close for two years from May, the city council said on Tuesday. Repairs to the bridge will cost 40 million dollars."),
	{},
	Split("Cookies help us to deliver our services."),
	Split("The city council said on Tuesday that the harbour bridge will close in May for two years. A free ferry will replace the bridge."),
}

func TestSummarizeAll(t *testing.T) {
	got, err := SummarizeAll(t.Context(), LexRank{}, reports, Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, fact := range []string{"two years", "40 million", "ferry"} {
		if strings.Count(got.Text, fact) != 1 {
			t.Errorf("want %q once in:\n%s", fact, got.Text)
		}
	}
	if got, err := SummarizeAll(t.Context(), Query{Text: "ferry"}, reports, Options{}); err != nil || !slices.Equal(got.Indices, []int{4}) {
		t.Errorf("with a query, got %v, %v", got.Indices, err)
	}
	if got, err := SummarizeAll(t.Context(), LexRank{}, nil, Options{}); err != nil || got.Indices == nil || got.Text != "" {
		t.Errorf("of no documents, got %#v, %v", got, err)
	}
	if _, err := SummarizeAll(t.Context(), fixedAffinities{1, 1}, reports, Options{}); !strings.Contains(fmt.Sprint(err), "document 3") {
		t.Errorf("got error %v, want one that names document 3", err)
	}
}
