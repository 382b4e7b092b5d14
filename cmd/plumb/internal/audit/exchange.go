package audit

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/file/textio"
)

// A caseRecord is a document as an outside summarizer gets it.
type caseRecord struct {
	ID        string   `json:"id"`
	Sentences []string `json:"sentences"`
	Article   string   `json:"article"`
}

// A savedAnswer is a line of -save's file, which -import reads too.
type savedAnswer struct {
	ID      string `json:"id"`
	Picks   []int  `json:"picks,omitempty"`
	Summary string `json:"summary"`
	System  string `json:"system"`
}

func sentencesOf(c extractive.Case) []string {
	sentences := make([]string, len(c.Document.Sentences))
	for i := range sentences {
		sentences[i] = c.Document.Text([]int{i})
	}
	return sentences
}

// caseID is a case's number and order, as in "12-reverse", and a hash of its
// text, by which an answer to any other text is known.
func caseID(c extractive.Case) string {
	sum := sha256.Sum256([]byte(strings.Join(sentencesOf(c), "\n")))
	return fmt.Sprintf("%d-%s-%x", c.Sample+1, c.Perturbation, sum[:4])
}

func withoutHash(id string) string { return id[:max(0, strings.LastIndexByte(id, '-'))] }

func writeCases(w io.Writer, cases []extractive.Case) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, c := range cases {
		sentences := sentencesOf(c)
		if err := encoder.Encode(caseRecord{caseID(c), sentences, strings.Join(sentences, "\n")}); err != nil {
			return err
		}
	}
	return nil
}

func exportCases(ctx context.Context, e *cli.Env, path string, cases []extractive.Case) error {
	if path == "-" {
		return writeCases(e.Out, cases)
	}
	if err := cli.CheckOutput("-export", path, "an export without answers", isExport); err != nil {
		return err
	}
	return e.Out.WriteFile(ctx, path, func(w io.Writer) error { return writeCases(w, cases) })
}

func isExport(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	decoder := json.NewDecoder(file)
	decoder.DisallowUnknownFields()
	var first caseRecord
	return decoder.Decode(&first) == nil && strings.Contains(first.ID, "-original-")
}

// An answerSheet collects one answer for each case, in any order.
type answerSheet struct {
	env      *cli.Env
	cases    []extractive.Case
	places   []string // by sample
	ids      []string
	byName   map[string]int // a case, by its id without the hash
	answers  []extractive.Answer
	answered []bool
	left     int
	bar      *cli.Bar // or nil

	saved    *os.File // or nil
	identity string   // of the summarizer whose answers are saved
}

func newAnswerSheet(e *cli.Env, cases []extractive.Case, places []string) *answerSheet {
	n := len(cases)
	s := &answerSheet{
		env: e, cases: cases, places: places, ids: make([]string, n), byName: make(map[string]int, n),
		answers: make([]extractive.Answer, n), answered: make([]bool, n), left: n,
	}
	for i, c := range cases {
		s.ids[i] = caseID(c)
		s.byName[withoutHash(s.ids[i])] = i
	}
	return s
}

// describe names a case, and the record that it was made from.
func (s *answerSheet) describe(i int) string {
	return fmt.Sprintf("id %q (%s)", s.ids[i], s.places[s.cases[i].Sample])
}

// open returns the cases that have no answer yet.
func (s *answerSheet) open() (indices []int) {
	for i, answered := range s.answered {
		if !answered {
			indices = append(indices, i)
		}
	}
	return indices
}

// gap says which answers are missing. Some must be.
func (s *answerSheet) gap() string {
	return fmt.Sprintf("%d of the %d documents have no answer, the first being %s", s.left, len(s.cases),
		s.describe(slices.Index(s.answered, false)))
}

