package settings

import (
	"slices"
	"testing"
)

func TestUnreadNamesWhatIsLeft(t *testing.T) {
	f, err := Parse([]byte("\ufeff" + `{"read": 3, "peeked": 1, "rejected": 2, "null": null, "idle": 1.0, "active": 2,
		"a_dropout": 0.1, "rope": {"factor": 2, "odd": [1, 2]}}`))
	if err != nil {
		t.Fatal(err)
	}
	got := []int{Get(f, "read", 0), Peek(f, "peeked", 0), Get(f, "rejected", 0), Get(f, "null", 7), Get(f.Object("rope"), "factor", 0)}
	if !slices.Equal(got, []int{3, 1, 2, 7, 2}) || f.Err != nil {
		t.Errorf("read %v, %v", got, f.Err)
	}
	f.Reject("rejected")
	f.Ignore("*dropout")
	Neutral(f, "idle", 1.0)
	Neutral(f, "active", 1.0)
	want := []string{"active (2) is not honoured", "peeked (1) is not honoured", "rejected (2) is not honoured", "rope.odd ([1,2]) is not honoured"}
	if got := f.Unread(""); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
