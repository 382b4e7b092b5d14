package metric

import (
	"cmp"
	"context"
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/internal/file/textio"
)

// The limits on one pair. Package rouge has its own on what grows faster than the texts.
const (
	maxScoredBytes = 4 << 20 // of a candidate or a reference: about 700,000 words
	maxReferences  = 1000
	maxRereadBytes = 64 << 20 // of a candidate, counted once for each reference
)

// A textPair is each system's candidate, with their references.
type textPair struct {
	row        []rowCell // valid until the next pair
	candidates []string  // in the order of pairInput.systems
	references []string

	// listedReference says that the one reference came as a list of several
	// strings though the candidate did not, so they may have been meant as several.
	listedReference bool
}

// number counts the pairs from 1.
func (p textPair) number() int { return p.row[0].number }

// id returns the id of the first record that has one, or nil.
func (p textPair) id() json.RawMessage {
	for _, cell := range p.row {
		if id := cell.id(); id != nil {
			return id
		}
	}
	return nil
}

func (p textPair) bytes() (n int) {
	for _, texts := range [][]string{p.candidates, p.references} {
		for _, text := range texts {
			n += len(text)
		}
	}
	return n
}

// A pairInput says where the pairs are.
type pairInput struct {
	env        *cli.Env
	systems    []string // files of candidates
	references []string // files; without any, the first system's records have them
	perLine    int      // references on each line of a file of text

	candidateField, referenceField, referencesField *string

	rewrite func(text string) string // if set, is applied to every text
	tabbed  symptom                  // of lines of references
}

func newPairInput(e *cli.Env) *pairInput {
	in := &pairInput{
		env:             e,
		candidateField:  e.Flags.Field("candidate", "the text to score"),
		referenceField:  e.Flags.Field("reference", "the one reference"),
		referencesField: e.Flags.Field("references", "a list of several references"),
	}
	e.Flags.InputsVar(&in.references, "reference",
		"a `file` of references, which makes every other file a system's")
	e.Flags.IntVar(&in.perLine, "num-refs", 1, "each line of references holds this many, with tabs between")
	return in
}

// pairs yields the pairs in order. An error ends the sequence.
func (in *pairInput) pairs(ctx context.Context) iter.Seq2[textPair, error] {
	return func(yield func(textPair, error) bool) {
		if err := in.read(ctx, func(p textPair) bool { return yield(p, nil) }); err != nil {
			yield(textPair{}, err)
		}
	}
}

// read calls take with each pair, until it returns false.
func (in *pairInput) read(ctx context.Context, take func(textPair) bool) error {
	files, err := in.env.In.OpenAll(ctx, slices.Concat(in.systems, in.references))
	if err != nil {
		return err
	}
	defer cli.CloseAll(files)
	holdsRecords := make([]bool, len(files))
	for i, file := range files {
		// -num-refs says that the references are lines with tabs, though their file may be named .tsv.
		isLines := in.perLine > 1 && i >= len(in.systems) && file.NamedAsTable()
		holdsRecords[i] = !isLines && file.HoldsRecords()
	}
	if len(in.references) == 0 && !holdsRecords[0] {
		return in.refuseLoneText(files[0])
	}
	for row, err := range rowsOf(files, holdsRecords) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		p, err := in.pairOf(row)
		if err != nil {
			return err
		}
		in.adviseOnPair(p)
		if !take(p) {
			return nil
		}
	}
	in.adviseOnTabs()
	return nil
}

// refuseLoneText returns the error for candidates that have no references, or nil if there are none.
func (in *pairInput) refuseLoneText(file *textio.Reader) error {
	for _, err := range file.Lines() {
		return cmp.Or(err, file.Errorf(1, "want records with %q and %q; "+
			"for plain text, name a file of references too, after the candidates' (- is standard input)",
			*in.candidateField, *in.referenceField))
	}
	return nil
}

func (in *pairInput) pairOf(row []rowCell) (textPair, error) {
	p := textPair{row: row, candidates: make([]string, len(in.systems))}
	for i := range p.candidates {
		candidate, err := in.textIn(row[i], *in.candidateField)
		if err != nil {
			return p, err
		}
		p.candidates[i] = candidate
	}
	if err := in.addReferences(&p); err != nil {
		return p, err
	}
	for i, candidate := range p.candidates {
		if len(candidate) > maxRereadBytes/len(p.references) {
			return p, row[i].errorf("a text of %d bytes has %d references; the limit on the product is %d",
				len(candidate), len(p.references), maxRereadBytes)
		}
	}
	if len(in.references) > 0 {
		return p, nil
	}
	return p, in.checkSameReferences(p)
}