// take checks the answer that a record holds, and enters it.
func (s *answerSheet) take(record textio.Record) error {
	id, err := record.Text("id")
	if err != nil {
		return err
	}
	i, known := s.byName[withoutHash(id)]
	switch {
	case !known:
		return record.Errorf("no document has the id %.60q; an answer gives back the id that its document came with",
			id)
	case id != s.ids[i]:
		return record.Errorf("id %.60q answers another text than %s: it was made for other documents, or another -seed or -lines", id, s.describe(i))
	case s.answered[i]:
		return record.Errorf("a second answer for %s", s.describe(i))
	}
	answer, err := answerIn(record)
	if err == nil {
		err = s.cases[i].Check(answer)
	}
	if inFile, ok := errors.AsType[*textio.Error](err); ok {
		err = inFile.Err
	}
	if err != nil {
		return record.Errorf("%s: %w", s.describe(i), err)
	}
	return s.enter(i, answer)
}

func answerIn(record textio.Record) (answer extractive.Answer, err error) {
	var failure json.RawMessage
	switch {
	case record.Decode("error", &failure) == nil && !slices.Contains([]string{"null", "false", `""`}, string(failure)):
		return answer, fmt.Errorf("the summarizer failed: %.500s", failure)
	case record.Has("picks"):
		var picks []*int // null would otherwise be read as 0
		if record.Decode("picks", &picks) != nil || slices.Contains(picks, nil) {
			return answer, errors.New(`"picks" must be a list of whole numbers, written without a point, which count sentences from 0`)
		}
		for _, pick := range picks {
			answer.Picks = append(answer.Picks, *pick)
		}
	case !record.Has("summary"):
		return answer, errors.New(`the answer has neither "picks" nor "summary"`)
	}
	if record.Has("summary") {
		answer.Text, err = record.Text("summary")
	}
	return answer, err
}

func (s *answerSheet) enter(i int, answer extractive.Answer) error {
	if s.saved != nil {
		// Encode makes one write, so an interrupt leaves whole lines.
		if err := json.NewEncoder(s.saved).Encode(savedAnswer{s.ids[i], answer.Picks, answer.Text, s.identity}); err != nil {
			return err
		}
	}
	s.answers[i], s.answered[i] = answer, true
	s.left--
	if s.bar != nil {
		s.bar.Add(1)
	}
	return nil
}

// read calls take for each record of a file.
func (s *answerSheet) read(ctx context.Context, path string, take func(textio.Record) error) error {
	in, err := s.env.In.Open(ctx, path)
	if err != nil {
		return err
	}
	defer in.Close()
	for record, err := range in.Records() {
		if err == nil {
			err = take(record)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// importAll takes the answers of a file, which must have them all.
func (s *answerSheet) importAll(ctx context.Context, path string) error {
	if err := s.read(ctx, path, s.take); err != nil || s.left == 0 {
		return err
	}
	return fmt.Errorf("-import %s: %s", path, s.gap())
}

// resume takes the answers that a file has from the same summarizer, and has later ones added to it.
func (s *answerSheet) resume(ctx context.Context, path, identity string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	err = s.read(ctx, path, func(record textio.Record) error {
		if system, err := record.Text("system"); err != nil {
			return record.Errorf("this is not an answer that -save wrote")
		} else if system != identity {
			return record.Errorf("this answer is from %q, and not from %q", system, identity)
		}
		return s.take(record)
	})
	if err == nil {
		err = prepareToAppend(file)
	}
	if err != nil {
		_ = file.Close()
		return fmt.Errorf("%w; give -save another file", err)
	}
	if had := len(s.cases) - s.left; had > 0 {
		s.env.Log.Notef("%s has %d of the %d answers already", path, had, len(s.cases))
	}
	s.saved, s.identity = file, identity
	return nil
}

// prepareToAppend makes sure that a line can be added to a file that an editor may have saved anew.
func prepareToAppend(file *os.File) error {
	data, err := os.ReadFile(file.Name())
	switch {
	case err != nil:
		return err
	case !utf8.Valid(data):
		return fmt.Errorf("%s is compressed or is not UTF-8, so answers cannot be added to it", file.Name())
	case len(data) > 0 && !bytes.HasSuffix(data, []byte("\n")):
		_, err = file.WriteString("\n")
	}
	return err
}

// closeSaved ends what resume began, after work that ended with err.
func (s *answerSheet) closeSaved(err error) error {
	if had := len(s.cases) - s.left; err != nil && had > 0 {
		s.env.Log.Notef("%s keeps %d answers, and the same command line goes on from there", s.saved.Name(), had)
	}
	return cmp.Or(err, s.saved.Close())
}
