package translate

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

// replies holds the model's answers, so that no request is made twice, and gathers those that are still wanted.
type replies struct {
	known   map[string]*Reply // by the key of a request; nil for one that is wanted
	wanted  []Request
	journal io.Writer // or nil
	scope   string    // what the journal's lines have that are of this call's languages
}

func (r Request) key() string {
	return fmt.Sprintf("%q%q%s%q", r.Text, r.Require, r.Fault, r.Previous)
}

// ask returns the reply to a request if it is known. If not, the next fetch gets it.
func (r *replies) ask(request Request) (_ Reply, ok bool) {
	key := request.key()
	reply, asked := r.known[key]
	if reply != nil {
		return *reply, true
	}
	if !asked {
		r.known[key] = nil
		r.wanted = append(r.wanted, request)
	}
	return Reply{}, false
}

func (r *replies) areWanted() bool { return len(r.wanted) > 0 }

// fetch has the model answer all that was asked since the last fetch.
func (r *replies) fetch(ctx context.Context, model Model) error {
	requests := r.wanted
	r.wanted = nil
	var unwritten error
	err := model.Translate(ctx, requests, func(i int, reply Reply) {
		r.known[requests[i].key()] = &reply
		if r.journal != nil && unwritten == nil {
			unwritten = json.NewEncoder(r.journal).Encode(entry{journalVersion, r.scope, requests[i], reply})
		}
	})
	switch {
	case err != nil:
		return err
	case unwritten != nil:
		return fmt.Errorf("plumb: writing the journal: %w", unwritten)
	case slices.ContainsFunc(requests, func(request Request) bool { return r.known[request.key()] == nil }):
		return errors.New("plumb: the model left a request unanswered")
	}
	return nil
}

// An entry is a line of a journal.
type entry struct {
	Version   int     `json:"version"`
	Languages string  `json:"languages"`
	Request   Request `json:"request"`
	Reply     Reply   `json:"reply"`
}

const journalVersion = 1

// resume learns the replies that a journal has for these languages, and has later ones added to it.
// A line that cannot be used only costs its search again: a crash may have cut it short.
func (r *replies) resume(journal io.ReadWriter, from, to string) error {
	r.journal = journal
	r.scope = from + ">" + to
	lines := bufio.NewReader(journal)
	for first := true; ; first = false {
		line, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("plumb: reading the journal: %w", err)
		}
		const opening = `{"version":`
		if n := min(len(line), len(opening)); first && string(line[:n]) != opening[:n] {
			return errors.New("plumb: the journal holds something else than an earlier translation's answers")
		}
		var e entry
		if json.Unmarshal(line, &e) == nil && e.Version == journalVersion && e.Languages == r.scope {
			r.known[e.Request.key()] = &e.Reply
		}
		if err == nil {
			continue
		}
		if len(line) == 0 {
			return nil
		}
		if _, err := io.WriteString(journal, "\n"); err != nil {
			return fmt.Errorf("plumb: writing the journal: %w", err)
		}
		return nil
	}
}