func (in *pairInput) addReferences(p *textPair) error {
	first, cells := p.row[0], p.row[len(in.systems):]
	if len(cells) == 0 {
		cells = p.row[:1]
	}
	for _, cell := range cells {
		references, err := in.referencesIn(cell)
		if err != nil {
			return err
		}
		p.references = append(p.references, references...)
		if len(p.references) > maxReferences {
			return cell.errorf("%d references; the limit is %d", len(p.references), maxReferences)
		}
		if cell.record != nil && len(references) == 1 && in.isListOfSeveral(cell.record, *in.referenceField) {
			p.listedReference = first.record == nil || !first.record.IsList(*in.candidateField)
		}
	}
	if len(p.references) == 0 {
		return cells[0].errorf("the references are null or an empty list; want at least one reference")
	}
	return nil
}

// checkSameReferences is for systems whose records bring their own.
func (in *pairInput) checkSameReferences(p textPair) error {
	for _, cell := range p.row[1:] {
		if cell.record == nil || !cell.record.Has(*in.referenceField) && !cell.record.Has(*in.referencesField) {
			continue
		}
		references, err := in.referencesIn(cell)
		if err != nil {
			return err
		}
		if !slices.Equal(references, p.references) {
			return cell.errorf("the references differ from those of pair %d of %s; want the same pairs in the "+
				"same order",
				p.number(), p.row[0].file.Name())
		}
	}
	return nil
}

func (in *pairInput) isListOfSeveral(record *textio.Record, field string) bool {
	if !record.IsList(field) {
		return false
	}
	items, _ := record.Texts(field)
	return len(items) > 1
}

// textIn returns a cell's line, or the named field of its record.
func (in *pairInput) textIn(cell rowCell, field string) (string, error) {
	if cell.record == nil {
		return in.admit(cell, cell.line)
	}
	text, err := cell.record.Text(field)
	if err != nil {
		return "", err
	}
	return in.admit(cell, text)
}

// referencesIn returns a cell's references, less those that are null.
func (in *pairInput) referencesIn(cell rowCell) ([]string, error) {
	read := in.referencesOfRecord
	if cell.record == nil {
		read = in.referencesOfLine
	}
	references, err := read(cell)
	for i := 0; err == nil && i < len(references); i++ {
		references[i], err = in.admit(cell, references[i])
	}
	return references, err
}

func (in *pairInput) referencesOfLine(cell rowCell) ([]string, error) {
	if cell.line == "" { // as is a line of tabs alone
		in.tabbed.observe(false)
		return make([]string, in.perLine), nil
	}
	references := strings.SplitN(cell.line, "\t", in.perLine)
	if len(references) < in.perLine {
		return nil, cell.errorf("-num-refs asks for %d references with tabs between, and the line has %d",
			in.perLine, len(references))
	}
	in.tabbed.observe(strings.Contains(strings.TrimSpace(references[in.perLine-1]), "\t"))
	return references, nil
}

func (in *pairInput) referencesOfRecord(cell rowCell) ([]string, error) {
	one, several := *in.referenceField, *in.referencesField
	wantSeveral, err := in.wantsList(cell)
	if err != nil {
		return nil, err
	}
	switch {
	case in.perLine > 1:
		return nil, cell.errorf("-num-refs is for lines of text; a record lists its references in %q", several)
	case wantSeveral:
		return cell.record.PresentTexts(several)
	case cell.record.IsNull(one):
		return nil, nil
	}
	reference, err := cell.record.Text(one)
	return []string{reference}, err
}

// wantsList reports whether a record's references are in the field for several. A field
// flag decides that, and without one the field that the record has.
func (in *pairInput) wantsList(cell rowCell) (bool, error) {
	namedOne, namedSeveral := in.env.Flags.IsSet("reference-field"), in.env.Flags.IsSet("references-field")
	if namedOne != namedSeveral {
		return namedSeveral, nil
	}
	one, several := *in.referenceField, *in.referencesField
	if !cell.record.Has(one) {
		return cell.record.Has(several) || cell.record.IsNull(several), nil
	}
	if cell.record.Has(several) {
		return false, cell.errorf("the record has both %q and %q; choose with -reference-field or -references-field",
			one, several)
	}
	return false, nil
}

// admit checks the size of a text and rewrites it.
func (in *pairInput) admit(cell rowCell, text string) (string, error) {
	if len(text) > maxScoredBytes {
		return "", cell.errorf("a text of %d bytes; the limit is %d", len(text), maxScoredBytes)
	}
	if in.rewrite != nil {
		text = in.rewrite(text)
	}
	return text, nil
}
